// The Snap of VS Code moves XDG_DATA_HOME for the editor, but not for a terminal outside it.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { defaultDataFolder, workspaceDataFolder } from '../../../src/bridge/embedded/folders.ts';
import { startBroker } from '../../support/broker.ts';
import { root } from '../../support/cache.ts';
import { cli } from '../connections/support.ts';

let home: string;
let snapDataHome: string;

beforeEach(() => {
  home = realpathSync(mkdtempSync(path.join(tmpdir(), 'jms-test-')));
  snapDataHome = path.join(home, 'snap/code/211/.local/share');
  mkdirSync(snapDataHome, { recursive: true });
  symlinkSync('211', path.join(home, 'snap/code/current'));
  return () => rmSync(home, { recursive: true, force: true });
});

/** The data folder on Linux with these variables set. */
function folderWith(env: Record<string, string>, find = defaultDataFolder): string {
  vi.stubEnv('HOME', home);
  vi.stubGlobal('process', { ...process, platform: 'linux', env });
  try {
    return find();
  } finally {
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
  }
}

test('the editor in a Snap and a terminal outside it use the same new folder', () => {
  const shared = path.join(home, '.local/share/jms-workbench/default');
  expect(folderWith({})).toBe(shared);
  expect(folderWith({ XDG_DATA_HOME: snapDataHome })).toBe(shared);
  expect(folderWith({ XDG_DATA_HOME: snapDataHome, XDG_DATA_HOME_VSCODE_SNAP_ORIG: '' })).toBe(shared);
});

test("the user's own XDG_DATA_HOME holds in both", () => {
  const own = path.join(home, 'data');
  const shared = path.join(own, 'jms-workbench/default');
  expect(folderWith({ XDG_DATA_HOME: snapDataHome, XDG_DATA_HOME_VSCODE_SNAP_ORIG: own })).toBe(shared);
  mkdirSync(path.join(snapDataHome, 'jms-workbench/default'), { recursive: true });
  expect(folderWith({ XDG_DATA_HOME: own })).toBe(shared);
});

test("both find a store that 0.1.0 made in the Snap's folder, even if there is one outside too", async () => {
  const old = path.join(snapDataHome, 'jms-workbench/default');
  mkdirSync(old, { recursive: true });
  mkdirSync(path.join(home, '.local/share/jms-workbench/default'), { recursive: true });
  writeFileSync(
    path.join(old, 'store.db'),
    gunzipSync(readFileSync(path.join(root, 'test/fixtures/store-format-1.db.gz'))),
  );

  const broker = await startBroker({ dataFolder: folderWith({ XDG_DATA_HOME: snapDataHome }) });
  onTestFinished(() => broker.stop());
  expect((await cli(['browse', 'orders', '--data', folderWith({})])).stdout).toContain('café 队列');
});

test("a workspace keeps the store that it has in the Snap's folder", () => {
  const ofWorkspace = () => workspaceDataFolder('/projects/shop');
  const old = folderWith({ JMS_WORKBENCH_HOME: path.join(snapDataHome, 'jms-workbench') }, ofWorkspace);
  mkdirSync(old, { recursive: true });
  expect(folderWith({ XDG_DATA_HOME: snapDataHome }, ofWorkspace)).toBe(old);
});
