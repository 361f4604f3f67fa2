import type { DispatchState, ListedMessage } from '../../jms/broker-state';
import { exclusiveReader, refusingRule } from './dispatch';
import type { Backlog, BrokerState } from './model';
import { consumerSnapshot } from './snapshots';

export function dispatchState(broker: BrokerState, backlog: Backlog, key: number): DispatchState | undefined {
  const found = backlog.loadHead(key);
  if (!found) return undefined;
  const head = found.message;
  const delivery = backlog.inFlight.get(key);
  return {
    message: listed(backlog, key, found)!,
    inFlight: delivery && { delivery: delivery.info, phase: delivery.phase, transactionId: delivery.transaction?.id },
    decisions: backlog.readers
      .filter(({ consumer }) => !consumer.info.browser)
      .sort((a, b) => a.consumer.info.openedAt - b.consumer.info.openedAt)
      .map((reader) => ({
        consumer: consumerSnapshot(broker, reader.consumer),
        refusedBy: refusingRule(broker, reader, key, head),
      })),
    exclusive: exclusiveReader(backlog)?.consumer.info,
    groupOwner: head.groupId === null ? undefined : backlog.groups?.get(head.groupId)?.consumer.info,
  };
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
