import { ByteReader, type ByteWriter } from '../../jms/bytes';
import {
  added,
  boolean,
  byte,
  bytes,
  type Field,
  int,
  list,
  long,
  nullable,
  simpleString,
  string,
  struct,
  xid,
} from './fields';
import { type CoreMessage, headers, message } from './message-layout';

// The packets of Artemis Core that a JMS client uses. One table drives both directions.

/** What a client sends before its first frame. */
export const CORE_MAGIC = Buffer.from('ARTEMIS');
/** The version of the 2.18 client. */
export const OLDEST_CORE_VERSION = 131;
/**
 * Layouts follow the lower of this and the client's version. From 135 on, a client would refuse a topic that has the
 * name of a queue, which ActiveMQ Classic allows.
 */
export const CORE_VERSION = 134;

export const Channel = { ping: 0, sessions: 1, firstSession: 10 } as const;
export const RoutingType = { multicast: 0, anycast: 1 } as const;

const none = struct({});
const branch = struct({ xid });
const metaData = struct({ key: string, value: string, wantsReply: boolean });

const sessionFields = {
  name: string,
  sessionChannel: long,
  version: int,
  userName: nullable(string),
  password: nullable(string),
  minLargeMessageSize: int,
  xa: boolean,
  autoCommitSends: boolean,
  autoCommitAcks: boolean,
  confirmationWindow: int,
  preAcknowledge: boolean,
  defaultAddress: nullable(string),
};

const option = <T>(field: Field<T>): Field<T | null | undefined> => added(nullable(field));

/** What a destination's name can set after a question mark. */
const queueOptions = {
  exclusive: option(boolean),
  lastValue: option(boolean),
  lastValueKey: option(simpleString),
  nonDestructive: option(boolean),
  consumersBeforeDispatch: option(int),
  delayBeforeDispatch: option(long),
  groupRebalance: option(boolean),
  groupBuckets: option(int),
  autoDelete: option(boolean),
  autoDeleteDelay: option(long),
  autoDeleteMessageCount: option(long),
  groupFirstKey: option(simpleString),
  ringSize: option(long),
  enabled: option(boolean),
};

/** The 16 options in a queue's description, each sent as null. A client needs none of them. */
const unsetOptions: Field<null> = { read: (r) => (r.skip(16), null), write: (w) => w.bytes(new Uint8Array(16)) };

/** How a Send or the last chunk of a large message asks to be answered. */
export interface SendEnd {
  wantsReply: boolean;
  correlationId: number;
  producerId: number | undefined;
}

function writeSendEnd(w: ByteWriter, { wantsReply, correlationId, producerId }: SendEnd): void {
  w.boolean(wantsReply);
  w.long(correlationId);
  if (producerId !== undefined) w.int(producerId);
}

// The packets that come with every message are spelled out, which is much faster than `struct`.

const send: Field<SendEnd & { message: CoreMessage }> = {
  read: (r) => ({
    message: message.read(r),
    wantsReply: r.boolean(),
    correlationId: long.read(r),
    producerId: r.remaining > 0 ? r.int() : undefined,
  }),
  write(w, packet) {
    message.write(w, packet.message);
    writeSendEnd(w, packet);
  },
};

const deliver: Field<{ message: CoreMessage; consumerId: number; deliveryCount: number }> = {
  read: (r) => ({ message: message.read(r), consumerId: long.read(r), deliveryCount: r.int() }),
  write(w, packet) {
    message.write(w, packet.message);
    w.long(packet.consumerId);
    w.int(packet.deliveryCount);
  },
};

const acknowledge: Field<{ consumerId: number; messageId: number; wantsReply: boolean }> = {
  read: (r) => ({ consumerId: long.read(r), messageId: long.read(r), wantsReply: r.boolean() }),
  write(w, { consumerId, messageId, wantsReply }) {
    w.long(consumerId);
    w.long(messageId);
    w.boolean(wantsReply);
  },
};

/** Only the last chunk has `bodySize`: the size of the whole body before any compression. */
const sendContinuation: Field<SendEnd & { chunk: Uint8Array; bodySize: number | undefined }> = {
  read: (r) => ({
    chunk: bytes.read(r),
    bodySize: r.boolean() ? undefined : long.read(r),
    wantsReply: r.boolean(),
    correlationId: long.read(r),
    producerId: r.remaining > 0 ? r.int() : undefined,
  }),
  write(w, packet) {
    bytes.write(w, packet.chunk);
    w.boolean(packet.bodySize === undefined);
    if (packet.bodySize !== undefined) w.long(packet.bodySize);
    writeSendEnd(w, packet);
  },
};

/** Each packet's type number and layout. A packet may have further fields at its end, which are not read. */
export const PACKETS = {
  Ping: [10, struct({ timeToLiveMs: long })],
  SubscribeTopology: [113, struct({ isCluster: boolean, version: int })],
  Topology: [
    -17,
    struct({
      exit: boolean,
      nodeId: string,
      eventId: long,
      hasPrimary: boolean,
      hasBackup: boolean,
      last: boolean,
      backupGroup: nullable(string),
      scaleDownGroup: nullable(string),
      version: int,
    }),
  ],
  CreateSession: [30, struct(sessionFields)],
  CreateSessionV2: [-18, struct({ ...sessionFields, clientId: nullable(string) })],
  CreateSessionReply: [31, struct({ version: int })],
  Reattach: [32, struct({ name: string, lastConfirmed: int })],
  ReattachReply: [33, struct({ lastConfirmed: int, reattached: boolean })],
  CheckFailover: [-4, struct({ nodeId: nullable(string) })],
  CheckFailoverReply: [-5, struct({ ok: boolean })],

  Exception: [20, struct({ code: int, text: nullable(string), correlationId: added(long) })],
  Ok: [21, struct({ correlationId: added(long) })],
  PacketsConfirmed: [22, struct({ index: int })],
  AddMetaData: [105, metaData],
  AddUniqueMetaData: [106, metaData],
  Start: [67, none],
  Stop: [68, none],
  Close: [69, none],

  QueueQuery: [45, struct({ name: simpleString })],
  QueueReply: [
    -14,
    struct({
      exists: boolean,
      durable: boolean,
      temporary: boolean,
      consumers: int,
      messages: long,
      filter: nullable(simpleString),
      address: nullable(simpleString),
      name: nullable(simpleString),
      autoCreateQueues: boolean,
      autoCreated: boolean,
      purgeOnNoConsumers: boolean,
      routingType: byte,
      maxConsumers: int,
      options: unsetOptions,
      configurationManaged: nullable(boolean),
    }),
  ],
  BindingQuery: [49, struct({ address: simpleString })],
  BindingReply: [
    -15,
    struct({
      exists: boolean,
      queueNames: list(simpleString),
      autoCreateQueues: boolean,
      autoCreateAddresses: boolean,
      purgeOnNoConsumers: boolean,
      maxConsumers: int,
    }),
  ],
  CreateAddress: [
    -11,
    struct({ address: simpleString, routingTypes: list(byte), wantsReply: boolean, autoCreated: boolean }),
  ],
  CreateQueue: [
    -12,
    struct({
      address: simpleString,
      name: simpleString,
      filter: nullable(simpleString),
      durable: boolean,
      temporary: boolean,
      wantsReply: boolean,
      autoCreated: boolean,
      routingType: byte,
      maxConsumers: int,
      purgeOnNoConsumers: boolean,
      ...queueOptions,
    }),
  ],
  CreateSharedQueue: [
    -13,
    struct({
      address: simpleString,
      name: simpleString,
      filter: nullable(simpleString),
      durable: boolean,
      routingType: byte,
      wantsReply: boolean,
      maxConsumers: option(int),
      purgeOnNoConsumers: option(boolean),
      ...queueOptions,
    }),
  ],
  DeleteQueue: [35, struct({ name: simpleString })],

  CreateProducer: [-20, struct({ producerId: int, address: nullable(simpleString) })],
  RemoveProducer: [-21, struct({ producerId: int })],
  RequestCredits: [79, struct({ credits: int, address: simpleString })],
  Credits: [80, struct({ credits: int, address: simpleString })],
  Send: [71, send],
  SendLarge: [72, struct({ message: headers })],
  SendContinuation: [73, sendContinuation],

  CreateConsumer: [
    40,
    struct({
      consumerId: long,
      name: simpleString,
      filter: nullable(simpleString),
      browseOnly: boolean,
      wantsReply: boolean,
      priority: added(int),
    }),
  ],
  FlowCredit: [70, struct({ consumerId: long, credits: int })],
  Deliver: [75, deliver],
  Acknowledge: [41, acknowledge],
  IndividualAcknowledge: [81, acknowledge],
  Expired: [42, struct({ consumerId: long, messageId: long })],
  ForceDelivery: [78, struct({ consumerId: long, sequence: long })],
  CloseConsumer: [74, struct({ consumerId: long })],
  DisconnectConsumer: [12, struct({ consumerId: long })],

  Commit: [43, struct({ correlationId: added(long) })],
  Rollback: [44, struct({ lastAsDelivered: boolean })],
  XaStart: [51, branch],
  XaEnd: [52, struct({ xid, failed: boolean })],
  XaCommit: [53, struct({ xid, onePhase: boolean })],
  XaPrepare: [54, branch],
  XaReply: [55, struct({ error: boolean, code: int, text: nullable(string) })],
  XaRollback: [56, branch],
  XaJoin: [57, branch],
  XaSuspend: [58, none],
  XaResume: [59, branch],
  XaForget: [60, branch],
  XaRecover: [61, none],
  XaRecoverReply: [62, struct({ xids: list(xid) })],
  XaSetTimeout: [63, struct({ seconds: int })],
  XaSetTimeoutReply: [64, struct({ ok: boolean })],
  XaGetTimeout: [65, none],
  XaGetTimeoutReply: [66, struct({ seconds: int })],
  XaFailed: [39, branch],
} as const;

export type PacketName = keyof typeof PACKETS;
export type Fields<Name extends PacketName> = ReturnType<(typeof PACKETS)[Name][1]['read']>;

export type Packet<Name extends PacketName = PacketName> = {
  [Each in Name]: { name: Each; channel: number; fields: Fields<Each> };
}[Name];

export interface UnsupportedPacket {
  name: 'Unsupported';
  channel: number;
  fields: { type: number };
}

/** By the type number as an unsigned byte. */
const BY_TYPE = new Array<{ name: PacketName; layout: Field<unknown> } | undefined>(256).fill(undefined);
for (const [name, [type, layout]] of Object.entries(PACKETS))
  BY_TYPE[type & 0xff] = { name: name as PacketName, layout };

/** Decodes a frame that has lost its size. */
export function decodePacket(frame: Uint8Array | ByteReader): Packet | UnsupportedPacket {
  const r = frame instanceof ByteReader ? frame : new ByteReader(frame);
  const type = r.byte();
  const channel = long.read(r);
  const known = BY_TYPE[type & 0xff];
  if (!known) return { name: 'Unsupported', channel, fields: { type } };
  return { name: known.name, channel, fields: known.layout.read(r) } as Packet;
}

/** Appends one frame, or nothing if it throws. Returns its length, which includes the size in front. */
export function writePacket<Name extends PacketName>(
  w: ByteWriter,
  channel: number,
  name: Name,
  fields: Fields<Name>,
): number {
  const packet = PACKETS[name];
  const start = w.length;
  try {
    w.int(0);
    w.byte(packet[0]);
    w.long(channel);
    (packet[1] as Field<unknown>).write(w, fields);
  } catch (error) {
    w.discardFrom(start);
    throw error;
  }
  const size = w.sizeFrom(start);
  w.intAt(start, size - 4);
  return size;
}
