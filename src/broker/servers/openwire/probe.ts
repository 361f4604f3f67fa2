import type { ConsumerInfo } from '../../../jms/broker-state';
import { createMessage, type MessageId } from '../../../jms/message';
import type { ClientProbe } from '../../../jms/testing';
import { BoundedMap } from '../../../system/bounded-map';
import {
  AckType,
  type Command,
  type ConsumerId,
  formatConsumerId,
  type OutgoingCommand,
} from '../../../wire/openwire/commands';

const MARKER_PRODUCER = { connectionId: 'ID:jms-broker-marker', sessionId: 0, value: 0 };
const MOST_CONSUMERS = 1000;

/** Finds out how far an OpenWire client has got, for a test that waits until the broker is idle. */
export class OpenWireProbe implements ClientProbe {
  private readonly write: (command: OutgoingCommand) => void;
  private readonly roundTrips: (() => void)[] = [];
  /** By the sequence number in the marker's message id. */
  private readonly markers = new Map<number, () => void>();
  /** By the id of a consumer that was sent a marker. */
  private readonly heldBy = new BoundedMap<string, () => MessageId[]>(MOST_CONSUMERS);
  /** A failover client rejects an id that it has seen, also from an earlier socket. */
  private lastMarker = Date.now();

  constructor(write: (command: OutgoingCommand) => void) {
    this.write = write;
  }

  roundTrip(answered: () => void): void {
    this.roundTrips.push(answered);
    this.write({ command: 'KeepAliveInfo', responseRequired: true });
  }

  /**
   * Dispatches a marker: a message that expired long ago. It waits for its turn in the client's session like any other.
   * The client then reports it as expired, and does not hand it to the application.
   */
  afterListener({ id: consumerId, destination }: ConsumerInfo, held: () => MessageId[], answered: () => void): void {
    this.heldBy.set(consumerId, held);
    const id = { producerId: MARKER_PRODUCER, sequence: ++this.lastMarker, brokerSequence: 0, text: null };
    const message = createMessage({ id, destination, persistent: false, expiration: 1 });
    this.markers.set(id.sequence, answered);
    this.write({ command: 'MessageDispatch', consumerId: parseConsumerId(consumerId), destination, message });
  }

  /** The Java client sends its pending acknowledgements whenever it is told a prefetch size, even the one it has. */
  flushAcknowledgements(consumerId: string, prefetch: number): void {
    this.write({ command: 'ConsumerControl', consumerId: parseConsumerId(consumerId), prefetch });
  }

  /** Call it with each command of the client, before that is handled as usual. It may change an acknowledgement. */
  notice(command: Command): void {
    if (command.command === 'KeepAliveInfo' && !command.responseRequired) return this.roundTrips.shift()?.();
    if (this.heldBy.size === 0 || command.command !== 'MessageAck' || command.ackType === AckType.delivered) return;
    const { ackType, firstMessageId: first, lastMessageId: last } = command;
    if (ackType !== AckType.expired && isMarker(first) !== isMarker(last)) return this.leaveOutMarker(command);
    if (ackType !== AckType.expired || !isMarker(last)) return;
    const answered = this.markers.get(last!.sequence);
    this.markers.delete(last!.sequence);
    answered?.();
  }

  /** The Java client reports a marker a moment before it forgets it. A range that it acknowledges meanwhile includes it. */
  private leaveOutMarker(ack: Command<'MessageAck'>): void {
    const { consumerId, firstMessageId: first } = ack;
    ack.messageCount--;
    if (isMarker(first)) return void (ack.firstMessageId = null);
    const held = this.heldBy.get(formatConsumerId(consumerId))?.() ?? [];
    const start = held.findIndex(({ brokerSequence }) => brokerSequence === first?.brokerSequence);
    if (start >= 0) ack.lastMessageId = held[start + ack.messageCount - 1] ?? ack.lastMessageId;
  }
}

function isMarker(id: MessageId | null): boolean {
  return id?.producerId.connectionId === MARKER_PRODUCER.connectionId;
}

function parseConsumerId(text: string): ConsumerId {
  const parts = text.split(':');
  const [sessionId, value] = parts.splice(-2).map(Number);
  return { connectionId: parts.join(':'), sessionId: sessionId!, value: value! };
}
