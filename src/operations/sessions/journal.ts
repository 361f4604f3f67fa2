import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import path from 'node:path';
import { type Destination, formatDestination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import { REMOVE_WITH_RETRIES, renameFile } from '../../system/files';
import { encodeMessage } from '../../wire/openwire/messages';

// A journal file holds one session's open work, as one JSON entry a line, and is named `<id>.<state>`.
// While the session is open, the state is the id of its process.

/** The state of a journal whose session has ended: whether the user has been told. */
export type EndedState = 'reported' | 'unreported';

export interface JournalHeader {
  label: string;
  connectionId: string;
  connectionName: string;
  transacted: boolean;
}

export type JournalEntry =
  | { kind: 'header'; header: JournalHeader }
  /** `message` is base64 of `encodeMessage`. */
  | { kind: 'send'; destination: string; message: string }
  | { kind: 'receive'; destination: string }
  | { kind: 'commit-started' | 'commit-refused' };

/**
 * Writes down a session's open work as it happens, because VS Code can end the extension at any moment.
 * A failure to write goes to `onError`, and never fails the session's own step.
 */
export class Journal {
  /** Undefined while there is no open work. */
  private id: string | undefined;
  private failed = false;

  constructor(
    private readonly folder: string,
    private readonly header: JournalHeader,
    private readonly onError: (error: unknown) => void,
  ) {}

  addSend(message: Message): void {
    const destination = formatDestination(message.destination);
    this.add({ kind: 'send', destination, message: encodeMessage(message).toString('base64') });
  }

  addReceive(destination: Destination): void {
    this.add({ kind: 'receive', destination: formatDestination(destination) });
  }

  addCommit(kind: 'commit-started' | 'commit-refused'): void {
    if (this.id) this.add({ kind });
  }

  /** Deletes the file, once the user has committed, rolled back or acknowledged the work. */
  async clear(): Promise<void> {
    await this.finish((file) => rm(file, REMOVE_WITH_RETRIES));
  }

  /** Leaves the file for `InterruptedSessions` to find. Returns its id, if there is one. */
  keep(state: EndedState): Promise<string | undefined> {
    return this.finish((file, id) => renameFile(file, this.fileOf(id, state)));
  }

  private add(entry: JournalEntry): void {
    if (this.failed) return;
    try {
      const entries: JournalEntry[] = this.id ? [entry] : [{ kind: 'header', header: this.header }, entry];
      if (!this.id) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.id ??= randomUUID();
      const text = entries.map((each) => `${JSON.stringify(each)}\n`).join('');
      appendFileSync(this.fileOf(this.id, process.pid), text, { mode: 0o600 });
    } catch (error) {
      // Part of a transaction must never be offered as the whole.
      void this.clear();
      this.failed = true;
      this.onError(error);
    }
  }

  private async finish(change: (file: string, id: string) => Promise<void>): Promise<string | undefined> {
    const { id } = this;
    this.id = undefined;
    this.failed = false;
    if (id) await change(this.fileOf(id, process.pid), id).catch(this.onError);
    return id;
  }

  private fileOf(id: string, state: EndedState | number): string {
    return path.join(this.folder, `${id}.${state}`);
  }
}

export async function* readJournal(file: string): AsyncGenerator<JournalEntry> {
  const handle = await open(file);
  try {
    // A process that is killed as it writes leaves its last line unfinished.
    for await (const line of handle.readLines()) if (line.endsWith('}')) yield JSON.parse(line) as JournalEntry;
  } finally {
    await handle.close();
  }
}
