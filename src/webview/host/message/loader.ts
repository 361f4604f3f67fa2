import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Connections } from '../../../bridge/connection';
import { formatMessageId, type Message } from '../../../jms/message';
import { Mutex } from '../../../system/mutex';
import { decodeMessage, encodeMessage } from '../../../wire/openwire/messages';
import type { MessageRef } from '../../protocol/message';
import { connectionOf } from '../services';

const ABANDONED_MS = 30 * 24 * 3_600_000;

/** Keeps one message available for one page. Keeping another message releases the first. */
export interface Keeper {
  keep(message: Message): string;
  release(): void;
}

/**
 * Finds the message that a page refers to. Kept messages are also on disk, so that a reload of the window loses none.
 */
export class MessageLoader {
  private readonly kept = new Map<string, Message>();
  private readonly writes = new Mutex();

  constructor(
    private readonly connections: Connections,
    private readonly folder: string,
  ) {
    this.write(() => this.removeAbandoned());
  }

  /** Undefined if the message no longer exists. */
  async find(ref: MessageRef, signal?: AbortSignal): Promise<Message | undefined> {
    if (ref.kind === 'kept') return this.findKept(ref.id);
    const { browsing } = connectionOf(this.connections, ref.connectionId);
    const message = await browsing.load(ref.source, ref.key, { signal });
    // A restarted broker may have given the key to another message.
    return message && formatMessageId(message.id) === ref.id ? message : undefined;
  }

  async load(ref: MessageRef, signal?: AbortSignal): Promise<Message> {
    const message = await this.find(ref, signal);
    if (!message) throw new Error('The message is no longer there.');
    return message;
  }

  async findKept(id: string): Promise<Message | undefined> {
    if (this.kept.has(id)) return this.kept.get(id);
    const file = this.fileOf(id);
    this.write(() => utimes(file, new Date(), new Date()));
    return readFile(file).then(decodeMessage, () => undefined);
  }

  /**
   * `current` is the message that a restored page was keeping. `onDisk` can be false if no saved state refers to the
   * message.
   */
  keeper({ current, onDisk = true }: { current?: string; onDisk?: boolean } = {}): Keeper {
    const release = (): void => {
      if (current === undefined) return;
      const file = this.fileOf(current);
      this.kept.delete(current);
      this.write(() => rm(file, { force: true }));
      current = undefined;
    };
    const keep = (message: Message): string => {
      release();
      const id = (current = randomUUID());
      this.kept.set(id, message);
      if (!onDisk) return id;
      this.write(async () => {
        await mkdir(this.folder, { recursive: true });
        await writeFile(this.fileOf(id), encodeMessage(message), { mode: 0o600 });
      });
      return id;
    };
    return { keep, release };
  }

  /**
   * Removes leftover kept messages. VS Code does not report the closing of a tab that has not been shown since a
   * reload.
   */
  private async removeAbandoned(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const file = this.fileOf(name);
      if ((await stat(file)).mtimeMs < Date.now() - ABANDONED_MS) await rm(file);
    }
  }

  private fileOf(id: string): string {
    return path.join(this.folder, path.basename(id));
  }

  private write(change: () => Promise<void>): void {
    // If the write fails, the message is still in memory. After a reload, its page says that it has gone.
    this.writes.run(change).catch(() => {});
  }
}
