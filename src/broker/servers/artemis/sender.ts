import { malformed } from '../../../jms/bytes';
import type { Destination } from '../../../jms/destination';
import { DestinationDoesNotExist, JmsError } from '../../../jms/errors';
import { limits } from '../../../jms/limits';
import type { MessageId, ProducerId } from '../../../jms/message';
import { joined } from '../../../system/allocate';
import type { CoreMessage } from '../../../wire/artemis/message-layout';
import { fromCoreMessage, readEntryHeaders, withInflatedSize } from '../../../wire/artemis/messages';
import type { Fields, SendEnd } from '../../../wire/artemis/packets';
import { formatLimit } from '../../../wire/format-limit';
import type { Done, Producer, Session } from '../../core';
import type { Conversation } from './conversation';
import type { Target } from './queues';
import type { SessionTransaction } from './transaction';

/** For all the large messages that one connection is in the middle of. */
const MAX_CHUNK_BYTES = 4 * limits.frameBytes;
/** What it costs to keep a chunk, beyond its bytes. */
const CHUNK_OVERHEAD_BYTES = 200;

/** A message whose body is arriving in chunks. */
interface LargeMessage {
  headers: CoreMessage;
  chunks: Uint8Array[];
  bytes: number;
  /** Its share of the connection's `chunkBytes`. */
  held: number;
  /** Set once it has passed a limit. The client hears of that after its last chunk. */
  refusal: Error | undefined;
}

/** The producers and sends of one session. */
export class Sender {
  private readonly conversation: Conversation;
  private readonly session: Session;
  private readonly transaction: SessionTransaction;
  private readonly settings: Fields<'CreateSession'>;
  private readonly producers = new Map<number, { id: ProducerId; producer: Producer }>();
  private sequence = 0;
  private large: LargeMessage | undefined;
  private last: { address: string; routingType: number | undefined; target: Target } | undefined;

  constructor(
    conversation: Conversation,
    session: Session,
    transaction: SessionTransaction,
    settings: Fields<'CreateSession'>,
  ) {
    this.conversation = conversation;
    this.session = session;
    this.transaction = transaction;
    this.settings = settings;
  }

  openProducer(value: number, address: string | null): void {
    if (!this.producers.has(value))
      this.addProducer(value, address === null ? null : this.conversation.queues.soleDestinationAt(address));
  }

  closeProducer(value: number): void {
    this.producers.get(value)?.producer.close();
    this.producers.delete(value);
  }

  private addProducer(value: number, destination: Destination | null): ProducerId {
    const { connectionId } = this.conversation.connection.info;
    const id = { connectionId, sessionId: this.settings.sessionChannel, value };
    const producer = this.session.createProducer(`${connectionId}:${id.sessionId}:${value}`, destination);
    this.producers.set(value, { id, producer });
    return id;
  }

  /** Never throws. */
  send(core: CoreMessage, { wantsReply, producerId: value = 0 }: SendEnd, answer: Done, refusal?: Error): void {
    const { connection, shared } = this.conversation;
    const isTransacted = !this.settings.autoCommitSends || this.settings.xa;
    let destination: Destination | undefined;
    let id: MessageId | undefined;
    const done: Done = (error) => {
      if (!error) return answer();
      connection.noteRefusal({ destination, messageId: id, cause: error.message });
      // Artemis accepts a reply whose requester has gone, so a service does not expect that to fail.
      const isLateReply = error instanceof DestinationDoesNotExist;
      if (isLateReply || !wantsReply) this.conversation.peer.refused('Send', error);
      if (!isLateReply && !wantsReply) this.failOneWay(core, error, isTransacted);
      answer(isLateReply ? undefined : error);
    };
    try {
      const transaction = isTransacted ? this.transaction.join() : undefined;
      // Clients before 2.28 announce no producers, and no client does so again after a reconnect.
      const producerId = this.producers.get(value)?.id ?? this.addProducer(value, null);
      id = { producerId, sequence: ++this.sequence, brokerSequence: 0, text: core.userId };
      const found = readEntryHeaders(core.properties);
      const target = this.targetOf(core.address, found.routingType);
      destination = target.destination;
      if (refusal) throw refusal;
      // A reader of another protocol could not be given such a body.
      if (found.compressed && found.inflatedBytes > limits.frameBytes) throw tooLarge(limits.frameBytes);
      const transactionId = transaction ? this.transaction.id : null;
      const message = fromCoreMessage(core, found, { id, destination, transactionId }, shared.ids);
      connection.send(message, transaction, done, target.only);
    } catch (error) {
      done(error as Error);
    }
  }

  /**
   * The client does not wait to hear of this send, and reports it as complete. So its transaction must not commit.
   * Outside one, only the end of the connection reaches the application.
   */
  private failOneWay({ durable }: CoreMessage, error: Error, isTransacted: boolean): void {
    const transaction = isTransacted ? this.transaction.current : undefined;
    if (transaction) return transaction.setRollbackOnly(error.message);
    // As in Artemis, a user without the right to send non-persistent messages stays connected.
    if (!durable && error instanceof JmsError && error.type === 'SecurityException') return;
    this.conversation.peer.end('a message was refused, and the client was not waiting to hear that');
  }

  private targetOf(named: string | null, routingType: number | undefined): Target {
    const { last } = this;
    const address = named ?? last?.address ?? this.settings.defaultAddress;
    if (address === null) throw new JmsError('InvalidDestinationException', 'A message has no address.');
    if (last?.address === address && last.routingType === routingType) return last.target;
    const target = this.conversation.queues.targetOfSend(address, routingType);
    this.last = { address, routingType, target };
    return target;
  }

  beginLarge(headers: CoreMessage): void {
    // A client gives up a message whose input stream fails, and tells its application.
    this.discardLarge();
    this.large = { headers, chunks: [], bytes: 0, held: 0, refusal: undefined };
  }

  addChunk(chunk: Uint8Array): void {
    const { large, conversation } = this;
    if (!large) throw malformed('A chunk arrived without the start of its large message.');
    if (large.refusal) return;
    const cost = chunk.length + CHUNK_OVERHEAD_BYTES;
    large.chunks.push(chunk);
    large.bytes += chunk.length;
    large.held += cost;
    conversation.chunkBytes += cost;
    if (large.bytes > conversation.maxBodyBytes) {
      large.refusal = tooLarge(conversation.maxBodyBytes);
    } else if (conversation.chunkBytes > MAX_CHUNK_BYTES) {
      const text = `One connection can send ${formatLimit(MAX_CHUNK_BYTES)} of large messages at the same time.`;
      large.refusal = new JmsError('ResourceAllocationException', text);
    }
    if (large.refusal) this.release(large);
  }

  /** `bodySize` is the size before any compression. */
  endLarge(bodySize: number, end: SendEnd, answer: Done): void {
    const { headers, chunks, bytes, refusal } = this.large!;
    this.discardLarge();
    const whole = { ...headers, body: refusal || bytes === 0 ? null : joined(chunks) };
    this.send(isCompressed(whole) ? withInflatedSize(whole, bodySize) : whole, end, answer, refusal);
  }

  discardLarge(): void {
    if (this.large) this.release(this.large);
    this.large = undefined;
  }

  private release(large: LargeMessage): void {
    this.conversation.chunkBytes -= large.held;
    large.held = 0;
    large.chunks = [];
  }
}

function tooLarge(limit: number): Error {
  return malformed(`The message's body is larger than the limit of ${formatLimit(limit)}.`);
}

/** False for damaged properties, which `send` then refuses. */
function isCompressed({ properties }: CoreMessage): boolean {
  try {
    return readEntryHeaders(properties).compressed;
  } catch {
    return false;
  }
}
