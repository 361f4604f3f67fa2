// The rest of the product, with Artemis's client.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cliPath, startBroker } from '../../support/broker.ts';
import { type JavaClients, startJavaClients } from '../../support/java-clients.ts';
import { Program } from '../../support/program.ts';
import { brokerHere } from '../debugger/support.ts';

let java: JavaClients;
beforeAll(async () => void (java = await startJavaClients('core-jakarta')));
afterAll(() => java?.stop());

async function client(url: string, name: string, mode?) {
  const connected = await java.connect(url, name, mode);
  onTestFinished(() =>
    connected.call('close').then(
      () => {},
      () => {},
    ),
  );
  return connected;
}

const cli = async (...args: string[]) =>
  (await new Program('cli', process.execPath, [cliPath, ...args]).finish()).join('\n');

test('a client shows with its id and consumers, and a close is not taken for a loss', async () => {
  const { connection, timeline, kinds } = await brokerHere();
  const billing = await client(`core:${connection.url}`, 'billing', 'CLIENT_ACKNOWLEDGE');
  await billing.consume('orders', "JMSPriority > 3 AND JMSDeliveryMode = 'PERSISTENT'");
  const { clients, applications } = await connection.management.overview();
  expect(clients!.filter(({ own }) => !own)).toMatchObject([
    {
      clientId: 'billing',
      protocol: 'Core',
      consumers: [{ selector: "JMSPriority > 3 AND JMSDeliveryMode = 'PERSISTENT'" }],
    },
  ]);
  expect(clients!.find(({ own }) => !own)!.consumers[0].prefetch).toBeUndefined();
  expect(applications!.map(({ name }) => name)).toContain('billing');
  await billing.call('close');
  await expect.poll(async () => (await timeline()).join('\n')).toContain('closed its connection');
  expect((await timeline()).join('\n')).not.toContain('without a goodbye');
  expect(await kinds()).toEqual([]);
});

test('a flow links a request to its reply from the other protocol, and is found by the text of a Core message', async () => {
  const { connection, debugging } = await brokerHere();
  const service = await client(`core:${connection.url}`, 'service');
  await service.consume('requests');
  const requestId = await (await client(connection.url, 'shop')).send('requests', 'price of tea');
  const { id: shownId } = (await service.receive())!;
  expect(shownId).not.toBe(requestId);
  const replyId = await (
    await client(`core:${connection.url}`, 'other')
  ).send('replies', 'costs 7 Kč', `JMSCorrelationID='${shownId}'`);
  for (const text of [requestId, replyId, 'Kč', 'costs']) {
    const found = JSON.stringify((await debugging.flow({ text })).flow ?? `no flow for ${text}`);
    expect([found.includes(requestId), found.includes(replyId)], found).toEqual([true, true]);
  }
});

test('the commands read a Core message, and a Core client reads theirs', async () => {
  const broker = await startBroker();
  onTestFinished(() => broker.stop());
  const app = await client(`core:${broker.url}`, 'app');
  const id = await app.send('in', 'café 队列', 'n=7');
  const received = await cli('receive', 'in', '--selector', 'n = 7', '--json', '--url', broker.url);
  for (const part of [id, 'café 队列']) expect(received).toContain(part);
  expect(received).not.toContain('_AMQ');
  await app.send('in', 'moved', 'n=8');
  await cli('move', 'in', 'out', '--url', broker.url);
  await app.consume('out', 'n = 8');
  expect(await app.texts(1)).toEqual(['moved']);
});

test('the TLS port serves it, with the trust store that the log names', async () => {
  const home = mkdtempSync(path.join(tmpdir(), 'jms-core-tls-'));
  const broker = await startBroker({ args: ['--tls-port', '0'], env: { JMS_WORKBENCH_HOME: home } });
  onTestFinished(async () => (await broker.stop(), rmSync(home, { recursive: true })));
  const [, port, store, password] = /For ssl:\S+:(\d+), Java's trust store is (.+) \(password (\S+)\)/.exec(
    broker.output,
  )!;
  const options = new URLSearchParams({ sslEnabled: 'true', trustStorePath: store!, trustStorePassword: password! });
  const app = await client(`core:tcp://localhost:${port}?${options.toString()}`, 'app');
  await app.consume('q');
  await app.send('q', 'secret');
  expect(await app.texts(1)).toEqual(['secret']);
});
