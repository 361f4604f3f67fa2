import { setTimeout as delay } from 'node:timers/promises';
import { EmbeddedConnection } from '../bridge/embedded/connection';
import type { ForegroundBroker } from '../broker/foreground';

/** Returns a function that gives a connection to this process's own broker. During a crash it waits for the next run. */
export function ownConnection(broker: ForegroundBroker): () => Promise<EmbeddedConnection> {
  const connection = new EmbeddedConnection({ dataFolder: broker.identity.dataFolder, cliPath: process.argv[1]! });
  let stopped = false;
  const end = (): void => {
    stopped = true;
    connection.dispose();
  };
  broker.stopped.then(end, end);
  const isCurrent = (): boolean =>
    connection.identity !== undefined && connection.identity.startedAt === broker.startedAt();

  return async () => {
    while (!isCurrent()) {
      if (stopped) throw new Error('The broker has stopped.');
      await connection.attach();
      if (!isCurrent()) await delay(10);
    }
    return connection;
  };
}
