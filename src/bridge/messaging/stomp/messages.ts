import { type Destination, isComposite, isTopic, isWildcard } from '../../../jms/destination';
import { createMessage, type Message } from '../../../jms/message';
import { formatPath, parsePath, PREFIXES } from '../../../wire/stomp/destinations';
import { readBody, readHeaders, textId, type ValueReader, writeHeaders } from '../../../wire/stomp/messages';
import { listingAvoidsCreation } from '../browse-checks';
import type { BrowseOptions, ServerInfo } from '../messaging';
import type { Frame, Headers } from './frames';

// The client's side of the mapping in wire/stomp: it tolerates bad values, and addresses Artemis in its own way.

/** A STOMP client never learns the real name of its own temporary queue, so the queue goes by the client's name. */
export const OWN_TEMPORARY_QUEUE = PREFIXES['temp-queue'].alias;

function pathOf(destination: Destination): string {
  return formatPath(destination, ({ kind, name }) =>
    kind === 'temp-queue' && name.startsWith(OWN_TEMPORARY_QUEUE) ? name : undefined,
  );
}

function destinationAt(path: string): Destination | undefined {
  return path.startsWith(OWN_TEMPORARY_QUEUE) ? { kind: 'temp-queue', name: path } : parsePath(path);
}

/** Artemis would take Classic's prefix for part of the name. */
function addressing(
  destination: Destination,
  server: ServerInfo | undefined,
  typeHeader: string,
): Record<string, string> {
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

export function browseHeaders(destination: Destination, options: BrowseOptions, server: ServerInfo): Headers {
  const headers = subscriptionHeaders(destination, options.selector, server);
  const asList = options.mayNotExist && listingAvoidsCreation(destination, server);
  return asList ? { ...headers, destination: `${headers.destination},${headers.destination}` } : headers;
}

export function headersOf(message: Message, server: ServerInfo | undefined): Headers {
  const target = addressing(message.destination, server, 'destination-type');
  return Object.fromEntries(writeHeaders('SEND', message, target, pathOf));
}

/** On ActiveMQ, a property named like a header replaces that header, so a header may hold any text. */
const TOLERANT_READER: ValueReader = {
  text: (value) => value,
  number: (value) => (/^\d{1,19}$/.test(value) ? Number(value) : undefined),
  destination: destinationAt,
  keepsPassedOver: false,
};

export function messageIn(frame: Frame, subscribed: Destination): Message {
  const path = frame.headers.get('destination');
  const named = destinationAt(path ?? '') ?? { kind: subscribed.kind, name: path ?? subscribed.name };
  return createMessage({
    id: textId(''),
    destination: isWildcard(subscribed) || isComposite(subscribed) ? named : subscribed,
    ...readHeaders('MESSAGE', frame.headers, TOLERANT_READER),
    ...readBody(frame),
  });
}

/** A message may have a property named `browser`, so both signs are needed. */
export const endsBrowse = ({ headers }: Frame): boolean =>
  headers.get('browser') === 'end' && headers.get('message-id') === '0';
