import { decodeBody, encodeBody } from '../../../jms/body';
import { asBuffer } from '../../../jms/bytes';
import {
  type Destination,
  type DestinationKind,
  isComposite,
  isTopic,
  isWildcard,
  membersOf,
} from '../../../jms/destination';
import { createMessage, DEFAULT_PRIORITY, type Message, type MessageId } from '../../../jms/message';
import { decodeProperties, encodeProperties } from '../../../jms/properties';
import { formatValue, string } from '../../../jms/values';
import { listingAvoidsCreation } from '../looking';
import type { LookOptions, ServerInfo } from '../messaging';
import type { Frame, Headers } from './frames';

/** Those of a MESSAGE frame that are not properties. */
const MESSAGE_HEADERS = new Set(
  `ack content-length correlation-id destination expires message-id original-destination persistent priority
   redelivered reply-to subscription timestamp type JMSXGroupID JMSXGroupSeq JMSXUserID`.split(/\s+/),
);

/** A property cannot be sent under one of these names. */
export const RESERVED_HEADERS = new Set([
  ...MESSAGE_HEADERS,
  ...['amq-msg-type', 'browser', 'destination-type', 'receipt', 'transaction', 'transformation'],
]);

const PREFIXES: Record<DestinationKind, string> = {
  queue: '/queue/',
  topic: '/topic/',
  'temp-queue': '/remote-temp-queue/',
  'temp-topic': '/remote-temp-topic/',
};

/** A STOMP client never learns the real name of its own temporary queue, so the queue goes by the client's name. */
export const OWN_TEMPORARY_QUEUE = '/temp-queue/';

function pathOf(destination: Destination): string {
  if (destination.kind === 'temp-queue' && destination.name.startsWith(OWN_TEMPORARY_QUEUE)) return destination.name;
  return membersOf(destination)
    .map(({ kind, name }) => PREFIXES[kind] + name)
    .join(',');
}

function destinationAt(path: string | undefined): Destination | null {
  if (path?.startsWith(OWN_TEMPORARY_QUEUE)) return { kind: 'temp-queue', name: path };
  for (const [kind, prefix] of Object.entries(PREFIXES) as [DestinationKind, string][]) {
    if (path?.startsWith(prefix)) return { kind, name: path.slice(prefix.length) };
  }
  return null;
}

/** Artemis would take Classic's prefix for part of the name. */
function addressing(destination: Destination, server: ServerInfo | undefined, typeHeader: string): Headers {
  if (server?.product !== 'ActiveMQ Artemis') return { destination: pathOf(destination) };
  return { destination: destination.name, [typeHeader]: isTopic(destination) ? 'MULTICAST' : 'ANYCAST' };
}

export function subscriptionHeaders(
  destination: Destination,
  selector: string | undefined,
  server: ServerInfo,
): Headers {
  // Classic rewrites a plain `selector`: it then matches other messages than in JMS, and wipes a durable backlog.
  const name = server.product === 'ActiveMQ Classic' ? 'activemq.selector' : 'selector';
  return { ...addressing(destination, server, 'subscription-type'), [name]: selector?.trim() ? selector : undefined };
}

export function lookingHeaders(destination: Destination, options: LookOptions, server: ServerInfo): Headers {
  const headers = subscriptionHeaders(destination, options.selector, server);
  const asList = options.mayNotExist && listingAvoidsCreation(destination, server);
  return asList ? { ...headers, destination: `${headers.destination},${headers.destination}` } : headers;
}

export function headersOf(message: Message, server: ServerInfo | undefined): Headers {
  const properties = Array.from(decodeProperties(message), ([name, value]) => [name, formatValue(value)] as const);
  return {
    ...Object.fromEntries(properties),
    ...addressing(message.destination, server, 'destination-type'),
    persistent: String(message.persistent),
    priority: String(message.priority),
    timestamp: String(message.timestamp),
    expires: message.expiration ? String(message.expiration) : undefined,
    'correlation-id': message.correlationId ?? undefined,
    'reply-to': message.replyTo ? pathOf(message.replyTo) : undefined,
    type: message.type ?? undefined,
    JMSXGroupID: message.groupId ?? undefined,
    JMSXGroupSeq: message.groupSequence ? String(message.groupSequence) : undefined,
  };
}

export function bodyOf(message: Message): string | Uint8Array {
  const body = decodeBody(message);
  return body.type === 'bytes' ? body.bytes : body.type === 'text' ? (body.text ?? '') : '';
}

export function textId(text: string): MessageId {
  return { producerId: { connectionId: text, sessionId: 0, value: 0 }, sequence: 0, brokerSequence: 0, text };
}

/** A property named like a header has replaced that header, so nothing here may rely on a header's form. */
export function messageIn({ headers, body }: Frame, subscribed: Destination): Message {
  const number = (name: string, otherwise: number): number => {
    const text = headers.get(name) ?? '';
    return /^\d{1,19}$/.test(text) ? Number(text) : otherwise;
  };
  const path = headers.get('destination');
  const named = destinationAt(path) ?? { kind: subscribed.kind, name: path ?? subscribed.name };
  const properties = [...headers].filter(([name]) => !MESSAGE_HEADERS.has(name));
  const isBytes = headers.has('content-length');
  return createMessage({
    id: textId(headers.get('message-id') ?? ''),
    destination: isWildcard(subscribed) || isComposite(subscribed) ? named : subscribed,
    persistent: headers.get('persistent') === 'true',
    priority: Math.min(number('priority', DEFAULT_PRIORITY), 9),
    timestamp: number('timestamp', 0),
    expiration: number('expires', 0),
    correlationId: headers.get('correlation-id'),
    replyTo: destinationAt(headers.get('reply-to')),
    type: headers.get('type'),
    redeliveries: headers.get('redelivered') === 'true' ? 1 : 0,
    groupId: headers.get('JMSXGroupID'),
    groupSequence: number('JMSXGroupSeq', 0),
    userId: headers.get('JMSXUserID'),
    originalDestination: destinationAt(headers.get('original-destination')),
    properties: encodeProperties(new Map(properties.map(([name, value]) => [name, string(value)]))),
    ...encodeBody(isBytes ? { type: 'bytes', bytes: body } : { type: 'text', text: asBuffer(body).toString() }),
  });
}

/** A message may have a property named `browser`, so both signs are needed. */
export const endsBrowse = ({ headers }: Frame): boolean =>
  headers.get('browser') === 'end' && headers.get('message-id') === '0';
