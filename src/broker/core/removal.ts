import type { Failure } from '../../jms/broker-events';
import type { BacklogId } from '../../jms/broker-state';
import { asDeadLetter, asDeadLetterWithOrigin } from '../../jms/dead-letter';
import { type Destination, formatDestination, sameDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { isExpired, type Message } from '../../jms/message';
import { asDelayedRedelivery, asRedeliveryJob, delayAfter, redeliveryDelay } from '../../jms/redelivery';
import { bySource, type DeadLetterRule } from '../../jms/routing-policy';
import { formatNumber } from '../../jms/wording';
import { type Change, removeIfUnstored, submit } from './change';
import { ensureRoutable } from './destinations';
import { isPurged, leaveConsumer, requeue } from './in-flight';
import type { Done } from './journal';
import { addressOf, findDestination, findTarget, policyOf } from './lookup';
import type { BrokerState, Delivery } from './model';
import type { DestinationPolicy } from './policy';
import { passesOn, toScheduler } from './routing';
import { RETRY_AFTER_MS } from './store';

// How a message that is in flight leaves its backlog outside a transaction.

export function consume(broker: BrokerState, deliveries: Delivery[], done: Done, awaited: boolean): void {
  if (removeIfUnstored(broker, deliveries)) return done();
  for (const delivery of deliveries) leaveConsumer(broker, delivery);
  awaited ||= broker.gates.some((gate) => gate.mayCrash?.());
  submit(broker, { removals: deliveries, awaited }, (error) => {
    if (error) requeueLater(broker, deliveries, error);
    done(error);
  });
}

/**
 * Takes a message that failed out of its backlog, in one write with what its policy makes of it: a redelivery, a dead
 * letter or nothing. `rejection` is the text of the consumer's exception; without one the message has expired.
 */
export function deadLetter(broker: BrokerState, delivery: Delivery, rejection?: string, done: Done = () => {}): void {
  removeFailed(broker, delivery, done, (message) => {
    const reason: Reason =
      rejection === undefined
        ? { outcome: 'expired', cause: `java.lang.Throwable: Message Expired. Expiration:${message.expiration}` }
        : { outcome: 'rejected', cause: bestCause(broker, delivery, rejection) };
    return redeliveryOf(broker, delivery, message, reason) ?? deadLetterOf(broker, delivery, message, reason);
  });
}

function bestCause({ gates }: BrokerState, { info }: Delivery, rejection: string): string {
  return gates.reduce((cause, gate) => gate.rejection?.(info, cause) ?? cause, rejection);
}

/** Removes a message that a slow subscriber has no room for. `reason` completes "The message was discarded, since …". */
export function discard(broker: BrokerState, delivery: Delivery, reason: string): void {
  const { id } = delivery.backlog;
  const cause = `java.lang.Throwable: Subscription discard.${id.kind === 'subscriber' ? ` ID:${id.consumerId}` : ''}`;
  const explanation = `was discarded, since ${reason}`;
  removeFailed(
    broker,
    delivery,
    () => {},
    (message) => deadLetterOf(broker, delivery, message, { outcome: 'discarded', cause, explanation }),
  );
}

/** Like `discard`, but the message never becomes a dead letter. */
export function drop(broker: BrokerState, delivery: Delivery, message: Message, reason: string): void {
  const explanation = `was discarded, since ${reason}`;
  const outcome = { outcome: 'discarded', message, cause: reason, explanation, movedTo: undefined } as const;
  submit(broker, { removals: [delivery], outcome }, (error) => error && requeueLater(broker, [delivery], error));
}

type Reason = Pick<Failure, 'outcome' | 'cause' | 'explanation'>;

/** Removes a message in one write with what `changeOf` makes of it. */
function removeFailed(
  broker: BrokerState,
  delivery: Delivery,
  done: Done,
  changeOf: (message: Message) => Change,
): void {
  leaveConsumer(broker, delivery);
  const finish: Done = (error) => {
    if (error) requeueLater(broker, [delivery], error);
    done(error);
  };
  try {
    const message = delivery.backlog.load(delivery.info.key);
    if (!message) return done();
    submit(broker, { ...changeOf(message), removals: [delivery] }, finish);
  } catch (error) {
    finish(error as Error);
  }
}

/** Undefined unless the policy has the message delivered again. As in ActiveMQ, a non-durable subscriber's is not. */
function redeliveryOf(broker: BrokerState, delivery: Delivery, message: Message, reason: Reason): Change | undefined {
  const { backlog, info } = delivery;
  const rule = consumerPolicy(broker, delivery).redelivery;
  const now = broker.clock.now();
  if (!rule || reason.outcome !== 'rejected' || backlog.id.kind === 'subscriber' || isExpired(message, now)) return;
  const rejected = backlog.asRedelivered(info.key, message);
  if (rejected.redeliveries >= rule.maxRedeliveries) return;
  const delay = redeliveryDelay(rule, rejected.redeliveries, Math.random);
  const limit = rule.maxRedeliveries === Infinity ? '' : ` of ${rule.maxRedeliveries}`;
  const explanation = `was given redelivery ${rejected.redeliveries + 1}${limit}, after ${formatNumber(delay)} ms,${bySource(rule.source)}`;
  const routes = [toScheduler(broker, now + delay)];
  return {
    sends: [asRedeliveryJob(rejected, backlog.id, delay)],
    route: () => routes,
    outcome: { ...reason, message, movedTo: undefined, redeliverAt: now + delay, explanation },
  };
}

function deadLetterOf(broker: BrokerState, delivery: Delivery, message: Message, reason: Reason): Change {
  const { id } = delivery.backlog;
  const failedAt = destinationOf(delivery);
  const now = broker.clock.now();
  const hasExpired = reason.outcome === 'expired' || isExpired(message, now);
  // A message can expire with no consumer, so its sender's defaults decide where it goes then.
  const policy = hasExpired
    ? policyOf(broker, failedAt, broker.defaultsOfSender?.(message))
    : consumerPolicy(broker, delivery);
  const rule = hasExpired ? policy.expired : policy.rejected;
  if (id.kind === 'subscriber' && !rule.nonDurable && reason.outcome !== 'discarded') {
    return { outcome: { ...reason, message, movedTo: undefined } };
  }

  const target = targetOf(rule, id);
  const failedInTarget = target !== undefined && sameDestination(target, failedAt);
  // With Artemis's marks, a dead letter that fails again goes to the end of its queue.
  const staysInTarget = failedInTarget && rule.marksOrigin && !hasExpired;
  const isKept = target && (message.persistent || rule.nonPersistent) && (!failedInTarget || staysInTarget);
  const isMissing = isKept && rule.onlyIfExists && !findTarget(broker, target);
  const targets = isKept ? [isMissing ? [] : target, rule.alsoTo ?? []].flat() : [];
  const [movedTo] = targets.map((each) => ensureRoutable(broker, each).destination);
  const exhausted = reason.outcome === 'rejected' && !hasExpired ? policy.redelivery : undefined;
  const clauses = [
    reason.explanation,
    exhausted && `has had all redeliveries that ${exhausted.source} allows (${exhausted.maxRedeliveries})`,
    isMissing && !movedTo
      ? `was dropped, since ${formatDestination(target)} does not exist`
      : explainRule(rule, message, movedTo),
  ];
  const outcome = { ...reason, message, movedTo, explanation: clauses.filter(Boolean).join('; it ') || undefined };
  if (!movedTo) return { outcome };
  if (staysInTarget) {
    const routes = [{ state: findDestination(broker, failedAt), backlogs: [delivery.backlog] }];
    return { sends: [{ ...message, redeliveries: 0 }], route: () => routes, origin: 'dead-letter', outcome };
  }

  const lettering = { to: movedTo, from: id, expiration: rule.timeToLiveMs && now + rule.timeToLiveMs };
  if (rule.marksOrigin) {
    const address = { kind: message.destination.kind, name: addressOf(broker, message.destination) };
    const from = id.kind === 'queue' ? { ...address, kind: 'queue' as const } : address;
    const sends = targets.map((to) =>
      asDeadLetterWithOrigin(message, { ...lettering, to }, from, hasExpired ? now : undefined),
    );
    return { sends, origin: 'dead-letter', outcome };
  }
  const state = findDestination(broker, failedAt);
  const wasRouted = (state && passesOn(broker, state)) || !sameDestination(failedAt, message.destination);
  const deadLetter = asDeadLetter(message, {
    ...lettering,
    cause: reason.cause,
    // A durable subscription's dead letter names the subscription instead.
    failedAt: wasRouted && id.kind !== 'durable' ? failedAt : undefined,
  });
  return { sends: [deadLetter], origin: 'dead-letter', outcome };
}

function targetOf({ to, perDurable }: DeadLetterRule, from: BacklogId): Destination | undefined {
  if (!to || !perDurable || from.kind !== 'durable') return to;
  // A comma would make the name a list of destinations.
  const subscription = `${from.clientId}:${from.name}`.replaceAll(',', '_');
  return { kind: to.kind, name: perDurable.before + subscription + perDurable.after };
}

/** Undefined for a rule of the default configuration. */
function explainRule(rule: DeadLetterRule, message: Message, movedTo: Destination | undefined): string | undefined {
  if (rule.source === undefined) return undefined;
  if (movedTo) return `was made a dead letter${bySource(rule.source)}`;
  if (!rule.to) return `was dropped${bySource(rule.source)}`;
  return message.persistent || rule.nonPersistent
    ? `was dropped, since it was already in the dead-letter queue of ${rule.source}`
    : `was dropped, since it is not persistent and ${rule.source} does not have processNonPersistent="true"`;
}

/** A virtual topic's copy in a queue can still name the topic as its destination. */
function destinationOf({ backlog: { id }, info }: Delivery): Destination {
  return id.kind === 'queue' ? id.destination : info.destination;
}

/** The policy of the message's destination, for the client that the message was dispatched to. */
function consumerPolicy(broker: BrokerState, delivery: Delivery): DestinationPolicy {
  return policyOf(broker, destinationOf(delivery), delivery.consumer?.connection.defaults);
}

/**
 * Requeues a consumer's message. Where the broker redelivers, one that has had its last delivery is rejected instead,
 * and with a redelivery delay any other waits in the scheduler first.
 */
export function redeliver(broker: BrokerState, delivery: Delivery, seen: boolean, cause: string): void {
  const { backlog, info, consumer } = delivery;
  if (!seen || consumer?.redelivery !== 'broker' || isPurged(delivery)) return requeue(broker, delivery, seen, cause);
  const { maxDeliveries, redeliveryDelay } = consumerPolicy(broker, delivery);
  const deliveries = delivery.earlierDeliveries + info.requeues + 1;
  if (deliveries >= maxDeliveries) {
    return deadLetter(broker, delivery, `java.lang.Throwable: Delivery[${deliveries}] exceeds redelivery policy limit`);
  }
  const delay = redeliveryDelay ? delayAfter(deliveries, redeliveryDelay, Math.random) : 0;
  if (delay <= 0) return requeue(broker, delivery, seen, cause);

  const redeliverAt = broker.clock.now() + delay;
  const explanation = `waits ${formatNumber(delay)} ms for delivery ${deliveries + 1}${bySource(redeliveryDelay!.source)}`;
  const routes = [toScheduler(broker, redeliverAt)];
  removeFailed(
    broker,
    delivery,
    () => {},
    (message) => ({
      sends: [asDelayedRedelivery(message, backlog.id, deliveries)],
      route: () => routes,
      outcome: { outcome: 'rejected', cause, message, movedTo: undefined, redeliverAt, explanation },
    }),
  );
}

/** The removal did not reach the disk, so the messages are still in their backlog and must be delivered again. */
export function requeueLater(broker: BrokerState, deliveries: Delivery[], error: Error): void {
  broker.clock.after(RETRY_AFTER_MS, () => {
    for (const delivery of deliveries) requeue(broker, delivery, delivery.consumer !== undefined, messageOf(error));
  });
}
