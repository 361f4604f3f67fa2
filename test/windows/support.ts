import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { EmbeddedConnection, type StartOptions } from '../../src/bridge/embedded/connection.ts';
import { cliPath } from '../support/broker.ts';

export const options: StartOptions = { host: '127.0.0.1', openWirePort: 0, stompPort: null };

export function temporaryFolder(): string {
  const folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'jms test with a long name ')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** An editor window's connection. Its broker is stopped when the test ends. */
export function openWindow(dataFolder: string): EmbeddedConnection {
  const window = new EmbeddedConnection({ dataFolder, cliPath });
  onTestFinished(async () => {
    await window.stop();
    window.dispose();
  });
  return window;
}
