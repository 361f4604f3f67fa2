import { UUID } from '../../jms/application-names';
import { asBuffer } from '../../jms/bytes';
import type { EventOf } from '../../jms/broker-events';
import type { ConnectionInfo, ConsumerInfo, DeliveryInfo } from '../../jms/broker-state';
import { formatDestination, isAdvisory, isTemporary, isTopic } from '../../jms/destination';
import { formatMessageId, formatTransactionId, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { formatValue } from '../../jms/values';
import { BoundedMap } from '../../system/bounded-map';
import type { Entry, History } from '../history/history';
import { shorten, timesOf } from '../words';
import { adviceFor } from './advice';
import { type Context, onDestination } from './context';
import type { Detector } from './findings';

// A duplicate has a new id, so it is known by its content. Sends are compared only after a failure that could cause one.

/** How many failures are followed at once, and how many later sends are compared for each. */
const MOST_FAILURES = 50;
const COMPARED_SENDS = 200;
/** A send on one socket can overtake the start of a transaction on another. */
const OVERTAKING_MS = 100;
/** A send whose reply was lost came this shortly before the loss, and its sender tries again within the second time. */
const BEFORE_LOSS_MS = 2000;
const RETRY_WITHIN_MS = 60_000;
const LONGEST_MASKED_BYTES = 4096;

/** Properties that tracing and Spring set anew on each send. */
const PER_SEND_PROPERTY = /^(id|timestamp|traceparent|tracestate|b3|x.b3.*|x.*datadog.*|uber.*trace.*)$/i;
/** A UUID, a time or another long number. */
const GENERATED_VALUE = /[\da-f][\da-fT:.-]{7,}/g;

/** A date with a time, or seconds or milliseconds since 1970. */
const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*|(?<!\d)1[6-9]\d{8}(\d{3}|\.\d+)?(?!\d)/g;
/** The name of a property that says what a message is about, such as orderId, and not who sent it. */
const SUBJECT_PROPERTY =
  /^(?!instance|node|host|app|service|server|client|worker|sender|source|tenant|_).+(id|key|number|ref)$/i;
const HEARTBEAT = /heart.?beat|alive|health|\bping\b/i;

const bodyOf = ({ content }: Message): Buffer => asBuffer(content ?? new Uint8Array());

/** Whether the bodies and properties are equal, apart from what `ignored` matches. */
function hasSameContent(a: Message, b: Message, ignored: RegExp | undefined): boolean {
  if (a.type !== b.type || a.bodyType !== b.bodyType) return false;
  const [bodyOfA, bodyOfB] = [bodyOf(a), bodyOf(b)];
  const mask = (text: string): string => (ignored ? text.replace(ignored, '#') : text);
  if (!bodyOfA.equals(bodyOfB)) {
    if (!ignored || Math.max(bodyOfA.length, bodyOfB.length) > LONGEST_MASKED_BYTES) return false;
    // A text body begins with its length.
    const start = a.bodyType === 'text' ? 4 : 0;
    if (mask(bodyOfA.toString('latin1', start)) !== mask(bodyOfB.toString('latin1', start))) return false;
  }
  const propertiesOf = (message: Message): string =>
    [...decodeProperties(message)]
      .filter(([name]) => !PER_SEND_PROPERTY.test(name))
      .map(([name, value]) => mask(`${name}=${formatValue(value)}`))
      .sort()
      .join('\n');
  return propertiesOf(a) === propertiesOf(b);
}

/** Whether the bodies are equal or, under one correlation id, differ only in ids and times. The properties must agree too. */
export function isSameSend(a: Message, b: Message): boolean {
  return (
    a.correlationId === b.correlationId && hasSameContent(a, b, a.correlationId === null ? undefined : GENERATED_VALUE)
  );
}

/**
 * Whether two messages without a lasting correlation id differ only in times. Either their bodies are equal, or a
 * property such as orderId shows that they are about the same thing.
 */
function isSameButForTimes(a: Message, b: Message): boolean {
  const ids = [a.correlationId, b.correlationId];
  if (!ids.every((id) => id === null) && !ids.every((id) => UUID.test(id ?? ''))) return false;
  const hasSameBody = bodyOf(a).length > 0 && bodyOf(a).equals(bodyOf(b));
  if ((!hasSameBody && !hasSameSubject(a, b)) || !hasSameContent(a, b, TIME)) return false;
  return !HEARTBEAT.test(`${a.destination.name} ${bodyOf(a).toString('latin1', 0, 100)}`);
}

function hasSameSubject(a: Message, b: Message): boolean {
  return [...decodeProperties(a)].some(([name, value]) => {
    const other = SUBJECT_PROPERTY.test(name) && !PER_SEND_PROPERTY.test(name) && decodeProperties(b).get(name);
    return other && formatValue(other) === formatValue(value);
  });
}

/** Makes the history of each copy name the other. `why` completes "sent again …". */
function link(history: History, original: Message, copy: Message, { clientId }: ConnectionInfo, why: string): void {
  const note = ({ destination, id }: Message, words: string): void =>
    history.note('redelivered', words, { clientId, destination, messageId: id });
  note(original, `seems to have been sent again ${why}, as the duplicate ${formatMessageId(copy.id)}`);
  note(copy, `seems to be a duplicate of ${formatMessageId(original.id)}, sent again ${why}`);
}

/** An application's own send, as opposed to a copy that the broker made of it. */
function isOwnSend(event: EventOf<'enqueued'>): event is EventOf<'enqueued'> & { connection: ConnectionInfo } {
  const { connection, message, backlogs } = event;
  // A virtual topic's copy in a queue can still name the topic as its destination.
  const isCopy =
    message.originalDestination !== null || (backlogs[0]?.kind === 'queue' && isTopic(message.destination));
  return connection !== undefined && !connection.own && !isCopy;
}

/** A received message whose handling failed, and which has not been consumed since. */
interface Failure {
  delivery: DeliveryInfo;
  rolledBack: boolean;
  /** When the first attempt to handle it began and ended. */
  from: number;
  to: number;
  /** The broker's sequence number of the last send before its consumer finished the message before it. */
  afterSequence: number;
  /** The connections that had it first and last. */
  holders: [ConnectionInfo, ConnectionInfo];
  sendsLeft: number;
}

/** Finds a send that a failed attempt left standing, and that the next attempt makes again. */
export function repeatedSends(context: Context): Detector {
  const { inspect, clock, findings, history, applications, recent, senderOf, nameOf } = context;
  /** By the key of the received message. */
  const failures = new BoundedMap<number, Failure>(MOST_FAILURES);
  /** The messages that are known as an original or its duplicate, with the failure between them. */
  const known = new WeakMap<Message, Failure>();
  /** The last transaction that consumed something. Its sends, which are enqueued next, are where they belong. */
  let consuming: string | undefined;
  let lastSequence = 0;
  /** `lastSequence` as it was when a consumer last finished a message. */
  const finishedAt = new WeakMap<ConsumerInfo, number>();
  const hasHeld = ({ holders }: Failure, client: ConnectionInfo | undefined): boolean =>
    holders.some((holder) => client && applications.of(holder).id === applications.of(client).id);

  const onFailed = (delivery: DeliveryInfo | undefined, rolledBack: boolean, begunAt = 0): void => {
    if (!delivery?.consumer || failures.has(delivery.key) || isAdvisory(delivery.destination)) return;
    const { connection } = delivery.consumer;
    if (connection.own) return;
    failures.set(delivery.key, {
      delivery,
      rolledBack,
      from: Math.max(delivery.since, begunAt - OVERTAKING_MS),
      to: clock.now(),
      afterSequence: finishedAt.get(delivery.consumer) ?? 0,
      holders: [connection, connection],
      sendsLeft: COMPARED_SENDS,
    });
  };

  const onSent = (copy: Message, sender: ConnectionInfo): void => {
    // A request cannot be sent in the transaction that waits for its reply.
    if (copy.replyTo && isTemporary(copy.replyTo)) return;
    let same: Message[] | undefined;
    for (const [key, failure] of failures) {
      if (!hasHeld(failure, sender)) continue;
      if (failure.sendsLeft-- === 0) failures.delete(key);
      same ??= recent(copy.destination)
        .slice(-COMPARED_SENDS)
        .map(({ message }) => message)
        .filter((other) => other !== copy && (isSameSend(other, copy) || isSameButForTimes(other, copy)));
      const earlier = same.filter(
        (other) => hasHeld(failure, senderOf(other)) && (known.get(other) ?? failure) === failure,
      );
      const [original, ...repeats] = earlier;
      // What an application sends again and again in any case, such as a heartbeat, is no duplicate.
      if (!original || original.brokerInTime < failure.from || original.brokerInTime > failure.to) continue;
      if (original.id.brokerSequence <= failure.afterSequence || !repeats.every((each) => known.has(each))) continue;
      // A correlation id that was passed on from the received message is not fresh, so the copy is about another message.
      const passedOn = inspect.peek(failure.delivery)?.head.correlationId;
      if (
        original.correlationId !== copy.correlationId &&
        [original, copy].some((each) => each.correlationId === passedOn)
      )
        continue;
      for (const message of [original, copy]) known.set(message, failure);
      return report(failure, original, copy, sender, earlier.length + 1);
    }
  };

  const report = (failure: Failure, original: Message, copy: Message, sender: ConnectionInfo, times: number): void => {
    const { delivery, rolledBack } = failure;
    const received = formatMessageId(delivery.messageId);
    const failed = rolledBack ? 'was rolled back' : 'came back unacknowledged';
    link(history, original, copy, sender, `after ${received} ${failed}`);
    const { destination } = copy;
    const name = formatDestination(destination);
    const id = `duplicate-send ${name}`;
    const [first, messageId] = [original, copy].map((message) => formatMessageId(message.id));
    const what =
      copy.correlationId === null || copy.correlationId !== original.correlationId
        ? 'a message'
        : `"${shorten(copy.correlationId)}"`;
    findings.remember('duplicate-send', id, () => ({
      id,
      kind: 'duplicate-send',
      subjects: [onDestination(destination), onDestination(delivery.destination)],
      clients: [sender],
      title: `Sent ${timesOf(times)} after a ${rolledBack ? 'rollback' : 'redelivery'}`,
      happened: `${nameOf(sender)} sent ${what} to ${name} ${timesOf(times)}, because the send is ${rolledBack ? "outside the listener's transaction, so a rollback did not undo it" : 'in no transaction with the listener, which failed after it'}. The message that it was handling, ${received} from ${formatDestination(delivery.destination)}, ${failed} and was delivered again. The first copy is ${first}, and the last ${messageId}.`,
      change: `${adviceFor(sender).sendInTransaction} Otherwise the consumer of ${name} must ignore duplicates.`,
      messageId,
    }));
  };

  /** The consumers whose first requeued message has been noted. Those behind it were mostly just prefetched. */
  const noted = new WeakSet<ConsumerInfo>();

  return {
    on: {
      'rolled-back': ({ deliveries, transaction }) => onFailed(deliveries[0], true, transaction.begunAt),
      redelivering: ({ deliveries }) => onFailed(deliveries[0], false),
      requeued({ seen, delivery }) {
        if (!seen || !delivery.consumer || noted.has(delivery.consumer)) return;
        noted.add(delivery.consumer);
        onFailed(delivery, false);
      },
      enqueued(event) {
        lastSequence = Math.max(lastSequence, event.message.id.brokerSequence);
        if (failures.size === 0) return;
        const isInside = event.transactionId !== undefined && event.transactionId === consuming;
        if (!isInside && isOwnSend(event)) onSent(event.message, event.connection);
      },
      dispatched({ delivery: { key, consumer } }) {
        const failure = failures.size > 0 && failures.get(key);
        if (failure) failure.holders[1] = consumer!.connection;
      },
      removed({ deliveries, transactionId }) {
        const finisher = deliveries[0]?.consumer;
        if (finisher) finishedAt.set(finisher, lastSequence);
        if (failures.size === 0) return;
        consuming = transactionId;
        for (const { key } of deliveries) failures.delete(key);
      },
      undeliverable: ({ delivery }) => failures.delete(delivery.key),
    },
  };
}

/**
 * Links a send that was stored just before its connection was lost, or whose reply a fault delayed, to its repetition.
 * It raises no finding, since a sender that heard no reply is right to try again.
 */
export function resendsAfterLostReply({ clock, history, recent }: Context): Detector {
  /** By connection id. */
  const lost = new BoundedMap<string, { at: number; sendsLeft: number }>(MOST_FAILURES);
  const linked = new WeakSet<Message>();
  const transactionOf = ({ transactionId }: Message): string | null =>
    transactionId && formatTransactionId(transactionId);

  const linkIfDelayed = (copy: Message, sender: ConnectionInfo, fault: Entry): void => {
    if (copy.brokerInTime > fault.time + RETRY_WITHIN_MS || !fault.step.words(fault).endsWith('reply delayed')) return;
    const wasDelayed = (other: Message): boolean =>
      fault.messageId
        ? formatMessageId(other.id) === formatMessageId(fault.messageId)
        : transactionOf(other) === fault.transactionId;
    const original = recent(copy.destination).find(
      ({ message }) => wasDelayed(message) && !linked.has(message) && isSameSend(message, copy),
    )?.message;
    if (!original || wasDelayed(copy)) return;
    linked.add(original);
    link(history, original, copy, sender, 'after a fault had delayed the reply');
  };

  return {
    on: {
      disconnected({ connection, cause }) {
        if (cause !== undefined) lost.set(connection.connectionId, { at: clock.now(), sendsLeft: COMPARED_SENDS });
      },
      enqueued(event) {
        if ((lost.size === 0 && !history.lastFault) || !isOwnSend(event)) return;
        const { message: copy, connection } = event;
        if (history.lastFault) linkIfDelayed(copy, connection, history.lastFault);
        for (const [connectionId, loss] of lost) {
          if (copy.brokerInTime > loss.at + RETRY_WITHIN_MS) lost.delete(connectionId);
          if (!lost.has(connectionId) || connection.connectedAt < loss.at - BEFORE_LOSS_MS) continue;
          if (loss.sendsLeft-- === 0) lost.delete(connectionId);
          const sent = recent(copy.destination)
            .map(({ message }) => message)
            .filter((other) => other.id.producerId.connectionId === connectionId && other.brokerInTime <= loss.at);
          const last = sent.at(-1);
          if (!last || last === copy || last.brokerInTime < loss.at - BEFORE_LOSS_MS) continue;
          const unanswered = last.transactionId ? sent.filter((m) => transactionOf(m) === transactionOf(last)) : [last];
          const original = unanswered.find((other) => !linked.has(other) && isSameSend(other, copy));
          if (!original) continue;
          linked.add(original);
          return link(history, original, copy, connection, 'after its connection was lost, perhaps before the reply');
        }
      },
    },
  };
}
