import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listApplications } from '../../../src/operations/applications.ts';
import { cliPath } from '../../support/broker.ts';
import { startExampleConsumer } from '../../support/examples.ts';
import { startJavaClients } from '../../support/java-clients.ts';
import { Program } from '../../support/program.ts';
import { startPython } from '../../support/python.ts';
import { startFullActiveMq } from '../../support/servers.ts';
import { connected } from '../connections/support.ts';
import { brokerProcess } from './support.ts';

const SCRIPT = path.join(import.meta.dirname, 'stomp_application.py');

async function running(starting: Promise<Program>): Promise<Program> {
  const program = await starting;
  onTestFinished(() => program.kill());
  return program;
}

async function broker() {
  const started = await brokerProcess();
  const { connection, debugging, dataFolder } = started;
  const applications = async () => (await connection.management.overview()).applications!;
  return {
    ...started,
    applications,
    names: async () => (await applications()).map(({ name }) => name).sort(),
    events: async (filter = {}) => (await debugging.timeline({ filter, limit: 2000 })).events,
    cli: async (...args: string[]) =>
      (await new Program('cli', process.execPath, [cliPath, ...args, '--data', dataFolder]).finish()).join('\n'),
  };
}

test('Java processes are named by their main class, and keep a given name through restarts', async () => {
  const { connection, debugging, applications, names, events, cli, killAndStart } = await broker();
  const consumer = (queue: string) => running(startExampleConsumer(connection.url, queue, 600));
  await consumer('orders');
  await expect.poll(names).toEqual(['Consumer']);
  const second = await consumer('invoices');
  await expect.poll(names).toEqual(['Consumer', 'Consumer #2']);

  // Each of these connections comes from a factory of its own.
  const java = await startJavaClients();
  onTestFinished(() => java.stop());
  let messageId = '';
  for (let number = 0; number < 20; number++) {
    const sender = await java.connect(connection.url, '');
    messageId = await sender.send('invoices', `invoice ${number}`);
    // A busy machine may not find the process behind a connection that closes at once.
    if (number === 4) await expect.poll(names).toContain('Clients');
    await sender.call('close');
  }
  await expect.poll(names).toEqual(['Clients', 'Consumer', 'Consumer #2']);
  await second.nextLine(/invoice 19/);

  const { id } = (await applications()).find(({ pid }) => pid === second.pid)!;
  await debugging.renameApplication(id, 'billing');
  const history = await debugging.history(messageId);
  expect(history.steps.slice(0, 2)).toMatchObject([
    { kind: 'sent', application: { name: 'Clients' } },
    { text: expect.stringContaining('dispatched to billing,'), clientId: expect.stringMatching(/^ID:localhost-/) },
  ]);
  expect(await events({ kinds: ['dispatched'], application: { id, name: 'Consumer #2' } })).toHaveLength(20);
  expect(await events({ kinds: ['sent'], search: 'clients' })).toHaveLength(20);
  expect(JSON.parse(await cli('list', '--json')).applications).toMatchObject([
    { name: 'billing', pid: second.pid, program: 'example.Consumer', connections: 1, consumes: ['queue://invoices'] },
    { name: 'Clients', connections: 0, reconnects: true },
    { name: 'Consumer' },
  ]);
  expect(await cli('inspect')).toContain(`billing: pid ${second.pid}, example.Consumer, 1 connection`);

  await Promise.all([java.stop(), second.kill()]);
  await expect.poll(names).toEqual(['Consumer']);
  const third = await consumer('invoices');
  await expect.poll(names).toEqual(['Consumer', 'billing']);

  await third.kill();
  await killAndStart();
  await consumer('orders');
  await expect.poll(names).toEqual(['Consumer']);
  await consumer('invoices');
  await expect.poll(names).toEqual(['Consumer', 'billing']);
});

test('stomp.py processes are told apart by their sockets, and no argument is shown', async () => {
  const { connection, applications, names, events, cli } = await broker();
  const { port } = new URL(connection.identity!.stompUrl!);
  const listener = await running(startPython(SCRIPT, [port, 'listen', 'ann', 'hunter2']));
  await listener.nextLine(/listening/);
  await expect
    .poll(applications)
    .toMatchObject([{ name: 'stomp_application.py', pid: listener.pid, connectionIds: { length: 2 } }]);

  const sender = await running(startPython(SCRIPT, [port, 'send', 'ann', 'hunter2']));
  const both = ['stomp_application.py', 'stomp_application.py #2'];
  const sending = async () => (await applications()).find(({ pid }) => pid === sender.pid);
  for (let held = 0; held < 2; held++) {
    await sender.nextLine(/holding/);
    await expect.poll(sending).toMatchObject({ connectionIds: { length: 1 } });
    sender.send('');
  }
  await expect.poll(sending).toMatchObject({ reconnects: true });
  await expect.poll(names).toEqual(both);
  for (let sent = sender.lines.length + 10; sent > 0; sent--) {
    await sender.nextLine(/sent/);
    expect(await names()).toEqual(both);
  }
  expect(new Set((await events({ kinds: ['sent'] })).map(({ application }) => application!.name))).toEqual(
    new Set([both[1]]),
  );
  expect(JSON.stringify([await applications(), await cli('inspect', '--json')])).not.toContain('hunter2');
});

test('on a real ActiveMQ, Java connections are grouped by process, and STOMP ones are not', async () => {
  const server = await startFullActiveMq();
  onTestFinished(() => server.stop());
  const { url, jolokia, logins } = server;
  const { user, password } = logins.admin;
  const java = await startJavaClients();
  onTestFinished(() => java.stop());
  const login = `${url}?jms.userName=${user}&jms.password=${password}`;
  await (await java.connect(login, '')).consume('orders');
  await java.connect(login, '');
  await (await java.connect(login, 'shop')).consume('invoices');
  await java.connect(login, 'shop-sender');
  const listener = await running(startPython(SCRIPT, [String(server.stompPort), 'listen', user, password]));
  await listener.nextLine(/listening/);

  const { management } = await connected(
    { url, user, jolokia: { url: jolokia.url, user: jolokia.user } },
    { password, jolokiaPassword: jolokia.password },
  );
  await expect
    .poll(async () => listApplications(await management.overview()))
    .toMatchObject([
      { name: 'parcels consumer', connections: 1 },
      { name: 'returns consumer', connections: 1 },
      { name: 'shop', connections: 4, consumes: ['queue://invoices', 'queue://orders'] },
    ]);
});
