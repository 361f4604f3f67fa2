import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Applications } from '../../../src/debugger/applications/applications';
import { ClientIds } from '../../../src/debugger/applications/client-ids';
import { queue } from '../../../src/jms/destination';
import { rigged } from '../broker/rig';

/** The real core, and a machine whose processes the test makes up. */
function machine(savedNames = []) {
  const [rig, first] = rigged({});
  first.close('unknown');
  const owners = new Map<number, number>();
  const programs = new Map<number, string>();
  const asked = { searches: 0, commandLines: 0 };
  const applications = new Applications(rig.broker, () => {}, {
    async ownersOf() {
      asked.searches++;
      await nextTurn();
      return new Map(owners);
    },
    async commandLineOf(pid) {
      asked.commandLines++;
      return { executable: 'java', args: [programs.get(pid)], exact: true, folder: undefined };
    },
    isRunning: (pid) => programs.has(pid),
  });
  applications.savedNames = savedNames;
  let port = 0;
  const start = (pid: number, mainClass: string, { stomp = false, host = '127.0.0.1' } = {}) => {
    programs.set(pid, mainClass);
    const connect = ({ clientId = '', userName = null, factory = 0, missed = false } = {}) => {
      port++;
      const id = (generator) => (stomp ? `ID:stomp-${port}:1` : `ID:my-host-${pid}-1700000000000-${generator}:${port}`);
      if (!missed) owners.set(port, pid);
      return rig.broker.connect(
        { connectionId: id(factory + 1), clientId: clientId || id(factory), userName, password: null },
        { protocol: stomp ? 'STOMP' : 'OpenWire', address: `tcp://${host}:${port}`, cut() {} },
      );
    };
    return { connect, end: () => programs.delete(pid) };
  };
  const settle = async () => {
    for (let turn = 0; turn < 4; turn++) await nextTurn();
  };
  const names = () => applications.list().map(({ name }) => name);
  return { rig, applications, asked, start, settle, names };
}

const consume = (connection, name) =>
  connection.session(1).createConsumer(
    {
      id: `${connection.info.connectionId}:1:${name}`,
      destination: queue(name),
      selector: null,
      subscriptionName: null,
      credit: { prefetch: 1 },
    },
    () => {},
  );

test('a connection per message from several factories is one steady application, looked up once', async () => {
  const { rig, applications, asked, start, settle, names } = machine();
  const shop = start(1, 'acme.Shop');
  const first = shop.connect();
  await settle();
  first.close('unknown');
  shop.connect().close('unknown');
  for (let sent = 0; sent < 500; sent++) {
    shop.connect({ factory: 2 * (sent % 3) }).close('unknown');
    rig.now += 100;
    expect(names()).toEqual(['Shop']);
  }
  expect(asked).toEqual({ searches: 1, commandLines: 1 });
  expect(applications['clientIds'].size).toBe(0);
  shop.end();
  expect(names()).toEqual([]);
  expect(applications.of(first.info).name).toBe('Shop');
  expect(applications.ofClient(first.info.clientId).name).toBe('Shop');
});

test('after a miss, the process is looked for behind a connection that is still open, but not for ever', async () => {
  const { asked, start, settle, names } = machine();
  const shop = start(1, 'a.Shop');
  const brief = shop.connect({ missed: true });
  shop.connect();
  brief.close('unknown');
  await settle();
  expect(names()).toEqual(['Shop']);

  start(2, 'a.OtherUsers').connect({ missed: true });
  for (let round = 0; round < 5; round++) await settle();
  expect(asked.searches).toBe(2 + 4);
});

test('the best evidence names it', async () => {
  const { start, settle, names } = machine();
  const remote = { host: '192.0.2.1' };
  start(1, 'a.Program').connect({ clientId: 'chosen', userName: 'ann' });
  start(2, 'a.Program').connect({ clientId: 'prefix-2-1700000000000-0:1' });
  start(3, 'a.Program').connect({ clientId: '3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b', userName: 'ann' });
  const several = start(4, 'a.Several');
  for (const clientId of ['one', 'two']) several.connect({ clientId });
  consume(start(5, 'a.Program', remote).connect({ userName: 'ann' }), 'orders');
  consume(start(6, 'a.Program', remote).connect(), 'orders');
  start(7, 'a.Program', remote).connect();
  await settle();
  expect(names()).toEqual(['chosen', 'prefix', 'Program', 'Several', 'ann', 'orders consumer', 'client at 192.0.2.1']);
});

test('two processes of one program differ, and each later run takes over a name', async () => {
  const { applications, start, settle, names } = machine();
  const [one, two] = [start(1, 'a.Main'), start(2, 'a.Main')];
  const [first, second] = [one.connect(), two.connect()];
  start(3, 'b.Main').connect();
  await settle();
  expect(names()).toEqual(['Main', 'Main #2', 'Main #3']);
  expect(applications.sameProcess(first.info, second.info)).toBe(false);

  const { id } = applications.of(second.info);
  expect(() => applications.rename(id, 'Main')).toThrow('already named Main');
  expect(() => applications.rename(id, 'a\nb')).toThrow('one line');
  applications.rename(id, ' night shift ');
  second.close('unknown');
  two.end();
  const again = start(4, 'a.Main').connect();
  await settle();
  expect(names()).toEqual(['Main', 'Main #3', 'night shift']);
  applications.rename(applications.of(again.info).id, 'late shift');
  expect(applications.of(second.info).name).toBe('late shift');

  // After the broker's restart they come back in the other order.
  const next = machine(structuredClone(applications.savedNames));
  const back = next.start(4, 'a.Main').connect();
  next.start(1, 'a.Main').connect();
  await next.settle();
  expect(next.names()).toEqual(['late shift', 'Main']);
  next.applications.rename(next.applications.of(back.info).id, '');
  expect(next.names()).toEqual(['Main #2', 'Main']);
});

test('a name that was given early stays when better evidence comes', async () => {
  const { applications, start, settle, names } = machine();
  const shop = start(1, 'a.Shop');
  const { info } = shop.connect();
  await settle();
  applications.rename(applications.of(info).id, 'mine');
  shop.connect({ clientId: 'durable-reader' });
  expect(names()).toEqual(['mine']);
});

test('a client id that passes to another process leaves past events with the first', async () => {
  const { rig, applications, start, settle } = machine();
  const first = start(1, 'a.Shop').connect({ clientId: 'shop' });
  await settle();
  first.close('unknown');
  rig.now += 10;
  const second = start(2, 'a.Shop').connect({ clientId: 'shop' });
  expect(applications.ofClient('shop', rig.now - 5).id).toBe(applications.of(first.info).id);
  expect(applications.ofClient('shop', rig.now).id).toBe(applications.of(second.info).id);
  expect(applications.of(first.info).id).not.toBe(applications.of(second.info).id);
});

test('STOMP connections too short to look up join the process that is seen to make such ones', async () => {
  const { rig, applications, asked, start, settle, names } = machine();
  const listener = start(1, 'a.Listener', { stomp: true }).connect();
  await settle();
  const sender = start(2, 'a.Sender', { stomp: true });
  const sent = [];
  for (let number = 0; number < 12; number++) {
    const connection = sender.connect({ missed: number % 3 !== 2 });
    connection.close('unknown');
    sent.push(connection.info);
    await settle();
  }
  expect(names()).toEqual(['Listener', 'Sender']);
  expect(new Set(sent.map((info) => applications.of(info).name))).toEqual(new Set(['Sender']));
  expect(applications.of(listener.info).name).toBe('Listener');
  expect(applications.sameProcess(sent[2], sent[5])).toBe(true);
  expect(applications.sameProcess(sent[0], sent[1])).toBe(false);
  expect(asked.commandLines).toBe(2);

  consume(start(3, '', { stomp: true }).connect({ missed: true }), 'orders');
  await settle();
  rig.advance(1000);
  expect(names()).toEqual(['Listener', 'Sender', 'orders consumer']);
});

test('STOMP clients on another machine are told apart by what they consume', () => {
  const { start, names } = machine();
  const remote = start(1, '', { stomp: true, host: '192.0.2.1' });
  for (const name of ['orders', 'orders', 'invoices']) consume(remote.connect(), name);
  remote.connect();
  expect(names().sort()).toEqual(['client at 192.0.2.1', 'invoices consumer', 'orders consumer']);
});

test("JMS Workbench's own connections are not listed, and differ only by a chosen client id", () => {
  const { rig, applications, names } = machine();
  const own = ['ID:jms-workbench-1', 'producer'].map((id, n) =>
    rig.connect(id, { connectionId: `ID:jms-workbench-${n}` }),
  );
  expect(own.map(({ info }) => applications.of(info).name)).toEqual(['JMS Workbench', 'producer']);
  expect(names()).toEqual([]);
});

test('what is remembered is bounded, and includes whoever is connected', () => {
  const ids = new ClientIds(() => ['stays']);
  ids.add('stays', { since: 0 }, () => false);
  for (let number = 0; number < 120_000; number++) ids.add(`id ${number}`, { since: 0 }, () => false);
  expect(ids.size).toBeLessThanOrEqual(50_000);
  expect(ids.at('stays', 1)).toBeDefined();

  const { applications, start, names } = machine();
  start(1, '', { host: '192.0.2.1' }).connect({ clientId: 'stays' });
  for (let pid = 2; pid < 1500; pid++) start(pid, '', { host: '192.0.2.1' }).connect().close('unknown');
  expect(applications['byId'].size).toBeLessThanOrEqual(1000);
  expect(names()).toEqual(['stays']);
});
