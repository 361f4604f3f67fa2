import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Losses } from '../../debugger/ports';
import type { BacklogId } from '../../jms/broker-state';
import { isTemporary } from '../../jms/destination';
import { NON_PERSISTENT_FILE } from '../control/protocol';
import { NOT_DURABLE } from '../../jms/overview';
import type { Broker } from '../core';

const WRITE_EVERY_MS = 100;

/**
 * Keeps a count on disk of what a restart would lose, for the next broker to report. The file is
 * never synced: what a process has written outlives its kill, and after a power cut nothing is reported.
 */
export class NonPersistentCounts {
  /** The counts that the previous broker left on disk. */
  readonly lost: Losses;
  private readonly broker: Broker;
  private readonly path: string;
  /** Each with the protocol of the last client that sent it a non-persistent message. */
  private readonly backlogs = new Map<BacklogId, string | undefined>();
  private file: number | undefined;
  private written = '';
  private fileLength = 0;
  private writeScheduled = false;
  private stale = false;

  constructor(broker: Broker, dataFolder: string) {
    this.broker = broker;
    this.path = join(dataFolder, NON_PERSISTENT_FILE);
    this.lost = read(this.path);
    broker.listeners.add(['enqueued'], ({ message, backlogs, connection }) => {
      if (message.persistent) return;
      for (const backlog of backlogs) if (outlivesBroker(backlog)) this.backlogs.set(backlog, connection?.protocol);
    });
    broker.listeners.add(['enqueued', 'removed', 'undeliverable', 'cleared', 'edited'], () => this.onChange());
  }

  private onChange(): void {
    if (this.stale || this.backlogs.size === 0) return;
    this.stale = true;
    if (this.writeScheduled) return;
    // The first change after a quiet spell is written at once, so that no loss goes unreported.
    this.writeScheduled = true;
    this.broker.clock.soon(this.writeIfStale);
  }

  /** Writes the counts. Only the final write is exact. */
  write(isFinal: boolean): void {
    const losses = [];
    for (const [owner, protocol] of this.backlogs) {
      const backlog = this.broker.inspect.backlog(owner);
      if (backlog?.id === owner && backlog.unstored > 0) losses.push({ owner, count: backlog.unstored, protocol });
      else this.backlogs.delete(owner);
    }
    const text = JSON.stringify({ exact: isFinal, losses });
    if (text === this.written) return;
    try {
      this.file ??= openSync(this.path, 'w', 0o600);
      // Padded in place: truncating or renaming makes some file systems flush.
      this.fileLength = Math.max(this.fileLength, Buffer.byteLength(text));
      const bytes = Buffer.alloc(this.fileLength, ' ');
      bytes.write(text);
      writeSync(this.file, bytes, 0, bytes.length, 0);
      this.written = text;
    } catch {
      // On a full disk the next broker reports no loss. The store reports the full disk to producers.
    }
  }

  close(): void {
    if (this.file === undefined) return;
    this.write(true);
    closeSync(this.file);
  }

  private readonly writeIfStale = (): void => {
    this.writeScheduled = this.stale;
    if (!this.stale) return;
    this.stale = false;
    this.write(false);
    this.broker.clock.after(WRITE_EVERY_MS, this.writeIfStale);
  };
}

function outlivesBroker(backlog: BacklogId): boolean {
  return (
    (backlog.kind === 'durable' && !backlog.name.endsWith(NOT_DURABLE)) ||
    (backlog.kind === 'queue' && !isTemporary(backlog.destination))
  );
}

function read(path: string): Losses {
  try {
    const { exact, losses } = JSON.parse(readFileSync(path, 'utf8')) as Losses;
    return { exact, losses: losses.filter(({ owner, count }) => owner.kind && count > 0) };
  } catch {
    return { exact: true, losses: [] };
  }
}
