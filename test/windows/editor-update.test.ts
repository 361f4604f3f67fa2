// VS Code's updater waits for every process that runs the editor's executable, and the broker is one.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath } from '../support/broker.ts';
import { openWindow, options, temporaryFolder } from './support.ts';

test.each(['_\\Code.exe', 'new_Code.exe'])(
  'with an update in %s, the broker ends when the editor quits',
  async (update) => {
    const [installation, dataFolder] = [temporaryFolder(), temporaryFolder()];
    const execPath = path.join(installation, 'Code.exe');
    copyFileSync(process.execPath, execPath);
    const socket = `\\\\.\\pipe\\${randomUUID()}-main-sock`;
    const editor = createServer((connection) => connection.on('error', () => {}).resume()).listen(socket);
    const env = { ...process.env, VSCODE_IPC_HOOK: socket };
    const broker = fork(cliPath, ['broker', '--managed'], { execPath, execArgv: [], env, silent: true });
    onTestFinished(() => void broker.kill());
    broker.send({ ...options, dataFolder });
    await once(broker, 'message');
    // An attached window keeps the broker from ending merely because it is unused.
    const window = openWindow(dataFolder);
    await window.attach();

    mkdirSync(path.dirname(path.join(installation, update)), { recursive: true });
    writeFileSync(path.join(installation, update), '');
    // The broker connects to see whether the editor still runs. A second look shows that the first did not stop it.
    await once(editor, 'connection');
    await once(editor, 'connection');
    expect(window.phase).toBe('running');

    editor.close();
    expect(await once(broker, 'exit')).toEqual([0, null]);
    expect(readFileSync(path.join(dataFolder, 'broker.log'), 'utf8')).toContain(
      'VS Code has quit to install an update',
    );
  },
);
