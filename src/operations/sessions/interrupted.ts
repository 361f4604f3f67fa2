import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { Emitter } from '../../bridge/events';
import type { Message } from '../../jms/message';
import { counted } from '../../jms/wording';
import { REMOVE_WITH_RETRIES, renameFile } from '../../system/files';
import { Mutex } from '../../system/mutex';
import { isRunning } from '../../system/processes';
import { decodeMessage } from '../../wire/openwire/messages';
import { type JournalHeader, readJournal } from './journal';

/** A session that ended with open work, without the user's Commit or Roll Back. */
export interface InterruptedSession extends JournalHeader {
  id: string;
  /** Counts by destination. */
  sends: Map<string, number>;
  receives: Map<string, number>;
  /** Set when a commit was under way, so that the sends may have arrived. */
  inDoubt: boolean;
}

/** The interrupted sessions whose uncommitted sends are kept in a folder of journals. Windows may share the folder. */
export class InterruptedSessions {
  private readonly changes = new Emitter();
  readonly onDidChange = this.changes.event;
  private readonly found = new Emitter<InterruptedSession>();
  /** Fires for a session that ended with its window, in the first window that finds it. */
  readonly onDidFind = this.found.event;
  private readonly kept = new Map<string, InterruptedSession>();
  private readonly reading = new Mutex();

  constructor(private readonly folder: string) {}

  all(): InterruptedSession[] {
    return [...this.kept.values()];
  }

  /** Reads the folder again. `openElsewhere` is true while another process has open work. */
  refresh(): Promise<{ openElsewhere: boolean }> {
    return this.reading.run(async () => {
      let openElsewhere = false;
      const names = await readdir(this.folder).catch(unlessMissing([] as string[]));
      for (const id of this.kept.keys()) if (!names.includes(`${id}.reported`)) this.kept.delete(id);
      for (const name of names) {
        const [, id, state] = /^([\w-]+)\.(\d+|reported|unreported)$/.exec(name) ?? [];
        if (!id || this.kept.has(id)) continue;
        if (await isStillOpen(path.join(this.folder, name), Number(state))) {
          openElsewhere ||= Number(state) !== process.pid;
          continue;
        }
        const session = await this.read(id, name).catch(unlessMissing(undefined));
        if (!session) continue;
        if (session.sends.size > 0) this.kept.set(id, session);
        else await rm(this.fileOf(id), REMOVE_WITH_RETRIES);
        if (state !== 'reported') this.found.fire(session);
      }
      this.changes.fire();
      return { openElsewhere };
    });
  }

  /** The session's uncommitted sends, in the order in which they were sent. */
  async *sendsOf({ id }: InterruptedSession): AsyncGenerator<Message> {
    for await (const entry of readJournal(this.fileOf(id))) {
      if (entry.kind === 'send') yield decodeMessage(Buffer.from(entry.message, 'base64'));
    }
  }

  async discard({ id }: InterruptedSession): Promise<void> {
    await rm(this.fileOf(id), REMOVE_WITH_RETRIES);
    await this.refresh();
  }

  private async read(id: string, name: string): Promise<InterruptedSession | undefined> {
    await renameFile(path.join(this.folder, name), this.fileOf(id));
    let header: JournalHeader | undefined;
    let inDoubt = false;
    const counts = { send: new Map<string, number>(), receive: new Map<string, number>() };
    for await (const entry of readJournal(this.fileOf(id))) {
      if (entry.kind === 'header') header = entry.header;
      else if ('destination' in entry) {
        counts[entry.kind].set(entry.destination, (counts[entry.kind].get(entry.destination) ?? 0) + 1);
      } else inDoubt = entry.kind === 'commit-started';
    }
    return header && { ...header, id, sends: counts.send, receives: counts.receive, inDoubt };
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.reported`);
  }
}

export const countSends = ({ sends }: InterruptedSession): number => [...sends.values()].reduce((a, b) => a + b, 0);

/** `2 sends to queue://a, 1 receive from queue://b`. */
export function describeWork({ sends, receives }: InterruptedSession): string {
  return [
    ...Array.from(sends, ([destination, count]) => `${counted(count, 'send')} to ${destination}`),
    ...Array.from(receives, ([destination, count]) => `${counted(count, 'receive')} from ${destination}`),
  ].join(', ');
}

/** In a container a new process often gets the id of the last one, so our own id on an older journal is not us. */
async function isStillOpen(file: string, pid: number): Promise<boolean> {
  if (pid !== process.pid) return isRunning(pid);
  return ((await stat(file).catch(unlessMissing(undefined)))?.mtimeMs ?? Infinity) >= performance.timeOrigin;
}

/** For `catch`: the folder may not exist yet, and another window may have taken a file. */
function unlessMissing<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code !== 'ENOENT') throw error;
    return fallback;
  };
}
