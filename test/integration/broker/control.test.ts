import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { openStore } from '../../../src/broker/store/open.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeMessage } from '../../../src/wire/openwire/messages.ts';
import { cliPath } from '../../support/broker.ts';
import { brokerProcess } from '../debugger/support.ts';
import { rawStomp } from './raw-stomp.ts';

const source = { kind: 'queue', destination: queue('q') } as const;

async function start() {
  const broker = await brokerProcess();
  const { control, browsing, identity } = broker.connection;
  const port = Number(new URL(identity.stompUrl).port);
  const rows = async (from = source) => (await browsing.page({ source: from, limit: 100 })).messages;
  return {
    ...broker,
    port,
    rows,
    ask: (method, params) => control.request(method, params),
    stomp: await rawStomp(port),
  };
}

test('create and delete say whether they did anything', async () => {
  const { ask, stomp } = await start();
  const destination = queue('q');
  expect(await ask('deleteDestination', { destination })).toBe(false);
  expect(await ask('createDestination', { destination })).toBe(true);
  expect(await ask('createDestination', { destination })).toBe(false);
  await expect(ask('createDestination', { destination: topic('ActiveMQ.Advisory.Queue') })).rejects.toThrow('advisory');

  await stomp.send('/queue/Consumer.A.VirtualTopic.>', ['one']);
  await stomp.send('/queue/Consumer.A.VirtualTopic.x', ['two']);
  expect(await ask('deleteDestination', { destination: queue('Consumer.A.VirtualTopic.>') })).toBe(true);
  expect(await stomp.browse('/queue/Consumer.A.VirtualTopic.x')).toEqual(['two']);
});

test('what arrives after a count is neither purged nor deleted with its queue', async () => {
  const { ask, stomp, counts, killAndStart, rows } = await start();
  await stomp.send('/queue/q', ['agreed']);
  await stomp.send('/queue/q', ['agreed too'], { persistent: false });
  const { count, mark } = await ask('countMessages', { source });
  await stomp.send('/queue/q', ['later']);
  await stomp.send('/queue/q', ['later too'], { persistent: false });

  await expect(ask('deleteDestination', { ...source, mark })).rejects.toThrow('after the count');
  expect([count, await ask('purge', { source, mark })]).toEqual([2, 2]);
  expect(await stomp.browse('/queue/q')).toEqual(['later', 'later too']);
  expect(await counts('q')).toMatchObject({ pending: 2, dequeued: 2 });
  await killAndStart();
  await expect(ask('purge', { source, mark })).rejects.toThrow('restarted');
  expect((await rows()).map(({ preview }) => preview)).toEqual(['later']);
});

test('a claimed message is kept from consumers until its window goes, and then comes unflagged', async () => {
  const { stomp, rows, dataFolder } = await start();
  await stomp.send('/queue/q', ['claimed', 'free']);
  const other = new EmbeddedConnection({ dataFolder, cliPath });
  onTestFinished(() => other.dispose());
  await other.attach();
  const keys = [(await rows())[0].key];
  expect(await other.control.request('claimMessages', { source, keys })).toEqual(keys);
  await stomp.do('SUBSCRIBE', { id: 's', destination: '/queue/q' });
  expect((await stomp.message()).text).toBe('free');
  other.dispose();
  const { text, headers } = await stomp.message();
  expect([text, headers.redelivered]).toEqual(['claimed', undefined]);
});

test('a move takes messages from a paused queue, and a refused one takes nothing', async () => {
  const { ask, stomp, rows, debugging } = await start();
  await stomp.send('/queue/q', ['a', 'b']);
  await debugging.setPaused(source.destination, true);
  const [a, b] = await rows();
  const to = (name) => encodeMessage(createMessage({ destination: queue(name) }));
  const refused = { source, moves: [{ key: a.key }, { key: b.key }], attached: [to('r'), to('r.*')] };
  await expect(ask('moveMessages', refused)).rejects.toThrow('wildcard');
  expect(await ask('moveMessages', { source, moves: [{ key: b.key }], attached: [to('r')] })).toEqual([b.key]);
  expect(await stomp.browse('/queue/q')).toEqual(['a']);
  expect(await stomp.browse('/queue/r')).toHaveLength(1);
});

test('a stop would lose non-persistent and temporary messages, and open transactions', async () => {
  const { ask, stomp } = await start();
  await stomp.send('/queue/q', ['kept']);
  expect(await ask('stopWouldLose', {})).toEqual({ nonPersistent: 0, temporary: 0, transactions: [] });
  await stomp.send('/queue/q', ['a', 'b'], { persistent: false });
  await stomp.send('/temp-queue/t', ['c']);
  await stomp.do('BEGIN', { transaction: 't' });
  await stomp.send('/queue/q', ['d', 'e', 'f'], { transaction: 't' });
  const transactions = [{ own: false, sends: 3 }];
  expect(await ask('stopWouldLose', {})).toEqual({ nonPersistent: 2, temporary: 1, transactions });
});

test('a retained message is among the recent ones once, however many subscribers it is replayed to', async () => {
  const { stomp, rows } = await start();
  await stomp.send('/topic/t', ['retained'], { 'ActiveMQ.Retain': true });
  for (const id of ['a', 'b']) {
    await stomp.do('SUBSCRIBE', { id, destination: '/topic/t', 'activemq.retroactive': true });
    expect((await stomp.message(id)).text).toBe('retained');
  }
  expect(await rows({ kind: 'recent', destination: topic('t') })).toHaveLength(1);
});

test("the store's files are for their user alone, also in a folder and from a store that others could read", () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-modes-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  for (let round = 0; round < 2; round++) {
    const store = openStore(folder);
    store.atomically(() => store.define(2, { kind: 'destination', destination: queue('q') }));
    store.spill.insertAll(2, [[1, createMessage({ destination: queue('q') })]]);
    const modes = readdirSync(folder).map((name) => [name, statSync(path.join(folder, name)).mode & 0o777]);
    store.close();
    expect(Object.fromEntries(modes)).toEqual({ 'store.db': 0o600, 'store.db-wal': 0o600, 'spill.db': 0o600 });
    chmodSync(path.join(folder, 'store.db'), 0o644);
  }
});
