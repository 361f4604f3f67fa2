// Real Java clients make messages wait. The broker's clock is put forward, so that the tests do not.
import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { brokerHere, useJava } from './support.ts';

useJava();
const like = (text: string) => expect.stringContaining(text);
const on = (destination: object) => ({ kind: 'destination', destination });

test('a consumer whose connection was never started is found, also once it has gone', async () => {
  const broker = await brokerHere();
  const app = await broker.client('app', 'AUTO_ACKNOWLEDGE', false);
  await app.sendMany('q', 2);
  await app.consume('q');
  expect(await app.more()).toBeNull();
  await broker.pass(11);
  expect(await broker.findings()).toMatchObject([
    {
      kind: 'never-acknowledges',
      subjects: [{ kind: 'consumer' }, on(queue('q'))],
      change: like('connection.start()'),
    },
  ]);
  await app.call('close');
  expect(await broker.findings()).toMatchObject([{ kind: 'never-acknowledges', subjects: [on(queue('q'))] }]);
  const fixed = await broker.client('fixed');
  await fixed.consume('q');
  expect(await fixed.texts(2)).toEqual(['m1', 'm2']);
  await expect.poll(broker.findings).toEqual([]);
});

test('a consumer that never commits is told to', async () => {
  const broker = await brokerHere();
  await (await broker.client('sender')).sendMany('q', 4);
  const app = await broker.client('app', 'SESSION_TRANSACTED');
  await app.consume('q');
  await app.texts(4);
  await expect.poll(async () => (await broker.debugging.state()).transactions).toHaveLength(1);
  await broker.pass(11);
  expect(await broker.findings()).toMatchObject([{ kind: 'never-acknowledges', change: like('session.commit()') }]);
  expect(await broker.counts('q')).toMatchObject({ dequeued: 0, held: 4 });
  await app.call('commit');
  expect(await broker.findings()).toEqual([]);
});

test("one consumer's prefetch starves another", async () => {
  const broker = await brokerHere();
  const [slow, idle] = [await broker.client('slow'), await broker.client('idle')];
  await slow.sendMany('q', 10);
  await slow.consume('q');
  await slow.receive();
  await idle.consume('q');
  expect(await idle.more()).toBeNull();
  await broker.pass(6);
  expect(await broker.finding('prefetch-starvation')).toMatchObject({
    happened: expect.stringMatching(/of slow, with a prefetch of 1000, holds 9 messages.* of idle/),
    change: like('queuePrefetch=1'),
  });
  await slow.call('close');
  expect(await idle.texts(9)).toHaveLength(9);
  await expect.poll(broker.findings).toEqual([]);
});
