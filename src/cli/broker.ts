import { resolve } from 'node:path';
import { defaultDataFolder } from '../bridge/embedded/folders';
import { urlsOf } from '../broker/control/start';
import { runManaged } from '../broker/managed';
import { makeFilesPrivate } from '../broker/private-files';
import { STOP_SIGNALS } from '../system/signals';
import { type BrokerOptionFlags, brokerOptionsOf } from './broker-options';
import { startBroker } from './start-broker';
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
  const dataFolder = flags.temporary ? createTemporaryFolder().path : resolve(flags.data ?? defaultDataFolder());
  makeFilesPrivate(dataFolder);
  const { identity, stop, stopped } = await startBroker(brokerOptionsOf(flags, dataFolder));
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  console.log(['ready', ...urlsOf(identity)].join(' '));
  await stopped;
}
