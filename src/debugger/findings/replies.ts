import type { EventOf } from '../../jms/broker-events';
import type { ConnectionInfo, ConsumerSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination, isTemporary, isTopic } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { BoundedMap } from '../../system/bounded-map';
import { type Context, onDestination } from './context';
import type { Candidate, Detector } from './findings';

const MOST_FOLLOWED = 1000;
/** A requester that polls for its reply comes back within this time. */
const POLL_PATIENCE_MS = 5000;

const WAIT_LONGER =
  'Let the requester wait longer than the responder can take. Give requests a time to live of that wait, so that an abandoned one expires, and let the responder drop a reply that it cannot send.';

/** The latest request that named a temporary destination for its reply. */
interface Request {
  messageId: MessageId;
  destination: Destination;
  requester: ConnectionInfo;
  sentAt: number;
  /** The requests with this reply destination, less the replies. */
  unanswered: number;
  responder?: ConnectionInfo;
  /** When the reply destination was deleted. */
  leftAt?: number;
}

/**
 * A Java responder mostly learns from an advisory that a temporary destination has gone, and throws without sending.
 * So the finding comes from the request, and not from its reply.
 */
export function lateReplies({ clock, findings, history, applications, nameOf }: Context): Detector {
  /** By the name of the reply destination. */
  const requests = new BoundedMap<string, Request>(MOST_FOLLOWED);
  /** Consumers that closed without their reply, by destination and the correlation id that they selected. */
  const gaveUp = new BoundedMap<string, ConnectionInfo>(MOST_FOLLOWED);
  /** Requests that name a lasting queue for their reply, by that queue and the correlation id that the reply may have. */
  const namedRequests = new BoundedMap<string, { requester: ConnectionInfo; sentAt: number }>(MOST_FOLLOWED);
  /** When an application last closed a consumer without a selector, by queue and application id. */
  const closedAt = new BoundedMap<string, number>(MOST_FOLLOWED);
  /** For each late reply that waits in a queue, by its key: the id of its finding. */
  const waiting = new BoundedMap<number, string>(MOST_FOLLOWED);
  /** The ids of the requests whose reply can no longer be sent. Their failures need no finding of their own. */
  const abandoned = new BoundedMap<string, true>(MOST_FOLLOWED);
  const lost = new WeakSet<ConnectionInfo>();
  const explains = ({ kind, messageId }: Candidate): boolean =>
    (kind === 'redelivery-loop' || kind === 'dead-letter') && abandoned.has(messageId ?? '');

  const reportIfAbandoned = (replyTo: string, request: Request, wasTaken: boolean): void => {
    const { destination, requester, responder, sentAt, leftAt } = request;
    if (!responder || leftAt === undefined) return;
    requests.delete(replyTo);
    // A program that is killed takes its requester and its responder with it.
    if (lost.has(requester) && applications.of(requester).id === applications.of(responder).id) return;
    const messageId = formatMessageId(request.messageId);
    abandoned.set(messageId, true);
    const waited = `${((leftAt - sentAt) / 1000).toFixed(1)} s`;
    const about = { clientId: requester.clientId, destination, messageId: request.messageId };
    history.note('dropped', `its reply can no longer be sent: its requester left after ${waited}`, about);
    const id = `late-reply ${formatDestination(destination)}`;
    findings.remember('late-reply', id, () => ({
      id,
      kind: 'late-reply',
      subjects: [onDestination(destination)],
      clients: [requester, responder],
      title: 'Requester left before its reply came',
      happened: `${nameOf(requester)} sent a request to ${formatDestination(destination)} and left after ${waited}, which deleted its temporary reply destination. ${wasTaken ? `${nameOf(responder)} had the request but had not replied by then` : 'Nobody had taken the request by then'}. A reply that comes later fails, and a responder that throws for that gets the request again.`,
      change: lost.has(requester)
        ? `The requester ended or lost its socket. If it had timed out: ${WAIT_LONGER}`
        : WAIT_LONGER,
      messageId,
      explains,
    }));
  };

  const onClosed = ({ info, dispatched }: ConsumerSnapshot): void => {
    if (info.connection.own || info.browser) return;
    const { destination, selector } = info;
    const selected = dispatched === 0 && selector ? /JMSCorrelationID\s*=\s*'([^']*)'/.exec(selector)?.[1] : undefined;
    if (selected !== undefined) gaveUp.set(`${destination.name} ${selected}`, info.connection);
    if (isTemporary(destination) && requests.has(destination.name)) gaveUp.set(destination.name, info.connection);
    if (namedRequests.size > 0 && destination.kind === 'queue' && selector === null)
      closedAt.set(`${destination.name} ${applications.of(info.connection).id}`, clock.now());
  };

  /** The requester of a reply, if it listened on the named queue after its request and then closed in good order. */
  const requesterThatClosed = ({ name }: Destination, correlationId: string | null): ConnectionInfo | undefined => {
    const request = namedRequests.get(`${name} ${correlationId}`);
    if (!request || lost.has(request.requester)) return undefined;
    const at = closedAt.get(`${name} ${applications.of(request.requester).id}`);
    return at !== undefined && at > request.sentAt ? request.requester : undefined;
  };

  /** A reply to a queue that outlives its requester's consumer stays there, unread. */
  const reportIfUnread = ({ message, key, offline, connection }: EventOf<'enqueued'>): void => {
    const { destination, correlationId } = message;
    const requester =
      (correlationId === null ? undefined : gaveUp.get(`${destination.name} ${correlationId}`)) ??
      (offline > 0 && isTemporary(destination) ? gaveUp.get(destination.name) : undefined) ??
      (offline > 0 ? requesterThatClosed(destination, correlationId) : undefined);
    if (!requester) return;
    const name = formatDestination(destination);
    const asked = requests.get(destination.name)?.destination;
    const id = `late-reply ${formatDestination(asked ?? destination)}`;
    const messageId = formatMessageId(message.id);
    waiting.set(key, id);
    findings.remember('late-reply', id, () => ({
      id,
      kind: 'late-reply',
      subjects: [onDestination(asked ?? destination)],
      clients: [requester, connection],
      title: 'Reply came after its requester left',
      happened: `A reply from ${nameOf(connection)} arrived in ${name} after ${nameOf(requester)} had stopped waiting for it, and nobody has read it.`,
      change: WAIT_LONGER,
      messageId,
      patienceMs: POLL_PATIENCE_MS,
    }));
  };

  const onEnqueued = (event: EventOf<'enqueued'>): void => {
    const { message, connection } = event;
    const { destination, replyTo } = message;
    if (!connection) return;
    if (gaveUp.size + closedAt.size > 0 && !isTopic(destination)) reportIfUnread(event);
    if (replyTo?.kind === 'queue' && replyTo.name !== destination.name && !connection.own) {
      const request = { requester: connection, sentAt: message.brokerInTime };
      for (const id of [formatMessageId(message.id), message.correlationId])
        if (id !== null) namedRequests.set(`${replyTo.name} ${id}`, request);
    }
    const answered = requests.size > 0 && isTemporary(destination) ? requests.get(destination.name) : undefined;
    if (answered && --answered.unanswered === 0) requests.delete(destination.name);
    // A subscriber need not answer a publication, and a forwarded request is still its first sender's.
    if (!replyTo || !isTemporary(replyTo) || isTopic(destination) || isTemporary(destination) || connection.own) return;
    const earlier = requests.get(replyTo.name);
    if (message.originalDestination || (earlier && earlier.requester !== connection)) return;
    requests.set(replyTo.name, {
      messageId: message.id,
      destination,
      requester: connection,
      sentAt: message.brokerInTime,
      unanswered: (earlier?.unanswered ?? 0) + 1,
    });
  };

  return {
    on: {
      enqueued: onEnqueued,
      disconnected: ({ connection, cause }) => cause !== undefined && lost.add(connection),
      'consumer-closed': ({ consumer }) => onClosed(consumer),
      dispatched({ message, delivery }) {
        const id = waiting.size > 0 ? waiting.get(delivery.key) : undefined;
        if (id !== undefined && waiting.delete(delivery.key)) findings.forget(id);
        const request = message.replyTo && requests.get(message.replyTo.name);
        if (!request || delivery.consumer!.browser || delivery.consumer!.connection.own) return;
        request.responder = delivery.consumer!.connection;
        reportIfAbandoned(message.replyTo.name, request, false);
      },
      'destination-removed'({ destination }) {
        if (!isTemporary(destination)) return;
        const { name } = destination;
        // A requester that never listened there wanted no reply.
        if (!gaveUp.delete(name)) requests.delete(name);
        const request = requests.get(name);
        if (!request) return;
        request.leftAt = clock.now();
        // Whether the connection was lost is told only after its temporary destinations have gone.
        if (request.responder) clock.soon(() => reportIfAbandoned(name, request, true));
      },
    },
  };
}
