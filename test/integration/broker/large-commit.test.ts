import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { rawStomp } from './raw-stomp.ts';

const COUNT = 12_000;
const SENT = Array.from({ length: COUNT }, (_, n) => `m${n}`);
const destination = '/queue/large';
const transaction = 'large';

/** A client that has sent thousands of messages in a transaction. */
async function aboutToCommit() {
  const broker = await startBroker();
  onTestFinished(() => broker.stop());
  const client = await rawStomp(broker.stompPort);
  client.write('BEGIN', { transaction });
  for (const text of SENT.slice(0, -1)) client.write('SEND', { destination, persistent: true, transaction }, text);
  await client.send(destination, SENT.slice(-1), { transaction });
  return { broker, client };
}

async function contents(broker) {
  return (await rawStomp(broker.stompPort)).browse(destination, { 'activemq.prefetchSize': 1000 });
}

test.each([
  ['asks for a receipt', { receipt: 'committed' }],
  ['asks for none', {}],
])('a send right behind a large COMMIT that %s stays behind it', async (_, headers) => {
  const { broker, client } = await aboutToCommit();
  client.write('COMMIT', { transaction, ...headers });
  await client.send(destination, ['next']);
  expect(await contents(broker)).toEqual([...SENT, 'next']);
});

test.each(['SIGKILL', 'SIGTERM'])('once its first message is out, all are there after a %s', async (signal) => {
  const { broker, client } = await aboutToCommit();
  const watcher = await rawStomp(broker.stompPort);
  await watcher.do('SUBSCRIBE', { id: 1, destination, ack: 'client', 'activemq.prefetchSize': 1 });
  client.write('COMMIT', { transaction, receipt: 'committed' });
  await watcher.message();
  await broker.kill(signal);
  await broker.restart();
  expect(await contents(broker)).toEqual(SENT);
});
