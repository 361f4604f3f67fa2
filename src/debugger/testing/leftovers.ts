import type { TransactionSnapshot } from '../../jms/broker-state';
import type { DebuggedBroker } from '../ports';

/** What clients still had at the last reset. No broker can take that back, but its effects can be kept out. */
export class Leftovers {
  /** Set if a client still had messages: those up to this key are from before the reset. */
  upTo = 0;
  private readonly broker: DebuggedBroker;
  /** The ids of transactions that were open at the reset, and of those that have acknowledged a deleted message. */
  private open = new Set<string>();
  private readonly caused = new Set<string>();
  private isWatching = false;

  constructor(broker: DebuggedBroker) {
    this.broker = broker;
  }

  /** Call it once all messages are deleted. Returns how many uncommitted sends it deleted too. */
  setAside(clientsHoldMessages: boolean): number {
    const { inspect, admin } = this.broker;
    let deleted = 0;
    for (const { id, prepared, sent } of inspect.transactions()) {
      // A failed commit would make a listener's client deliver the old message again, so the others may still commit.
      if (prepared) admin.rollBack(id, 'the broker was reset');
      else admin.forTests.discardSends(id);
      deleted += sent;
    }
    this.open = new Set(inspect.transactions().map(({ id }) => id));
    if (clientsHoldMessages) {
      this.upTo = admin.lastKey();
      this.watch();
    }
    return deleted;
  }

  /** Whether the transaction was open at the reset, and has sent nothing since. */
  isAbandoned({ id, sent }: TransactionSnapshot): boolean {
    return sent === 0 && this.open.has(id);
  }

  /** A transaction that consumes a deleted message commits, but what it has sent is deleted too. */
  private watch(): void {
    if (this.isWatching) return;
    this.isWatching = true;
    const { listeners, gates, admin } = this.broker;
    listeners.add(['acknowledged-in-transaction'], ({ deliveries, transactionId }) => {
      const isOld = deliveries.every(({ key }) => key <= this.upTo);
      if (isOld) this.caused.add(transactionId);
      // The sends of a transaction that also consumes a new message may be that one's.
      else this.caused.delete(transactionId);
    });
    listeners.add(['committed', 'rolled-back'], ({ transaction }) => this.caused.delete(transaction.id));
    gates.push({ commit: ({ id }) => void (this.caused.has(id) && admin.forTests.discardSends(id)) });
  }
}
