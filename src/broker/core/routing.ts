import {
  type Destination,
  formatDestination,
  isComposite,
  isTopic,
  matchesWildcard,
  membersOf,
} from '../../jms/destination';
import { type Message, redirect } from '../../jms/message';
import { asJob, firstDue, requestedSchedule } from '../../jms/schedule';
import { findDestination, subscriptionsOf } from './lookup';
import type { Backlog, BrokerState, DestinationState } from './model';

/** One destination that a message arrives at. It does not keep the message, so a large commit need not keep them all. */
export interface Route {
  /** Undefined for the scheduler, for most advisory topics, and for a temporary destination that has gone. */
  readonly state: DestinationState | undefined;
  readonly backlogs: Backlog[];
  /** Makes the message that arrives here from the one that was sent, if the two differ. */
  readonly copy?: ((sent: Message) => Message) | undefined;
  /** When a scheduled message is due. */
  readonly due?: number;
}

/** Where a message goes at this moment. Changes nothing. */
export function routesOf(broker: BrokerState, message: Message): Route[] {
  const schedule = requestedSchedule(message);
  if (schedule) return [{ ...toScheduler(broker, firstDue(schedule, broker.clock.now())), copy: asJob }];
  if (!isComposite(message.destination)) return routesTo(broker, message, undefined);
  return membersOf(message.destination).flatMap((member) =>
    routesTo(broker, redirect(message, member), redirection(member, undefined)),
  );
}

export function toScheduler(broker: BrokerState, due: number): Route {
  return { state: undefined, backlogs: [broker.scheduled], due };
}

function routesTo(broker: BrokerState, message: Message, copy: Route['copy']): Route[] {
  const { destination } = message;
  const state = findDestination(broker, destination);
  if (!isTopic(destination)) return [{ state, backlogs: state?.backlog ? [state.backlog] : [], copy }];

  const backlogs: Backlog[] = [];
  for (const { noLocal, connectionId, selector, backlog } of subscriptionsOf(broker, destination, state)) {
    if (noLocal && connectionId === message.id.producerId.connectionId) continue;
    if (!selector || selector.matches(message)) backlogs.push(backlog);
  }
  const routes: Route[] = [{ state, backlogs, copy }];
  for (const queue of queuesFedBy(broker, state)) {
    routes.push({ state: queue, backlogs: [queue.backlog!], copy: redirection(queue.destination, copy) });
  }
  return routes;
}

/** How many backlogs a message to this destination can arrive at, whatever their selectors. */
export function mostCopies(broker: BrokerState, destination: Destination): number {
  if (!isTopic(destination)) return 1;
  const state = findDestination(broker, destination);
  return (subscriptionsOf(broker, destination, state).length || 1) + queuesFedBy(broker, state).length;
}

/** Returns a `routesOf` that gives the same list again where it can, so that a large commit keeps few of them. */
export function reusingRoutes(broker: BrokerState): (message: Message) => Route[] {
  const lastByName = new Map<string, Route[]>();
  const same = (a: Route, b: Route): boolean =>
    a.state === b.state &&
    a.due === b.due &&
    a.backlogs.length === b.backlogs.length &&
    a.backlogs.every((backlog, i) => backlog === b.backlogs[i]);
  return (message) => {
    const name = formatDestination(message.destination);
    const [last, routes] = [lastByName.get(name), routesOf(broker, message)];
    if (last?.length === routes.length && last.every((route, i) => same(route, routes[i]!))) return last;
    lastByName.set(name, routes);
    return routes;
  };
}

export function queuesFedBy(broker: BrokerState, topic: DestinationState | undefined): DestinationState[] {
  if (!topic?.policy.virtual) return [];
  return [...broker.consumerQueues].filter(({ policy }) => matchesWildcard(policy.fedBy!, topic.destination));
}

/** A function of its own, so that the closure cannot keep a message alive. */
function redirection(to: Destination, before: Route['copy']): Route['copy'] {
  return (sent) => redirect(before ? before(sent) : sent, to);
}
