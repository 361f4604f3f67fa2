// Dead letters that Artemis's own client left on a real Artemis, handled through a connection to its tcp:// URL.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ExternalConnection } from '../../../src/bridge/external/connection.ts';
import { decodeBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { compilePatches, groupDeadLetters, readDeadLetters } from '../../../src/operations/dead-letters/index.ts';
import { moveMessages, planRetry, retryMessages } from '../../../src/operations/transfers/index.ts';
import type { Broker } from '../../support/broker.ts';
import { type JavaClients, startJavaClients } from '../../support/java-clients.ts';
import { startArtemis } from '../../support/servers.ts';

let artemis: Broker;
let java: JavaClients;
let connection: ExternalConnection;
beforeAll(async () => {
  await Promise.all([
    startArtemis().then((started) => (artemis = started)),
    startJavaClients('core-jakarta').then((started) => (java = started)),
  ]);
  connection = new ExternalConnection({ name: 'Artemis', url: artemis.url }, async () => ({}));
  await connection.connect();
});
afterAll(() => Promise.all([connection?.dispose(), java?.stop(), artemis?.stop()]));

const client = (name: string) => java.connect(`core:${artemis.url}`, name, 'SESSION_TRANSACTED');
type Client = Awaited<ReturnType<typeof client>>;

async function failTenTimes(app: Client, count: number) {
  await app.call('commit');
  for (let delivery = 0; delivery < 10; delivery++) {
    await app.texts(count);
    await app.call('rollback');
  }
}

/** The dead letters whose origin has this label. */
async function groupOf(label: string, count: number, name = 'DLQ') {
  const destination = queue(name);
  const read = async () => {
    const { letters } = await readDeadLetters({ connection, destination });
    return groupDeadLetters(letters, { kind: 'origin' }).find((group) => group.label === label)?.letters ?? [];
  };
  await expect.poll(read).toHaveLength(count);
  return { connection, source: { kind: 'queue', destination } as const, messages: await read() };
}

test('a large message and 250 others are grouped, and come back whole', async () => {
  const app = await client('orders');
  const large = 'é'.repeat(200_000);
  const ids = [
    await app.send('orders', large, "_AMQ_LVQ_NAME='tea'", "_AMQ_DUPL_ID='1'"),
    ...(await app.sendMany('orders', 250)),
  ];
  await app.consume('orders');
  await failTenTimes(app, ids.length);
  const report = await retryMessages(await groupOf('queue://orders', 251));
  expect(report.text).toBe('Retried 251 messages on Artemis.');
  expect(await app.receive()).toMatchObject({ text: large, id: ids[0] });
  expect(await app.call('property', '_AMQ_LVQ_NAME')).toBe('tea');
  for (const id of ids.slice(1)) expect(await app.receive()).toMatchObject({ id });
  await groupOf('queue://orders', 0);
});

test("a topic's dead letter goes to the subscription that failed, and stays if that has gone", async () => {
  const [failing, healthy] = [await client('my.app'), await client('healthy')];
  for (const app of [failing, healthy]) await app.consume('topic://prices', '', 'all');
  await failing.sendMany('topic://prices', 2);
  await failTenTimes(failing, 2);
  const both = await groupOf('topic://prices, subscription all (my.app)', 2);
  const [first, second] = both.messages.map((letter) => ({ ...both, messages: [letter] }));
  expect((await planRetry(first)).targets).toEqual(['1 to topic://prices, for subscription all (my.app) only.']);
  expect((await retryMessages(first)).complete).toBe(true);
  expect(await failing.texts(1)).toEqual(['m1']);
  expect([await healthy.texts(2), await healthy.more()]).toEqual([['m1', 'm2'], null]);

  for (const call of ['commit', 'close-consumer']) await failing.call(call);
  await failing.call('unsubscribe', 'all');
  expect((await retryMessages(second)).text).toMatch(/^Retried 0 .* is not there/);
  await groupOf('topic://prices, subscription all (my.app)', 1);
});

test('a patched dead letter replaces the original, and one that needs no patch is moved', async () => {
  const app = await client('sums');
  const classic = await java.connect(artemis.url, 'classic');
  for (const text of ['{"n":1}', '{"n":0}']) await classic.send('sums', text);
  await app.send('sums', '{"n":3}', 'region=7', "_AMQ_DUPL_ID='3'");
  await app.consume('sums');
  await failTenTimes(app, 3);
  const all = await groupOf('queue://sums', 3);
  const patch = compilePatches([{ kind: 'field', name: 'n', as: 'keep', value: '0' }]);
  const edit = (message) => patch(message).message;
  expect((await retryMessages({ ...all, messages: all.messages.slice(1) }, { edit })).complete).toBe(true);
  expect([await app.texts(2), await app.call('property', 'region')]).toEqual([['{"n":0}', '{"n":0}'], '7']);
  const { messages } = await groupOf('queue://sums', 1);
  expect(decodeBody(messages[0].message)).toEqual({ type: 'text', text: '{"n":1}' });
});

test('an expired message is retried from ExpiryQueue, or moved elsewhere', async () => {
  const app = await client('late');
  await app.sendMany('late', 2, 'ttl=1');
  await app.call('commit');
  await app.consume('late');
  await app.more();
  const both = await groupOf('queue://late', 2, 'ExpiryQueue');
  const [first, second] = both.messages.map((letter) => ({ ...both, messages: [letter] }));
  expect((await retryMessages(first)).complete).toBe(true);
  expect((await moveMessages(second, { connection, destination: queue('later') })).text).toMatch(/^Moved 1 message /);
  expect(await app.texts(1)).toEqual(['m1']);
  await app.consume('later');
  expect(await app.texts(1)).toEqual(['m2']);
});
