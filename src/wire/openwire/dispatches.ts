import type { ByteReader, ByteWriter } from '../../jms/bytes';
import type { Message } from '../../jms/message';
import { type Command, type ConsumerId, OPENWIRE_VERSION, type OutgoingCommand } from './commands';
import { inOpenWireFormat } from './conversion';
import * as f from './fields';
import { readMessage, writeMessage, writeMessageRest, writeMessageStart } from './messages';
import { RepeatedStart } from './repeated-start';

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

/** Encodes the dispatches to one consumer. */
export class Dispatches {
  private readonly version: number;
  private readonly start: RepeatedStart;

  constructor(consumerId: ConsumerId, version = OPENWIRE_VERSION) {
    this.version = version;
    this.start = new RepeatedStart((w, message) => {
      writeBeforeMessage(w, { command: 'MessageDispatch', consumerId, destination: message.destination, message });
      writeMessageStart(w, message, { transactionId: message.transactionId }, version);
    });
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
      this.start.write(w, message);
      writeMessageRest(w, message, brokerSequence, brokerOutTime, groupFirstForConsumer, this.version);
      w.int(redeliveryCounter);
      w.intAt(start, w.sizeFrom(start) - 4);
    } catch (error) {
      w.discardFrom(start);
      throw error;
    }
  }
}
