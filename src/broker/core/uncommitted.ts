import { formatDestination, membersOf } from '../../jms/destination';
import { type Message, payloadSize } from '../../jms/message';
import { findDestination } from './destinations';
import type { Broker, Transaction } from './model';

/** Counts a send into its transaction, or out of it again, where the transaction and each destination show it. */
export function countUncommitted(broker: Broker, transaction: Transaction, message: Message, change: 1 | -1): void {
  const { targets } = transaction;
  transaction.sentBytes += change * payloadSize(message);
  for (const destination of membersOf(message.destination)) {
    const key = formatDestination(destination);
    let target = targets.get(key);
    if (!target) {
      target = { destination, counters: findDestination(broker, destination)?.counters, count: 0 };
      targets.set(key, target);
    }
    target.count += change;
    if (target.counters) target.counters.uncommitted += change;
  }
}
