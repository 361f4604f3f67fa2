import { type ByteReader, type ByteWriter, malformed } from '../../jms/bytes';
import { type Command, type CommandName, OPENWIRE_VERSION, type OutgoingCommand } from './commands';
import * as f from './fields';

// One table drives both reading and writing. OpenWire has no field tags, so the order of the fields must be exact.

/** A name that starts with `_` is a field we step over, and write as empty. */
type Layout<Name extends CommandName> = {
  [Key in Exclude<keyof Command<Name>, 'command' | 'commandId' | 'responseRequired'>]: f.Field<Command<Name>[Key]>;
} & Record<`_${string}`, f.Field<unknown>>;

/** A nested object or array that only networks of brokers fill in. */
const absent: f.Field<null> = {
  read(r) {
    if (r.boolean()) throw malformed('A command carries a field that only networks of brokers use.');
    return null;
  },
  write: (w) => w.boolean(false),
};

/** Each peer is a BrokerInfo, which may not have peers of its own. */
const peers = f.array<unknown>({
  read(r) {
    r.skip(2);
    return readFields(r, peerFields, OPENWIRE_VERSION);
  },
  write: (w) => w.boolean(false),
});

export const brokerPath = f.array(f.brokerId);
const consumerId = f.required(f.consumerId, 'consumer id');
const producerId = f.required(f.producerId, 'producer id');
const destination = f.required(f.destination, 'destination');

/** The commands that the table describes. Messages and WireFormatInfo have their own readers and writers. */
type LayoutName = Exclude<CommandName, 'WireFormatInfo' | 'Message' | 'MessageDispatch' | 'Unsupported'>;

const LAYOUTS: { [Name in LayoutName]: [type: number, Layout<Name>] } = {
  BrokerInfo: [
    2,
    {
      brokerId: f.brokerId,
      brokerUrl: f.string,
      _peers: peers,
      brokerName: f.string,
      _slave: f.boolean,
      _master: f.boolean,
      _faultTolerantConfiguration: f.boolean,
      _duplex: f.boolean,
      network: f.boolean,
      _connectionId: f.long,
      _uploadUrl: f.string,
      networkProperties: f.string,
    },
  ],
  ConnectionInfo: [
    3,
    {
      connectionId: f.required(f.connectionId, 'connection id'),
      clientId: f.string,
      password: f.string,
      userName: f.string,
      _brokerPath: brokerPath,
      _brokerMasterConnector: f.boolean,
      manageable: f.boolean,
      _clientMaster: f.boolean,
      faultTolerant: f.boolean,
      failoverReconnect: f.boolean,
      clientIp: f.string,
    },
  ],
  SessionInfo: [4, { sessionId: f.required(f.sessionId, 'session id') }],
  ConsumerInfo: [
    5,
    {
      consumerId,
      browser: f.boolean,
      destination,
      prefetch: f.int,
      maxPendingLimit: f.int,
      dispatchAsync: f.boolean,
      selector: f.string,
      clientId: f.since(10, f.string),
      subscriptionName: f.string,
      noLocal: f.boolean,
      exclusive: f.boolean,
      retroactive: f.boolean,
      priority: f.byte,
      _brokerPath: brokerPath,
      _additionalPredicate: absent,
      _networkSubscription: f.boolean,
      optimizedAcknowledge: f.boolean,
      _noRangeAcks: f.boolean,
      _networkConsumerPath: f.array(f.consumerId),
    },
  ],
  ProducerInfo: [
    6,
    { producerId, destination: f.destination, _brokerPath: brokerPath, _dispatchAsync: f.boolean, windowSize: f.int },
  ],
  TransactionInfo: [7, { connectionId: f.connectionId, transactionId: f.transactionId, op: f.byte }],
  DestinationInfo: [8, { connectionId: f.connectionId, destination, op: f.byte, timeout: f.long, _path: brokerPath }],
  RemoveSubscriptionInfo: [9, { connectionId: f.connectionId, subscriptionName: f.string, clientId: f.string }],
  KeepAliveInfo: [10, {}],
  ShutdownInfo: [11, {}],
  RemoveInfo: [12, { objectId: f.objectId, lastDeliveredSequenceId: f.long }],
  ConnectionError: [16, { exception: f.throwable, connectionId: f.connectionId }],
  ConsumerControl: [
    17,
    {
      destination: f.destination,
      close: f.boolean,
      consumerId,
      prefetch: f.int,
      _flush: f.boolean,
      _start: f.boolean,
      _stop: f.boolean,
    },
  ],
  ConnectionControl: [
    18,
    {
      close: f.boolean,
      exit: f.boolean,
      faultTolerant: f.boolean,
      _resume: f.boolean,
      _suspend: f.boolean,
      _connectedBrokers: f.string,
      _reconnectTo: f.string,
      _rebalance: f.boolean,
      _token: f.bytes,
    },
  ],
  ControlCommand: [14, { text: f.string }],
  ProducerAck: [19, { producerId, size: f.int }],
  MessagePull: [
    20,
    { consumerId, destination: f.destination, timeout: f.exactLong, _correlationId: f.string, _messageId: f.messageId },
  ],
  MessageAck: [
    22,
    {
      destination: f.destination,
      transactionId: f.transactionId,
      consumerId,
      ackType: f.byte,
      firstMessageId: f.messageId,
      lastMessageId: f.messageId,
      messageCount: f.int,
      poisonCause: f.throwable,
    },
  ],
  Response: [30, { correlationId: f.int }],
  ExceptionResponse: [31, { correlationId: f.int, exception: f.throwable }],
  DataArrayResponse: [33, { correlationId: f.int, data: f.array(f.transactionId) }],
  IntegerResponse: [34, { correlationId: f.int, result: f.int }],
};

type FieldList = { name: string; field: f.Field<unknown>; kept: boolean }[];

function listFields(layout: object): FieldList {
  return Object.entries({ commandId: f.int, responseRequired: f.boolean, ...layout }).map(([name, field]) => ({
    name,
    field,
    kept: !name.startsWith('_'),
  }));
}

const peerFields = listFields({ ...LAYOUTS.BrokerInfo[1], _peers: absent });
const entries = Object.entries(LAYOUTS).map(([name, [type, layout]]) => ({ name, type, fields: listFields(layout) }));
const byType = new Map(entries.map((entry) => [entry.type, entry]));
const byName = new Map(entries.map((entry) => [entry.name, entry]));

function readFields(
  reader: ByteReader,
  fields: FieldList,
  version: number,
  into: Record<string, unknown> = {},
): object {
  for (const { name, field, kept } of fields) {
    const value = field.read(reader, version);
    if (kept) into[name] = value;
  }
  return into;
}

/**
 * Reads a MessageAck without the table: there is one for every delivery, and walking the table costs more than reading
 * the fields.
 */
function readMessageAck(r: ByteReader, version: number): Command<'MessageAck'> {
  return {
    command: 'MessageAck',
    commandId: r.int(),
    responseRequired: r.boolean(),
    destination: f.destination.read(r),
    transactionId: f.transactionId.read(r),
    consumerId: f.present(f.consumerId.read(r), 'consumer id'),
    ackType: r.byte(),
    firstMessageId: f.messageId.read(r, version),
    lastMessageId: f.messageId.read(r, version),
    messageCount: r.int(),
    poisonCause: f.throwable.read(r),
  };
}

/** Reads what follows the type byte. Undefined if the table has no such type. */
export function readByLayout(reader: ByteReader, type: number, version: number): Command | undefined {
  if (type === LAYOUTS.MessageAck[0]) return readMessageAck(reader, version);
  const entry = byType.get(type);
  return entry && (readFields(reader, entry.fields, version, { command: entry.name }) as Command);
}

export type LayoutCommand = OutgoingCommand<LayoutName>;

/** Writes the type byte and the fields. */
export function writeByLayout(writer: ByteWriter, command: LayoutCommand, version: number): void {
  const { type, fields } = byName.get(command.command)!;
  writer.byte(type);
  for (const { name, field } of fields) field.write(writer, (command as Record<string, unknown>)[name], version);
}
