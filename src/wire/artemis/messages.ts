import { decodeBodyOrBytes, encodeCoreBody, type EncodedBody } from '../../jms/body';
import { asBuffer, ByteReader, malformed, modifiedUtf8Length, stringTooLong } from '../../jms/bytes';
import { changeCoreProperties, HEADER_ENTRIES, type HeaderEntry, skipName } from '../../jms/core-format/properties';
import { readEntryCount, readValue, skipValue, TAG } from '../../jms/core-format/values';
import { type Destination, type DestinationKind, formatDestination, isTopic } from '../../jms/destination';
import { priorityOf } from '../../jms/dispatch-policy';
import { limits } from '../../jms/limits';
import type { BodyType, Message, MessageId, TransactionId } from '../../jms/message';
import { decodeProperties, hasCoreProperties } from '../../jms/properties';
import { JOB_ID } from '../../jms/schedule';
import { formatValue, int, long, string, type TypedValue } from '../../jms/values';
import type { MessageIds } from './message-ids';
import type { CoreMessage } from './message-layout';
import { RoutingType } from './packets';

// Between a Core message and our `Message`. Core keeps most JMS headers among the properties. They are copied into the
// message's fields on the way in, and the properties are encoded anew on the way out only if the two no longer agree.

/** By Core's type number. */
const BODY_TYPES: (BodyType | undefined)[] = ['none', undefined, 'object', 'text', 'bytes', 'map', 'stream'];

/** What a Core message has among its properties. */
export interface EntryHeaders {
  routingType: number | undefined;
  correlationId: string | null;
  type: string | null;
  replyTo: string | null;
  groupId: string | null;
  groupSequence: number;
  userId: string | null;
  compressed: boolean;
  /** The size that the sender states for a compressed body. */
  inflatedBytes: number;
  /** The message has a delivery time and the scheduler's mark, which a Core client must neither see nor set. */
  hasJobId: boolean;
}

const ZLIB_FIRST_BYTE = 0x78;
const DELIVERY_TIME_NAME = Buffer.from('_AMQ_SCHED_DELIVERY', 'utf16le');
const JOB_ID_NAME = Buffer.from(JOB_ID, 'utf16le');

/** Throws if a header or a property's name is too long for the other protocols and the store. */
export function readEntryHeaders(properties: Uint8Array | null): EntryHeaders {
  const found: EntryHeaders = {
    routingType: undefined,
    correlationId: null,
    type: null,
    replyTo: null,
    groupId: null,
    groupSequence: 0,
    userId: null,
    compressed: false,
    inflatedBytes: 0,
    hasJobId: false,
  };
  if (!properties) return found;
  let hasJobId = false;
  const r = new ByteReader(properties);
  for (let left = readEntryCount(r); left > 0; left--) {
    const nameStart = r.offset + 4;
    const name = skipName(r);
    if (name === '_AMQ_ROUTING_TYPE' && r.buffer[r.offset] === TAG.byte) {
      r.skip(1);
      found.routingType = r.byte();
    } else if (name && name !== '__AMQ_CID') {
      setHeader(found, name, readValue(r));
    } else {
      const length = r.offset - nameStart;
      if (length === JOB_ID_NAME.length) hasJobId ||= JOB_ID_NAME.compare(r.buffer, nameStart, r.offset) === 0;
      if (length > limits.stringBytes / 2) checkLength(r.buffer.toString('utf16le', nameStart, r.offset));
      skipValue(r);
    }
  }
  found.hasJobId = hasJobId && r.buffer.includes(DELIVERY_TIME_NAME);
  return found;
}

function setHeader(found: EntryHeaders, name: HeaderEntry, typed: TypedValue): void {
  if (typed.type === 'null') return;
  // As in ActiveMQ Classic, a correlation id that is set as bytes is their UTF-8 text.
  const text = checkLength(typed.type === 'bytes' ? asBuffer(typed.value).toString() : formatValue(typed));
  if (name === 'JMSCorrelationID') found.correlationId = text;
  else if (name === 'JMSType') found.type = text;
  else if (name === 'JMSReplyTo') found.replyTo = text;
  else if (name === '_AMQ_GROUP_ID') found.groupId = text;
  else if (name === '_AMQ_GROUP_SEQUENCE') found.groupSequence = Number(text) | 0;
  else if (name === '_AMQ_VALIDATED_USER') found.userId = text;
  else if (name === '_AMQ_LARGE_COMPRESSED') found.compressed = text === 'true';
  else if (name === '_AMQ_LARGE_SIZE') found.inflatedBytes = Number(text);
}

export function checkLength(text: string): string {
  const bytes = text.length > limits.stringBytes / 3 ? modifiedUtf8Length(text) : 0;
  if (bytes <= limits.stringBytes) return text;
  throw stringTooLong(text, bytes);
}

const DESTINATION_URL = /^(queue|topic|temp-queue|temp-topic):\/\/(.*)$/s;

function parseReplyTo(text: string): Destination {
  const [, kind = 'queue', name = text] = DESTINATION_URL.exec(text) ?? [];
  return { kind: kind as DestinationKind, name };
}

/** What the server adds to a message that it receives. */
export interface Arrival {
  id: MessageId;
  destination: Destination;
  transactionId: TransactionId | null;
}

export function fromCoreMessage(core: CoreMessage, found: EntryHeaders, arrival: Arrival, ids: MessageIds): Message {
  const bodyType = BODY_TYPES[core.type];
  if (!bodyType) throw malformed(`Core messages of type ${core.type} are not supported, only those of JMS.`);
  // The 2.19 client leaves the mark on a message that it has inflated and sends on.
  const compressed = found.compressed && core.body?.[0] === ZLIB_FIRST_BYTE;
  return {
    id: arrival.id,
    destination: arrival.destination,
    persistent: core.durable,
    priority: core.priority,
    timestamp: core.timestamp,
    expiration: core.expiration,
    correlationId: found.correlationId && ids.fromAlias(found.correlationId),
    replyTo: found.replyTo === null ? null : parseReplyTo(found.replyTo),
    type: found.type,
    redeliveries: 0,
    groupId: found.groupId,
    groupSequence: found.groupSequence,
    userId: found.userId,
    originalDestination: null,
    transactionId: arrival.transactionId,
    brokerInTime: 0,
    properties: propertiesOf(core, found, arrival.destination),
    bodyType,
    content: core.body,
    compressed,
    // Plain bytes are the same in both formats.
    bodyFormat: bodyType === 'bytes' && !compressed ? undefined : 'core',
    dataStructure: null,
    blob: null,
  };
}

/** The broker knows a Core client's message by the format of its properties, so it gets some if it has none. */
function propertiesOf({ properties }: CoreMessage, found: EntryHeaders, destination: Destination): Uint8Array | null {
  if (properties && !found.hasJobId) return properties;
  const changes = new Map<string, TypedValue | undefined>([[JOB_ID, undefined]]);
  return changeCoreProperties(
    properties,
    changes.set('_AMQ_ROUTING_TYPE', { type: 'byte', value: routingTypeOf(destination) }),
  );
}

/** `messageId` is the number that the client will acknowledge. */
export function toCoreMessage(message: Message, messageId: number, ids: MessageIds): CoreMessage {
  const own = hasCoreProperties(message) ? message.properties : null;
  const found = readEntryHeaders(own);
  // This goes first, since it makes the alias that a correlation id may need.
  const userId = ids.uuidOf(message.id);
  const { bodyType, content, compressed } = bodyOf(message, found);
  const agrees = own !== null && found.compressed === compressed && hasHeaders(found, message, ids);
  return {
    body: content,
    messageId,
    address: message.destination.name,
    userId,
    type: Math.max(0, BODY_TYPES.indexOf(bodyType)),
    durable: message.persistent,
    expiration: message.expiration,
    timestamp: message.timestamp,
    // The client indexes its buffer by priority, and other protocols can carry any byte.
    priority: priorityOf(message),
    properties: agrees ? own : encodeEntries(message, found, compressed, ids),
  };
}

/** A client inflates a body only with the size that its sender put among the properties. */
function bodyOf(message: Message, found: EntryHeaders): EncodedBody {
  const asItIs = message.compressed
    ? message.bodyFormat === 'core' && found.compressed
    : message.bodyFormat === 'core' || message.bodyType === 'bytes';
  return asItIs ? message : encodeCoreBody(decodeBodyOrBytes(message));
}

const routingTypeOf = (destination: Destination): number =>
  isTopic(destination) ? RoutingType.multicast : RoutingType.anycast;

const hasCorrelationId = ({ correlationId }: EntryHeaders, message: Message, ids: MessageIds): boolean =>
  correlationId === message.correlationId ||
  (correlationId !== null && ids.fromAlias(correlationId) === message.correlationId);

function hasHeaders(found: EntryHeaders, message: Message, ids: MessageIds): boolean {
  return (
    !found.hasJobId &&
    found.routingType === routingTypeOf(message.destination) &&
    found.type === message.type &&
    found.groupId === message.groupId &&
    found.groupSequence === message.groupSequence &&
    found.userId === message.userId &&
    found.replyTo === (message.replyTo && formatDestination(message.replyTo)) &&
    hasCorrelationId(found, message, ids)
  );
}

function encodeEntries(message: Message, found: EntryHeaders, compressed: boolean, ids: MessageIds): Uint8Array | null {
  const isCore = hasCoreProperties(message);
  const changes: Map<string, TypedValue | undefined> = isCore
    ? new Map<string, TypedValue>()
    : decodeProperties(message);
  const setText = (name: HeaderEntry, text: string | null): void =>
    void changes.set(name, text === null ? undefined : string(text));
  // A property of another protocol must not pass for one of Core's headers.
  if (!isCore) for (const name of HEADER_ENTRIES) changes.delete(name);
  if (found.hasJobId) changes.set(JOB_ID, undefined);
  if (found.compressed && !compressed)
    changes.set('_AMQ_LARGE_COMPRESSED', undefined).set('_AMQ_LARGE_SIZE', undefined);
  const { correlationId, replyTo, groupSequence } = message;
  if (!hasCorrelationId(found, message, ids)) setText('JMSCorrelationID', correlationId && ids.toAlias(correlationId));
  setText('JMSType', message.type);
  setText('JMSReplyTo', replyTo && formatDestination(replyTo));
  setText('_AMQ_GROUP_ID', message.groupId);
  setText('_AMQ_VALIDATED_USER', message.userId);
  if (groupSequence !== found.groupSequence) changes.set('_AMQ_GROUP_SEQUENCE', int(groupSequence));
  changes.set('_AMQ_ROUTING_TYPE', { type: 'byte', value: routingTypeOf(message.destination) });
  return changeCoreProperties(isCore ? message.properties : null, changes);
}

/** The message of a compressed large send, once its chunks are joined. Its reader needs the inflated size. */
export function withInflatedSize(core: CoreMessage, size: number): CoreMessage {
  return { ...core, properties: changeCoreProperties(core.properties, new Map([['_AMQ_LARGE_SIZE', long(size)]])) };
}

/** Tells a client that has sent ForceDelivery that nothing more is there for it now. */
export function forcedDeliveryMarker(queueName: string, sequence: number): CoreMessage {
  return {
    body: null,
    messageId: 0,
    address: queueName,
    userId: null,
    type: 0,
    durable: false,
    expiration: 0,
    timestamp: 0,
    // The client sorts its buffer by priority, and must find this after every real message.
    priority: 0,
    properties: changeCoreProperties(null, new Map([['_hornetq.forced.delivery.seq', long(sequence)]])),
  };
}
