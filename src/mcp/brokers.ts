import type { Connection } from '../bridge/connection';
import { EmbeddedConnection } from '../bridge/embedded/connection';
import { listOf } from '../jms/wording';
import { InputError, type Operation } from '../operations/catalogue';
import type { OpenConnection } from '../operations/connections/open';
import type { SavedSource, Source, Sources } from './sources';

/** A connection stays open this long after its last call, because an external broker's cursors live in it. */
const IDLE_MS = 5 * 60_000;

interface Kept {
  opened: Promise<OpenConnection>;
  calls: number;
  idleTimer?: NodeJS.Timeout;
}

/** Opens connections as an agent's calls need them, and keeps them for its next calls. */
export class Brokers {
  readonly saved: SavedSource[];
  readonly problems: string[];
  /** Every password that this process knows, so that answers can hide them. */
  readonly passwords: Set<string>;
  private readonly usual: Source;
  private readonly kept = new Map<string, Kept>();
  private closed = false;

  constructor({ usual, saved, problems, passwords }: Sources) {
    this.usual = usual;
    this.saved = saved;
    this.problems = problems;
    this.passwords = new Set(passwords.filter((password) => password !== undefined));
  }

  /** Runs `work` on the saved connection of that name or, without a name, on the usual broker. */
  async use<T>(name: unknown, operation: Operation, work: (connection: Connection) => Promise<T>): Promise<T> {
    const source = name === undefined ? this.usual : this.named(name);
    source.check?.();
    const { embeddedOnly = false } = operation;
    const key = JSON.stringify([name, embeddedOnly]);
    const before = this.kept.get(key);
    const status = await before?.opened.then(({ connection }) => connection.state.status).catch(() => undefined);
    if (before && status !== 'connected') this.drop(key, before);

    const kept = this.kept.get(key) ?? { opened: source.open(embeddedOnly), calls: 0 };
    this.kept.set(key, kept);
    kept.calls++;
    clearTimeout(kept.idleTimer);
    try {
      const { connection } = await kept.opened;
      const login = connection instanceof EmbeddedConnection ? connection.identity?.login : undefined;
      if (login) this.passwords.add(login.password);
      return await work(connection);
    } finally {
      if (--kept.calls === 0) kept.idleTimer = setTimeout(() => this.drop(key, kept), IDLE_MS).unref();
      if (this.closed) this.close();
    }
  }

  /** Closes each connection as soon as no call uses it. */
  close(): void {
    this.closed = true;
    for (const [key, kept] of this.kept) if (kept.calls === 0) this.drop(key, kept);
  }

  private drop(key: string, kept: Kept): void {
    if (this.kept.get(key) !== kept) return;
    this.kept.delete(key);
    clearTimeout(kept.idleTimer);
    // The call that opened the connection has reported its failure, if it had one.
    kept.opened.then(({ close }) => close()).catch(() => {});
  }

  private named(name: unknown): Source {
    const found = this.saved.find((each) => each.name === name);
    if (found) return found;
    const names = this.saved.map((each) => `"${each.name}"`);
    const known = names.length > 0 ? `Saved are ${listOf(names)}.` : 'None is saved, so leave it out.';
    throw new InputError(
      'connection',
      ['It must be the name of a saved connection.', known, ...this.problems].join(' '),
    );
  }
}
