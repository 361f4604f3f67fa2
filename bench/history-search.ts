// Fills the history with orders of three hops, and prints how long one search takes the first time and after that.
// Each message has a body of 1 KiB, a correlation id, a trace context and four other properties.
// The kind `batches` fills it with groups of 490 messages that share two ids, each message in a queue of its own.
import { randomBytes, randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { encodeBody } from '../src/jms/body.ts';
import { queue } from '../src/jms/destination.ts';
import { createMessage, formatMessageId } from '../src/jms/message.ts';
import { encodeProperties } from '../src/jms/properties.ts';
import { int, string } from '../src/jms/values.ts';
import { openBenchBroker } from './history-broker.ts';

const [dataFolder, kind] = process.argv.slice(2) as [string, string];
const { broker, debug } = openBenchBroker(dataFolder, 'on');

const connectionId = 'ID:a-developers-laptop-40211-1767225600000-1:1';
const client = broker.connect(
  { connectionId, clientId: 'shop', userName: null, password: null, faultTolerant: false },
  { protocol: 'OpenWire', address: 'bench', congested: false, cut() {} },
);
const isBatches = kind === 'batches';
const names = isBatches
  ? Array.from({ length: 490 }, (_, index) => `part.${index}`)
  : ['orders', 'payments', 'shipping'];
const destinations = names.map(queue);
const keys: number[] = [];
const consumers = destinations.map((destination, index) =>
  client.session(1).createConsumer(
    {
      ...{ id: `${connectionId}:1:${index}`, destination, credit: { prefetch: 1000 }, redelivery: 'client' },
      ...{ selector: null, subscriptionName: null, priority: 0 },
      ...{ browser: false, exclusive: false, noLocal: false, retroactive: false },
    },
    { onMessage: (_message, key) => void keys.push(key), onEnd() {} },
  ),
);

const texts: Record<string, string> = { 'every message': 'lorem', batches: 'lorem', nothing: 'no such order' };
const orders = isBatches ? 42 : 10_000;
for (let order = 1; order <= orders; order++) {
  const [correlationId, trace, item] = [randomUUID(), randomBytes(16).toString('hex'), `item-${order}`];
  for (const [step, destination] of destinations.entries()) {
    const properties = new Map([
      ['traceparent', string(`00-${trace}-${randomBytes(8).toString('hex')}-01`)],
      ['orderId', int(order)],
      ['customerId', int(order % 70)],
      ['tenantId', string('tenant-1')],
      ['_type', string('com.example.shop.Order')],
    ]);
    if (isBatches) for (const name of ['traceparent', 'customerId']) properties.delete(name);
    const producerId = { connectionId, sessionId: 1, value: 1 };
    const message = createMessage({
      ...{
        id: { producerId, sequence: destinations.length * order + step, brokerSequence: 0, text: null },
        persistent: false,
      },
      ...{ destination, correlationId, properties: encodeProperties(properties) },
      ...encodeBody({ type: 'text', text: `${'lorem ipsum, '.repeat(78)}${item}` }),
    });
    client.send(message, undefined, () => {});
    while (keys.length === 0) await nextTurn();
    consumers[step]!.acknowledge(keys.splice(0), undefined, () => {});
    if (order === orders / 2) {
      Object.assign(texts, { 'message id': formatMessageId(message.id), 'trace id': trace, 'body text': item });
    }
  }
}

const times = Array.from({ length: 6 }, () => {
  const [start, startCpu] = [performance.now(), process.threadCpuUsage()];
  const { flows } = debug!.flows.find({ text: texts[kind]! });
  const { user, system } = process.threadCpuUsage(startCpu);
  const expected = { nothing: 0, 'every message': 20 }[kind] ?? 1;
  const isRight = isBatches
    ? flows.length > 0 && flows.every(({ hops }) => hops >= 100)
    : flows.length === expected && flows.every(({ hops }) => hops === 3);
  if (!isRight) throw new Error(`Wrong flows for ${kind}.`);
  return { elapsed: performance.now() - start, cpu: (user + system) / 1000 };
});
const [first, ...later] = times;
const figures = [first!.elapsed, first!.cpu, later.map(({ elapsed }) => elapsed).sort((a, b) => a - b)[2]!];
console.log(figures.map(Math.round).join(' '));
process.exit();
