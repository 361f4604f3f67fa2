// What the editor does with a message from Artemis's client, on the embedded broker.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { compilePatches, groupDeadLetters, readDeadLetters } from '../../../src/operations/dead-letters/index.ts';
import { exportMessages } from '../../../src/operations/export.ts';
import { moveMessages, resendMessages, retryMessages } from '../../../src/operations/transfers/index.ts';
import { compose } from '../../../src/webview/host/editor/compose.ts';
import { draftOfMessage } from '../../../src/webview/host/editor/draft-of.ts';
import { withSession } from '../../../src/operations/with-session.ts';
import { brokerHere, javaClient, useJava } from '../debugger/support.ts';

useJava('core-jakarta');

const BODY = '{"item":"café 队列","n":1}';

async function start(options = {}) {
  const { connection, dataFolder } = await brokerHere(options);
  const app = await javaClient(`core:${connection.url}`, 'my.app', 'SESSION_TRANSACTED');
  async function all(name: string) {
    const destination = queue(name);
    const { letters } = await readDeadLetters({ connection, destination });
    return { connection, source: { kind: 'queue', destination } as const, messages: letters };
  }
  async function sendAndFail(to: string) {
    await app.send(to, BODY, 'count=7', "_AMQ_DUPL_ID='order-1'");
    await app.call('commit');
    for (let delivery = 0; delivery < 10; delivery++) {
      await app.receive();
      await app.call('rollback');
    }
    return all('DLQ');
  }
  return { connection, dataFolder, app, all, sendAndFail };
}

test.each([
  ['orders', '', 'queue://orders'],
  ['topic://prices', 'all', 'topic://prices, subscription all (my.app)'],
])('a dead letter from %s is grouped, patched and retried in spite of its duplicate id', async (to, durable, label) => {
  const { app, all, sendAndFail } = await start();
  await app.consume(to, '', durable);
  const dead = await sendAndFail(to);
  expect(groupDeadLetters(dead.messages, { kind: 'origin' })).toMatchObject([{ label }]);
  const patch = compilePatches([{ kind: 'field', name: 'n', as: 'keep', value: '2' }]);
  expect((await retryMessages(dead, { edit: (message) => patch(message).message })).complete).toBe(true);
  expect(await app.receive(5000)).toMatchObject({ text: BODY.replace('1', '2'), redelivered: false });
  expect([await app.call('property', 'count'), await app.call('property', '_AMQ_ORIG_QUEUE')]).toEqual(['7', 'null']);
  expect((await all('DLQ')).messages).toEqual([]);
});

test('a dead letter that is moved back is no duplicate of itself', async () => {
  const { connection, app, sendAndFail } = await start({ like: 'artemis' });
  await app.consume('orders');
  const report = await moveMessages(await sendAndFail('orders'), { connection, destination: queue('orders') });
  expect(report.complete).toBe(true);
  expect(await app.receive(5000)).toMatchObject({ text: BODY });
});

test('a message is exported, resent and edited with its body and properties', async () => {
  const { connection, dataFolder, app, all } = await start();
  await app.send('orders', BODY, 'count=7', 'priority=8', "JMSXGroupID='tea'", "_AMQ_DUPL_ID='order-1'");
  await app.call('commit');
  const selection = await all('orders');
  const file = path.join(dataFolder, 'orders.jms.yaml');
  await exportMessages(selection, file);
  for (const part of ['café 队列', 'count: 7', 'priority: 8', 'tea'])
    expect(readFileSync(file, 'utf8')).toContain(part);

  await resendMessages(selection);
  const original = selection.messages[0].message;
  const { composed } = await compose({ ...draftOfMessage(original), correlationId: 'edited' }, { original });
  await withSession(connection, { mode: 'auto' }, (session) => session.send(composed!.message));
  await app.consume('orders', "count = 7 AND JMSPriority = 8 AND JMSXGroupID = 'tea'");
  expect(await app.texts(3)).toEqual([BODY, BODY, BODY]);
});
