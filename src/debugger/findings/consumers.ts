import type { ConnectionInfo, ConsumerInfo, ConsumerSnapshot, DeliveryInfo, Inspection } from '../../jms/broker-state';
import { type Destination, formatDestination, isTopic, sameDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { BoundedMap } from '../../system/bounded-map';
import type { ConsumerCandidate, ConsumerDetector } from '../waiting/consumer-findings';
import { capitalized, howToAcknowledge, isStomp, mayAcknowledgeLazily, NON_BLOCKING } from '../waiting/rules';
import { hasSessionThread, THREAD_LIVES_MS } from '../waiting/session-threads';
import { shorten } from '../words';
import { consumesMessages, type Context, PATIENCE_MS, isCoreClient } from './context';

/** A consumer that held messages this long and passed none on has waited in a `receive(1000)` without being started. */
const UNSTARTED_MS = 900;
/** A started client has made its session thread this long after a dispatch. */
const THREAD_STARTS_MS = 300;
/** Where nothing tells a mistake from a slow first message or an unfinished first batch, only a long time does. */
const LONG_PATIENCE_MS = 60_000;
/** A program that closes its consumer to have a message delivered again gets this long to succeed with it. */
const RETRY_MS = 3000;
/** A STOMP client that ends sooner than this may have been stopped in its first message. */
const FIRST_MESSAGE_MS = 30_000;
const AT_OPENING_MS = 100;
const SAMPLE = 20;
const MOST_FOLLOWED = 1000;

const START = 'Call connection.start(): until then receive() returns nothing and no listener is called.';
const UNLESS_SYNCHRONOUS = 'Only a client with alwaysSessionAsync=false needs no such thread.';

/** What is known of a consumer that has been given messages and has acknowledged none. */
interface Silence {
  first: DeliveryInfo;
  /** The consumer has rolled back, rejected or let expire a message, which shows that it is running. */
  running: boolean;
  sessionThread: boolean | undefined;
  /** How many messages the application is known to have received. */
  received: number;
  /** When a review first saw the silence, and how long after that `received` last rose. */
  noticedAt: number | undefined;
  receivingFor: number;
}

/**
 * Finds a forgotten `start()` and a forgotten acknowledgement. A consumer that has ever acknowledged a message is left
 * alone. docs/findings.md lists what a client does and does not tell the broker.
 */
export function silentConsumers(context: Context): ConsumerDetector {
  const { inspect, clock, findings, applications, whyWaiting } = context;
  const silences = new WeakMap<ConsumerInfo, Silence>();
  const transacted = new WeakSet<ConnectionInfo>();
  /** The keys of the first messages of STOMP consumers that ended without having acknowledged any. */
  const leftBefore = new BoundedMap<number, true>(MOST_FOLLOWED);

  const silenceOf = ({ info, acknowledged }: ConsumerSnapshot): Silence | undefined => {
    // Artemis's client keeps acknowledgements back in every mode but one, and does not tell which it uses.
    const suspect =
      acknowledged === 0 && consumesMessages(info) && !info.connection.own && !isCoreClient(info.connection);
    const silence = suspect ? silences.get(info) : undefined;
    return silence?.running ? undefined : silence;
  };
  const noteRunning = ({ consumer }: DeliveryInfo): void => {
    const silence = consumer && silences.get(consumer);
    if (silence) silence.running = true;
  };
  const finding = (
    kind: 'not-started' | 'never-acknowledges',
    consumer: ConsumerInfo,
    what: string,
    change: string,
    patienceMs: number,
  ): ConsumerCandidate => ({
    id: `${kind} ${consumer.id}`,
    kind,
    consumer,
    title: kind === 'not-started' ? 'Connection not started' : 'Consumer never acknowledges',
    happened: `${capitalized(whyWaiting.nameOf(consumer))} ${what}`,
    change,
    messageId: formatMessageId(silences.get(consumer)!.first.messageId),
    patienceMs,
  });

  /** Artemis's client tells the broker when it starts. A consumer that is stopped later has a later `stoppedAt`. */
  const isUnstarted = ({ info, stoppedAt, pending, dispatched }: ConsumerSnapshot): boolean =>
    stoppedAt !== undefined &&
    stoppedAt - info.openedAt < AT_OPENING_MS &&
    dispatched === 0 &&
    pending > 0 &&
    consumesMessages(info);
  const unstarted = ({ info, pending }: ConsumerSnapshot, patienceMs: number): ConsumerCandidate => ({
    id: `not-started ${info.id}`,
    kind: 'not-started',
    consumer: info,
    title: 'Connection not started',
    happened: `${capitalized(whyWaiting.nameOf(info))} gets nothing from ${formatDestination(info.destination)}, which has ${counted(pending)} for it, because its connection has not been started.`,
    change: START,
    patienceMs,
  });

  /** Brings `silence` up to date. `threads` holds this review's answers, by process id. */
  const observe = (consumer: ConsumerSnapshot, silence: Silence, threads: Map<number, boolean | undefined>): void => {
    const now = clock.now();
    const age = now - silence.first.since;
    const pid = isStomp(consumer.info) ? undefined : applications.pidOf(consumer.info.connection);
    const tells = silence.sessionThread === false || (!silence.sessionThread && age < THREAD_LIVES_MS);
    if (pid !== undefined && age >= THREAD_STARTS_MS && tells) {
      if (!threads.has(pid)) threads.set(pid, hasSessionThread(pid));
      silence.sessionThread = threads.get(pid) ?? silence.sessionThread;
    }
    silence.noticedAt ??= now;
    const mayHaveAnswered = age < LONG_PATIENCE_MS && !mayAcknowledgeLazily(consumer.info);
    const received = Math.max(
      consumer.unacknowledged - consumer.buffered,
      mayHaveAnswered ? answered(context, consumer) : 0,
    );
    if (received > silence.received) Object.assign(silence, { received, receivingFor: now - silence.noticedAt });
    // Neither a new thread nor a client's note that it has received messages comes with an event. The next review is
    // asked for after this one, which would cancel it.
    if (age < LONG_PATIENCE_MS || silence.sessionThread === false) clock.soon(() => findings.reviewSoon());
  };

  const whileOpen = ({ info, unacknowledged }: ConsumerSnapshot, silence: Silence): ConsumerCandidate | undefined => {
    const { received, receivingFor, sessionThread } = silence;
    const held = `${counted(unacknowledged)} from ${formatDestination(info.destination)}`;
    if (sessionThread === false && received === 0) {
      const what = `holds ${held} and has acknowledged none, and its process has no thread that delivers messages, as a started connection would.`;
      return finding('not-started', info, what, `${START} ${UNLESS_SYNCHRONOUS}`, PATIENCE_MS);
    }
    const inTransaction = isInTransaction(inspect, info);
    const advice = howToAcknowledge(info, inTransaction);
    // One received message may be in work. A batch that is still growing shows that at intervals.
    if (received > 1) {
      const what = `holds ${held}. The application has received at least ${received} of them, and none has been dequeued.`;
      const patienceMs = Math.min(LONG_PATIENCE_MS, receivingFor + Math.max(PATIENCE_MS, 2 * receivingFor));
      return finding('never-acknowledges', info, what, advice, patienceMs);
    }
    // An open transaction has a finding of its own.
    if (inTransaction || mayAcknowledgeLazily(info)) return undefined;
    const what = `has held messages for more than ${LONG_PATIENCE_MS / 1000} s and has acknowledged none. It holds ${held}. The broker cannot see whether the application is still at work on them.`;
    return finding('never-acknowledges', info, what, withStart(info, advice, received), LONG_PATIENCE_MS);
  };

  return {
    on: {
      dispatched({ delivery: first }) {
        if (silences.has(first.consumer!)) return;
        const unknown = { sessionThread: undefined, noticedAt: undefined };
        silences.set(first.consumer!, { first, running: false, received: 0, receivingFor: 0, ...unknown });
      },
      begun: ({ transaction: { connection } }) => connection && transacted.add(connection),
      redelivering: ({ deliveries }) => deliveries.forEach(noteRunning),
      'rolled-back': ({ deliveries }) => deliveries.forEach(noteRunning),
      undeliverable: ({ delivery }) => noteRunning(delivery),
    },

    *look({ consumers }) {
      const threads = new Map<number, boolean | undefined>();
      for (const consumer of consumers) {
        const silence = consumer.unacknowledged > 0 ? silenceOf(consumer) : undefined;
        if (!silence) continue;
        observe(consumer, silence, threads);
        const found = whileOpen(consumer, silence);
        if (found) yield found;
      }
      for (const consumer of consumers) if (isUnstarted(consumer)) yield unstarted(consumer, PATIENCE_MS);
    },

    onClosed(consumer, received) {
      if (isUnstarted(consumer) && clock.now() - consumer.info.openedAt >= UNSTARTED_MS) return unstarted(consumer, 0);
      const { info, dispatched } = consumer;
      const silence = silenceOf(consumer);
      if (!silence || findings.debuggedSince(silence.first.since)) return undefined;
      const heldMs = clock.now() - silence.first.since;
      const held = `held ${counted(dispatched)} from ${formatDestination(info.destination)}`;
      const mayBeUnstarted = !isStomp(info) && !received && silence.received === 0 && heldMs >= UNSTARTED_MS;

      if (mayBeUnstarted && received === false) {
        const what = `${held}, and closed without having passed any to the application.`;
        const or = silence.sessionThread === false ? '' : ' If it was started, call receive() or set a listener.';
        return finding('not-started', info, what, START + or, 0);
      }
      if (mayBeUnstarted && silence.sessionThread === false) {
        const what = `${held} until its connection ended. It acknowledged none, and its process had no thread that delivers messages, as a started connection would.`;
        return finding('not-started', info, what, START, 0);
      }
      // A transaction that ends with its connection has a finding of its own.
      if (transacted.has(info.connection)) return undefined;
      const advice = howToAcknowledge(info, false);
      // A lazy consumer acknowledges as it closes. What a subscriber that is not durable leaves is dropped anyway.
      const comesBack = !isTopic(info.destination) || info.subscriptionName !== null;
      if (received && comesBack) {
        const what = `${held}, passed at least one to the application, and closed without acknowledging any. They are delivered again.`;
        return { ...finding('never-acknowledges', info, what, advice, RETRY_MS), until: silence.first };
      }
      // This is all that shows of a short STOMP program's mistake, or of a short Java one's where threads are hidden.
      const onlyEvidence = isStomp(info) || (mayBeUnstarted && silence.sessionThread === undefined);
      const leastMs = onlyEvidence ? UNSTARTED_MS : PATIENCE_MS;
      if (received !== undefined || mayAcknowledgeLazily(info) || !comesBack || heldMs < leastMs) return undefined;
      if (isStomp(info)) {
        const isRepeated = leftBefore.has(silence.first.key);
        leftBefore.set(silence.first.key, true);
        if (!isRepeated && silence.received < 2 && (dispatched < 2 || heldMs < FIRST_MESSAGE_MS)) return undefined;
      }
      const what = `${held} for ${Math.round(heldMs / 1000)} s, and ended without having acknowledged any. They are delivered again. If it was stopped while at work on the first, nothing is wrong.`;
      return finding('never-acknowledges', info, what, withStart(info, advice, silence.received), 0);
    },
  };
}

function withStart(consumer: ConsumerInfo, advice: string, received: number): string {
  return isStomp(consumer) || received > 0 ? advice : `If it receives nothing, call connection.start(). ${advice}`;
}

/** How many of its first messages the consumer's own session has replied to. A send elsewhere may only report progress. */
function answered({ inspect, recent }: Context, { info, oldest }: ConsumerSnapshot): number {
  const session = info.id.slice(0, info.id.lastIndexOf(':'));
  const sent = new Set<string>();
  const searched = new Set<string>();
  const search = (destination: Destination): void => {
    searched.add(formatDestination(destination));
    if (inspect.covers(info.destination, destination) || sameDestination(oldest!.destination, destination)) return;
    for (const { message } of recent(destination).slice(-SAMPLE)) {
      const { connectionId, sessionId } = message.id.producerId;
      if (
        message.brokerInTime >= oldest!.since &&
        `${connectionId}:${sessionId}` === session &&
        message.correlationId !== null
      )
        sent.add(`${formatDestination(destination)} ${message.correlationId}`);
    }
  };
  let [count, left] = [0, SAMPLE];
  for (const { head, heldBy } of inspect.messages(oldest!.backlog, { after: oldest!.key - 1 })) {
    if (left-- === 0) break;
    if (heldBy !== info.connection.clientId || !head.replyTo) continue;
    const replyTo = formatDestination(head.replyTo);
    if (!searched.has(replyTo)) search(head.replyTo);
    // Each correlation id counts once, since several messages may share it.
    if ([formatMessageId(head.id), head.correlationId].some((id) => sent.delete(`${replyTo} ${id}`))) count++;
  }
  return count;
}

function isInTransaction(inspect: Inspection, { connection }: ConsumerInfo): boolean {
  return inspect.transactions().some((transaction) => transaction.connection === connection);
}

export function unacknowledgedLimit({ inspect, whyWaiting }: Context): ConsumerDetector {
  const adviceFor = (info: ConsumerInfo): string => {
    if (isInTransaction(inspect, info))
      return isStomp(info) ? 'Send COMMIT more often.' : 'Call session.commit() more often.';
    if (isCoreClient(info.connection)) return 'Call message.acknowledge() or session.commit() more often.';
    return isStomp(info)
      ? 'Send ACK frames sooner.'
      : 'Call message.acknowledge() more often, or use a smaller prefetch.';
  };
  return {
    *look({ consumers }) {
      for (const { info, stoppedAtLimit } of consumers) {
        if (stoppedAtLimit === undefined) continue;
        yield {
          id: `unacknowledged-limit ${info.id}`,
          kind: 'unacknowledged-limit',
          consumer: info,
          title: 'Too many unacknowledged messages',
          happened: `${capitalized(whyWaiting.nameOf(info))} has ${counted(stoppedAtLimit, 'unacknowledged message')} from ${formatDestination(info.destination)}, which is the broker's limit. It gets no more until it acknowledges some.`,
          change: adviceFor(info),
        };
      }
    },
  };
}

/** By default a Java client passes nothing else to a consumer while one of its messages waits for redelivery. */
export function blockedByRedelivery({ inspect, whyWaiting }: Context): ConsumerDetector {
  return {
    *look({ consumers }) {
      for (const { info, unacknowledged, prefetch, buffered, pending } of consumers) {
        const redelivery = whyWaiting.acknowledgements.pendingRedelivery(info);
        if (!redelivery || redelivery.overtaken || info.connection.own) continue;
        const isFull = prefetch > 0 && buffered >= prefetch;
        const behind = unacknowledged - redelivery.count + (isFull ? pending : 0);
        if (behind <= 0) continue;
        const messageId = formatMessageId(redelivery.first.messageId);
        const correlationId = inspect.peek(redelivery.first)?.head.correlationId;
        const failed = correlationId ? `the one with correlation id ${shorten(correlationId)}` : messageId;
        yield {
          id: `blocked-by-redelivery ${info.id}`,
          kind: 'blocked-by-redelivery',
          consumer: info,
          title: 'A redelivery delay holds up other messages',
          happened: `A redelivery delay has held up ${counted(behind, 'other message')} on ${formatDestination(info.destination)} for more than ${PATIENCE_MS / 1000} s: ${failed} failed at ${whyWaiting.nameOf(info)}, and the client gives that consumer nothing else until it has retried that message.`,
          change: NON_BLOCKING,
          messageId,
          patienceMs: PATIENCE_MS,
          progress: redelivery.first.key,
        };
      }
    },
  };
}
