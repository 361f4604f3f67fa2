import type { DispatchState, ListedMessage } from '../../jms/broker-state';
import { PRIORITIES, priorityOf } from '../../jms/dispatch-policy';
import { refusingRule } from './dispatch';
import type { Backlog, BrokerState, Reader } from './model';
import { exclusiveReader } from './readers';
import { consumerSnapshot } from './snapshots';

export function dispatchState(broker: BrokerState, backlog: Backlog, key: number): DispatchState | undefined {
  const found = backlog.loadHead(key);
  if (!found) return undefined;
  const head = found.message;
  const delivery = backlog.inFlight.get(key);
  const exclusive = exclusiveReader(backlog);
  const { page } = backlog;
  return {
    message: listed(backlog, key, found)!,
    inFlight: delivery && { delivery: delivery.info, phase: delivery.phase, transactionId: delivery.transaction?.id },
    decisions: backlog.readers
      .filter(({ consumer }) => !consumer.info.browser)
      .sort((a, b) => a.consumer.info.openedAt - b.consumer.info.openedAt)
      .map((reader) => ({
        consumer: consumerSnapshot(broker, reader.consumer),
        refusedBy: refusingRule(broker, reader, key, head),
        behindHigherPriority: !delivery && hasHigherPriority(reader, priorityOf(head)),
      })),
    exclusive: exclusive?.consumer.info,
    allExclusive: exclusive?.policy.allExclusive ?? false,
    page: page && { size: page.size, blockedAt: page.blockedAt },
    groupOwner: head.groupId === null ? undefined : backlog.groups?.get(head.groupId)?.consumer.info,
  };
}

/** A search for a waiting message passes over no more messages in flight than this, for each priority. */
const MOST_PASSED = 1000;

/** Whether the reader has yet to look at a waiting message of higher priority. */
function hasHigherPriority({ cursor, backlog }: Reader, priority: number): boolean {
  if (!cursor.prioritized || backlog.onlyPriority !== undefined) return false;
  for (const higher of PRIORITIES.slice(priority + 1)) {
    let left = MOST_PASSED;
    for (const key of cursor.rest(higher)) {
      if (!backlog.inFlight.has(key)) return true;
      if (--left === 0) break;
    }
  }
  return false;
}

export function listed(backlog: Backlog, key: number, found = backlog.loadHead(key)): ListedMessage | undefined {
  if (!found) return undefined;
  const { message, bodyBytes, deadline } = found;
  const delivery = backlog.inFlight.get(key);
  const heldBy = delivery?.info.consumer?.connection.clientId ?? delivery?.transaction?.id;
  return {
    key,
    head: backlog.asRedelivered(key, message),
    bodyBytes,
    deadline,
    stored: backlog.stores(message),
    heldBy,
  };
}
