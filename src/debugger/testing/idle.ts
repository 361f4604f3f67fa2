import type { BrokerEvent } from '../../jms/broker-events';
import type { BacklogSnapshot, ConsumerSnapshot, DispatchRule, ListedMessage } from '../../jms/broker-state';
import { pause } from '../../jms/clock';
import { formatDestination, isAdvisory } from '../../jms/destination';
import { isExpired } from '../../jms/message';
import { redeliveryTargetOf } from '../../jms/redelivery';
import { delayedFor } from '../../jms/schedule';
import { compileSelector } from '../../jms/selector';
import { AWAITED_DELAY_MS, type IdleAnswer } from '../../jms/testing';
import { capitalized, counted } from '../../jms/wording';
import type { Applications } from '../applications/applications';
import type { Breakpoints } from '../breakpoints';
import type { Faults } from '../faults';
import { consumesMessages } from '../findings/context';
import type { Pauses } from '../pauses';
import type { DebuggedBroker } from '../ports';
import type { Stubs } from '../stubs/stubs';
import type { WhyWaiting } from '../why-waiting';
import { nameOf } from '../words';
import { Clients } from './clients';
import type { Leftovers } from './leftovers';
import type { Reading, ReturningConsumers } from './returning-consumers';

/** No message may have moved for this long. It covers a quick listener that runs after its acknowledgement. */
const QUIET_MS = 20;
export const POLL_MS = 2;
/** If none of a backlog's first messages is wanted, one of the rest is assumed to be. */
const MOST_SEARCHED = 1000;
const MOST_REASONS = 10;
/** These rules keep a message back only until the consumer has room. */
const LACK_OF_ROOM: (DispatchRule | undefined)[] = ['no-pull', 'prefetch-full'];

/** Artemis's client stops a session for the moment of each rollback, so one that has just stopped is expected to start. */
const RESTART_MS = 2000;

export interface IdleParts {
  broker: DebuggedBroker;
  applications: Applications;
  whyWaiting: WhyWaiting;
  breakpoints: Breakpoints;
  pauses: Pauses;
  faults: Faults;
  stubs: Stubs;
}

/** Tells when the broker and its clients have nothing left to do. It listens to events from its first use on. */
export class Idle {
  readonly clients: Clients;
  /** When a message last moved. */
  activeAt: number;
  /** It starts from the time, so that it differs after a crash too. */
  private activity: number;
  private readonly parts: IdleParts;
  private readonly returning: ReturningConsumers;
  private readonly leftovers: Leftovers;

  constructor(parts: IdleParts, returning: ReturningConsumers, leftovers: Leftovers) {
    const { broker, whyWaiting } = parts;
    this.parts = parts;
    this.returning = returning;
    this.leftovers = leftovers;
    this.clients = new Clients(broker, whyWaiting.acknowledgements);
    this.activity = this.activeAt = broker.clock.now();
    broker.listeners.add('all', (event) => {
      if (!movesMessage(event)) return;
      this.activity++;
      this.activeAt = broker.clock.now();
    });
  }

  async wait(timeoutMs: number): Promise<IdleAnswer> {
    const { clock } = this.parts.broker;
    const endsAt = clock.now() + timeoutMs;
    for (;;) {
      const lookedAt = clock.now();
      let busy = this.reasons();
      const { activity } = this;
      if (busy.length === 0) {
        const quietIn = this.activeAt + QUIET_MS - clock.now();
        if (quietIn > 0) await pause(clock, Math.min(quietIn, QUIET_MS));
        await this.clients.drain();
        busy = this.reasons();
        if (busy.length === 0 && activity === this.activity) return { busy, activity };
      } else {
        // Looking at a large broker may take a fifth of its time, but no more.
        await pause(clock, Math.max(POLL_MS, 4 * (clock.now() - lookedAt)));
      }
      if (clock.now() < endsAt) continue;
      return { busy: busy.length > 0 ? busy : ['Messages are still moving.'], activity: this.activity };
    }
  }

  /** The consumers that hold messages from after the last reset. Those that may keep acknowledgements back are asked. */
  holders(): { consumer: ConsumerSnapshot; count: number }[] {
    const { inspect, admin } = this.parts.broker;
    return inspect.consumers().flatMap((consumer) => {
      const count = consumesMessages(consumer.info) ? admin.forTests.heldBy(consumer.info, this.leftovers.upTo) : 0;
      if (count === 0) return [];
      this.clients.collectAcknowledgements(consumer);
      return { consumer, count };
    });
  }

  private reasons(): string[] {
    const { broker, applications, whyWaiting, faults, stubs } = this.parts;
    const reasons = this.holders().map(
      ({ consumer: { info }, count }) =>
        `${capitalized(whyWaiting.nameOf(info))} has not acknowledged ${counted(count)} of ${formatDestination(info.destination)}.`,
    );
    for (const transaction of broker.inspect.transactions()) {
      const { id, connection, xa, prepared, sent, acknowledged, rollbackOnly } = transaction;
      // Under a transaction manager, a container keeps an XA transaction open while it waits for a message.
      const isEmpty = sent + acknowledged === 0 && (xa || rollbackOnly !== undefined) && !prepared;
      if (isEmpty || this.leftovers.isAbandoned(transaction)) continue;
      const owner = connection ? ` of ${applications.of(connection).name}` : '';
      reasons.push(`Transaction ${id}${owner} is ${prepared ? 'prepared' : 'open'}.`);
    }
    if (stubs.hasReplyDueSoon) reasons.push('A stub has yet to send its late reply.');
    if (faults.isDelaying) reasons.push('A fault delays a delivery.');
    if (broker.admin.forTests.isDispatching()) reasons.push('The broker is dispatching messages.');
    // The search of backlogs costs the most, and matters only once all else is done.
    return reasons.length > 0 ? reasons.slice(0, MOST_REASONS) : this.awaitedBacklogs().slice(0, MOST_REASONS);
  }

  /** The dispatcher has done all it can, so a message that waits is deliverable only to a consumer that is not ready. */
  private awaitedBacklogs(): string[] {
    const { inspect, clock, features } = this.parts.broker;
    const now = clock.now();
    const reasons: string[] = [];
    for (const {
      info,
      subscription,
      pending,
      prefetch,
      pulling,
      buffered,
      stoppedAt = -Infinity,
    } of inspect.consumers()) {
      const awaited = now < stoppedAt + RESTART_MS ? [...LACK_OF_ROOM, 'stopped'] : LACK_OF_ROOM;
      const hasRoom = prefetch === 0 ? pulling : buffered < prefetch;
      if (pending === 0 || hasRoom || !consumesMessages(info) || info.connection.own) continue;
      for (const { id } of this.backlogsOf({ destination: info.destination, subscription })) {
        const isWanted = ({ key }: ListedMessage): boolean =>
          inspect
            .dispatchState({ backlog: id, key })!
            .decisions.some(({ consumer, refusedBy }) => consumer.info === info && awaited.includes(refusedBy));
        if (!this.hasWaiting(id, isWanted)) continue;
        reasons.push(`A message waits in ${nameOf(id)} until ${this.parts.whyWaiting.nameOf(info)} asks for it.`);
      }
    }
    for (const absence of this.returning.expected()) {
      for (const { id } of this.backlogsOf(absence)) {
        const selector = absence.subscription ? undefined : compileSelector(absence.selector ?? '');
        if (!this.hasWaiting(id, ({ head }) => selector?.matches(head) ?? true)) continue;
        reasons.push(`A message waits in ${nameOf(id)}, whose consumer has just left and may come back.`);
      }
    }
    let left = MOST_SEARCHED;
    for (const { head, deadline } of inspect.waiting({ kind: 'scheduled' })) {
      // A redelivery by the broker's policy is awaited as one by a client is.
      const isSoon = deadline <= now || (deadline < now + AWAITED_DELAY_MS && redeliveryTargetOf(head));
      const isAwaited = isSoon && (features.schedulerSupport || delayedFor(head));
      if (isAwaited) reasons.push(`A message is about to be delivered to ${formatDestination(head.destination)}.`);
      if (isAwaited || --left === 0) break;
    }
    return reasons;
  }

  private backlogsOf({ destination, subscription }: Omit<Reading, 'selector'>): BacklogSnapshot[] {
    const { inspect } = this.parts.broker;
    const all = subscription
      ? [inspect.backlog(subscription)]
      : [...inspect.destinations(destination), inspect.destination(destination)].map((d) => d?.backlog);
    // A wildcard can be a queue of its own, which `destinations` leaves out.
    return [...new Map(all.map((backlog) => [backlog?.id, backlog])).values()].flatMap((backlog) =>
      backlog && backlog.size > backlog.inFlight ? backlog : [],
    );
  }

  private hasWaiting(backlog: BacklogSnapshot['id'], isWanted: (message: ListedMessage) => boolean): boolean {
    const { broker, pauses, breakpoints } = this.parts;
    if (pauses.has(backlog)) return false;
    let left = MOST_SEARCHED;
    for (const message of broker.inspect.waiting(backlog)) {
      if (breakpoints.stops({ backlog, key: message.key })) return false;
      if (--left === 0 || (!isExpired(message.head, broker.clock.now()) && isWanted(message))) return true;
    }
    return false;
  }
}

/** Consumers and connections come and go all the time in a container without a cache, and so do advisories of them. */
function movesMessage(event: BrokerEvent): boolean {
  if ('message' in event) return !isAdvisory(event.message.destination);
  if (event.type === 'rolled-back' && event.transaction.sent > 0) return true;
  if ('deliveries' in event) return event.deliveries.some(({ destination }) => !isAdvisory(destination));
  return event.type === 'requeued' || event.type === 'released' || event.type === 'refused';
}
