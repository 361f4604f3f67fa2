import type { ByteWriter } from '../../jms/bytes';
import { type Destination, sameDestination } from '../../jms/destination';
import { type BodyType, type Message, type ProducerId, sameProducer } from '../../jms/message';

/** The fields of a message that its encoded start depends on. */
interface Start {
  producerId: ProducerId;
  destination: Destination;
  bodyType: BodyType;
  /** The number of a local transaction, whose connection is the producer's. */
  transaction: number | undefined;
  /** Kept once a second message in a row has the same start. */
  bytes: Uint8Array | undefined;
}

/** An encoded message starts with names and ids that its neighbours mostly share. This copies them from the last. */
export class RepeatedStart {
  private readonly encode: (w: ByteWriter, message: Message) => void;
  private last: Start | undefined;

  /** `encode` may use only the fields that `writeMessageStart` does. */
  constructor(encode: (w: ByteWriter, message: Message) => void) {
    this.encode = encode;
  }

  write(w: ByteWriter, message: Message): void {
    const { id, destination, bodyType, transactionId } = message;
    const { last } = this;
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
    this.encode(w, message);
    if (same) last.bytes = w.copyFrom(start);
    else if (plain) this.last = { producerId: id.producerId, destination, bodyType, transaction, bytes: undefined };
  }
}
