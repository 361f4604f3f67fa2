import type { BacklogId, DeliveryInfo } from '../../jms/broker-state';
import { formatMessageId, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { limitOf } from '../../jms/queue-options';
import { formatValue } from '../../jms/values';
import { counted, cutTo } from '../../jms/wording';
import { markInFlight } from './in-flight';
import { allDestinations, findBacklog } from './lookup';
import type { Backlog, BrokerState } from './model';
import { drop } from './removal';

// In a last-value queue and in a ring queue, newer messages displace older ones that are waiting. A message that is
// in flight is displaced when it comes back. A start does what a kill left undone, but only for a queue whose
// client made it last-value: a changed configuration must not discard stored messages.

/** The messages of a last-value queue that have a value. */
interface Values {
  byKey: Map<number, string>;
  newest: Map<string, number>;
}

/** Listens to messages only once the broker has such a queue, so that other brokers pay nothing. */
export function startDisplacement(broker: BrokerState): void {
  const watched = new WeakMap<BacklogId, { backlog: Backlog; values: Values }>();
  let listening = false;

  const watch = (backlog: Backlog | undefined): void => {
    if (!backlog || (backlog.options.lastValueKey === undefined && limitOf(backlog.options.ringSize) === Infinity))
      return;
    const values: Values = { byKey: new Map(), newest: new Map() };
    watched.set(backlog.id, { backlog, values });
    if (!listening) listen();
    listening = true;
    const { id } = backlog;
    const madeByClient =
      id.kind === 'queue' && broker.policyFor(id.destination).queueOptions?.lastValueKey === undefined;
    for (const key of backlog.options.lastValueKey === undefined ? [] : backlog.keysAfter()) {
      const { message } = backlog.loadHead(key)!;
      const value = valueOf(backlog, message);
      if (madeByClient) noteValue(broker, backlog, values, key, message);
      else if (value !== undefined) {
        values.byKey.set(key, value);
        values.newest.set(value, key);
      }
    }
  };

  const forget = ({ backlog, key }: DeliveryInfo): void => {
    const values = watched.get(backlog)?.values;
    if (values) forgetValue(values, key);
  };

  const listen = (): void => {
    broker.listeners.add(['enqueued', 'requeued', 'released', 'removed', 'undeliverable', 'cleared'], (event) => {
      switch (event.type) {
        case 'enqueued':
          return event.backlogs.forEach((id, place) => {
            const found = watched.get(id);
            if (!found) return;
            noteValue(broker, found.backlog, found.values, event.key + place, event.message);
            trimRing(broker, found.backlog);
          });
        case 'requeued':
        case 'released': {
          const { backlog: id, key } = event.delivery;
          const found = watched.get(id);
          const message = found?.backlog.loadHead(key)?.message;
          if (!found || !message) return;
          // A user may have edited the value.
          forgetValue(found.values, key);
          noteValue(broker, found.backlog, found.values, key, message);
          return trimRing(broker, found.backlog);
        }
        case 'removed':
          return event.deliveries.forEach(forget);
        case 'undeliverable':
          return forget(event.delivery);
        case 'cleared': {
          const values = watched.get(event.backlog)?.values;
          for (const key of values?.byKey.keys() ?? []) if (key <= event.upTo) forgetValue(values!, key);
        }
      }
    });
  };

  broker.listeners.add(['destination-added', 'durable-added'], (event) => {
    if (event.type === 'durable-added') watch(findBacklog(broker, event.durable.backlog.id));
    else if (event.type === 'destination-added')
      watch(findBacklog(broker, { kind: 'queue', destination: event.destination }));
  });
  for (const { backlog } of [...allDestinations(broker), ...broker.durables.values()]) watch(backlog);
}

function forgetValue({ byKey, newest }: Values, key: number): void {
  const value = byKey.get(key);
  byKey.delete(key);
  if (value !== undefined && newest.get(value) === key) newest.delete(value);
}

function valueOf({ options: { lastValueKey } }: Backlog, message: Message): string | undefined {
  const property = lastValueKey === undefined ? undefined : decodeProperties(message).get(lastValueKey);
  return !property || property.type === 'null' ? undefined : formatValue(property);
}

/** Of this message and the other one with its value, displaces the older. */
function noteValue(broker: BrokerState, backlog: Backlog, values: Values, key: number, message: Message): void {
  const value = valueOf(backlog, message);
  if (value === undefined) return;
  const other = values.newest.get(value) ?? key;
  const [older, newer] = [Math.min(key, other), Math.max(key, other)];
  values.byKey.set(key, value);
  values.newest.set(value, newer);
  if (older === newer) return;
  const { id } = newer === key ? message : backlog.loadHead(newer)!.message;
  const what = `${backlog.options.lastValueKey} ${cutTo(value, 100)}`;
  displace(
    broker,
    backlog,
    older,
    `a last-value queue keeps only the newest message with ${what}, now ${formatMessageId(id)}`,
  );
}

/** As in Artemis, the messages in flight do not count, and each arrival displaces at most one. */
function trimRing(broker: BrokerState, backlog: Backlog): void {
  const ringSize = limitOf(backlog.options.ringSize);
  if (backlog.size - backlog.inFlight.size <= ringSize) return;
  for (const key of backlog.keysAfter()) {
    if (backlog.inFlight.has(key)) continue;
    return displace(broker, backlog, key, `its ring queue keeps only the newest ${counted(ringSize)}`);
  }
}

function displace(broker: BrokerState, backlog: Backlog, key: number, cause: string): void {
  const message = backlog.inFlight.has(key) ? undefined : backlog.load(key);
  if (message) drop(broker, markInFlight(broker, backlog, key, message), message, cause);
}
