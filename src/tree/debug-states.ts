import type { Connection, Connections } from '../bridge/connection';
import { type Disposable, Emitter } from '../bridge/events';
import type { DebugState, OpenTransaction } from '../jms/debugging';
import type { MessageSummary } from '../jms/summary';

/** How many of a transaction's sends the tree lists. The message browser shows them all. */
const SHOWN_SENDS = 20;

interface Followed {
  following?: Disposable;
  state?: DebugState;
  /** By transaction, with how many sends it had when they were asked for. */
  sends: Map<string, { count: number; messages: MessageSummary[] }>;
}

export const sendCountOf = ({ sends }: OpenTransaction): number => sends.reduce((sum, { count }) => sum + count, 0);

/** The latest state of each broker's debugger. The status bar needs it even while the tree is hidden. */
export class DebugStates implements Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly followed = new Map<Connection, Followed>();
  private ageing: NodeJS.Timeout | undefined;

  constructor(private readonly connections: Connections) {}

  start(): void {
    for (const connection of this.connections.all()) {
      if (!connection.debugging) continue;
      const entry: Followed = { sends: new Map() };
      this.followed.set(connection, entry);
      entry.following = connection.debugging.follow((state) => {
        entry.state = state;
        const open = new Set(state.transactions.map(({ id }) => id));
        for (const id of entry.sends.keys()) if (!open.has(id)) entry.sends.delete(id);
        this.report();
      });
    }
  }

  get(connection: Connection): DebugState | undefined {
    return this.followed.get(connection)?.state;
  }

  /** Its first uncommitted sends, as far as they are known. Asking fetches them, and a change is reported. */
  firstSends(connection: Connection, transaction: OpenTransaction): MessageSummary[] {
    const { id } = transaction;
    const { sends } = this.followed.get(connection)!;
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
      // It has ended meanwhile, and its row goes with it.
      () => {},
    );
    return asked.messages;
  }

  dispose(): void {
    clearTimeout(this.ageing);
    for (const { following } of this.followed.values()) following?.dispose();
  }

  /** An open transaction grows older without any news from the broker. */
  private report(): void {
    clearTimeout(this.ageing);
    const anyOpen = [...this.followed.values()].some(({ state }) => state?.transactions.length);
    if (anyOpen) this.ageing = setTimeout(() => this.report(), 1000);
    this.changed.fire();
  }
}
