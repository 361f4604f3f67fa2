import { once } from 'node:events';
import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '../jms/limits';
import { STOP_SIGNALS } from '../system/signals';
import { type BrokerOptions, LOG_FILE, type StartResult } from './control/protocol';
import { urlsOf } from './control/start';
import { whenEditorQuitsToUpdate } from './editor-update';
import { formatLogEntry, Log } from './log';
import { makeFilesPrivate } from './private-files';
import { runBroker, type RunningBroker } from './run';
import { StartError } from './start-error';
import { crashAndRestart, type RestartState, takeOver, takeRestartState } from './successor';

/** How long an unused broker keeps running: long enough for a window to reload. */
const LINGER_MS = 30_000;
const LARGEST_LOG_BYTES = 4 * MiB;

/** The broker as an editor starts it: options and answer go over the IPC channel, so no password is on a command line. */
export async function runManaged(): Promise<void> {
  const succession = takeRestartState();
  const options = succession?.options ?? ((await once(process, 'message')) as [BrokerOptions])[0];
  const answer = (result: StartResult): Promise<unknown> =>
    new Promise((resolve) => (process.send ? process.send(result, resolve) : resolve(undefined)));
  makeFilesPrivate(options.dataFolder);
  const log = new Log();
  log.listeners.add((entry) => appendToLog(join(options.dataFolder, LOG_FILE), formatLogEntry(entry)));

  let running: RunningBroker;
  try {
    running = await start(options, log, succession);
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    if (succession) log.write('error', error.message);
    await answer({ problem: error.problem });
    return;
  }
  for (const signal of STOP_SIGNALS) process.once(signal, running.stop);
  if (process.platform === 'win32' && process.env.VSCODE_IPC_HOOK) {
    whenEditorQuitsToUpdate({ executable: process.execPath, socket: process.env.VSCODE_IPC_HOOK }, () => {
      log.write('info', 'The broker stops, because VS Code has quit to install an update.');
      running.stop();
    });
  }
  log.write('info', `Listening on ${urlsOf(running.identity).join(' and ')}.`);
  await answer({ started: running.identity });
  stopWhenUnused(running, LINGER_MS);
  await running.stopped;
}

function start(options: BrokerOptions, log: Log, succession: RestartState | undefined): Promise<RunningBroker> {
  const run = (): Promise<RunningBroker> =>
    runBroker(options, log, true, {
      crashed: succession?.crashed,
      crash: (crashed, identity) => crashAndRestart({ options, crashed }, identity),
    });
  return succession ? takeOver(run) : run();
}

export function stopWhenUnused(running: RunningBroker, lingerMs: number): void {
  const checks = 10;
  let unused = 0;
  const timer = setInterval(() => {
    unused = running.inUse() ? 0 : unused + 1;
    if (unused > checks) running.stop();
  }, lingerMs / checks);
  void running.stopped.then(() => clearInterval(timer));
}

function appendToLog(file: string, line: string): void {
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES) truncateSync(file);
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // A full disk must not stop the broker from telling its clients so. Editor windows still get the line.
  }
}
