import { escapePart, subscriptionQueueName } from './artemis-names';
import type { BacklogId } from './broker-state';
import { type Destination, isTopic } from './destination';
import type { Message } from './message';
import { type DurableId, NOT_DURABLE } from './overview';
import { decodeProperties } from './properties';
import { long, string, type TypedValue } from './values';

// Artemis's properties that say where a dead letter or a diverted copy comes from.

const ADDRESS = '_AMQ_ORIG_ADDRESS';
const QUEUE = '_AMQ_ORIG_QUEUE';
const MESSAGE_ID = '_AMQ_ORIG_MESSAGE_ID';
const ROUTING_TYPE = '_AMQ_ORIG_ROUTING_TYPE';
const ACTUAL_EXPIRY = '_AMQ_ACTUAL_EXPIRY';
const [MULTICAST, ANYCAST] = [0, 1];

type Marks = Record<string, TypedValue | undefined>;

/** Removes the properties, when given to `withProperties`. */
export const NO_ORIGIN: Marks = Object.fromEntries(
  [ADDRESS, QUEUE, MESSAGE_ID, ROUTING_TYPE, ACTUAL_EXPIRY].map((name) => [name, undefined]),
);

/** `queueName` is the queue or the divert that the message leaves. */
export function originMarks(message: Message, from: Destination, queueName?: string, expiredAt?: number): Marks {
  return {
    [ADDRESS]: string(from.name),
    [QUEUE]: queueName === undefined ? undefined : string(queueName),
    [MESSAGE_ID]: long(message.id.brokerSequence),
    [ROUTING_TYPE]: { type: 'byte', value: isTopic(from) ? MULTICAST : ANYCAST },
    [ACTUAL_EXPIRY]: expiredAt === undefined ? undefined : long(expiredAt),
  };
}

/** The name of the queue in which Artemis would keep this backlog. */
export function queueNameOf(backlog: BacklogId): string | undefined {
  if (backlog.kind === 'queue') return backlog.destination.name;
  if (backlog.kind === 'subscriber')
    return ['nonDurable', backlog.connectionId, 'subscriber', backlog.consumerId].map(escapePart).join('.');
  if (backlog.kind !== 'durable') return undefined;
  const { clientId, name } = backlog;
  const durable = !name.endsWith(NOT_DURABLE);
  return subscriptionQueueName({ clientId, name: durable ? name : name.slice(0, -NOT_DURABLE.length), durable });
}

export interface Origin {
  /** The queue that the message was in, or the topic that it was published to. */
  destination: Destination;
  /** Set if the message was in a named subscription. */
  subscription: DurableId | undefined;
}

export function originOf(message: Message): Origin | undefined {
  const properties = decodeProperties(message);
  const [address, queue, routingType] = [ADDRESS, QUEUE, ROUTING_TYPE].map((name) => properties.get(name));
  if (address?.type !== 'string') return undefined;
  const queueName = queue?.type === 'string' ? queue.value : undefined;
  // STOMP carries the routing type as text.
  const isMulticast = routingType && 'value' in routingType && String(routingType.value) === String(MULTICAST);
  if (!isMulticast)
    return { destination: { kind: 'queue', name: queueName ?? address.value }, subscription: undefined };
  return { destination: { kind: 'topic', name: address.value }, subscription: subscriptionNamed(queueName ?? '') };
}

/** The name of the queue in which Artemis kept a dead letter before. */
export function originQueueOf(message: Message): string | undefined {
  const queue = decodeProperties(message).get(QUEUE);
  return queue?.type === 'string' ? queue.value : undefined;
}

/** Selects this dead letter on Artemis. */
export function originSelectorOf(message: Message): string {
  const id = decodeProperties(message).get(MESSAGE_ID);
  const queue = (originQueueOf(message) ?? '').replaceAll("'", "''");
  return `${MESSAGE_ID} = ${id?.type === 'long' ? id.value : -1} AND ${QUEUE} = '${queue}'`;
}

/** Artemis names the queue of a plain subscriber by a UUID. */
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function subscriptionNamed(queueName: string): DurableId | undefined {
  const parts = (queueName.match(/(?:\\.|[^.\\])+/gs) ?? []).map((part) => part.replace(/\\(.)/gs, '$1'));
  const suffix = parts.length > 1 && parts[0] === 'nonDurable' ? NOT_DURABLE : '';
  if (suffix) parts.shift();
  if (parts.length === 0 || parts.length > 2 || UUID.test(queueName)) return undefined;
  return { clientId: parts.length === 2 ? parts[0]! : '', name: parts.at(-1)! + suffix };
}
