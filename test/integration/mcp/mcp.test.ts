import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { OPERATIONS } from '../../../src/operations/catalogue/index.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';
import { rawStomp } from '../broker/raw-stomp.ts';

const PASSWORD = 'correct-horse';
const workspace = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
const env = { JMS_WORKBENCH_HOME: path.join(workspace, 'home') };
let broker: Broker;

function saveConnections(connections: object[]) {
  mkdirSync(path.join(workspace, '.vscode'), { recursive: true });
  const settings = { 'jms.connections': connections, 'jms.agents.allowChanges': true };
  writeFileSync(path.join(workspace, '.vscode', 'settings.json'), JSON.stringify(settings));
}

beforeAll(async () => {
  broker = await startBroker({ env });
});
afterAll(async () => {
  await broker.stop();
  rmSync(workspace, { recursive: true, force: true });
});

async function startAgent(args: string[], more: Record<string, string> = {}) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [cliPath, 'mcp', ...args], cwd: workspace };
  await client.connect(new StdioClientTransport({ ...server, env: { ...env, ...more } }));
  onTestFinished(() => client.close());
  const call = async (name: string, input: Record<string, unknown> = {}) => {
    const { isError = false, content, structuredContent } = await client.callTool({ name, arguments: input });
    const { text } = content[0];
    if (!isError) expect(structuredContent).toEqual(JSON.parse(text));
    expect(text).toContain('untrusted data');
    expect(text.length).toBeLessThan(50_000);
    return { isError, text, ...(structuredContent as object) };
  };
  return {
    tools: (await client.listTools()).tools,
    call,
    async data(name: string, input?: Record<string, unknown>) {
      const answer = await call(name, input);
      expect(answer.isError, answer.text).toBe(false);
      return answer.data;
    },
    async refusal(name: string, input?: Record<string, unknown>) {
      const answer = await call(name, input);
      expect(answer.isError, answer.text).toBe(true);
      return answer.text;
    },
  };
}

test("by default an agent looks and explains, and cannot change anything, whatever the workspace's settings say", async () => {
  saveConnections([]);
  const stomp = await rawStomp(broker.stompPort);
  await stomp.send('/queue/orders', ['order A-1']);
  const { tools, data, refusal } = await startAgent(['--data', broker.dataFolder]);
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['list', 'browse', 'inspect', 'flow', 'why_waiting']),
  );
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);

  expect((await data('list')).destinations).toContainEqual(expect.objectContaining({ name: 'orders', pending: 1 }));
  expect((await data('browse', { destination: 'orders' })).messages).toMatchObject([{ body: 'order A-1' }]);
  expect((await data('why_waiting', { destination: 'orders' })).text).toMatch(/consumer/);
  expect((await data('inspect')).waiting).toMatchObject([{ name: 'queue://orders' }]);
  expect((await data('flow', { text: 'A-1' })).flows).toHaveLength(1);

  for (const { name } of OPERATIONS.filter(({ effect, usesFiles }) => effect !== 'none' && !usesFiles)) {
    expect(await refusal(name.replaceAll('-', '_'), { destination: 'orders' })).toContain('not allowed changes');
  }
  for (const [argument, value] of Object.entries({
    selector: 'a =',
    limit: 0,
    cursor: 'made up',
    url: broker.url,
    connection: broker.url,
  })) {
    expect(await refusal('browse', { destination: 'orders', [argument]: value })).toContain(`"${argument}"`);
  }
  expect(await stomp.browse('/queue/orders')).toEqual(['order A-1']);
});

test('pages of large messages are bounded, and together leave nothing out', async () => {
  saveConnections([{ name: 'Over STOMP', url: broker.stompUrl }]);
  const bodies = Array.from({ length: 12 }, (_, index) => `${index}`.padEnd(index === 5 ? 200_000 : 9000, '"'));
  await (await rawStomp(broker.stompPort)).send('/queue/large', bodies);
  const { data } = await startAgent(['--url', broker.url]);
  for (const [tool, connection] of [['browse'], ['browse', 'Over STOMP'], ['sent_to']]) {
    const seen: number[] = [];
    let cursor: string | undefined;
    do {
      const page = await data(tool, { destination: 'large', limit: 200, maxChars: 1_000_000, cursor, connection });
      seen.push(...page.messages.map(({ body }) => parseInt(body)));
      cursor = page.next;
    } while (cursor !== undefined);
    expect(seen).toEqual([...bodies.keys()]);
  }
});

test('with --allow-changes it changes a broker, but no read-only connection and no file', async () => {
  const production = { name: 'Production', url: broker.url, readOnly: true };
  saveConnections([production]);
  const { tools, data, refusal } = await startAgent(['--allow-changes', '--data', broker.dataFolder]);
  const send = { destination: 'changed', body: 'by an agent' };
  await data('send', send);
  expect((await data('connections')).connections).toEqual([production]);
  expect(await refusal('send', { ...send, connection: 'Production' })).toContain('Production is read-only');
  expect((await data('browse', { destination: 'changed', connection: 'Production' })).messages).toHaveLength(1);

  saveConnections([{ ...production, readOnly: false }]);
  expect(await refusal('send', { ...send, connection: 'Production' })).toContain('have changed');
  expect((await data('browse', { destination: 'changed' })).messages).toHaveLength(1);

  await data('send', { destination: 'huge', body: 'x'.repeat(60_000) });
  expect(await refusal('receive', { destination: 'huge' })).toContain('too large');
  expect((await data('browse', { destination: 'huge' })).messages).toMatchObject([{ cut: true }]);
  expect((await data('receive', { destination: 'changed' })).messages).toMatchObject([{ body: 'by an agent' }]);

  // The folder that `links` takes must lie inside the workspace, which its own tests check.
  const fields = tools
    .filter(({ name }) => name !== 'links')
    .flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
  expect(fields.filter((field) => /file|path|url|folder/i.test(field))).toEqual([]);
  expect(await refusal('export', { destination: 'changed', file: 'out.jms.yaml' })).toContain('no tool');
  expect(existsSync(path.join(workspace, 'out.jms.yaml'))).toBe(false);
});

test('no password is returned, even where a message or an error holds it', async () => {
  saveConnections([{ name: 'Pasted', url: `tcp://app:pasted-secret@127.0.0.1:${broker.port}` }]);
  await (await rawStomp(broker.stompPort)).send('/queue/secrets', [`${PASSWORD} and pasted-secret`]);
  const { call, data, refusal } = await startAgent(['--url', broker.url], { JMS_USER: 'app', JMS_PASSWORD: PASSWORD });
  expect((await data('browse', { destination: 'secrets' })).messages[0].body).toBe('*** and ***');
  expect(await refusal('why_waiting', { destination: PASSWORD })).toContain('queue://***');
  expect((await call('connections')).text).not.toContain('secret');
});

test('a short password is hidden in messages, and the names that hold it still work', async () => {
  saveConnections([]);
  const { data } = await startAgent(['--allow-changes', '--url', broker.url], { JMS_USER: 'app', JMS_PASSWORD: 'a+b' });
  await data('send', { destination: 'a+b', body: 'pw=a+b. a+bc', properties: { name: 'a+b' } });
  for (const tool of ['browse', 'sent_to']) {
    expect((await data(tool, { destination: 'a+b' })).messages).toMatchObject([
      { destination: 'queue://a+b', body: 'pw=***. a+bc', properties: { name: '***' } },
    ]);
  }
  expect((await data('list')).destinations).toContainEqual(expect.objectContaining({ name: 'a+b' }));
});

test('it follows a broker that restarts, and ends when its input closes', async () => {
  const { data } = await startAgent(['--data', broker.dataFolder]);
  await data('list');
  await broker.restart();
  await data('list');
  const server = new Program('The server', process.execPath, [cliPath, 'mcp', '--data', broker.dataFolder]);
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list' } };
  expect(await server.ask(JSON.stringify(request))).toContain('destinations');
  await server.finish();
});

test('a request that is too large gets an error that names the limit, and the server goes on', async () => {
  saveConnections([]);
  const { data } = await startAgent(['--allow-changes', '--data', broker.dataFolder]);
  await expect(data('send', { destination: 'huge', body: 'x'.repeat(11 * 2 ** 20) })).rejects.toThrow('at most 10 MiB');
  expect(await data('send', { destination: 'huge', body: 'small' })).toHaveProperty('id');
});
