import type { Connection, Connections } from '../bridge/connection';
import { type Disposable, Emitter } from '../bridge/events';
import type { DebugState, OpenTransaction } from '../jms/debugging';
import type { MessageSummary } from '../jms/summary';

/** How many of a transaction's sends the tree lists. The message browser shows them all. */
const SHOWN_SENDS = 20;

interface BrokerEntry {
  subscription?: Disposable;
  state?: DebugState;
  /** Each transaction's first sends, by its id. `count` is how many there were when they were requested. */
  sends: Map<string, { count: number; messages: MessageSummary[] }>;
}

export const sendCountOf = ({ sends }: OpenTransaction): number => sends.reduce((sum, { count }) => sum + count, 0);

/** The latest state of each broker's debugger. The status bar needs it even while the tree is hidden. */
export class DebugStates implements Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly entries = new Map<Connection, BrokerEntry>();
  private ageTimer: NodeJS.Timeout | undefined;

  constructor(private readonly connections: Connections) {}

  start(): void {
    for (const connection of this.connections.all()) {
      if (!connection.debugging) continue;
      const entry: BrokerEntry = { sends: new Map() };
      this.entries.set(connection, entry);
      entry.subscription = connection.debugging.follow((state) => {
        entry.state = state;
        const open = new Set(state.transactions.map(({ id }) => id));
        for (const id of entry.sends.keys()) if (!open.has(id)) entry.sends.delete(id);
        this.fireChange();
      });
    }
  }

  get(connection: Connection): DebugState | undefined {
    return this.entries.get(connection)?.state;
  }

  /**
   * A transaction's first uncommitted sends, from the cache. Missing ones are fetched, and `onDidChange` then fires.
   */
  firstSends(connection: Connection, transaction: OpenTransaction): MessageSummary[] {
    const { id } = transaction;
    const { sends } = this.entries.get(connection)!;
    const count = Math.min(sendCountOf(transaction), SHOWN_SENDS);
    const known = sends.get(id) ?? { count: 0, messages: [] };
    if (known.count === count) return known.messages;
    const asked = { count, messages: known.messages };
    sends.set(id, asked);
    connection.browsing.page({ source: { kind: 'transaction', id }, limit: SHOWN_SENDS }).then(
      ({ messages }) => {
        asked.messages = messages;
        this.changed.fire();
      },
      // The transaction has ended meanwhile, so its row is about to be removed.
      () => {},
    );
    return asked.messages;
  }

  dispose(): void {
    clearTimeout(this.ageTimer);
    for (const { subscription } of this.entries.values()) subscription?.dispose();
  }

  /** Fires `onDidChange`, and again each second while a transaction is open, because its row shows its age. */
  private fireChange(): void {
    clearTimeout(this.ageTimer);
    const anyOpen = [...this.entries.values()].some(({ state }) => state?.transactions.length);
    if (anyOpen) this.ageTimer = setTimeout(() => this.fireChange(), 1000);
    this.changed.fire();
  }
}
