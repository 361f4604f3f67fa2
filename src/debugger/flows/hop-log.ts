import type { BacklogId, ConnectionInfo, ConsumerInfo } from '../../jms/broker-state';
import { type Destination, sameDestination } from '../../jms/destination';
import type { HopState } from '../../jms/flows';
import { MiB } from '../../jms/limits';
import { type BodyType, formatMessageId, type Message, type ProducerId, sameProducer } from '../../jms/message';
import { KeyMap } from '../../system/key-map';
import { ByteRing } from './byte-ring';
import { type Identifiers, identifiersOf } from './identifiers';

/** docs/flows.md states these. */
export const LOG_LIMITS = {
  hops: 20_000,
  propertyBytes: 8 * MiB,
  bodyBytes: 32 * MiB,
  /** For one message: of its properties, and of its body. */
  messageBytes: 32 * 1024,
};

/** A longer correlation id is not kept. */
const LONGEST_CORRELATION_ID = 512;

/** What the broker itself saw lead to a hop. */
export type Origin =
  | 'send'
  | 'transaction'
  | 'subscription'
  | 'virtual topic'
  | 'composite'
  | 'forward'
  | 'dead letter'
  | 'move'
  | 'stored';

/** What is known of one hop. The log reuses these objects, so keep a `serial` and not the record. */
export class HopRecord {
  /** Counts up from 1, in the order of sending. */
  serial = 0;

  // What changes with each dispatch and acknowledgement comes first, so that it lies together in memory.
  state: HopState = 'waiting';
  key = 0;
  /** A clause on the last failure, or on why the hop ended. */
  cause: string | undefined;
  /** The last consumer that it was dispatched to. */
  consumer: ConsumerInfo | undefined;
  /** As the broker counted at the last dispatch, and as the client has reported since. */
  redeliveries = 0;
  clientRedeliveries = 0;
  takenAt = 0;
  endedAt = 0;
  /** The newest serial at its first dispatch and at its end. They order what happens within one millisecond. */
  takenAfter = Infinity;
  endedAfter = Infinity;
  /** Likewise, when a delivery of it first failed. */
  firstFailedAfter = Infinity;
  sentAt = 0;
  /** When it came into its backlog or, in the scheduler, is due. */
  arrivedAt = 0;
  backlog: BacklogId | undefined;
  earlierConsumers: ConsumerInfo[] | undefined;
  rollbacks = 0;
  /** What a rule of the configuration did with it on arrival. It completes "It …". */
  routing: string | undefined;
  /** What the application threw, if its client said. */
  exception: string | undefined;

  origin: Origin = 'send';
  /** The serial of the hop that `origin` refers to, or 0. */
  parent = 0;
  sender: ConnectionInfo | undefined;
  /** How many messages the transaction that sent it had received. */
  batch = 0;

  producer!: ProducerId;
  sequence = 0;
  brokerSequence = 0;
  idText: string | null = null;
  destination!: Destination;
  correlationId: string | null = null;
  replyTo: Destination | null = null;
  propertiesAt = 0;
  /** -1 if they were too large to keep. */
  propertiesLength = 0;
  bodyType: BodyType = 'none';
  compressed = false;
  bodyFormat: Message['bodyFormat'];
  bodyAt = 0;
  /** The whole body's length, which may be more than was kept. */
  bodyLength = 0;

  /** Worked out by the first search that needs it. */
  identifiers: Identifiers | undefined;
}

/** Whether a consumer and a producer belong to one session. */
export function isOfSession({ id }: ConsumerInfo, { connectionId, sessionId }: ProducerId): boolean {
  return id.startsWith(`${connectionId}:${sessionId}:`);
}

/**
 * The latest hops, in a ring. Once the ring is full, adding a hop makes no object, since whatever outlives a
 * young-generation collection is what would make it costly.
 */
export class HopLog {
  /** The serial of the newest hop. */
  last = 0;
  /** The hops up to this serial were forgotten in a reset. */
  clearedUpTo = 0;
  /** The hops that lie in a backlog, by their key. */
  readonly open = new KeyMap<HopRecord>();
  private readonly records: HopRecord[] = [];
  private readonly properties: ByteRing;
  private readonly bodies: ByteRing;
  private newest: HopRecord | undefined;

  constructor(readonly limits = LOG_LIMITS) {
    this.properties = new ByteRing(limits.propertyBytes);
    this.bodies = new ByteRing(limits.bodyBytes);
  }

  clear(): void {
    this.clearedUpTo = this.last;
    this.open.deleteUpTo(Infinity);
  }

  add(message: Message, origin: Origin, sentAt: number): HopRecord {
    const { id, destination, correlationId, properties, content } = message;
    const { messageBytes } = this.limits;
    // Each message brings its own copy of its producer and destination, and most repeat the last one's.
    const before = this.newest;
    const hop = this.next(origin, 0, sentAt);
    hop.producer = before && sameProducer(before.producer, id.producerId) ? before.producer : id.producerId;
    hop.destination = before && sameDestination(before.destination, destination) ? before.destination : destination;
    hop.sequence = id.sequence;
    hop.brokerSequence = id.brokerSequence;
    hop.idText = id.text;
    hop.correlationId = correlationId && correlationId.length > LONGEST_CORRELATION_ID ? null : correlationId;
    hop.replyTo = message.replyTo;
    hop.propertiesLength = !properties ? 0 : properties.length > messageBytes ? -1 : properties.length;
    if (hop.propertiesLength > 0) hop.propertiesAt = this.properties.add(properties!);
    hop.bodyType = message.bodyType;
    hop.compressed = message.compressed;
    hop.bodyFormat = message.bodyFormat;
    hop.bodyLength = content?.length ?? 0;
    if (content)
      hop.bodyAt = this.bodies.add(content.length > messageBytes ? content.subarray(0, messageBytes) : content);
    return hop;
  }

  /** Adds a hop for a copy of another's message. The two share their bytes. */
  addCopy(of: HopRecord, origin: Origin, destination: Destination, now: number): HopRecord {
    const hop = this.next(origin, of.serial, now);
    hop.destination = destination;
    hop.producer = of.producer;
    hop.sequence = of.sequence;
    hop.brokerSequence = of.brokerSequence;
    hop.idText = of.idText;
    hop.correlationId = of.correlationId;
    hop.replyTo = of.replyTo;
    hop.propertiesAt = of.propertiesAt;
    hop.propertiesLength = of.propertiesLength;
    hop.bodyType = of.bodyType;
    hop.compressed = of.compressed;
    hop.bodyFormat = of.bodyFormat;
    hop.bodyAt = of.bodyAt;
    hop.bodyLength = of.bodyLength;
    return hop;
  }

  /** Takes a hop out of `open`, unless another has taken its key. */
  close(hop: HopRecord): void {
    if (this.open.get(hop.key) === hop) this.open.delete(hop.key);
  }

  /** Undefined once the hop has made room for a newer one. */
  get(serial: number): HopRecord | undefined {
    const hop = serial > this.clearedUpTo ? this.records[(serial - 1) % this.limits.hops] : undefined;
    return hop?.serial === serial ? hop : undefined;
  }

  /** Oldest first. The history begins after the last hop whose properties have been overwritten. */
  all(): HopRecord[] {
    const hops: HopRecord[] = [];
    let serial = this.last;
    for (let hop; (hop = this.get(serial)); serial--) {
      if (!this.isKept(hop)) break;
      hops.push(hop);
    }
    for (let hop; (hop = this.get(serial)); serial--) hop.identifiers = undefined;
    return hops.reverse();
  }

  isKept({ propertiesLength, propertiesAt }: HopRecord): boolean {
    return propertiesLength <= 0 || this.properties.has(propertiesAt);
  }

  identifiersOf(hop: HopRecord): Identifiers {
    if (hop.identifiers) return hop.identifiers;
    const { producer: producerId, sequence, brokerSequence, idText: text } = hop;
    const messageId = formatMessageId({ producerId, sequence, brokerSequence, text });
    // A copy shares its original's properties, so a hundred copies cost one decoding.
    const original = this.get(hop.parent);
    if (original?.identifiers?.messageId === messageId && original.propertiesAt === hop.propertiesAt) {
      if (original.propertiesLength === hop.propertiesLength) return (hop.identifiers = original.identifiers);
    }
    const properties = hop.propertiesLength > 0 ? this.properties.read(hop.propertiesAt, hop.propertiesLength) : null;
    return (hop.identifiers = identifiersOf(messageId, properties));
  }

  /** As much of the body as was kept. Undefined once newer bodies have taken its place. */
  bodyOf(hop: HopRecord): Buffer | undefined {
    if (hop.bodyLength === 0) return Buffer.alloc(0);
    return this.bodies.has(hop.bodyAt) ? this.bodies.read(hop.bodyAt, this.keptLength(hop)) : undefined;
  }

  /** Like `bodyOf`, as a string with one character for each byte. */
  latin1BodyOf(hop: HopRecord): string | undefined {
    return this.bodies.has(hop.bodyAt) ? this.bodies.readLatin1(hop.bodyAt, this.keptLength(hop)) : undefined;
  }

  private keptLength({ bodyLength }: HopRecord): number {
    return Math.min(bodyLength, this.limits.messageBytes);
  }

  private next(origin: Origin, parent: number, now: number): HopRecord {
    const hop = (this.newest = this.records[this.last++ % this.limits.hops] ??= new HopRecord());
    if (hop.endedAfter === Infinity) this.close(hop);
    hop.serial = this.last;
    hop.origin = origin;
    hop.parent = parent;
    hop.state = 'waiting';
    hop.sentAt = hop.arrivedAt = now;
    hop.takenAt = hop.endedAt = hop.key = hop.batch = hop.redeliveries = hop.clientRedeliveries = hop.rollbacks = 0;
    hop.takenAfter = hop.endedAfter = hop.firstFailedAfter = Infinity;
    hop.cause = hop.exception = hop.routing = undefined;
    hop.sender = hop.backlog = hop.consumer = hop.earlierConsumers = hop.identifiers = undefined;
    return hop;
  }
}
