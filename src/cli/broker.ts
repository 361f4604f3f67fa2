import { resolve } from 'node:path';
import { defaultDataFolder } from '../bridge/embedded/folders';
import { formatLogEntry, Log } from '../broker/log';
import { runManaged } from '../broker/managed';
import { makeFilesPrivate } from '../broker/private-files';
import { runBroker } from '../broker/run';
import { StartError } from '../broker/start-error';
import { STOP_SIGNALS } from '../system/signals';
import { type BrokerOptionFlags, brokerOptionsOf } from './broker-options';
import { createTemporaryFolder } from './temporary-folder';

export interface BrokerFlags extends BrokerOptionFlags {
  data?: string;
  temporary?: boolean;
  managed?: boolean;
}

/** Runs the broker until a signal or a VS Code window stops it. */
export async function broker(flags: BrokerFlags): Promise<void> {
  if (flags.managed) {
    await runManaged();
    // The IPC channel would keep the process alive.
    process.exit();
  }
  const dataFolder = flags.temporary ? createTemporaryFolder() : resolve(flags.data ?? defaultDataFolder());
  makeFilesPrivate(dataFolder);
  const log = new Log();
  log.listeners.add((entry) => process.stderr.write(formatLogEntry(entry)));
  // A script may stop reading once it has seen "ready".
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  try {
    const { identity, stop, stopped } = await runBroker(brokerOptionsOf(flags, dataFolder), log, false);
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
    console.log(['ready', identity.openWireUrl, identity.stompUrl].filter(Boolean).join(' '));
    await stopped;
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    console.error(`${error.message}${remedyFor(error)}`);
    process.exitCode = 1;
  }
}

function remedyFor({ problem }: StartError): string {
  if (problem.freePort) return ` Port ${problem.freePort} is free: add --openwire-port ${problem.freePort}.`;
  if (problem.kind === 'store-in-use') return ' Stop it, or choose another with --data or --temporary.';
  if (problem.kind === 'store-refused') return ' To start afresh, move it aside or choose another folder with --data.';
  return problem.kind === 'login-needed' ? ' Set JMS_USER and JMS_PASSWORD.' : '';
}
