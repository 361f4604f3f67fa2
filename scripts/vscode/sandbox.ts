// The throwaway folders and ports of a VS Code under test, which keep it apart from the user's own and from other runs.
import { globSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { freePort } from '../../test/support/ports.ts';
import { readJson, root } from '../root.ts';
import { kill, waitUntilGone } from './processes.ts';
import { quietSettings, type Settings, settingsFile, writeSettings } from './settings.ts';

export interface Sandbox {
  folder: string;
  profile: string;
  /** The window's JMS_WORKBENCH_HOME. */
  home: string;
  workspace: string;
  env: Record<string, string>;
  /** Writes the next window's user settings, with free ports for its broker, and returns those ports. */
  configure(settings?: Settings): Promise<{ openWire: number; stomp: number }>;
  /** A broker is detached, so it does not end with the window that started it. */
  endBrokers(): Promise<void>;
  dispose(): void;
}

interface PackageJson {
  contributes: { configuration: { properties: Record<string, { scope?: string }> } };
}

export const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });

export function createSandbox(): Sandbox {
  // The names are short because a local socket's path is limited to about 100 bytes.
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'jms-')));
  const profile = path.join(folder, 'profile');
  const home = path.join(folder, 'home');
  const temp = path.join(folder, 'tmp');
  const workspace = path.join(folder, 'workspace');
  for (const each of [profile, home, temp, workspace]) mkdirSync(each);

  function killBrokers(): number[] {
    const files = globSync('**/broker.json', { cwd: home }).map((file) => path.join(home, file));
    return files.flatMap(brokerPid).filter(kill);
  }
  function dispose(): void {
    killBrokers();
    remove(folder);
  }
  process.once('exit', dispose);

  return {
    folder,
    profile,
    home,
    workspace,
    env: {
      JMS_WORKBENCH_HOME: home,
      TMPDIR: temp,
      XDG_DATA_HOME: temp,
      EXTENSIONS_GALLERY: '{}',
    },

    async configure(settings = {}) {
      const [openWire, stomp] = [await freePort(), await freePort()];
      const all = { ...quietSettings, 'jms.broker.openWirePort': openWire, 'jms.broker.stompPort': stomp, ...settings };
      writeSettings(settingsFile(profile), all);
      writeSettings(settingsFile(profile, 'Machine'), machineScoped(all));
      return { openWire: all['jms.broker.openWirePort'], stomp: all['jms.broker.stompPort'] };
    },

    async endBrokers() {
      await Promise.all(killBrokers().map(waitUntilGone));
    },

    dispose() {
      process.off('exit', dispose);
      dispose();
    },
  };
}

function brokerPid(file: string): number[] {
  try {
    // A test may have put any number there, and 0, 1 and those below stand for more than one process or for init.
    return [readJson<{ pid: number }>(file).pid].filter(
      (pid) => Number.isInteger(pid) && pid > 1 && pid !== process.pid,
    );
  } catch {
    return []; // The broker has just stopped, or a test has damaged the file on purpose.
  }
}

/** A window on a server ignores machine-scoped settings in the user's file. */
function machineScoped(settings: Settings): Settings {
  const declared = readJson<PackageJson>(path.join(root, 'package.json')).contributes.configuration.properties;
  return Object.fromEntries(Object.entries(settings).filter(([key]) => declared[key]?.scope?.startsWith('machine')));
}
