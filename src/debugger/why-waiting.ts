import type { BacklogId, ConsumerInfo, DispatchDecision, DispatchState, MessageRef } from '../jms/broker-state';
import { isTopic, sameDestination } from '../jms/destination';
import { formatMessageId, isExpired, type Message, payloadSize } from '../jms/message';
import { privateKey } from '../jms/public-keys';
import { redeliveryTargetOf } from '../jms/redelivery';
import { delayedFor } from '../jms/schedule';
import type { WaitingAnswer, WaitingQuestion, WaitingReason } from '../jms/waiting';
import { counted, formatNumber } from '../jms/wording';
import type { Applications } from './applications/applications';
import type { Breakpoints } from './breakpoints';
import type { Faults } from './faults';
import type { History } from './history/history';
import type { Pauses } from './pauses';
import type { DebuggedBroker } from './ports';
import { Acknowledgements } from './waiting/acknowledgements';
import { wantedBehindPage } from './waiting/page';
import {
  capitalized,
  howToAcknowledge,
  isCore,
  isStomp,
  lowerPrefetch,
  mayAcknowledgeLazily,
  NON_BLOCKING,
  RULES,
  type RuleWords,
} from './waiting/rules';
import { nameOf, shorten } from './words';

/** An answer about a whole backlog looks at this many of its first messages, and as many that are not in flight. */
const SAMPLE = 50;
/** A search by message id reads no more messages than this. */
const SEARCHED = 20_000;
const LONGEST_MS = 200;
const MOST_DETAILS = 8;

export interface WaitingParts {
  broker: DebuggedBroker;
  history: History;
  applications: Applications;
  breakpoints: Breakpoints;
  pauses: Pauses;
  faults: Faults;
}

type Cause = Pick<WaitingAnswer, 'reason' | 'title' | 'text'> & { change?: string; details?: string[] };

/** Of the reasons in one backlog, these are the answer only if there is no other, since they pass by themselves. */
const ORDINARY: WaitingReason[] = ['prefetched', 'redelivery-delay', 'unacknowledged', 'higher-priority', 'next-turn'];

/** Answers "Why is it waiting?" by putting the dispatcher's decisions into words. */
export class WhyWaiting {
  readonly acknowledgements: Acknowledgements;
  private readonly parts: WaitingParts;

  constructor(parts: WaitingParts) {
    this.parts = parts;
    this.acknowledgements = new Acknowledgements(parts.broker);
  }

  answer({ source, key, messageId }: WaitingQuestion): WaitingAnswer {
    const { id: run, inspect } = this.parts.broker;
    const backlog = inspect.backlog(source)?.id;
    if (!backlog) return answerOf(gone(`${capitalized(nameOf(source))} does not exist.`));
    if (key === undefined && messageId === undefined) return this.ofBacklog(backlog);
    const found = key === undefined ? this.keyOf(backlog, messageId!) : privateKey(run, key);
    // A message that lies too deep to be found waits for the same reasons as those ahead of it.
    if (found === 'too-deep') return this.ofBacklog(backlog);
    return this.ofMessage({ backlog, key: found ?? 0 });
  }

  ofMessage(ref: MessageRef): WaitingAnswer {
    const state = this.parts.broker.inspect.dispatchState(ref);
    if (!state)
      return answerOf(gone(`The message is no longer in ${nameOf(ref.backlog)}. Its history says where it went.`));
    return answerOf(this.causeOf(ref, state), formatMessageId(state.message.head.id));
  }

  /**
   * Words such as "a consumer of billing". A client id that the program chose tells its consumers apart. `earlier` is a
   * consumer that the sentence has already named.
   */
  readonly nameOf = (consumer: ConsumerInfo, earlier?: ConsumerInfo): string => {
    const { connection } = consumer;
    const { clientId } = connection;
    const { name } = this.parts.applications.of(connection);
    const isChosen = clientId !== name && !clientId.startsWith('ID:') && !connection.own;
    const words = `a consumer of ${name}${isChosen ? ` (client id ${shorten(clientId)})` : ''}`;
    return earlier && this.nameOf(earlier) === words ? 'another consumer of the same application' : words;
  };

  /** Why the dispatcher refuses the message to this consumer, as a sentence, with what would change that. */
  refusal({ consumer, refusedBy }: DispatchDecision, state: DispatchState): RuleWords & { text: string } {
    const words = RULES[refusedBy!](consumer, state, (other) => this.nameOf(other, consumer.info));
    return { ...words, text: `${capitalized(this.nameOf(consumer.info))} ${words.because}.` };
  }

  private ofBacklog(backlog: BacklogId): WaitingAnswer {
    const { inspect, clock } = this.parts.broker;
    const { size, inFlight } = inspect.backlog(backlog)!;
    const behindPage = wantedBehindPage(this.parts.broker, backlog);
    const keys = new Set(behindPage === undefined ? [] : [behindPage]);
    for (const messages of [inspect.messages(backlog), inspect.waiting(backlog)]) {
      let left = SAMPLE;
      for (const { key } of messages) if (keys.add(key) && --left === 0) break;
    }
    const byReason = new Map<WaitingReason, WaitingAnswer>();
    const endsAt = clock.now() + LONGEST_MS;
    for (const key of keys) {
      const answer = this.ofMessage({ backlog, key });
      if (!byReason.has(answer.reason)) byReason.set(answer.reason, answer);
      // Each answer runs every consumer's selector, which can take any length of time.
      if (clock.now() > endsAt) break;
    }
    const [main, ...others] = [...byReason.values(), ...this.onTheWayTo(backlog)].sort(
      (a, b) => ORDINARY.indexOf(a.reason) - ORDINARY.indexOf(b.reason),
    );
    const name = capitalized(nameOf(backlog));
    if (!main) return answerOf({ reason: 'empty', title: 'Nothing waits', text: `${name} has no messages.` });
    const totals = `${name} has ${counted(size)}${inFlight > 0 ? `, ${formatNumber(inFlight)} of them in flight` : ''}.`;
    const rest = others.map(({ title }) => `Another message: ${title}.`);
    // Nobody has pointed to a message here, so the answer cannot speak of "the" message.
    const text = main.text.replace(/^The message/, 'A message').replace(/\bthe message\b/, 'a message');
    return { ...main, text, details: [...main.details, ...rest, totals] };
  }

  /** The first uncommitted and the first scheduled message that would come to this queue or subscription. */
  private *onTheWayTo(backlog: BacklogId): Generator<WaitingAnswer> {
    const { inspect } = this.parts.broker;
    const targets = inspect
      .destinations()
      .filter((each) => each.backlog?.id === backlog || each.subscriptions.includes(backlog))
      .map(({ destination }) => destination);
    const sending = inspect
      .transactions()
      .find(({ sentTo }) => sentTo.some((sent) => targets.some((to) => sameDestination(sent.destination, to))));
    for (const source of [...(sending ? [sending.backlog] : []), { kind: 'scheduled' } as const]) {
      let left = SEARCHED;
      for (const { key, head } of inspect.messages(source)) {
        const found = targets.some((to) => inspect.covers(head.destination, to));
        if (found) yield this.ofMessage({ backlog: source, key });
        if (found || --left === 0) break;
      }
    }
  }

  private keyOf(backlog: BacklogId, messageId: string): number | 'too-deep' | undefined {
    let left = SEARCHED;
    for (const { key, head } of this.parts.broker.inspect.messages(backlog)) {
      if (formatMessageId(head.id) === messageId) return key;
      if ((left -= 1 + payloadSize(head) / 10_000) <= 0) return 'too-deep';
    }
    return undefined;
  }

  private causeOf(ref: MessageRef, state: DispatchState): Cause {
    const { backlog } = ref;
    if (backlog.kind === 'transaction') return this.uncommitted(backlog.id, 'send');
    if (backlog.kind === 'scheduled') {
      const dueIn = Math.max(0, state.message.deadline - this.parts.broker.clock.now());
      const { head } = state.message;
      if (redeliveryTargetOf(head)) {
        const text = `The message has failed, and the broker delivers it again in ${seconds(dueIn)}.`;
        return { reason: 'redelivery-delay', title: 'Waiting for its redelivery', text };
      }
      const text = `The message ${delayedFor(head) ? 'has a delivery delay' : 'is scheduled'}, and is due in ${seconds(dueIn)}.`;
      return { reason: 'scheduled', title: 'Scheduled', text };
    }
    return (
      this.stoppedByDebugger(ref, state) ?? (state.inFlight ? this.inFlight(ref, state) : this.onBroker(ref, state))
    );
  }

  private stoppedByDebugger(ref: MessageRef, { inFlight }: DispatchState): Cause | undefined {
    const stops = this.parts.breakpoints.stops(ref);
    if (stops === 'this' || (stops && !inFlight)) {
      const which = stops === 'this' ? 'the message' : 'an earlier message, and those behind it keep their order';
      const change = 'Release the held message, or remove the breakpoint.';
      return { reason: 'breakpoint', title: 'Stopped at a breakpoint', text: `A breakpoint holds ${which}.`, change };
    }
    if (inFlight || !this.parts.pauses.has(ref.backlog)) return undefined;
    const text = `The debugger has paused ${nameOf(ref.backlog)}.`;
    return { reason: 'pause', title: 'The queue is paused', text, change: 'Choose Resume Queue.' };
  }

  private onBroker(ref: MessageRef, state: DispatchState): Cause {
    const { broker, faults } = this.parts;
    const { decisions, message } = state;
    if (isExpired(message.head, broker.clock.now())) {
      const text = 'Its time to live has run out, so no consumer gets it. The broker is about to remove it.';
      return { reason: 'expired', title: 'Expired', text };
    }
    if (decisions.length === 0) return unread(ref.backlog);

    const free = decisions.filter(({ refusedBy }) => !refusedBy);
    if (free.length > 0) {
      const [fault] = free.flatMap(({ consumer }) => faults.delaying(consumer.info, ref, message.head) ?? []);
      if (!fault && free.every(({ behindHigherPriority }) => behindHigherPriority))
        return { reason: 'higher-priority', title: 'Higher priorities go first', text: higherFirst(message.head) };
      if (!fault)
        return {
          reason: 'next-turn',
          title: 'About to be delivered',
          text: 'Nothing holds the message back: a consumer has room for it.',
        };
      const text = `The fault "${fault.description}" delays its delivery.`;
      return { reason: 'fault', title: 'Delayed by a fault', text, change: 'Wait, or remove the fault.' };
    }

    // A consumer whose selector passes the message over says the least about it. One that is idle says the most.
    const rank = ({ refusedBy, consumer }: DispatchDecision): number =>
      refusedBy === 'selector' ? 2 : consumer.unacknowledged === 0 && refusedBy !== 'no-pull' ? 0 : 1;
    const [main, ...others] = decisions.toSorted((a, b) => rank(a) - rank(b));
    const details = others.map((decision) => this.refusal(decision, state).text);
    if (main!.behindHigherPriority && main!.refusedBy !== 'selector') details.unshift(higherFirst(message.head));
    const blockedAt = state.page?.blockedAt;
    if (blockedAt !== undefined && main!.refusedBy === 'selector') {
      details.push(
        `The queue's page of ${counted(state.page!.size)} is full (maxPageSize), so no consumer sees what lies behind it.`,
      );
    }
    const blocked = decisions.find(
      ({ consumer, refusedBy }) =>
        refusedBy === 'prefetch-full' && this.acknowledgements.pendingRedelivery(consumer.info)?.overtaken === false,
    );
    const { title, text, change } = this.refusal(main!, state);
    if (blocked) return { ...this.redelivery(blocked.consumer.info, Infinity)!, details: [text, ...details] };
    return { reason: main!.refusedBy!, title, text, change, details };
  }

  private inFlight(ref: MessageRef, state: DispatchState): Cause {
    const { inspect, clock } = this.parts.broker;
    const { delivery, phase, transactionId } = state.inFlight!;
    if (transactionId) return this.uncommitted(transactionId, 'acknowledgement');
    if (phase === 'claimed') {
      const text = 'JMS Workbench is moving, editing or deleting the message, and keeps it from consumers meanwhile.';
      return { reason: 'claimed', title: 'Taken by JMS Workbench', text };
    }
    const holder = phase === 'detached' ? undefined : delivery.consumer && inspect.consumer(delivery.consumer);
    if (!holder) return gone('The broker is removing the message.');

    const { info, oldest, acknowledged, unacknowledged, prefetch } = holder;
    const others = state.decisions.filter(({ consumer }) => consumer.info !== info);
    const free = others.filter(({ consumer, refusedBy }) => !refusedBy && consumer.unacknowledged === 0);
    const details = [
      ...free.map(({ consumer }) => {
        const lower = consumer.info.priority < info.priority;
        const why = lower
          ? `has a lower consumer priority (${consumer.info.priority} against ${info.priority}), and `
          : '';
        return `${capitalized(this.nameOf(consumer.info))} is idle. It ${why}cannot have a message that was dispatched to another.`;
      }),
      ...others.filter(({ refusedBy }) => refusedBy).map((decision) => this.refusal(decision, state).text),
    ];
    const redelivery = this.redelivery(info, delivery.place);
    if (redelivery) return { ...redelivery, details };

    const sent = `The message was dispatched to ${this.nameOf(info)} ${seconds(clock.now() - delivery.since)} ago`;
    const silent = acknowledged === 0 ? this.adviceForSilent(info, phase === 'taken') : undefined;
    if (isCore(info)) {
      const batches =
        "With DUPS_OK_ACKNOWLEDGE or in a transaction, Artemis's client acknowledges in batches, so the application may have finished with it.";
      details.push(`${batches} With dupsOKBatchSize=0 in the broker URL, it acknowledges each message.`);
    } else if (mayAcknowledgeLazily(info)) {
      const mode = isTopic(info.destination) ? 'DUPS_OK_ACKNOWLEDGE or optimizeAcknowledge' : 'optimizeAcknowledge';
      details.push(`With ${mode}, a client acknowledges in batches, so the application may have finished with it.`);
    }
    if (phase === 'taken' || oldest?.key === ref.key) {
      const text = `${sent}, which has ${phase === 'taken' ? 'received it and ' : ''}not acknowledged it.`;
      return { reason: 'unacknowledged', title: 'Not acknowledged yet', text, change: silent, details };
    }
    const room = isCore(info) ? 'within its consumerWindowSize' : `with a prefetch of ${formatNumber(prefetch)}`;
    const text = `${sent}. That consumer holds ${counted(unacknowledged)}, ${room}. Those that the application has not yet received are in its prefetch buffer.`;
    const change = free.length > 0 ? lowerPrefetch(info) : silent;
    return { reason: 'prefetched', title: "In a consumer's prefetch buffer", text, change, details };
  }

  /** For a consumer that has never acknowledged a message. The broker cannot tell these causes apart. */
  private adviceForSilent(consumer: ConsumerInfo, received: boolean): string {
    const { inspect } = this.parts.broker;
    const transacted = inspect.transactions().some(({ connection }) => connection === consumer.connection);
    const start =
      received || transacted || isStomp(consumer) || isCore(consumer) || consumer.connection.own
        ? ''
        : ' If it receives nothing, call connection.start().';
    return `This consumer has not acknowledged any message yet, and may still be at work. ${howToAcknowledge(consumer, transacted)}${start}`;
  }

  /** The cause, if this message is one that the consumer will deliver again, or is held up by one. `place` is its place in the consumer's order. */
  private redelivery(consumer: ConsumerInfo, place: number): Cause | undefined {
    const pending = this.acknowledgements.pendingRedelivery(consumer);
    if (!pending) return undefined;
    const { first, lastPlace, at, overtaken } = pending;
    const failed = `failed at ${this.nameOf(consumer)} ${seconds(this.parts.broker.clock.now() - at)} ago`;
    if (place >= first.place && place <= lastPlace) {
      const text = `The message ${failed}. The client delivers it again by itself, after the delay of its redelivery policy.`;
      return { reason: 'redelivery-delay', title: 'Waiting for its redelivery', text };
    }
    if (overtaken) return undefined;
    const text = `The message waits behind ${formatMessageId(first.messageId)}, which ${failed}. The client gives that consumer nothing else until it has waited out its redelivery delay and retried that one.`;
    return { reason: 'behind-redelivery', title: "Behind another message's redelivery", text, change: NON_BLOCKING };
  }

  private uncommitted(id: string, work: 'send' | 'acknowledgement'): Cause {
    const { broker, applications } = this.parts;
    const { connection, prepared } = broker.inspect.transactions().find((transaction) => transaction.id === id)!;
    const owner = connection ? ` of ${applications.of(connection).name}` : '';
    const commit = connection?.protocol === 'STOMP' ? 'Send COMMIT' : 'Call session.commit()';
    return {
      reason: `uncommitted-${work}`,
      title: work === 'send' ? 'Sent, but not committed' : 'Received, but not committed',
      text: `The message was ${work === 'send' ? 'sent' : 'acknowledged'} in a transaction${owner} that ${prepared ? 'is prepared and undecided' : 'has not committed'}.`,
      change: prepared
        ? 'Let the transaction manager commit or roll back the transaction.'
        : connection?.own
          ? 'Commit the session in the Sessions view.'
          : `${commit} when the unit of work is done.`,
    };
  }
}

function unread(backlog: BacklogId): Cause {
  if (backlog.kind === 'durable') {
    return {
      reason: 'offline-durable',
      title: 'The subscriber is offline',
      text: `Nobody is connected to ${nameOf(backlog)}.`,
      change: `Subscribe again with the same ${backlog.clientId && 'client id and '}subscription name, or remove the subscription.`,
    };
  }
  return {
    reason: 'no-consumer',
    title: 'No consumer',
    text: `No consumer is reading ${nameOf(backlog)}.`,
    change: 'Start a consumer. If one is running, compare the name that it uses, letter case included.',
  };
}

function higherFirst({ priority }: Message): string {
  return `The message has priority ${priority}, and waits behind messages of higher priority.`;
}

function gone(text: string): Cause {
  return { reason: 'gone', title: 'No longer waiting', text };
}

function answerOf({ change, details = [], ...cause }: Cause, messageId: string | null = null): WaitingAnswer {
  // The consumers of one listener container all give the same sentence.
  return { ...cause, change: change ?? null, details: [...new Set(details)].slice(0, MOST_DETAILS), messageId };
}

function seconds(ms: number): string {
  return `${formatNumber(Math.round(ms / 1000))} s`;
}
