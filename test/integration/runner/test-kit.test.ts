import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from './support.ts';

test('it answers requests, also bad ones and across a crash, and ends with its input', async () => {
  const { start, leftovers } = sandbox();
  const kit = start(['test-kit']);
  const { ready } = JSON.parse(await kit.nextLine());
  expect(ready.url).toMatch(/^tcp:\/\/127\.0\.0\.1:(?!61616$)\d+$/);
  expect(ready.properties).toMatchObject({ JMS_URL: ready.url, 'spring.activemq.broker-url': ready.url });
  const ask = async (operation: string, input?: object) =>
    JSON.parse(await kit.ask(JSON.stringify({ id: 7, operation, input })));

  expect(await ask('send', { destination: 'orders', body: 'grüß\u2028€' })).toMatchObject({ id: 7, result: {} });
  expect((await ask('send', { destination: 'orders', priority: 10 })).error.message).toContain('"priority"');
  expect((await ask('nothing')).error.message).toContain('no operation "nothing"');
  expect((await ask('export', { destination: 'orders', file: 'x' })).error.message).toContain('uses files');
  for (const line of ['{', 'null']) expect(JSON.parse(await kit.ask(line))).toMatchObject({ id: null, error: {} });

  // The wait is answered only after the request that follows it.
  kit.send(
    JSON.stringify({ id: 'wait', operation: 'await-message', input: { destination: 'later', timeoutMs: 90_000 } }),
  );
  kit.send(JSON.stringify({ id: 'send', operation: 'send', input: { destination: 'later' } }));
  const both = [JSON.parse(await kit.nextLine()), JSON.parse(await kit.nextLine())];
  expect(both.find(({ id }) => id === 'wait').result.messages).toHaveLength(1);

  expect(await ask('crash')).toMatchObject({ result: {} });
  await ask('fault-add', { kind: 'crash', on: 'send' });
  expect(await ask('send', { destination: 'orders', body: 'struck' })).toHaveProperty('error');
  expect((await ask('browse', { destination: 'orders' })).result.messages).toMatchObject([{ body: 'grüß\u2028€' }]);

  await kit.finish();
  expect(kit.output).toBe(`${kit.lines.join('\n')}\n`);
  expect([existsSync(ready.dataFolder), leftovers()]).toEqual([false, []]);
});

test('sends and receives keep their connections, and leave no consumer or held message behind', async () => {
  const kit = sandbox().start(['test-kit']);
  await kit.nextLine();
  const ask = async (operation: string, input: object) =>
    JSON.parse(await kit.ask(JSON.stringify({ id: 1, operation, input }))).result;
  const connectionOf = (id: string) => id.replace(/:\d+$/, '');

  const sent = [];
  for (const body of ['a', 'b', 'c']) sent.push((await ask('send', { destination: 'orders', body })).id);
  expect(new Set(sent).size).toBe(3);
  expect(new Set(sent.map(connectionOf)).size).toBe(1);
  expect((await ask('receive', { destination: 'orders' })).messages).toMatchObject([{ body: 'a' }]);
  expect((await ask('receive', { destination: 'orders', selector: 'n = 1', timeout: 1 })).count).toBe(0);
  expect((await ask('receive', { destination: 'topic://news', timeout: 1 })).count).toBe(0);
  expect((await ask('list', {})).destinations).toMatchObject([
    { name: 'orders', pending: 2, held: 0, consumers: 0 },
    { name: 'news', consumers: 0 },
  ]);

  await ask('crash', {});
  expect((await ask('receive', { destination: 'orders' })).messages).toMatchObject([{ body: 'b' }]);
  await ask('fault-add', { kind: 'cut', on: 'send' });
  expect(await ask('send', { destination: 'orders' })).toBeUndefined();
  expect(connectionOf((await ask('send', { destination: 'orders' })).id)).not.toBe(connectionOf(sent[0]));
  await kit.finish();
});

test('a broker that cannot start is one line with the cause', async () => {
  const kit = sandbox().start(['test-kit', '--dead-letter-prefix', 'a,b']);
  expect(await kit.exited).toBe(1);
  expect(kit.lines.map((line) => JSON.parse(line))).toEqual([
    { error: { message: expect.stringContaining('prefix') } },
  ]);
});

test('a request past a limit is refused under its id, and the next one is answered', async () => {
  const kit = sandbox().start(['test-kit']);
  await kit.nextLine();
  const input = `"input": { "id": 9, "destination": "orders", "body": ${'['.repeat(200_000)}${']'.repeat(200_000)} }`;
  for (const fields of [`"id": 7, "operation": "send", ${input}`, `${input}, "id": 7, "operation": "send"`]) {
    const answer = JSON.parse(await kit.ask(`{ ${fields} }`));
    expect(answer).toMatchObject({ id: 7, error: { message: expect.stringContaining('more than 100 deep') } });
  }
  expect(JSON.parse(await kit.ask('{ "id": 8, "operation": "list" }'))).toMatchObject({ id: 8, result: {} });
  await kit.finish();
});
