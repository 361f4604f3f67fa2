import type { Destination } from '../../jms/destination';
import type { Long, Message, MessageId, ProducerId, TransactionId } from '../../jms/message';
import type { TypedMap } from '../../jms/values';

// OpenWire as plain objects. Fields that only networks of brokers use are left out;
// `layouts.ts` steps over them.

/** The version that we offer, and in which messages are stored. */
export const OPENWIRE_VERSION = 12;
/** Versions 10 to 12 lay out every command that we know alike. Version 9 lacks three fields. */
export const OLDEST_OPENWIRE_VERSION = 9;

export interface SessionId {
  connectionId: string;
  value: number;
}

export interface ConsumerId {
  connectionId: string;
  sessionId: number;
  value: number;
}

/** What a RemoveInfo closes. */
export type ObjectId =
  | { kind: 'connection'; id: string }
  | { kind: 'session'; id: SessionId }
  | { kind: 'consumer'; id: ConsumerId }
  | { kind: 'producer'; id: ProducerId };

/** A Java exception. Its class name is only ever treated as text. */
export interface Throwable {
  className: string;
  message: string | null;
}

export const AckType = {
  delivered: 0,
  poison: 1,
  standard: 2,
  redelivered: 3,
  individual: 4,
  unmatched: 5,
  expired: 6,
};

export const TransactionOp = {
  begin: 0,
  prepare: 1,
  commitOnePhase: 2,
  commitTwoPhase: 3,
  rollback: 4,
  recover: 5,
  forget: 6,
  end: 7,
};

export const DestinationOp = { add: 0, remove: 1 };

/** Values of `RemoveInfo.lastDeliveredSequenceId` other than a broker sequence. */
export const LastDelivered = { none: -1, unknown: -2 };

interface Fields {
  WireFormatInfo: { version: number; options: TypedMap };
  BrokerInfo: {
    brokerId: string | null;
    brokerUrl: string | null;
    brokerName: string | null;
    network: boolean;
    networkProperties: string | null;
  };
  /** ActiveMQ ignores it. The Spring add-on sends its reports in it. */
  ControlCommand: { text: string | null };
  ConnectionInfo: {
    connectionId: string;
    clientId: string | null;
    password: string | null;
    userName: string | null;
    manageable: boolean;
    faultTolerant: boolean;
    failoverReconnect: boolean;
    clientIp: string | null;
  };
  SessionInfo: { sessionId: SessionId };
  ConsumerInfo: {
    consumerId: ConsumerId;
    browser: boolean;
    destination: Destination;
    prefetch: number;
    maxPendingLimit: number;
    dispatchAsync: boolean;
    selector: string | null;
    clientId: string | null;
    subscriptionName: string | null;
    noLocal: boolean;
    exclusive: boolean;
    retroactive: boolean;
    priority: number;
    optimizedAcknowledge: boolean;
  };
  ProducerInfo: { producerId: ProducerId; destination: Destination | null; windowSize: number };
  TransactionInfo: { connectionId: string | null; transactionId: TransactionId | null; op: number };
  DestinationInfo: { connectionId: string | null; destination: Destination; op: number; timeout: number };
  RemoveSubscriptionInfo: { connectionId: string | null; subscriptionName: string | null; clientId: string | null };
  KeepAliveInfo: object;
  ShutdownInfo: object;
  RemoveInfo: { objectId: ObjectId; lastDeliveredSequenceId: number };
  ConnectionError: { exception: Throwable | null; connectionId: string | null };
  ConsumerControl: { destination: Destination | null; close: boolean; consumerId: ConsumerId; prefetch: number };
  ConnectionControl: { close: boolean; exit: boolean; faultTolerant: boolean };
  ProducerAck: { producerId: ProducerId; size: number };
  /** A timeout of 0 waits for ever, and -1 not at all. */
  MessagePull: { consumerId: ConsumerId; destination: Destination | null; timeout: Long };
  /** A dispatch without a message ends a browse or a pull. `redeliveryCounter` overrides the message's own. */
  MessageDispatch: {
    consumerId: ConsumerId;
    destination: Destination | null;
    message: Message | null;
    redeliveryCounter: number;
    /** JMSXGroupFirstForConsumer. */
    groupFirstForConsumer?: boolean;
  };
  MessageAck: {
    destination: Destination | null;
    transactionId: TransactionId | null;
    consumerId: ConsumerId;
    ackType: number;
    firstMessageId: MessageId | null;
    lastMessageId: MessageId | null;
    messageCount: number;
    poisonCause: Throwable | null;
  };
  /** A send. `producerId` differs from the one in the message's id only when the message is forwarded. */
  Message: { producerId: ProducerId; transactionId: TransactionId | null; message: Message };
  Response: { correlationId: number };
  ExceptionResponse: { correlationId: number; exception: Throwable | null };
  /** The answer to an XA recover. */
  DataArrayResponse: { correlationId: number; data: TransactionId[] };
  IntegerResponse: { correlationId: number; result: number };
  /** A command we have no layout for. Its header is enough to refuse it by name. */
  Unsupported: { type: number };
}

export type CommandName = keyof Fields;

/** A command as decoded: every field is there. */
export type Command<Name extends CommandName = CommandName> = {
  [N in Name]: { command: N; commandId: number; responseRequired: boolean } & Fields[N];
}[Name];

/** A command to encode: a field left out is written as null, false or 0. */
export type OutgoingCommand<Name extends CommandName = Exclude<CommandName, 'Unsupported'>> = {
  [N in Name]: { command: N } & Partial<Command<N>>;
}[Name];

let last = { connectionId: '', sessionId: NaN, value: NaN, text: '' };

/**
 * Caches the last result: acknowledgements come in runs from one consumer, and a map need not hash the same string
 * again.
 */
export function formatConsumerId({ connectionId, sessionId, value }: ConsumerId): string {
  if (last.value !== value || last.sessionId !== sessionId || last.connectionId !== connectionId) {
    last = { connectionId, sessionId, value, text: `${connectionId}:${sessionId}:${value}` };
  }
  return last.text;
}
