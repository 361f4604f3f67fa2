import type { ByteReader, ByteWriter } from '../../jms/bytes';
import { type Destination, sameDestination } from '../../jms/destination';
import { type BodyType, type Message, type ProducerId, sameProducer } from '../../jms/message';
import { type Command, type ConsumerId, OPENWIRE_VERSION, type OutgoingCommand } from './commands';
import { inOpenWireFormat } from './conversion';
import * as f from './fields';
import { readMessage, writeMessage, writeMessageRest, writeMessageStart } from './messages';

export const MESSAGE_DISPATCH = 21;

export function readDispatch(r: ByteReader, version: number): Command<'MessageDispatch'> {
  const commandId = r.int();
  const responseRequired = r.boolean();
  const consumerId = f.present(f.consumerId.read(r), 'consumer id');
  const destination = f.destination.read(r);
  const sent = r.boolean() ? readMessage(r, r.byte(), version) : undefined;
  return {
    command: 'MessageDispatch',
    commandId,
    responseRequired,
    consumerId,
    destination,
    message: sent?.message ?? null,
    redeliveryCounter: r.int(),
    groupFirstForConsumer: sent?.groupFirstForConsumer ?? false,
  };
}

export function writeDispatch(w: ByteWriter, dispatch: OutgoingCommand<'MessageDispatch'>, version: number): void {
  writeBeforeMessage(w, dispatch);
  const { message, groupFirstForConsumer } = dispatch;
  if (message) writeMessage(w, message, { transactionId: message.transactionId, groupFirstForConsumer }, version);
  w.int(dispatch.redeliveryCounter ?? 0);
}

function writeBeforeMessage(w: ByteWriter, dispatch: OutgoingCommand<'MessageDispatch'>): void {
  w.byte(MESSAGE_DISPATCH);
  w.int(dispatch.commandId ?? 0);
  w.boolean(dispatch.responseRequired ?? false);
  f.consumerId.write(w, dispatch.consumerId);
  f.destination.write(w, dispatch.destination);
  w.boolean(dispatch.message != null);
}

/** The encoded start of a dispatch, and the fields of the message that those bytes depend on. */
interface DispatchPrefix {
  producerId: ProducerId;
  destination: Destination;
  bodyType: BodyType;
  /** The number of a local transaction, whose connection is the producer's. */
  transaction: number | undefined;
  /** Cached once a second message in a row has the same prefix. */
  bytes: Uint8Array | undefined;
}

/**
 * Encodes the dispatches to one consumer. Each starts with five names and ids that rarely change, so those are cached.
 */
export class Dispatches {
  private readonly consumerId: ConsumerId;
  private readonly version: number;
  private last: DispatchPrefix | undefined;

  constructor(consumerId: ConsumerId, version = OPENWIRE_VERSION) {
    this.version = version;
    this.consumerId = consumerId;
  }

  /** Appends one frame, with its size, or nothing if it throws. */
  write(
    w: ByteWriter,
    stored: Message,
    brokerSequence: number,
    redeliveryCounter: number,
    groupFirstForConsumer: boolean,
    brokerOutTime: number,
  ): void {
    const message = inOpenWireFormat(stored);
    const start = w.length;
    try {
      w.int(0);
      this.writeStart(w, message);
      writeMessageRest(w, message, brokerSequence, brokerOutTime, groupFirstForConsumer, this.version);
      w.int(redeliveryCounter);
      w.intAt(start, w.sizeFrom(start) - 4);
    } catch (error) {
      w.discardFrom(start);
      throw error;
    }
  }

  private writeStart(w: ByteWriter, message: Message): void {
    const { id, destination, bodyType, transactionId } = message;
    const { last, consumerId } = this;
    const local = transactionId?.kind === 'local' && transactionId.connectionId === id.producerId.connectionId;
    const transaction = local ? transactionId.value : undefined;
    const plain = id.text === null && message.originalDestination === null && (local || transactionId === null);
    const same =
      plain &&
      last?.bodyType === bodyType &&
      last.transaction === transaction &&
      sameProducer(last.producerId, id.producerId) &&
      sameDestination(last.destination, destination);
    if (same && last.bytes) return w.bytes(last.bytes);
    const start = w.length;
    writeBeforeMessage(w, { command: 'MessageDispatch', consumerId, destination, message });
    writeMessageStart(w, message, { transactionId }, this.version);
    if (same) last.bytes = w.copyFrom(start);
    else if (plain) this.last = { producerId: id.producerId, destination, bodyType, transaction, bytes: undefined };
  }
}
