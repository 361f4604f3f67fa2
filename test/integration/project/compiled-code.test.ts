import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { cliPath } from '../../support/broker.ts';

let folder: string;
const inCli = (...names: string[]): string => path.join(folder, 'cli', ...names);
const writeMain = (body: string): void => writeFileSync(inCli('main.js'), `module.exports = { main() { ${body} } };`);
const run = (...flags: string[]): string =>
  execFileSync(process.execPath, [...flags, path.join(folder, 'cli.js')], { encoding: 'utf8' }).trim();
const savedFiles = (): string[] =>
  readdirSync(inCli('compiled'), { recursive: true, encoding: 'utf8' })
    .map((name) => inCli('compiled', name))
    .filter((file) => statSync(file).isFile());
const identities = (): number[][] => savedFiles().map((file) => [statSync(file).ino, statSync(file).mtimeMs]);

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  mkdirSync(inCli());
  cpSync(cliPath, path.join(folder, 'cli.js'));
  for (const name of ['load.js', 'broker-flags.json']) cpSync(path.join(cliPath, '../cli', name), inCli(name));
  writeFileSync(inCli('part.js'), 'module.exports = { word: () => "one" };');
  writeMain('console.log(require("./part.js").word());');
});
afterEach(() => rmSync(folder, { recursive: true }));

test('compiled code is saved once for each set of flags', () => {
  expect([run(), run('--expose-gc')]).toEqual(['one', 'one']);
  const saved = identities();
  expect(saved).toHaveLength(4);
  expect([run(), run('--expose-gc')]).toEqual(['one', 'one']);
  expect(identities()).toEqual(saved);
});

test('a new build of the same length does not run the old code', () => {
  writeMain('console.log("old");');
  expect(run()).toBe('old');
  writeMain('console.log("new");');
  expect(run()).toBe('new');
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  ['empty', () => Buffer.alloc(0)],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['half zeros', (bytes) => bytes.fill(0, bytes.length >> 1)],
  ['from another V8', (bytes) => bytes.fill(1, 0, 12)],
])('compiled code that is %s is replaced', (_, damage) => {
  run();
  const damaged = savedFiles().map((file) => ({ file, bytes: damage(readFileSync(file)) }));
  for (const { file, bytes } of damaged) writeFileSync(file, bytes);
  expect(run()).toBe('one');
  expect(damaged.map(({ file, bytes }) => readFileSync(file).equals(bytes))).toEqual([false, false]);
});

test('the command runs where nothing can be saved', () => {
  writeFileSync(inCli('compiled'), '');
  expect(run()).toBe('one');
});

test('a module that is loaded on use has all its exports', () => {
  writeMain(`const zlib = require("node:zlib");
    const loaded = () => process.moduleLoadList.includes("NativeModule zlib");
    console.log(loaded(), zlib.crc32("a"), loaded(), "gzip" in zlib, Object.keys({ ...zlib }).length);`);
  const exported = Object.keys(process.getBuiltinModule('node:zlib')).length;
  expect(run()).toBe(`false 3904355907 true true ${exported}`);
});

test("a broker starts without Node's larger modules", () => {
  const atReady = `console.log = () => { process.stdout.write(process.moduleLoadList.join("\\n")); process.exit(); };`;
  writeFileSync(path.join(folder, 'at-ready.js'), atReady);
  const args = ['broker', '--data', path.join(folder, 'data'), '--openwire-port', '0', '--stomp-port', '0'];
  const { stdout } = spawnSync(process.execPath, ['-r', path.join(folder, 'at-ready.js'), cliPath, ...args], {
    encoding: 'utf8',
    env: { ...process.env, JMS_WORKBENCH_HOME: folder },
  });
  expect(stdout.match(/(?<=^NativeModule )(net|crypto|tls|http|zlib|fs\/promises)$/gm)).toEqual(['net']);
});
