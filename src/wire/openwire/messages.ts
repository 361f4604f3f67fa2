import { ByteReader, ByteWriter, malformed } from '../../jms/bytes';
import type { Destination } from '../../jms/destination';
import { type BodyType, type Message, payloadSize, type ProducerId } from '../../jms/message';
import { type Command, OPENWIRE_VERSION, type OutgoingCommand } from './commands';
import { inOpenWireFormat, isInOpenWireFormat } from './conversion';
import * as f from './fields';
import { brokerPath, readByLayout, type LayoutCommand, writeByLayout } from './layouts';
import { RepeatedStart } from './repeated-start';

// Messages are read and written without the layout table: they are most of the traffic, and their wire form differs
// from our `Message`.

const FIRST_MESSAGE_TYPE = 23;
const BODY_TYPES: BodyType[] = ['none', 'bytes', 'map', 'object', 'stream', 'text', 'blob'];

export function isMessageType(type: number): boolean {
  return type >= FIRST_MESSAGE_TYPE && type < FIRST_MESSAGE_TYPE + BODY_TYPES.length;
}

export type DecodedMessage = Command<'Message'> & { groupFirstForConsumer: boolean };

export interface MessageStart extends Pick<Command<'Message'>, 'commandId' | 'responseRequired' | 'transactionId'> {
  producerId: ProducerId | null;
  destination: Destination;
}

/** Reads only the fields that come before any large one, which is enough to refuse an oversized send. */
export function readMessageStart(r: ByteReader): MessageStart {
  return {
    commandId: r.int(),
    responseRequired: r.boolean(),
    producerId: f.producerId.read(r),
    destination: f.present(f.destination.read(r), 'destination'),
    transactionId: f.transactionId.read(r),
  };
}

/** Reads what follows the type byte. Body and properties are views of the reader's bytes. */
export function readMessage(r: ByteReader, type: number, version: number): DecodedMessage {
  const bodyType = BODY_TYPES[type - FIRST_MESSAGE_TYPE];
  if (!bodyType) throw f.unexpected(type, 'a message');
  const { commandId, responseRequired, producerId, destination, transactionId } = readMessageStart(r);
  const originalDestination = f.destination.read(r);
  const id = f.present(f.messageId.read(r, version), 'message id');
  const originalTransactionId = f.transactionId.read(r);
  const groupId = f.string.read(r);
  const groupSequence = r.int();
  const correlationId = f.string.read(r);
  const persistent = r.boolean();
  const expiration = r.long();
  const priority = r.byte();
  const replyTo = f.destination.read(r);
  const timestamp = f.long.read(r);
  const jmsType = f.string.read(r);
  const content = f.bytes.read(r);
  const properties = f.bytes.read(r);
  const dataStructure = r.boolean() ? readDataStructureBytes(r, version) : null;
  f.consumerId.read(r); // targetConsumerId
  const compressed = r.boolean();
  const redeliveries = r.int();
  brokerPath.read(r);
  r.skip(8); // arrival
  const userId = f.string.read(r);
  r.skip(2); // receivedByDFBridge, droppable
  brokerPath.read(r); // cluster
  const brokerInTime = f.long.read(r);
  r.skip(8); // brokerOutTime
  const groupFirstForConsumer = version >= 10 && r.boolean();
  const blob =
    bodyType === 'blob' ? { url: f.string.read(r), mimeType: f.string.read(r), deletedByBroker: r.boolean() } : null;
  const message: Message = {
    id,
    destination,
    persistent,
    priority,
    timestamp,
    expiration,
    correlationId,
    replyTo,
    type: jmsType,
    redeliveries,
    groupId,
    groupSequence,
    userId,
    originalDestination,
    transactionId: transactionId ?? originalTransactionId,
    brokerInTime,
    properties,
    bodyType,
    content,
    compressed,
    bodyFormat: undefined,
    dataStructure,
    blob,
  };
  return {
    command: 'Message',
    commandId,
    responseRequired,
    producerId: producerId ?? id.producerId,
    transactionId,
    message,
    groupFirstForConsumer,
  };
}

/** What a send or a dispatch adds to the message itself. */
export type Envelope = Omit<OutgoingCommand<'Message'>, 'command' | 'message' | 'producerId'> & {
  groupFirstForConsumer?: boolean;
  /** The message's id has its producer too. Null leaves this copy out. */
  producerId?: ProducerId | null | undefined;
};

/** Writes the type byte and the fields. */
export function writeMessage(w: ByteWriter, message: Message, envelope: Envelope, version: number): void {
  writeUnconverted(w, inOpenWireFormat(message), envelope, version);
}

function writeUnconverted(w: ByteWriter, message: Message, envelope: Envelope, version: number): void {
  writeMessageStart(w, message, envelope, version);
  writeMessageRest(w, message, message.id.brokerSequence, 0, envelope.groupFirstForConsumer ?? false, version);
}

/** Writes a message up to the two sequence numbers that end its id: the part that a producer's messages share. */
export function writeMessageStart(w: ByteWriter, message: Message, envelope: Envelope, version: number): void {
  w.byte(FIRST_MESSAGE_TYPE + BODY_TYPES.indexOf(message.bodyType));
  w.int(envelope.commandId ?? 0);
  w.boolean(envelope.responseRequired ?? false);
  f.producerId.write(w, envelope.producerId === undefined ? message.id.producerId : envelope.producerId);
  f.destination.write(w, message.destination);
  f.transactionId.write(w, envelope.transactionId);
  f.destination.write(w, message.originalDestination);
  f.messageId.write(w, message.id, version);
  w.length -= 16;
}

export function writeMessageRest(
  w: ByteWriter,
  message: Message,
  brokerSequence: number,
  brokerOutTime: number,
  groupFirstForConsumer: boolean,
  version: number,
): void {
  w.long(message.id.sequence);
  w.long(brokerSequence);
  w.boolean(false); // originalTransactionId
  f.string.write(w, message.groupId);
  w.int(message.groupSequence);
  f.string.write(w, message.correlationId);
  w.boolean(message.persistent);
  w.long(message.expiration);
  w.byte(message.priority);
  f.destination.write(w, message.replyTo);
  w.long(message.timestamp);
  f.string.write(w, message.type);
  w.boolean(message.content !== null);
  if (message.content) {
    w.int(message.content.length);
    w.body(message.content);
  }
  f.bytes.write(w, message.properties);
  w.boolean(message.dataStructure !== null);
  if (message.dataStructure) w.bytes(dataStructureFor(version, message.dataStructure));
  w.boolean(false); // targetConsumerId
  w.boolean(message.compressed);
  w.int(message.redeliveries);
  w.boolean(false); // brokerPath
  w.long(0); // arrival
  f.string.write(w, message.userId);
  w.short(0); // receivedByDFBridge, droppable
  w.boolean(false); // cluster
  w.long(message.brokerInTime);
  w.long(brokerOutTime);
  if (version >= 10) w.boolean(groupFirstForConsumer);
  if (message.bodyType === 'blob') {
    f.string.write(w, message.blob?.url);
    f.string.write(w, message.blob?.mimeType);
    w.boolean(message.blob?.deletedByBroker ?? false);
  }
}

/** Follows an encoded message whose body is in Artemis Core's format. */
const CORE_BODY = 1;

/** A message alone, as the store and the control socket carry it. Its body and properties keep their format. */
export function encodeMessage(message: Message): Buffer {
  const writer = new ByteWriter(512 + payloadSize(message));
  writeUnconverted(writer, message, { transactionId: message.transactionId }, OPENWIRE_VERSION);
  return finish(writer, message);
}

const headStart = new RepeatedStart((w, message) =>
  writeMessageStart(w, message, { transactionId: message.transactionId, producerId: null }, OPENWIRE_VERSION),
);

/** As `encodeMessage`, without the body. */
export function encodeHead(message: Message): Buffer {
  const writer = new ByteWriter(320 + (message.properties?.length ?? 0));
  headStart.write(writer, message);
  writeMessageRest(writer, { ...message, content: null }, message.id.brokerSequence, 0, false, OPENWIRE_VERSION);
  return finish(writer, message);
}

function finish(writer: ByteWriter, message: Message): Buffer {
  if (message.bodyFormat === 'core') writer.byte(CORE_BODY);
  return writer.finish();
}

export function decodeMessage(bytes: Uint8Array): Message {
  const reader = new ByteReader(bytes);
  const { message } = readMessage(reader, reader.byte(), OPENWIRE_VERSION);
  if (bytes[reader.offset] === CORE_BODY) (message as { bodyFormat?: 'core' }).bodyFormat = 'core';
  return message;
}

/** The subject of an advisory: a command, the id of a producer or consumer, or the message concerned. */
export type DataStructure = Command | { command: 'Id' };

let nestedMessages = 0;

function readDataStructure(r: ByteReader, version: number): DataStructure {
  const type = r.byte();
  if (isMessageType(type)) {
    // Real nesting goes no deeper than an advisory about an advisory.
    if (nestedMessages >= 4) throw malformed('Messages are nested more than 4 deep.');
    nestedMessages++;
    try {
      return readMessage(r, type, version);
    } finally {
      nestedMessages--;
    }
  }
  const command = readByLayout(r, type, version);
  if (command) return command;
  r.offset -= 2;
  f.objectId.read(r);
  return { command: 'Id' };
}

/** A message holds its data structure in our own version, whichever version it arrived in. */
function readDataStructureBytes(r: ByteReader, version: number): Uint8Array {
  const start = r.offset;
  const subject = readDataStructure(r, version);
  const bytes = r.buffer.subarray(start, r.offset);
  return version >= 10 ? bytes : rewritten(subject, bytes, OPENWIRE_VERSION);
}

function dataStructureFor(version: number, bytes: Uint8Array): Uint8Array {
  const message = isMessageType(bytes[0]!) ? decodeMessage(bytes) : undefined;
  if (!message || isInOpenWireFormat(message))
    return version >= 10 ? bytes : rewritten(dataStructureOf(bytes), bytes, version);
  const writer = new ByteWriter();
  writeMessage(writer, message, { transactionId: message.transactionId }, version);
  return writer.finish();
}

/** Encodes `subject` for another version. `bytes` serve as they are, unless its layout depends on the version. */
function rewritten(subject: DataStructure, bytes: Uint8Array, version: number): Uint8Array {
  const writer = new ByteWriter();
  switch (subject.command) {
    case 'Message':
      writeMessage(writer, subject.message, subject, version);
      return writer.finish();
    case 'ConsumerInfo':
    case 'MessageAck':
    case 'MessagePull':
      writeByLayout(writer, subject, version);
      return writer.finish();
    default:
      return bytes;
  }
}

function dataStructureOf(bytes: Uint8Array): DataStructure {
  return readDataStructure(new ByteReader(Buffer.concat([Buffer.of(1), bytes]), 1), OPENWIRE_VERSION);
}

export function decodeDataStructure({ dataStructure }: Message): DataStructure | undefined {
  return dataStructure ? dataStructureOf(dataStructure) : undefined;
}

export function encodeDataStructure(command: LayoutCommand): Uint8Array {
  const writer = new ByteWriter();
  writeByLayout(writer, command, OPENWIRE_VERSION);
  return writer.finish();
}
