import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { AckType } from '../../../src/wire/openwire/commands.ts';
import { startBroker } from '../../support/broker.ts';
import { rawOpenWire } from './raw-openwire.ts';
import { rawStomp } from './raw-stomp.ts';

let broker;
beforeAll(async () => (broker = await startBroker()));
afterAll(() => broker.stop());

const isDispatch = ({ command }) => command === 'MessageDispatch';

// The ranges are what the Java client sends when it sorts its buffer by priority.
test.each([
  ['standard', 1, 3, 3, ['0', '4'], 'Response'],
  ['standard', 1, 3, 2, ['0', '2', '4'], 'Response'],
  ['standard', 4, 2, 2, ['0', '1', '3'], 'Response'],
  ['standard', 0, 4, 3, ['1', '2', '3'], 'ExceptionResponse'],
  ['poison', 1, 3, 2, ['0', '2', '4'], 'Response'],
  ['poison', 4, 2, 2, ['0', '1', '3'], 'Response'],
])('a %s acknowledgement from %i to %i, of %i messages, leaves %j', async (type, first, last, count, left, answer) => {
  const [client, destination] = [await rawOpenWire(broker.port), queue(randomUUID())];
  const consumerId = client.producerId;
  await client.ask({ command: 'ConsumerInfo', consumerId, destination, prefetch: 10 });
  const ids = [];
  for (let n = 0; n < 5; n++) {
    await client.ask(client.message(destination, `${n}`));
    ids.push((await client.take(isDispatch)).message.id);
  }
  const range = { firstMessageId: ids[first], lastMessageId: ids[last], messageCount: count };
  const reply = await client.ask({ command: 'MessageAck', consumerId, ackType: AckType[type], ...range });
  expect(reply.command).toBe(answer);
  expect(await (await rawStomp(broker.stompPort)).browse(destination.name)).toEqual(left);
});

/** A failover client that holds "1" and "2", while another consumer holds "0". */
async function afterFailover() {
  const [client, destination] = [await rawOpenWire(broker.port, { faultTolerant: true }), queue(randomUUID())];
  const ids = [];
  for (const [value, texts] of [['0'], ['1', '2']].entries()) {
    const consumerId = { ...client.producerId, value };
    await client.ask({ command: 'ConsumerInfo', consumerId, destination, prefetch: texts.length });
    for (const text of texts) {
      await client.ask(client.message(destination, text));
      ids.push((await client.take(isDispatch)).message.id);
    }
  }
  const ack = { command: 'MessageAck', consumerId: client.producerId, ackType: AckType.standard, messageCount: 2 };
  return {
    client,
    ack: (first, last) => ({ ...ack, firstMessageId: ids[first], lastMessageId: ids[last] }),
    left: async () => (await rawStomp(broker.stompPort)).browse(destination.name),
  };
}

test('an acknowledgement that failover overtook takes no message that it does not name', async () => {
  const { client, ack, left } = await afterFailover();
  client.tell(ack(0, 2));
  await client.ask({ command: 'ConnectionControl' });
  expect(await left()).toEqual(['0', '1']);
});

test.each([
  [0, 2],
  [0, 0],
])('in a transaction, one from %i to %i fails the commit and spares the ExceptionListener', async (first, last) => {
  const { client, ack, left } = await afterFailover();
  const transactionId = { kind: 'local', value: 1, connectionId: client.connectionId };
  client.tell({ command: 'TransactionInfo', transactionId, op: 0 });
  client.tell({ ...ack(first, last), transactionId });
  client.tell({ command: 'TransactionInfo', transactionId, op: 2, responseRequired: true });
  const { command, exception } = await client.take((answer) => answer.exception);
  expect([command, exception.className]).toEqual(['ExceptionResponse', 'javax.jms.TransactionRolledBackException']);
  expect(await left()).toEqual(['0', '1', '2']);
});

test("a Java client hears of a STOMP client's temporary queue before it is asked to reply there", async () => {
  const [java, stomp, name] = [await rawOpenWire(broker.port), await rawStomp(broker.stompPort), randomUUID()];
  for (const [value, destination] of [topic('ActiveMQ.Advisory.TempQueue'), queue(name)].entries()) {
    await java.ask({ command: 'ConsumerInfo', consumerId: { ...java.producerId, value }, destination, prefetch: 10 });
  }
  stomp.socket.write(`SEND\ndestination:${name}\n\n\0SEND\ndestination:${name}\nreply-to:/temp-queue/a\n\n\0`);
  const first = await java.take((sent) => isDispatch(sent) && (sent.message.replyTo || sent.message.dataStructure));
  expect(first.destination.name).toBe('ActiveMQ.Advisory.TempQueue');
});
