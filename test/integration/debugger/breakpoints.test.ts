import { expect, test } from 'vitest';
import { encodeBody } from '../../../src/jms/body.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { brokerHere, brokerProcess, useJava } from './support.ts';

useJava();
type Broker = Pick<Awaited<ReturnType<typeof brokerHere>>, 'debugging' | 'connection'>;
const Q = { destination: queue('q'), selector: null };

async function heldIs({ debugging }: Broker, preview: string) {
  const held = async () => (await debugging.state()).held;
  await expect.poll(held).toMatchObject([{ message: { preview } }]);
  return (await held())[0];
}

async function edit(broker: Broker, from: string, text: string) {
  const { id, source, message } = await heldIs(broker, from);
  const whole = await broker.connection.browsing.load(source, message.key);
  await broker.debugging.editHeld(id, { ...whole!, ...encodeBody({ type: 'text', text }) });
  return heldIs(broker, text);
}

test('a match is held, those behind it wait, and each can be stepped, dropped or released', async () => {
  const broker = await brokerHere();
  const { debugging } = broker;
  const app = await broker.client('app');
  await app.consume('q');
  const breakpoint = await debugging.addBreakpoint({ ...Q, selector: "n IN ('2', '5')" });
  const ids = [];
  for (const n of [1, 2, 3, 4, 5, 6, 7]) ids.push(await app.send('q', `m${n}`, `n='${n}'`));
  expect([await app.texts(1), await app.more()]).toEqual([['m1'], null]);

  const second = await heldIs(broker, 'm2');
  expect(second).toMatchObject({ breakpointId: breakpoint.id, waiting: 5, copies: 1 });
  await broker.pass(60);
  expect(await broker.findings()).toEqual([]);
  await debugging.resolveHeld(second.id, 'step');
  const third = await heldIs(broker, 'm3');
  expect(third.breakpointId).toBeNull();
  expect([await app.texts(1), await app.more()]).toEqual([['m2'], null]);
  await debugging.resolveHeld(third.id, 'drop');
  expect(await app.texts(1)).toEqual(['m4']);
  await debugging.resolveHeld((await edit(broker, 'm5', 'edited')).id, 'release');
  expect(await app.receive()).toEqual({ text: 'edited', id: ids[4], redelivered: false });
  expect(await app.texts(2)).toEqual(['m6', 'm7']);

  await expect(debugging.resolveHeld(second.id, 'drop')).rejects.toThrow('no longer held');
  expect((await broker.story(ids[4])).slice(1, 4)).toEqual(['held at a breakpoint', 'edited while held', 'released']);
  expect(await broker.now(ids[2])).toContain('it was deleted');
  expect(await debugging.state()).toMatchObject({ held: [], breakpoints: [{ hits: 2 }] });
});

test('a held message and its edit survive SIGKILL, still held and in their place', async () => {
  const broker = await brokerProcess();
  await (await broker.client('app')).sendMany('q', 3);
  await broker.debugging.addBreakpoint(Q);
  await broker.debugging.setPaused(queue('other'), true);
  const { id } = await edit(broker, 'm1', 'edited');
  await broker.killAndStart();
  await expect(broker.debugging.resolveHeld(id, 'drop')).rejects.toThrow('no longer held');
  const later = await broker.client('later');
  await later.consume('q');
  expect(await later.more()).toBeNull();
  await heldIs(broker, 'edited');
  expect((await broker.debugging.state()).paused).toEqual([queue('other')]);
  await broker.debugging.clearAll();
  expect(await later.texts(3)).toEqual(['edited', 'm2', 'm3']);
  await broker.killAndStart();
  expect(await broker.debugging.state()).toMatchObject({ breakpoints: [], paused: [], held: [] });
});

test("a topic's copies are held, edited and released as one", async () => {
  const broker = await brokerHere();
  const [plain, durable, leaver] = [
    await broker.client('plain'),
    await broker.client('durable'),
    await broker.client('leaver'),
  ];
  await leaver.consume('topic://t');
  await plain.consume('topic://t');
  await durable.consume('topic://t', '', 'news');
  await broker.debugging.addBreakpoint({ destination: topic('>'), selector: null });
  await plain.sendMany('topic://t', 2, 'non-persistent');
  expect((await heldIs(broker, 'm1')).copies).toBe(3);
  await leaver.call('close');
  const held = await edit(broker, 'm1', 'edited');
  expect(held.copies).toBe(2);
  await broker.debugging.resolveHeld(held.id, 'release');
  await heldIs(broker, 'm2');
  for (const client of [plain, durable])
    expect([await client.texts(1), await client.more()]).toEqual([['edited'], null]);
});

test('a held message does not expire, and a purge takes it with the rest', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('q');
  await broker.debugging.addBreakpoint(Q);
  await app.send('q', 'urgent', 'non-persistent', 'ttl=60000');
  const held = await heldIs(broker, 'urgent');
  await broker.pass(3600);
  await broker.debugging.resolveHeld(held.id, 'release');
  expect(await app.texts(1)).toEqual(['urgent']);

  await app.sendMany('q', 2);
  await heldIs(broker, 'm1');
  await broker.connection.management.purge({ kind: 'queue', destination: queue('q') });
  expect((await broker.debugging.state()).held).toEqual([]);
  await app.send('q', 'next');
  await heldIs(broker, 'next');
});

test('a paused queue takes messages and delivers them once it is resumed', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app');
  await app.consume('q');
  await broker.debugging.setPaused(queue('q'), true);
  await app.sendMany('q', 3);
  expect(await app.more()).toBeNull();
  expect(await broker.counts('q')).toMatchObject({ pending: 3, held: 0 });
  await broker.debugging.setPaused(queue('q'), false);
  expect(await app.texts(3)).toEqual(['m1', 'm2', 'm3']);
});

test('what cannot be done is refused, and changes nothing', async () => {
  const broker = await brokerHere();
  const { debugging, connection } = broker;
  await expect(debugging.addBreakpoint({ ...Q, selector: 'n =' })).rejects.toMatchObject({
    type: 'InvalidSelectorException',
  });
  await expect(debugging.setPaused(topic('t'), true)).rejects.toThrow('Only a queue');
  await debugging.addBreakpoint(Q);
  await (await broker.client('app')).send('q', 'x');
  const { id, source, message } = await heldIs(broker, 'x');
  const whole = (await connection.browsing.load(source, message.key))!;
  await expect(debugging.editHeld(id, { ...whole, persistent: false })).rejects.toThrow(
    'keeps its destination and delivery mode',
  );
  expect(await debugging.state()).toMatchObject({ breakpoints: [Q], paused: [], held: [{ edited: false }] });
});
