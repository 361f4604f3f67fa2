import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { EmbeddedConnection, type StartOptions } from '../../bridge/embedded/connection';
import { REMOVE_WITH_RETRIES } from '../../system/files';
import { isRunning } from '../../system/processes';

const PREFIX = 'jms-workbench-experiment-';
const OPTIONS: StartOptions = { host: '127.0.0.1', openWirePort: 0, stompPort: null };

/** A real broker process, in a temporary folder and on a free port. */
export class ScratchBroker {
  private constructor(readonly connection: EmbeddedConnection) {}

  static async start(cliPath: string): Promise<ScratchBroker> {
    await removeAbandoned();
    const dataFolder = await mkdtemp(path.join(tmpdir(), `${PREFIX}${process.pid}-`));
    const broker = new ScratchBroker(new EmbeddedConnection({ dataFolder, cliPath }));
    try {
      await broker.connection.start(OPTIONS);
    } catch (error) {
      await broker.discard();
      throw error;
    }
    return broker;
  }

  async restart(): Promise<void> {
    await this.connection.restart(OPTIONS);
  }

  async discard(): Promise<void> {
    try {
      await this.connection.stop();
    } finally {
      this.connection.dispose();
      await remove(this.connection.dataFolder);
    }
  }
}

const remove = (folder: string): Promise<void> => rm(folder, REMOVE_WITH_RETRIES);

/** Removes leftover folders: the broker of an editor that was killed exits by itself, but leaves its folder. */
async function removeAbandoned(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const owner = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length));
    // A failure is ignored, since the folder may be another user's.
    if (owner && !isRunning(owner)) await remove(path.join(tmpdir(), name)).catch(() => {});
  }
}
