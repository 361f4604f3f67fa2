import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { LinksClient } from '../../src/project/links/client.ts';
import { cliPath } from '../support/broker.ts';

const top = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
const shop = path.join(top, 'shop');
const LISTENER = 'src/main/java/Listener.java';
const SENDER = 'src/main/kotlin/Sender.kt';
const SETTINGS = 'src/main/resources/application.properties';

const listenerOf = (name: string) =>
  `class Listener {\n  @JmsListener(destination = "${name}")\n  void on(String text) {}\n}`;

function write(file: string, content: string | Buffer) {
  mkdirSync(path.dirname(path.join(shop, file)), { recursive: true });
  writeFileSync(path.join(shop, file), content);
}

beforeAll(() => {
  write(LISTENER, Buffer.from(`\ufeff${listenerOf('${orders}')}`, 'utf16le'));
  write(
    SENDER,
    'class Sender(val jms: JmsTemplate) {\r\n  fun send(to: Target) = jms.convertAndSend(to.name, "x")\r\n}',
  );
  write(SETTINGS, 'orders=orders');
  write('target/generated/Listener.java', listenerOf('built'));
  write('src/Huge.java', ' '.repeat(1_000_001));
  write('../outside/Listener.java', listenerOf('outside'));
  symlinkSync(shop, path.join(shop, 'src/loop'), 'junction');
  symlinkSync(path.join(top, 'outside'), path.join(shop, 'away'), 'junction');
});
afterAll(() => rmSync(top, { recursive: true, force: true }));

const run = (...args: string[]) => promisify(execFile)(process.execPath, [cliPath, 'links', ...args], { cwd: top });

test('links prints the places of a folder, without its build output or what it links to', async () => {
  const { stdout, stderr } = await run('shop', '--json');
  expect(JSON.parse(stdout)).toMatchObject([
    { destination: 'orders', role: 'listens', file: LISTENER, line: 2, application: 'shop' },
    { destination: null, expression: 'to.name', role: 'sends', file: SENDER, line: 2 },
  ]);
  expect(stderr).toContain('src/Huge.java: It is larger than 1 MB.');
  expect((await run('shop')).stdout).toMatch(/^orders +queue +listens +shop\/src\/main\/java\/Listener.java:2$/m);
  await expect(run('nowhere')).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nowhere is not a folder'),
  });
});

test('an agent gets the places in pages, without a broker, and only those of its workspace', async () => {
  const client = new Client({ name: 'test', version: '1' });
  const env = { JMS_WORKBENCH_HOME: path.join(top, 'home') };
  const args = [cliPath, 'mcp', '--data', path.join(top, 'data')];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: shop, env }));
  onTestFinished(() => client.close());
  const call = (input: Record<string, unknown>) => client.callTool({ name: 'links', arguments: input });
  const data = async (input: Record<string, unknown>) => (await call(input)).structuredContent.data;

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('links');
  const first = await data({ limit: 1 });
  expect(first.places).toMatchObject([{ destination: 'orders' }]);
  expect((await data({ limit: 1, cursor: first.next })).places).toMatchObject([{ file: SENDER }]);
  // The server keeps its index between calls, which must not hide a change on the disk.
  for (const name of ['added', 'edited']) {
    write('more/Other.java', listenerOf(name));
    expect((await data({})).places).toMatchObject([{ destination: name }, { destination: 'orders' }, {}]);
  }
  rmSync(path.join(shop, 'more'), { recursive: true });
  expect(await data({})).toMatchObject({ places: [{ destination: 'orders' }, {}], skipped: [{}] });
  expect((await data({ folder: 'src', destination: 'orders' })).places).toMatchObject([
    { file: 'main/java/Listener.java' },
  ]);
  for (const folder of ['..', path.join(top, 'outside'), 'away']) {
    expect(await call({ folder })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('outside the workspace') }],
    });
  }
});

test("the editor's client follows edits and the disk", async () => {
  const changes: string[][] = [];
  const links = new LinksClient(cliPath, shop, (files) => changes.push(files));
  onTestFinished(() => links.dispose());
  const names = () => links.places().map(({ destination }) => destination);
  expect(await links.ready).toMatchObject([{ file: 'src/Huge.java' }]);
  expect(names()).toEqual(['orders', null]);

  await links.setText(SETTINGS, 'orders=unsaved');
  await links.reread('');
  expect(names()).toEqual(['unsaved', null]);
  await links.reread(SETTINGS);
  expect(names()).toEqual(['orders', null]);

  write('more/Other.java', listenerOf('more'));
  await links.reread('more');
  expect(names()).toEqual(['more', 'orders', null]);
  rmSync(path.join(shop, 'more'), { recursive: true });
  await links.reread('more');
  expect(changes).toEqual([[LISTENER, SENDER], [LISTENER], [LISTENER], ['more/Other.java'], ['more/Other.java']]);
  expect(await links.testMessageFor(links.places()[0])).toEqual({ bodyType: 'text' });

  links.dispose();
  await expect(links.reread('')).rejects.toThrow('has stopped');
});
