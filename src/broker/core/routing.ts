import type { BacklogId } from '../../jms/broker-state';
import { failedDestinationOf } from '../../jms/dead-letter';
import {
  type Destination,
  formatDestination,
  isComposite,
  isTopic,
  matchesAddress,
  membersOf,
  sameDestination,
} from '../../jms/destination';
import { type Message, redirect } from '../../jms/message';
import { forSubscription, onlySubscriptionOf } from '../../jms/one-subscription';
import { originMarks } from '../../jms/origin';
import { withProperties } from '../../jms/properties';
import { bySource, type ExpiryDelay, type Routing } from '../../jms/routing-policy';
import {
  asDelayedJob,
  asJob,
  deliveryTimeOf,
  firstDue,
  requestedSchedule,
  type Schedule,
  withDueAsExpiration,
} from '../../jms/schedule';
import { matcherFor } from '../../jms/selector';
import { addressOf, findBacklog, findTarget, subscriptionsOf } from './lookup';
import type { Backlog, BrokerState, Delivery, DestinationState, Subscription } from './model';
import { feedsOf } from './virtual-topics';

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

/** Where a message goes at this moment. Changes nothing but whose turn it is among the queues of an address. */
export function routesOf(broker: BrokerState, message: Message): Route[] {
  const schedule = scheduleOf(broker, message);
  if (schedule) return [toScheduler(broker, firstDue(schedule, broker.clock.now()), asJob)];
  const deliveryTime = deliveryTimeOf(message);
  if (deliveryTime === undefined || deliveryTime <= broker.clock.now()) return routesNow(broker, message);
  if (!isTopic(message.destination)) return [toScheduler(broker, deliveryTime, delaying([]))];
  // JMS gives a delayed message to the subscriptions that exist when it is sent.
  const routes = routesNow(broker, message);
  const backlogs = routes.flatMap((route) => route.backlogs.map(({ id }) => id));
  if (backlogs.length === 0) return routes;
  return [toScheduler(broker, deliveryTime, delaying(backlogs.filter(({ kind }) => kind !== 'queue')))];
}

/** Where a delayed message goes when it is due: to queues, and to those subscriptions that it was published to. */
export function routesAfterDelay(broker: BrokerState, message: Message, subscriptions: BacklogId[]): Route[] {
  const publishedTo = new Set(subscriptions.map((id) => findBacklog(broker, id)));
  const isTarget = (backlog: Backlog): boolean =>
    backlog.id.kind === 'queue' || !isTopic(message.destination) || publishedTo.has(backlog);
  return routesNow(broker, message).map((route) => ({ ...route, backlogs: route.backlogs.filter(isTarget) }));
}

function routesNow(broker: BrokerState, message: Message): Route[] {
  const only = isTopic(message.destination) ? onlySubscriptionOf(message) : undefined;
  if (only !== undefined) {
    const route = routeTo(broker, message, findTarget(broker, message.destination), forSubscription);
    return [{ ...route, backlogs: route.backlogs.filter((backlog) => backlog === broker.durables.get(only)?.backlog) }];
  }
  if (!isComposite(message.destination)) return routesTo(broker, message, undefined);
  return membersOf(message.destination).flatMap((member) =>
    routesTo(broker, redirect(message, member), redirection(member)),
  );
}

/** Without a scheduler, the properties that ask for a schedule are ordinary ones. */
export function scheduleOf({ features }: BrokerState, message: Message): Schedule | undefined {
  return features?.schedulerSupport === false ? undefined : requestedSchedule(message);
}

/**
 * Where a message goes that a user moves. A dead letter that goes back to where it failed is not passed on from there,
 * since the first send did that. A queue's selector does not drop it.
 */
export function routesOfReplacement(broker: BrokerState, sent: Message, { backlog, info }: Delivery): Route[] {
  const state = findTarget(broker, sent.destination);
  const replaced = state && passesOn(broker, state) ? backlog.load(info.key) : undefined;
  const failedAt = replaced && failedDestinationOf(replaced);
  const isRetry =
    failedAt && sameDestination(failedAt, sent.destination) && state!.policy.forwarding?.keeps !== 'never';
  if (isRetry || state?.selector) {
    if (state!.backlog || isTopic(sent.destination)) return [{ state, backlogs: backlogsAt(broker, sent, state) }];
  }
  return routesOf(broker, sent);
}

/** `makeJob` is for a message that is not yet a job. */
export function toScheduler({ scheduled }: BrokerState, due: number, makeJob = (sent: Message) => sent): Route {
  const copy = (sent: Message): Message => {
    const job = makeJob(sent);
    return scheduled.stores(job) ? job : withDueAsExpiration(job, due);
  };
  return { state: undefined, backlogs: [scheduled], due, copy };
}

/** Whether a message to this destination can go anywhere but to its own backlog or subscriptions. */
export function passesOn(broker: BrokerState, { destination, policy, selector }: DestinationState): boolean {
  if (policy.forwarding || policy.virtualTopics.length > 0 || policy.unrouted || selector) return true;
  if (broker.wildcardQueues.size + broker.addresses.size === 0 || destination.kind !== 'queue') return false;
  return broker.addresses.has(destination.name) || wildcardQueuesOf(broker, destination).length > 0;
}

export function wildcardQueuesOf(broker: BrokerState, destination: Destination): DestinationState[] {
  const asAddress = (name: Destination): Destination => ({ kind: name.kind, name: addressOf(broker, name) });
  return [...broker.wildcardQueues].filter((each) =>
    matchesAddress(asAddress(each.destination), asAddress(destination)),
  );
}

function routesTo(broker: BrokerState, message: Message, copy: Route['copy']): Route[] {
  const state = findTarget(broker, message.destination);
  if (!state || !passesOn(broker, state)) return [routeTo(broker, message, state, copy)];
  const walk: Walk = { routes: [], places: new Map(), path: new Set() };
  follow(broker, walk, state, message, copy);
  return walk.routes;
}

function routeTo(
  broker: BrokerState,
  message: Message,
  state: DestinationState | undefined,
  copy: Route['copy'],
): Route {
  const delay = state?.policy.expiryDelay;
  const arriving = delay ? chain(copy, expiring(delay, broker.clock.now())) : copy;
  return { state, backlogs: backlogsAt(broker, message, state), copy: arriving };
}

/** A queue's backlog, or those of the topic's subscriptions that take the message. */
function backlogsAt(broker: BrokerState, message: Message, state: DestinationState | undefined): Backlog[] {
  if (state?.backlog) return [state.backlog];
  const backlogs: Backlog[] = [];
  if (!isTopic(message.destination)) return backlogs;
  const matches = matcherFor(message);
  for (const subscription of subscriptionsOf(broker, message.destination, state)) {
    const { noLocal, selector, backlog } = subscription;
    if (noLocal && isLocal(broker, subscription, message)) continue;
    if (matches(selector)) backlogs.push(backlog);
  }
  return backlogs;
}

function isLocal(broker: BrokerState, { connectionId, localClientId }: Subscription, { id }: Message): boolean {
  const sender = id.producerId.connectionId;
  return localClientId ? broker.connections.get(sender)?.info.clientId === localClientId : connectionId === sender;
}

/** One message's way through composite destinations, virtual topics and addresses. */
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
    const keeper = state.backlog || isTopic(state.destination) ? state : nextQueueAt(broker, state, message);
    const backlogs = keeper ? backlogsAt(broker, message, keeper) : [];
    routes[reached] = { ...route, state: keeper, backlogs, routing: { ...routing, bypassed: false, explanation } };
    return;
  }
  places.set(state, routes.length);
  const { targets, queues, routing } = passesOn(broker, state) ? decide(broker, state, message) : NOT_PASSED_ON;
  routes.push({
    ...(routing?.bypassed ? { state, backlogs: [], copy } : routeTo(broker, message, state, copy)),
    routing,
  });
  for (const queue of queues) {
    if (routes[places.get(queue) ?? -1]?.backlogs.length) continue;
    places.set(queue, routes.length);
    routes.push(routeTo(broker, message, queue, copy));
  }
  path.add(state);
  for (const { target, change } of targets)
    follow(broker, walk, target, change?.(message) ?? message, chain(copy, change));
  path.delete(state);
}

interface Decision {
  /** `change` makes the copy for a target, if it differs. A target applies its own rules to it. */
  targets: { target: DestinationState; change: Route['copy'] }[];
  /** These queues take the message as it is, and do not pass it on. */
  queues: DestinationState[];
  routing: Routing | undefined;
}

const NOT_PASSED_ON: Decision = { targets: [], queues: [], routing: undefined };

/** Applies the rules of one destination to a message. */
function decide(broker: BrokerState, state: DestinationState, message: Message): Decision {
  const { forwarding, unrouted } = state.policy;
  const clauses = new Clauses();
  const { targets, keeps } = forward(broker, state, message, clauses);
  const queues: DestinationState[] = [];
  let bypassed = !keeps;

  if (keeps && state.destination.kind === 'queue') {
    const next = nextQueueAt(broker, state, message);
    bypassed = next !== state;
    if (!next) clauses.add('was not put in a queue of', state.destination, ', since it matches the selector of none');
    if (next && bypassed) {
      queues.push(next);
      clauses.add('went to', next.destination, ', whose turn it was among the queues at this address');
    }
    const matches = matcherFor(message);
    for (const queue of wildcardQueuesOf(broker, state.destination)) {
      if (queue === next || !matches(queue.selector)) continue;
      queues.push(queue);
      clauses.add('was copied to', queue.destination, ', whose wildcard matches');
    }
  }
  const isUnrouted = keeps && isTopic(state.destination) && state.subscriptions.length + targets.length === 0;
  const fallback = isUnrouted && unrouted?.to && findTarget(broker, unrouted.to);
  if (fallback) {
    targets.push({ target: fallback, change: diversion(state.destination, fallback.destination, undefined) });
    clauses.add('had no subscription, so it was sent to', fallback.destination, bySource(unrouted.source));
  }

  const feeds = feedsOf(broker, state);
  for (const { queue, rule } of feeds) {
    const { selectorAware, setOriginalDestination, source } = rule;
    if (selectorAware && !hasConsumerFor(queue, message)) {
      const why = `, since no open consumer there selects it and ${source} is selectorAware`;
      clauses.add('was not copied to', queue.destination, why);
    } else {
      targets.push({ target: queue, change: setOriginalDestination ? redirection(queue.destination) : undefined });
      if (source) clauses.add('was copied to', queue.destination, bySource(source));
    }
  }
  const explanation = clauses.text() ?? (forwarding && `was forwarded nowhere${bySource(forwarding.source)}`);
  if (explanation === undefined && feeds.length === 0) return NOT_PASSED_ON;
  return { targets, queues, routing: { explanation, bypassed, copies: targets.length + queues.length } };
}

/** Applies a destination's forwards. `keeps` is whether the destination itself gets the message too. */
function forward(
  broker: BrokerState,
  { destination, policy: { forwarding } }: DestinationState,
  message: Message,
  clauses: Clauses,
): { targets: Decision['targets']; keeps: boolean } {
  const targets: Decision['targets'] = [];
  if (!forwarding) return { targets, keeps: true };
  const matches = matcherFor(message);
  const matching = forwarding.forwards.filter(({ selector }) => matches(selector));
  const isDiverted = matching.some(({ divert }) => divert?.exclusive);
  /** A divert that is not exclusive only copies, so it never takes the message from its destination. */
  let taken = false;
  for (const each of forwarding.forwards) {
    const { to, selector, divert, source } = each;
    const target = findTarget(broker, to);
    if (!matching.includes(each)) {
      clauses.add(
        'was not forwarded to',
        to,
        `, since it does not match the selector "${selector!.text}" of ${source}`,
      );
    } else if (isDiverted && !divert?.exclusive) {
      clauses.add('was not forwarded to', to, ', since an exclusive divert took it');
    } else if (target) {
      targets.push({ target, change: divert ? diversion(destination, to, divert.name) : redirection(to) });
      clauses.add('was forwarded to', to, bySource(source));
      taken ||= divert?.exclusive !== false;
    } else if (each.onlyIfExists) {
      clauses.add('was not forwarded to', to, `, since that target of ${source} does not exist`);
      taken ||= divert?.exclusive === true;
    }
  }
  return { targets, keeps: forwarding.keeps === 'always' || (forwarding.keeps === 'unmatched' && !taken) };
}

/** Of the queues at this name's address that select the message, the one whose turn it is. Those with a consumer for it go first. */
function nextQueueAt(broker: BrokerState, state: DestinationState, message: Message): DestinationState | undefined {
  const address = broker.addresses.get(state.destination.name);
  const matches = matcherFor(message);
  const queues = [state, ...(address?.queues ?? [])].filter(({ backlog, selector }) => backlog && matches(selector));
  if (!address) return queues[0];
  const read = queues.filter((queue) => hasConsumerFor(queue, message));
  const candidates = read.length > 0 ? read : queues;
  return candidates[address.turn++ % candidates.length];
}

function hasConsumerFor({ backlog }: DestinationState, message: Message): boolean {
  const matches = matcherFor(message);
  return backlog!.readers.some(({ consumer }) => !consumer.info.browser && matches(consumer.selector));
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
  const first = findTarget(broker, destination);
  if (!first) return (isTopic(destination) && subscriptionsOf(broker, destination, first).length) || 1;
  const reached = new Set([first]);
  let copies = 0;
  for (const state of reached) {
    copies += (state.subscriptions.length || 1) + wildcardQueuesOf(broker, state.destination).length;
    for (const { queue } of feedsOf(broker, state)) reached.add(queue);
    for (const { to } of state.policy.forwarding?.forwards ?? []) reached.add(findTarget(broker, to) ?? first);
  }
  return copies;
}

/** Returns a `routesOf` that gives the same list again where it can, so that a large commit keeps few of them. */
export function reusingRoutes(broker: BrokerState): (message: Message) => Route[] {
  const lastByName = new Map<string, Route[]>();
  const same = (a: Route, b: Route): boolean =>
    a.state === b.state &&
    a.due === undefined &&
    b.due === undefined &&
    !a.copy === !b.copy &&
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

// The following are functions of their own, so that their closures cannot keep a message alive.

type Copy = (message: Message) => Message;

function chain(first: Route['copy'], second: Route['copy']): Route['copy'] {
  return first && second ? (sent) => second(first(sent)) : (first ?? second);
}

function redirection(to: Destination): Copy {
  return (message) => redirect(message, to);
}

function diversion(from: Destination, to: Destination, divertName: string | undefined): Copy {
  return (message) => withProperties(redirect(message, to), originMarks(message, from, divertName));
}

function delaying(subscriptions: BacklogId[]): Copy {
  return (message) => asDelayedJob(message, subscriptions);
}

function expiring(delay: ExpiryDelay | 'never', now: number): Copy {
  return (message) => {
    if (delay === 'never') return { ...message, expiration: 0 };
    const { defaultMs, minMs, maxMs } = delay;
    const left = message.expiration > 0 ? Number(message.expiration) - now : Infinity;
    const lifetime =
      left === Infinity && defaultMs !== undefined
        ? defaultMs
        : Math.min(maxMs, minMs > 0 ? Math.max(minMs, left) : left);
    return lifetime === left ? message : { ...message, expiration: now + lifetime };
  };
}
