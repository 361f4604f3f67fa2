import type { Destination } from '../../../jms/destination';
import { createMessage } from '../../../jms/message';
import type { ClientProbe } from '../../../jms/testing';
import { AckType, type Command, type ConsumerId, type OutgoingCommand } from '../../../wire/openwire/commands';

const MARKER_PRODUCER = { connectionId: 'ID:jms-broker-marker', sessionId: 0, value: 0 };

/** Finds out how far an OpenWire client has got, for a test that waits until the broker is idle. */
export class OpenWireProbe implements ClientProbe {
  private readonly write: (command: OutgoingCommand) => void;
  private readonly roundTrips: (() => void)[] = [];
  /** By the sequence number in the marker's message id. */
  private readonly markers = new Map<number, () => void>();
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
  afterListener(consumerId: string, destination: Destination, answered: () => void): void {
    const id = { producerId: MARKER_PRODUCER, sequence: ++this.lastMarker, brokerSequence: 0, text: null };
    const message = createMessage({ id, destination, persistent: false, expiration: 1 });
    this.markers.set(id.sequence, answered);
    this.write({ command: 'MessageDispatch', consumerId: parseConsumerId(consumerId), destination, message });
  }

  /** The Java client sends its pending acknowledgements whenever it is told a prefetch size, even the one it has. */
  flushAcknowledgements(consumerId: string, prefetch: number): void {
    this.write({ command: 'ConsumerControl', consumerId: parseConsumerId(consumerId), prefetch });
  }

  /** Call it with each command of the client. The command is then handled as usual. */
  notice(command: Command): void {
    if (command.command === 'KeepAliveInfo' && !command.responseRequired) return this.roundTrips.shift()?.();
    if (this.markers.size === 0 || command.command !== 'MessageAck' || command.ackType !== AckType.expired) return;
    const id = command.lastMessageId;
    if (id?.producerId.connectionId !== MARKER_PRODUCER.connectionId) return;
    const answered = this.markers.get(id.sequence);
    this.markers.delete(id.sequence);
    answered?.();
  }
}

function parseConsumerId(text: string): ConsumerId {
  const parts = text.split(':');
  const [sessionId, value] = parts.splice(-2).map(Number);
  return { connectionId: parts.join(':'), sessionId: sessionId!, value: value! };
}
