import type { Destination } from '../../jms/destination';
import { formatNumber } from '../../jms/wording';
import { dropDestination } from './destinations';
import { emitStoreFailure } from './events';
import { allDestinations, findDestination, matchingDestinations } from './lookup';
import type { BrokerState, DestinationState } from './model';

/** When a destination was first seen unused, and how many messages it had had by then. */
interface Mark {
  since: number;
  enqueued: number;
}

/** Removes the destinations that have been empty and unused for as long as their policy allows. */
export function startInactiveRemoval(broker: BrokerState): void {
  const marks = new Map<DestinationState, Mark>();
  const armed = new Set<number>();
  const consumed = new WeakSet<DestinationState>();

  const arm = (state: DestinationState | undefined): void => {
    const period = state?.policy.removeInactive?.checkEveryMs;
    if (period === undefined || armed.has(period)) return;
    armed.add(period);
    broker.clock.after(period, () => {
      armed.delete(period);
      try {
        broker.journal.flush();
        removeInactive(broker, marks, consumed);
      } catch (error) {
        emitStoreFailure(broker, error);
      }
      allDestinations(broker).forEach(arm);
    });
  };
  const noteUse = (name: Destination | null, byConsumer: boolean): void => {
    if (!name || armed.size === 0) return;
    for (const state of [...matchingDestinations(broker, name), findDestination(broker, name)]) {
      if (!state) continue;
      if (byConsumer) consumed.add(state);
      if (byConsumer || !state.policy.removeInactive?.onlyAfterConsumer) marks.delete(state);
    }
  };

  broker.listeners.add(['destination-added', 'consumer-opened', 'producer-opened'], (event) => {
    if (event.type === 'destination-added') arm(findDestination(broker, event.destination));
    else if (event.type === 'consumer-opened') noteUse(event.consumer.info.destination, true);
    else if (event.type === 'producer-opened') noteUse(event.producer.destination, false);
  });
  allDestinations(broker).forEach(arm);
}

function removeInactive(
  broker: BrokerState,
  marks: Map<DestinationState, Mark>,
  consumed: WeakSet<DestinationState>,
): void {
  const now = broker.clock.now();
  const earlier = new Map(marks);
  marks.clear();
  const due: DestinationState[] = [];
  for (const state of allDestinations(broker)) {
    const {
      policy,
      counters: { enqueued },
    } = state;
    if (!policy.removeInactive || isInUse(state)) continue;
    if (policy.removeInactive.onlyAfterConsumer && !consumed.has(state)) continue;
    const mark = earlier.get(state);
    const since = mark?.enqueued === enqueued ? mark.since : now;
    if (now - since >= policy.removeInactive.afterMs) due.push(state);
    else marks.set(state, { since, enqueued });
  }
  if (due.length === 0) return;
  broker.store.atomically(() => {
    for (const { storedAs } of due) if (storedAs !== undefined) broker.store.undefine(storedAs);
  });
  for (const state of due) {
    const { afterMs, source } = state.policy.removeInactive!;
    const explanation = `was removed by ${source}, after ${formatNumber(afterMs)} ms empty and unused`;
    dropDestination(broker, state, 'its destination was inactive', undefined, explanation);
  }
}

/** An offline durable subscription counts, as do a retained message and a send that is not yet committed. */
function isInUse({ backlog, subscriptions, producers, retained, counters, policy }: DestinationState): boolean {
  const producing = policy.removeInactive?.onlyAfterConsumer ? 0 : producers;
  const inQueue = backlog ? backlog.size + backlog.readers.length : 0;
  return inQueue + subscriptions.length + producing + counters.uncommitted > 0 || retained !== undefined;
}
