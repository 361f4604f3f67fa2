import { failedDestinationOf } from '../../jms/dead-letter';
import {
  type Destination,
  formatDestination,
  isComposite,
  isTopic,
  matchesWildcard,
  membersOf,
  sameDestination,
} from '../../jms/destination';
import { type Message, redirect } from '../../jms/message';
import { bySource, type Routing, type VirtualTopic } from '../../jms/routing-policy';
import { asJob, firstDue, requestedSchedule, type Schedule, withDueAsExpiration } from '../../jms/schedule';
import { findDestination, subscriptionsOf } from './lookup';
import type { Backlog, BrokerState, Delivery, DestinationState } from './model';

/** One destination that a message arrives at. It does not keep the message, so a large commit need not keep them all. */
export interface Route {
  /** Undefined for the scheduler, for most advisory topics, and for a temporary destination that has gone. */
  readonly state: DestinationState | undefined;
  readonly backlogs: Backlog[];
  /** Makes the message that arrives here from the one that was sent, if the two differ. */
  readonly copy?: ((sent: Message) => Message) | undefined;
  /** When a scheduled message is due. */
  readonly due?: number;
  /** Set if a policy did something with the message here. */
  readonly routing?: Routing | undefined;
}

/** Where a message goes at this moment. Changes nothing. */
export function routesOf(broker: BrokerState, message: Message): Route[] {
  const schedule = scheduleOf(broker, message);
  if (schedule) return [toScheduler(broker, firstDue(schedule, broker.clock.now()), asJob)];
  if (!isComposite(message.destination)) return routesTo(broker, message, undefined);
  return membersOf(message.destination).flatMap((member) =>
    routesTo(broker, redirect(message, member), redirection(member, undefined)),
  );
}

/** Without a scheduler, the properties that ask for a schedule are ordinary ones. */
export function scheduleOf({ features }: BrokerState, message: Message): Schedule | undefined {
  return features?.schedulerSupport === false ? undefined : requestedSchedule(message);
}

/** A dead letter that goes back to where it failed is not passed on from there, since the first send did that. */
export function routesOfReplacement(broker: BrokerState, sent: Message, { backlog, info }: Delivery): Route[] {
  const state = findDestination(broker, sent.destination);
  const replaced = state && passesOn(state) ? backlog.load(info.key) : undefined;
  const failedAt = replaced && failedDestinationOf(replaced);
  const isRetry = failedAt && sameDestination(failedAt, sent.destination);
  if (!isRetry || state!.policy.forwarding?.keeps === 'never') return routesOf(broker, sent);
  return [{ state, backlogs: backlogsAt(broker, sent, state) }];
}

/** `makeJob` is for a message that is not yet a job. */
export function toScheduler({ scheduled }: BrokerState, due: number, makeJob = (sent: Message) => sent): Route {
  const copy = (sent: Message): Message => {
    const job = makeJob(sent);
    return scheduled.stores(job) ? job : withDueAsExpiration(job, due);
  };
  return { state: undefined, backlogs: [scheduled], due, copy };
}

/** Whether the destination is a composite one or a virtual topic. */
export function passesOn({ policy }: DestinationState): boolean {
  return policy.forwarding !== undefined || policy.virtualTopics.length > 0;
}

function routesTo(broker: BrokerState, message: Message, copy: Route['copy']): Route[] {
  const state = findDestination(broker, message.destination);
  if (!state || !passesOn(state)) return [{ state, backlogs: backlogsAt(broker, message, state), copy }];
  const walk: Walk = { routes: [], places: new Map(), path: new Set() };
  follow(broker, walk, state, message, copy);
  return walk.routes;
}

/** A queue's backlog, or those of the topic's subscriptions that take the message. */
function backlogsAt(broker: BrokerState, message: Message, state: DestinationState | undefined): Backlog[] {
  if (state?.backlog) return [state.backlog];
  const backlogs: Backlog[] = [];
  if (!isTopic(message.destination)) return backlogs;
  for (const { noLocal, connectionId, selector, backlog } of subscriptionsOf(broker, message.destination, state)) {
    if (noLocal && connectionId === message.id.producerId.connectionId) continue;
    if (!selector || selector.matches(message)) backlogs.push(backlog);
  }
  return backlogs;
}

/** One message's way through composite destinations and virtual topics. */
interface Walk {
  routes: Route[];
  /** The index in `routes` of each destination that the message has reached. */
  places: Map<DestinationState, number>;
  /** The destinations that the message has passed on its way to the present one. */
  path: Set<DestinationState>;
}

/**
 * Adds the route to a destination, and those to which it passes the message. No destination gets the message twice.
 * Where forwards form a loop, the destination at which the loop closes keeps the message.
 */
function follow(broker: BrokerState, walk: Walk, state: DestinationState, message: Message, copy: Route['copy']): void {
  const { routes, places, path } = walk;
  const reached = places.get(state);
  if (reached !== undefined) {
    const { routing, ...route } = routes[reached]!;
    if (!path.has(state) || !routing?.bypassed) return;
    const explanation = `${routing.explanation}, which leads back here, so it stays here`;
    const backlogs = backlogsAt(broker, message, state);
    routes[reached] = { ...route, backlogs, routing: { ...routing, bypassed: false, explanation } };
    return;
  }
  places.set(state, routes.length);
  const { targets, routing } = passesOn(state) ? decide(broker, state, message) : NOT_PASSED_ON;
  routes.push({ state, backlogs: routing?.bypassed ? [] : backlogsAt(broker, message, state), copy, routing });
  path.add(state);
  for (const { target, renames } of targets) {
    if (!renames) follow(broker, walk, target, message, copy);
    else follow(broker, walk, target, redirect(message, target.destination), redirection(target.destination, copy));
  }
  path.delete(state);
}

interface Decision {
  /** `renames`: the copy's JMSDestination is the target. */
  targets: { target: DestinationState; renames: boolean }[];
  routing: Routing | undefined;
}

const NOT_PASSED_ON: Decision = { targets: [], routing: undefined };

/** Applies the rules of one composite destination or virtual topic to a message. */
function decide(broker: BrokerState, state: DestinationState, message: Message): Decision {
  const { forwarding } = state.policy;
  const targets: Decision['targets'] = [];
  const clauses = new Clauses();
  for (const { to, selector, source } of forwarding?.forwards ?? []) {
    const target = findDestination(broker, to);
    if (selector?.matches(message) === false) {
      clauses.add('was not forwarded to', to, `, since it does not match the selector "${selector.text}" of ${source}`);
    } else if (target) {
      targets.push({ target, renames: true });
      clauses.add('was forwarded to', to, bySource(source));
    }
  }
  const keeps = forwarding?.keeps ?? 'always';
  const bypassed = keeps === 'never' || (keeps === 'unmatched' && targets.length > 0);

  const feeds = feedsOf(broker, state);
  for (const { queue, rule } of feeds) {
    const { selectorAware, setOriginalDestination, source } = rule;
    const selects = ({ consumer }: Backlog['readers'][number]): boolean =>
      !consumer.info.browser && consumer.selector?.matches(message) !== false;
    if (selectorAware && !queue.backlog!.readers.some(selects)) {
      const why = `, since no open consumer there selects it and ${source} is selectorAware`;
      clauses.add('was not copied to', queue.destination, why);
    } else {
      targets.push({ target: queue, renames: setOriginalDestination });
      if (source) clauses.add('was copied to', queue.destination, bySource(source));
    }
  }
  if (!forwarding && feeds.length === 0) return NOT_PASSED_ON;
  const explanation = clauses.text() ?? (forwarding && `was forwarded nowhere${bySource(forwarding.source)}`);
  return { targets, routing: { explanation, bypassed, copies: targets.length } };
}

const NAMES_IN_A_CLAUSE = 5;

/** Collects an explanation. Destinations with the same fate share a clause, which names only the first few. */
class Clauses {
  readonly #byEnding = new Map<string, { verb: string; names: string[]; count: number }>();

  add(verb: string, destination: Destination, ending: string): void {
    let clause = this.#byEnding.get(ending);
    if (!clause) this.#byEnding.set(ending, (clause = { verb, names: [], count: 0 }));
    if (clause.count++ < NAMES_IN_A_CLAUSE) clause.names.push(formatDestination(destination));
  }

  text(): string | undefined {
    if (this.#byEnding.size === 0) return undefined;
    return Array.from(this.#byEnding, ([ending, { verb, names, count }]) => {
      const more = count > names.length ? ` and ${count - names.length} more` : '';
      return `${verb} ${names.join(', ')}${more}${ending}`;
    }).join('; it ');
  }
}

/** How many backlogs a message to this destination can arrive at, whatever the selectors. */
export function mostCopies(broker: BrokerState, destination: Destination): number {
  const first = findDestination(broker, destination);
  if (!first) return (isTopic(destination) && subscriptionsOf(broker, destination, first).length) || 1;
  const reached = new Set([first]);
  let copies = 0;
  for (const state of reached) {
    copies += state.subscriptions.length || 1;
    for (const { queue } of feedsOf(broker, state)) reached.add(queue);
    for (const { to } of state.policy.forwarding?.forwards ?? []) reached.add(findDestination(broker, to) ?? first);
  }
  return copies;
}

/** Returns a `routesOf` that gives the same list again where it can, so that a large commit keeps few of them. */
export function reusingRoutes(broker: BrokerState): (message: Message) => Route[] {
  const lastByName = new Map<string, Route[]>();
  const same = (a: Route, b: Route): boolean =>
    a.state === b.state &&
    a.due === b.due &&
    a.routing?.explanation === b.routing?.explanation &&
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

/** The consumer queues of a virtual topic, each with the rule that feeds it. */
export function feedsOf(
  broker: BrokerState,
  topic: DestinationState,
): { queue: DestinationState; rule: VirtualTopic }[] {
  const { virtualTopics } = topic.policy;
  const feeds = [];
  for (const queue of virtualTopics.length > 0 ? broker.consumerQueues : []) {
    const feed = queue.policy.fedBy!.find(
      (each) => virtualTopics.includes(each.rule) && matchesWildcard(each.topic, topic.destination),
    );
    if (feed) feeds.push({ queue, rule: feed.rule });
  }
  return feeds;
}

/** A function of its own, so that the closure cannot keep a message alive. */
function redirection(to: Destination, before: Route['copy']): Route['copy'] {
  return (sent) => redirect(before ? before(sent) : sent, to);
}
