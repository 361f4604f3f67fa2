import { expect, test } from 'vitest';
import { headersOf, messageIn } from '../../../src/bridge/messaging/stomp/messages.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties.ts';
import { string } from '../../../src/jms/values.ts';
import { formatPath } from '../../../src/wire/stomp/destinations.ts';
import { textId, writeHeaders } from '../../../src/wire/stomp/messages.ts';

const orders = queue('orders');
const bare = createMessage({ id: textId('ID:1'), destination: orders, persistent: false });
const delivered = (message: typeof bare) =>
  writeHeaders('MESSAGE', message, { destination: '/queue/orders' }, (each) => formatPath(each, () => undefined));
const received = (headers: Map<string, string>) =>
  messageIn({ command: 'MESSAGE', headers, body: new Uint8Array() }, orders);

test('the client reads back every field that a MESSAGE frame carries', () => {
  const fields = {
    persistent: true,
    priority: 7,
    timestamp: 1000,
    expiration: 2000,
    redeliveries: 1,
    correlationId: '',
    type: 'Order',
    replyTo: { kind: 'temp-topic', name: 'ID:2:1' } as const,
    originalDestination: topic('prices'),
    userId: 'ann',
    groupId: 'north',
    properties: encodeProperties(new Map([['receipt', string('kept')]])),
  };
  expect(received(delivered({ ...bare, ...fields }))).toMatchObject({ ...fields, id: bare.id });
});

test('SEND and MESSAGE differ in the defaults that they spell out', () => {
  const both = { destination: '/queue/orders', timestamp: '0', priority: '4' };
  expect(headersOf(bare, undefined)).toEqual({ ...both, persistent: 'false' });
  expect(Object.fromEntries(delivered(bare))).toEqual({ ...both, expires: '0', 'message-id': 'ID:1' });
});

test('the client takes a header that it cannot read as missing', () => {
  const message = received(new Map(Object.entries({ priority: 'high', expires: '-1', 'reply-to': 'nowhere' })));
  expect(message).toMatchObject({ priority: 4, expiration: 0, replyTo: null, persistent: false });
  expect(decodeProperties(message).size).toBe(0);
});
