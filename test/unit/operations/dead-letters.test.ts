import { expect, test } from 'vitest';
import { DEAD_LETTER_QUEUE, queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties';
import { long, string, type TypedValue } from '../../../src/jms/values';
import { asFirstSent } from '../../../src/operations/transfers';
import { asRetried } from '../../../src/operations/transfers/dead-letters';

test('a dead letter that ActiveMQ made persistent is retried as it was sent', () => {
  const properties = { originalExpiration: long(0), originalDeliveryMode: string('NON_PERSISTENT'), kept: string('x') };
  const fresh = asFirstSent(
    createMessage({
      destination: DEAD_LETTER_QUEUE,
      originalDestination: queue('orders'),
      persistent: true,
      properties: encodeProperties(new Map(Object.entries(properties))),
    }),
  );
  expect(fresh).toMatchObject({ destination: queue('orders'), persistent: false });
  expect([...decodeProperties(fresh).keys()]).toEqual(['kept']);
});

const [SENT, NOW, FOR_EVER] = [1_000_000, 9_000_000, 2n ** 63n - 1n];
const cause = (text: string) => ({ dlqDeliveryFailureCause: string(`java.lang.Throwable: ${text}`) });

function deadLetter(properties: Record<string, TypedValue>, headers = {}) {
  return createMessage({
    destination: DEAD_LETTER_QUEUE,
    originalDestination: queue('orders'),
    timestamp: SENT,
    properties: encodeProperties(new Map(Object.entries(properties))),
    ...headers,
  });
}

test('a dead letter gets back the expiration that it was first sent with', () => {
  const message = asFirstSent(deadLetter({ originalExpiration: long(SENT + 5000) }));
  expect(message).toMatchObject({ timestamp: SENT, expiration: SENT + 5000 });
});

test.each([
  ["ActiveMQ's", { originalExpiration: long(SENT + 5000) }, {}, NOW, NOW + 5000],
  ["Artemis's", { _AMQ_ACTUAL_EXPIRY: long(SENT + 5000) }, {}, NOW, NOW + 5000],
  ['one that never had any', { originalExpiration: long(0) }, {}, SENT, 0],
  ['one that never ends', { originalExpiration: long(FOR_EVER) }, {}, SENT, FOR_EVER],
  ['one without a timestamp', { originalExpiration: long(SENT) }, { timestamp: 0 }, 0, 0],
  ['an expired one that expires', cause(`Message Expired. Expiration:${SENT + 7}`), { expiration: NOW }, NOW, NOW + 7],
  ['a rejected one that expires', cause('Delivery[7] exceeds redelivery policy'), { expiration: NOW + 1 }, SENT, 0],
])('a retry restarts the time to live of a dead letter: %s', (_name, properties, headers, timestamp, expiration) => {
  expect(asRetried(deadLetter(properties, headers), DEAD_LETTER_QUEUE, NOW)).toMatchObject({ timestamp, expiration });
});
