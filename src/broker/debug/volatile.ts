import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Destination } from '../../jms/destination';
import type { DurableId } from '../../jms/overview';
import { VOLATILE_FILE } from '../control/protocol';
import type { Backlog } from '../core/backlog';
import type { BrokerEvent } from '../core/events';
import type { Broker } from '../core/model';

const WRITE_EVERY_MS = 100;

/** The non-persistent messages of a queue or a durable subscription, which itself outlives the broker. */
export interface Loss {
  owner: { kind: 'queue'; destination: Destination } | ({ kind: 'durable' } & DurableId);
  count: number;
}

export interface Losses {
  /** False after a kill, when the counts may be a moment old. */
  exact: boolean;
  losses: Loss[];
}

/**
 * Keeps a count on disk of what a restart would lose, for the next broker to report. The file is
 * never synced: what a process has written outlives its kill, and after a power cut nothing is reported.
 */
export class VolatileCounts {
  /** What the broker before this one left. */
  readonly lost: Losses;
  private readonly broker: Broker;
  private readonly path: string;
  private readonly backlogs = new Set<Backlog>();
  private file: number | undefined;
  private written = '';
  private longest = 0;
  private writing = false;
  private stale = false;

  constructor(broker: Broker, dataFolder: string) {
    this.broker = broker;
    this.path = join(dataFolder, VOLATILE_FILE);
    this.lost = read(this.path);
  }

  onEvent(event: BrokerEvent): void {
    if (event.type === 'enqueued' && !event.message.persistent) {
      for (const backlog of event.backlogs) if (backlog.durable) this.backlogs.add(backlog);
    }
    if (this.stale || this.backlogs.size === 0) return;
    this.stale = true;
    if (this.writing) return;
    // The first change after a quiet spell is written at once, so that no loss goes unreported.
    this.writing = true;
    this.broker.clock.soon(this.writeIfStale);
  }

  /** `last` says that nothing will change any more. */
  write(last: boolean): void {
    for (const backlog of this.backlogs) if (backlog.volatile === 0) this.backlogs.delete(backlog);
    const losses = Array.from(this.backlogs, ({ owner, volatile }) => ({ owner, count: volatile }));
    const text = JSON.stringify({ exact: last, losses });
    if (text === this.written) return;
    try {
      this.file ??= openSync(this.path, 'w', 0o600);
      // Padded in place: truncating or renaming makes some file systems flush.
      this.longest = Math.max(this.longest, Buffer.byteLength(text));
      const bytes = Buffer.alloc(this.longest, ' ');
      bytes.write(text);
      writeSync(this.file, bytes, 0, bytes.length, 0);
      this.written = text;
    } catch {
      // A full disk costs a finding; senders hear of it from the store.
    }
  }

  close(): void {
    if (this.file === undefined) return;
    this.write(true);
    closeSync(this.file);
  }

  private readonly writeIfStale = (): void => {
    this.writing = this.stale;
    if (!this.stale) return;
    this.stale = false;
    this.write(false);
    this.broker.clock.after(WRITE_EVERY_MS, this.writeIfStale);
  };
}

function read(path: string): Losses {
  try {
    const { exact, losses } = JSON.parse(readFileSync(path, 'utf8')) as Losses;
    return { exact, losses: losses.filter(({ owner, count }) => owner.kind && count > 0) };
  } catch {
    return { exact: true, losses: [] };
  }
}
