import { fork } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { type BrokerOptions, LOG_FILE, type StartResult } from '../../broker/control/protocol';
import { messageOf } from '../../jms/errors';
import brokerFlags from '../../system/broker-flags.json' with { type: 'json' };

/** Long enough to recover a large store on a slow disk. */
const START_TIMEOUT_MS = 120_000;

/** Starts a broker process that outlives this one, on the Node that runs this one. */
export async function launchBroker(cliPath: string, options: BrokerOptions): Promise<StartResult> {
  const logFile = path.join(options.dataFolder, LOG_FILE);
  const failed = (cause: string): StartResult => ({
    problem: { kind: 'other', message: `The broker did not start: ${cause}` },
  });

  // What Node itself prints when it dies belongs in the broker's log.
  let log: number;
  try {
    mkdirSync(options.dataFolder, { recursive: true, mode: 0o700 });
    log = openSync(logFile, 'a', 0o600);
  } catch (error) {
    return failed(`its data folder cannot be written (${messageOf(error)}).`);
  }
  const child = fork(cliPath, ['broker', '--managed'], {
    detached: true,
    // Windows cannot delete or rename a folder that is a process's working directory.
    cwd: homedir(),
    // These keep the broker's heap small. They replace the editor's own flags, such as its inspector port.
    execArgv: brokerFlags,
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined },
    stdio: ['ignore', 'ignore', log, 'ipc'],
  });
  closeSync(log);

  const { promise, resolve } = Promise.withResolvers<StartResult>();
  const timer = setTimeout(() => {
    child.kill('SIGKILL');
    resolve(failed(`it was not ready after ${START_TIMEOUT_MS / 1000} s. See ${logFile}.`));
  }, START_TIMEOUT_MS);
  child.once('message', (result) => resolve(result as StartResult));
  child.on('error', (error) => resolve(failed(`${error.message}.`)));
  child.once('close', (code, signal) => {
    resolve(failed(`its process ended with ${signal ?? `exit code ${code}`}. See ${logFile}.`));
  });
  // A send fails only if the process has ended, and its exit gives the better error.
  child.send(options, () => {});

  const result = await promise;
  clearTimeout(timer);
  if (child.connected) child.disconnect();
  child.unref();
  return result;
}
