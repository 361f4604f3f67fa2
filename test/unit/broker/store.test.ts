import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../../src/broker/store/open.ts';
import { queue } from '../../../src/jms/destination.ts';
import { Rig } from './rig.ts';

function rigged(parts) {
  const rig = new Rig(parts);
  onTestFinished(() => rig.dispose());
  return rig;
}

/** A copy of a store with a few messages, as a crash or an orderly stop leaves it. */
function storeFile(crashed) {
  const rig = rigged();
  const client = rig.connect();
  for (let i = 0; i < 100; i++) rig.send(client, rig.message(queue('q'), 'x'.repeat(1000)));
  rig.restart();
  if (crashed) rig.send(rig.connect(), rig.message(queue('other'), 'in the log'));
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(rig.folder, folder, { recursive: true });
  return path.join(folder, 'store.db');
}

const overwrite = (file, at, bytes) => {
  const content = readFileSync(file);
  content.set(bytes, at);
  writeFileSync(file, content);
};

const DAMAGE = [
  ['from a newer version', (file) => overwrite(file, 63, [9]), 'has format 9, from a newer JMS Workbench'],
  ['that is no database', (file) => writeFileSync(file, 'hello'), 'is damaged'],
  ['cut short', (file) => truncateSync(file, 40_000), 'is damaged'],
  ['with a page of garbage', (file) => overwrite(file, 12 * 16_384, Buffer.alloc(16_384, 0xab)), 'is damaged'],
];

test.each(
  DAMAGE.flatMap((row) => [
    [...row, false],
    [...row, true],
  ]),
)('a store %s is refused by name and left untouched (%#)', (_, damage, cause, crashed) => {
  const file = storeFile(crashed);
  damage(file);
  const folder = path.dirname(file);
  const snapshot = () =>
    readdirSync(folder).flatMap((name) =>
      /(db|wal)$/.test(name) ? readFileSync(path.join(folder, name), 'base64') || [] : [],
    );
  const before = snapshot();
  expect(() => openStore(folder)).toThrow(`The store ${file} ${cause}`);
  expect(snapshot().join() === before.join()).toBe(true);
});

test("another program's database is refused", () => {
  const file = storeFile(false);
  for (const name of readdirSync(path.dirname(file))) rmSync(path.join(path.dirname(file), name));
  const other = new DatabaseSync(file);
  other.exec('CREATE TABLE theirs (x)');
  other.close();
  expect(() => openStore(path.dirname(file))).toThrow("is another program's database");
});

test('a purge gives its disk space back, though another queue stays busy', async () => {
  const rig = rigged();
  const client = rig.connect();
  for (let i = 0; i < 40; i++) rig.send(client, rig.message(queue('q'), 'x'.repeat(500_000)));
  const bytes = () =>
    readdirSync(rig.folder).reduce((sum, name) => sum + statSync(path.join(rig.folder, name)).size, 0);
  expect(bytes()).toBeGreaterThan(20e6);
  expect(rig.broker.admin.purge({ kind: 'queue', destination: queue('q') })).toBe(40);
  const busy = rig.consume(client, queue('busy'));
  const whileBusy = () => {
    rig.send(client, rig.message(queue('busy'), 'x'));
    busy.acknowledge();
    rig.settle();
    return bytes();
  };
  await expect.poll(whileBusy, { timeout: 20_000 }).toBeLessThan(8e6);
});

test('a transaction larger than memory commits whole and in order', () => {
  const rig = rigged({ limits: { memoryBytes: 100_000 } });
  const client = rig.connect();
  const transaction = client.begin('huge');
  const texts = Array.from({ length: 3000 }, (_, i) => `m${i}`);
  for (const [i, text] of texts.entries())
    rig.send(client, rig.message(queue('q'), text, { persistent: i % 3 > 0 }), transaction);
  transaction.commit(() => {});
  rig.settle();
  expect(rig.broker.admin.usage().memory.used).toBeLessThanOrEqual(100_000);
  expect(rig.texts(queue('q'))).toEqual(texts);
  rig.restart();
  expect(rig.texts(queue('q'))).toEqual(texts.filter((_, i) => i % 3 > 0));
});
