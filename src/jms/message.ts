import type { Destination } from './destination';

export type BodyType = 'none' | 'text' | 'bytes' | 'map' | 'stream' | 'object' | 'blob';

/** A Java long: a number where that is exact, else a bigint. The two compare with each other. */
export type Long = number | bigint;

export interface ProducerId {
  readonly connectionId: string;
  readonly sessionId: number;
  readonly value: number;
}

export interface MessageId {
  readonly producerId: ProducerId;
  readonly sequence: number;
  /** Set by the broker that delivers the message; an acknowledgement hands it back. */
  readonly brokerSequence: number;
  /** Shown in place of the parts above, when another protocol chose the id. */
  readonly text: string | null;
}

export type TransactionId =
  | { kind: 'local'; value: number; connectionId: string }
  | { kind: 'xa'; formatId: number; globalId: Uint8Array; branchQualifier: Uint8Array };

/**
 * A message of any protocol. The body and the properties stay the bytes they arrived in, in OpenWire's format or in
 * that of Artemis Core; `body.ts` and `properties.ts` read and write them.
 */
export interface Message {
  readonly id: MessageId;
  readonly destination: Destination;
  readonly persistent: boolean;
  readonly priority: number;
  /** Epoch milliseconds; 0 if the producer disabled timestamps. */
  readonly timestamp: number;
  /** Epoch milliseconds; 0 for never. */
  readonly expiration: Long;
  readonly correlationId: string | null;
  readonly replyTo: Destination | null;
  readonly type: string | null;
  /** JMSRedelivered is `redeliveries > 0`, and JMSXDeliveryCount is one more than this. */
  readonly redeliveries: number;
  /** JMSXGroupID, JMSXGroupSeq and JMSXUserID travel as headers, not as properties. */
  readonly groupId: string | null;
  readonly groupSequence: number;
  readonly userId: string | null;
  /** Where a dead letter, or a copy made for a composite or virtual destination, was first sent. */
  readonly originalDestination: Destination | null;
  /** JMSXProducerTXID: the transaction that the message was sent in. */
  readonly transactionId: TransactionId | null;
  readonly brokerInTime: number;
  /** These bytes tell their own format. */
  readonly properties: Uint8Array | null;
  readonly bodyType: BodyType;
  readonly content: Uint8Array | null;
  readonly compressed: boolean;
  /** Set if `content` is in Artemis Core's format. Otherwise it is in OpenWire's. */
  readonly bodyFormat?: 'core' | undefined;
  /** An advisory's subject, such as the destination that was added, in OpenWire's encoding. */
  readonly dataStructure: Uint8Array | null;
  /** A BlobMessage's body lies on another server. */
  readonly blob: { url: string | null; mimeType: string | null; deletedByBroker: boolean } | null;
}

export const DEFAULT_PRIORITY = 4;

const NO_ID: MessageId = {
  producerId: { connectionId: 'ID:unsent', sessionId: 0, value: 0 },
  sequence: 0,
  brokerSequence: 0,
  text: null,
};

/** A message with JMS's defaults for all that is not given. Whoever sends it gives it its id. */
export function createMessage(fields: Partial<Message> & Pick<Message, 'destination'>): Message {
  return {
    id: fields.id ?? NO_ID,
    destination: fields.destination,
    persistent: fields.persistent ?? true,
    priority: fields.priority ?? DEFAULT_PRIORITY,
    timestamp: fields.timestamp ?? 0,
    expiration: fields.expiration ?? 0,
    correlationId: fields.correlationId ?? null,
    replyTo: fields.replyTo ?? null,
    type: fields.type ?? null,
    redeliveries: fields.redeliveries ?? 0,
    groupId: fields.groupId ?? null,
    groupSequence: fields.groupSequence ?? 0,
    userId: fields.userId ?? null,
    originalDestination: fields.originalDestination ?? null,
    transactionId: fields.transactionId ?? null,
    brokerInTime: fields.brokerInTime ?? 0,
    properties: fields.properties ?? null,
    bodyType: fields.bodyType ?? 'none',
    content: fields.content ?? null,
    compressed: fields.compressed ?? false,
    bodyFormat: fields.bodyFormat,
    dataStructure: fields.dataStructure ?? null,
    blob: fields.blob ?? null,
  };
}

export function sameProducer(a: ProducerId, b: ProducerId): boolean {
  return a === b || (a.value === b.value && a.sessionId === b.sessionId && a.connectionId === b.connectionId);
}

export function formatProducerId({ connectionId, sessionId, value }: ProducerId): string {
  return `${connectionId}:${sessionId}:${value}`;
}

/** The JMSMessageID. */
export function formatMessageId({ producerId, sequence, text }: MessageId): string {
  if (text === null) return `${formatProducerId(producerId)}:${sequence}`;
  return text.startsWith('ID:') ? text : `ID:${text}`;
}

/** As the Java client prints JMSXProducerTXID. It does not pad the bytes of an XID. */
export function formatTransactionId(id: TransactionId): string {
  if (id.kind === 'local') return `TX:${id.connectionId}:${id.value}`;
  const hex = (bytes: Uint8Array): string =>
    Array.from(new Int8Array(bytes), (byte) => (byte >>> 0).toString(16)).join('');
  return `XID:[${id.formatId},globalId=${hex(id.globalId)},branchId=${hex(id.branchQualifier)}]`;
}

export function isExpired({ expiration }: Pick<Message, 'expiration'>, now: number): boolean {
  return expiration > 0 && expiration < now;
}

/** The bytes of body and properties together. */
export function payloadSize({ content, properties }: Message): number {
  return (content?.length ?? 0) + (properties?.length ?? 0);
}

/** A broker's copy of the message for another destination, which remembers the first. */
export function redirect(message: Message, destination: Destination): Message {
  return { ...message, destination, originalDestination: message.destination };
}
