import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ExternalConnection } from '../../../src/bridge/external/connection.ts';
import { ConnectError } from '../../../src/bridge/endpoint.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import type { Overview } from '../../../src/jms/overview.ts';
import { type Broker, startBroker } from '../../support/broker.ts';
import { freePort } from '../../support/ports.ts';
import { connected, countsOf, external, sendTexts } from './support.ts';

let broker: Broker;
beforeAll(async () => {
  broker = await startBroker();
});
afterAll(() => broker.stop());

test('reconnects after an outage, without the transaction that was open', async () => {
  const orders = queue('orders');
  const connection = await connected({ url: `failover:(tcp://127.0.0.1:${await freePort()},${broker.url})` });
  let overview: Overview | undefined;
  connection.management.follow((latest) => (overview = latest));
  const session = await connection.messaging.openSession({ mode: 'transacted' });
  await session.send(createMessage({ destination: orders }));

  await broker.kill();
  await expect
    .poll(() => connection.state)
    .toMatchObject({ status: 'connecting', problem: expect.stringMatching(/refused/) });
  expect(connection.messaging.whyNot('send')).toBe('Test is not connected.');
  await broker.restart();
  await expect.poll(() => connection.state.status).toBe('connected');

  await expect(session.commit()).rejects.toThrow();
  await sendTexts(connection, orders, ['after']);
  expect(await countsOf(connection, orders)).toMatchObject({ pending: 1 });
  await expect.poll(() => overview?.destinations).toMatchObject([{ pending: 1 }]);
});

test('a first failure stays one, unless it is told to keep trying', async () => {
  const port = await freePort();
  const connection = external({ url: `tcp://127.0.0.1:${port}` });
  await expect(connection.connect()).rejects.toMatchObject({ step: 'refused' });
  expect(connection.state).toEqual({ status: 'disconnected', problem: expect.stringContaining(`${port}`) });

  await expect(connection.connect({ keepTrying: true })).rejects.toMatchObject({ step: 'refused' });
  const relay = createServer((client) => {
    const upstream = connect(broker.port, '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  }).listen(port, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await expect.poll(() => connection.state.status).toBe('connected');
});

test('a login that is refused ends the retries', async () => {
  let attempts = 0;
  const connection = new ExternalConnection({ name: 'Test', url: broker.url }, async () => {
    throw new ConnectError(++attempts === 1 ? 'timeout' : 'login', `attempt ${attempts}`);
  });
  await expect(connection.connect({ keepTrying: true })).rejects.toThrow('attempt 1');
  await expect.poll(() => connection.state).toEqual({ status: 'disconnected', problem: 'attempt 2' });
});

test('connecting to a server that never answers can be cancelled', async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const connection = external({ url: `tcp://127.0.0.1:${(silent.address() as AddressInfo).port}` });
  const cancel = new AbortController();
  const connecting = connection.connect({ signal: cancel.signal });
  const [socket] = await once(silent, 'connection');
  const closed = once(socket, 'close');
  cancel.abort(new Error('cancelled'));
  await expect(connecting).rejects.toThrow('cancelled');
  await closed;
  expect(connection.state).toEqual({ status: 'disconnected' });
});
