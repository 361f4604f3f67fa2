import type { Destination } from '../../../jms/destination';
import type { MessageId } from '../../../jms/message';
import type { ConsumerId, OutgoingCommand } from '../../../wire/openwire/commands';

/** Acknowledges a run of messages that a consumer was given one after another. */
export function ackOf(
  ackType: number,
  consumerId: ConsumerId,
  run: { id: MessageId; destination: Destination }[],
): OutgoingCommand<'MessageAck'> {
  const [first, last] = [run[0]!, run.at(-1)!];
  return {
    command: 'MessageAck',
    ackType,
    consumerId,
    destination: last.destination,
    firstMessageId: first.id,
    lastMessageId: last.id,
    messageCount: run.length,
  };
}
