// A real Java client suffers each fault.
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import type { FaultSettings } from '../../../src/jms/debugging.ts';
import { queue } from '../../../src/jms/destination.ts';
import { brokerHere, brokerProcess, javaClient, useJava } from './support.ts';

useJava();
const like = (text: string) => expect.stringContaining(text);
const fault = (kind: FaultSettings['kind'], on: FaultSettings['on'], rest: Partial<FaultSettings> = {}) => ({
  kind,
  on,
  destination: null,
  clientId: null,
  once: true,
  ...rest,
});
const FAULTS = { kinds: ['fault'] };

test('a rollback from outside fails the commit, and loses nothing', async () => {
  const broker = await brokerHere();
  await (await broker.client('sender')).sendMany('in', 2);
  const app = await javaClient(
    `${broker.connection.url}?jms.redeliveryPolicy.initialRedeliveryDelay=0`,
    'app',
    'SESSION_TRANSACTED',
  );
  await app.consume('in');
  await app.receive();
  const sent = await app.send('out', 'before');
  await expect.poll(() => broker.counts('out')).toMatchObject({ uncommitted: 1 });
  const [{ id }] = (await broker.debugging.state()).transactions;
  await broker.debugging.rollBack(id);
  expect((await broker.debugging.state()).transactions).toEqual([]);
  await expect(broker.debugging.rollBack(id)).rejects.toThrow('already ended');

  await app.receive();
  await app.send('out', 'after');
  await expect(app.call('commit')).rejects.toThrow(/^TransactionRolledBackException: .*from outside/);
  expect(await broker.counts('out')).toMatchObject({ pending: 0, uncommitted: 0 });
  expect((await broker.story(sent)).at(-1)).toMatch(/discarded unseen.*from outside/);
  expect([await app.receive(), await app.receive()]).toMatchObject([
    { text: 'm1', redelivered: true },
    { text: 'm2', redelivered: true },
  ]);
  await app.send('out', 'again');
  await app.call('commit');
  expect([await broker.counts('in'), await broker.counts('out')]).toMatchObject([{ pending: 0 }, { pending: 1 }]);
  expect(await broker.findings()).toEqual([]);
});

test('a send fails once, for the destination and client named', async () => {
  const broker = await brokerHere();
  const [app, other] = [await broker.client('app'), await broker.client('other')];
  const armed = await broker.debugging.addFault(
    fault('fail', 'send', { destination: queue('orders.>'), clientId: 'app' }),
  );
  expect(armed.description).toBe('Fail a send, on queue://orders.>, for client app, once');
  await other.send('orders.new', 'spared');
  await app.send('elsewhere', 'spared');
  await expect(app.send('orders.new', 'struck')).rejects.toThrow(/^JMSException: A fault/);
  await app.send('orders.new', 'retried');
  expect(await broker.counts('orders.new')).toMatchObject({ pending: 2 });
  expect(await broker.timeline(FAULTS)).toEqual(['fault: the send was made to fail, and nothing was stored']);
  expect((await broker.debugging.state()).faults).toEqual([]);

  // A non-persistent send waits for no answer.
  await broker.debugging.addFault(fault('fail', 'send'));
  await app.send('orders.new', 'struck', 'non-persistent');
  expect(await app.call('reported')).toContain('A fault');
});

test('commits fail until the fault is cleared', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await broker.debugging.addFault(fault('fail', 'commit', { destination: queue('q'), once: false }));
  for (const text of ['first', 'second']) {
    const id = await app.send('q', text);
    await expect(app.call('commit')).rejects.toThrow(/^TransactionRolledBackException/);
    expect(await broker.now(id)).toMatch(/gone.*failed this commit/);
  }
  expect((await broker.debugging.state()).faults).toMatchObject([{ hits: 2 }]);
  await broker.debugging.clearAll();
  await app.send('q', 'third');
  await app.call('commit');
  expect(await broker.counts('q')).toMatchObject({ pending: 1 });
});

test.each(['send', 'commit'] as const)('13: the reply to a %s is lost, yet the message is delivered', async (on) => {
  const broker = await brokerHere();
  const app = await broker.client('app', on === 'send' ? 'AUTO_ACKNOWLEDGE' : 'SESSION_TRANSACTED');
  await broker.debugging.addFault(fault('lose-reply', on, { destination: queue('q') }));
  const work = app.send('q', 'paid').then(() => on === 'commit' && app.call('commit'));
  await expect(work).rejects.toThrow(/Exception/);
  const receiver = await broker.client('receiver');
  await receiver.consume('q');
  const message = await receiver.receive();
  expect(message).toMatchObject({ text: 'paid', redelivered: false });
  expect(await broker.story(message!.id)).toContainEqual(like(`the client sees a failure, yet the ${on} stands`));
  expect(await broker.findings()).toEqual([]);
});

test.each([true, false])('a lost reply confirms none of the sends behind it (persistent: %s)', async (persistent) => {
  const broker = await brokerHere();
  await broker.debugging.addFault(fault('lose-reply', 'send'));
  const socket = connect(Number(new URL(broker.connection.identity!.stompUrl!).port), '127.0.0.1');
  let answers = '';
  socket.on('data', (bytes) => (answers += bytes));
  socket.write('CONNECT\naccept-version:1.2\nhost:localhost\n\n\0');
  await expect.poll(() => answers).toContain('CONNECTED');
  const send = (text: string) => `SEND\ndestination:/queue/q\npersistent:${persistent}\nreceipt:${text}\n\n${text}\0`;
  socket.write(['first', 'second', 'third'].map(send).join(''));
  await once(socket, 'close');
  expect(answers).not.toContain('RECEIPT');
  const receiver = await broker.client('receiver');
  await receiver.consume('q');
  expect(await receiver.receive()).toMatchObject({ text: 'first' });
});

test.each(['send', 'commit'] as const)('a connection is cut before its %s is stored', async (on) => {
  const broker = await brokerHere();
  const app = await broker.client('app', on === 'send' ? 'AUTO_ACKNOWLEDGE' : 'SESSION_TRANSACTED');
  await broker.debugging.addFault(fault('cut', on));
  await expect(app.send('q', 'x').then(() => on === 'commit' && app.call('commit'))).rejects.toThrow(/Exception/);
  expect(await broker.counts('q')).toMatchObject({ pending: 0, uncommitted: 0 });
  await expect.poll(() => broker.timeline({ clientId: 'app' })).toContain('lost its connection: the debugger cut it');
  expect(await broker.findings()).toEqual([]);
});

test.each(['by hand', 'after a delivery'])('a connection is cut %s, and what it held comes again', async (how) => {
  const broker = await brokerHere();
  const [app, next] = [await broker.client('app', 'CLIENT_ACKNOWLEDGE'), await broker.client('next')];
  await app.consume('q');
  if (how !== 'by hand') await broker.debugging.addFault(fault('cut', 'delivery', { clientId: 'app' }));
  await next.send('q', 'x');
  if (how === 'by hand') {
    await app.receive();
    const { clients } = await broker.connection.management.overview();
    await broker.debugging.cutConnection(clients!.find(({ clientId }) => clientId === 'app')!.connectionId);
  }
  expect(await app.call('reported')).toContain('Exception');
  await next.consume('q');
  expect(await next.receive()).toMatchObject({ text: 'x', redelivered: true });
  expect(await broker.timeline(FAULTS)).toEqual([like('cut')]);
});

test.each([
  ['URL', 'q'],
  ['failover:(URL)', 'q'],
  ['failover:(URL)', 'topic://t'],
])('a client of %s gets each message of %s twice, under one id', async (url, name) => {
  const broker = await brokerHere();
  const app = await javaClient(url.replace('URL', broker.connection.url), 'app');
  await app.consume(name);
  await broker.debugging.addFault(fault('duplicate', 'delivery', { once: false }));
  for (const text of ['first', 'second']) {
    const id = await app.send(name, text);
    expect([await app.receive(), await app.receive()]).toEqual([
      { text, id, redelivered: false },
      { text, id, redelivered: true },
    ]);
    expect(await broker.story(id)).toContainEqual(like('a copy with the same JMSMessageID'));
  }
  expect(await app.more()).toBeNull();
  expect(await broker.counts('ActiveMQ.DLQ')).toBeUndefined();
});

test.each(['send', 'commit', 'delivery'] as const)('a %s is delayed', async (on) => {
  const broker = await brokerHere();
  const app = await broker.client('app', on === 'commit' ? 'SESSION_TRANSACTED' : 'AUTO_ACKNOWLEDGE');
  await app.consume('q');
  await broker.debugging.addFault(fault('delay', on, { delayMs: 400 }));
  const started = performance.now();
  await app.sendMany('q', 2);
  if (on === 'commit') await app.call('commit');
  expect(await app.texts(2)).toEqual(['m1', 'm2']);
  expect(performance.now() - started).toBeGreaterThan(390);
  expect(await broker.timeline(FAULTS)).toEqual([like('delayed')]);
  expect((await broker.debugging.state()).faults).toEqual([]);
});

test('clearing a delay lets its messages go at once', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('q');
  const { id } = await broker.debugging.addFault(fault('delay', 'delivery', { delayMs: 600_000, once: false }));
  await app.sendMany('q', 3);
  expect(await app.more()).toBeNull();
  await broker.debugging.removeFault(id);
  expect(await app.texts(3)).toEqual(['m1', 'm2', 'm3']);
});

test('a fault that cannot be had is refused, with the reason', async () => {
  const { debugging } = await brokerHere();
  await expect(debugging.addFault(fault('duplicate', 'commit'))).rejects.toThrow('no fault "duplicate" on a commit');
  await expect(debugging.addFault(fault('delay', 'send', { delayMs: -1 }))).rejects.toThrow('from 1 to 600000 ms');
  await expect(debugging.addFault(fault('crash', 'send'))).rejects.toThrow('Nothing would start');
  await expect(debugging.crash()).rejects.toThrow('Nothing would start');
});

test('a crash kills the process, and another takes over its ports and faults', async () => {
  const broker = await brokerProcess();
  const { connection, debugging } = broker;
  const alarms: string[] = [];
  connection.onDidCrash((problem) => alarms.push(problem));
  const before = connection.identity!;
  const plain = await broker.client('plain');
  const failover = await javaClient(`failover:(${connection.url})?maxReconnectDelay=100&timeout=20000`, 'failover');
  await plain.sendMany('q', 2, 'non-persistent');
  await plain.send('q', 'safe');
  await debugging.addFault(fault('crash', 'send', { clientId: 'failover' }));

  await debugging.crash();
  const { pid, openWireUrl, stompUrl } = connection.identity!;
  expect(pid).not.toBe(before.pid);
  expect(before).toMatchObject({ openWireUrl, stompUrl });
  expect(await plain.call('reported')).toContain('Exception');
  expect((await broker.finding('lost-in-restart')).happened).toContain('had 2 non-persistent messages');

  // The inherited fault strikes this send, which the client repeats once the broker is back.
  await failover.send('q', 'repeated');
  await expect.poll(() => (connection.identity?.pid ?? pid) !== pid).toBe(true);
  expect(await broker.timeline(FAULTS)).toEqual([
    expect.stringMatching(/crashed.*before a send is stored.*struck failover/),
  ]);
  await failover.consume('q');
  expect(await failover.texts(2)).toEqual(['safe', 'repeated']);
  expect(await failover.more()).toBeNull();
  expect(alarms).toEqual([]);
  await failover.call('close');
});

test.each(['commit', 'delivery'] as const)('a crash at a %s keeps what was stored, and no more', async (on) => {
  const broker = await brokerProcess();
  const { pid } = broker.connection.identity!;
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await app.send('q', 'stored');
  await app.call('commit');
  await broker.debugging.addFault(fault('crash', on));
  await app.send('q', 'uncommitted');
  if (on === 'commit') await expect(app.call('commit')).rejects.toThrow(/Exception/);
  else await app.consume('q').catch(() => {});
  expect(await app.call('reported')).toContain('Exception');
  await expect.poll(() => (broker.connection.identity?.pid ?? pid) !== pid).toBe(true);
  expect(await broker.counts('q')).toMatchObject({ pending: 1 });
  expect(await broker.timeline(FAULTS)).toEqual([like(on)]);
});
