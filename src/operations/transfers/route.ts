import type { Connection } from '../../bridge/connection';
import { InDoubtError } from '../../bridge/messaging/messaging';
import { messageOf } from '../../jms/errors';
import { isExpired, type Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';

export interface Outgoing {
  message: Message;
  /** Set if a topic's message goes to this durable subscription only, which needs a connection with claims. */
  subscription?: DurableId;
  /** Set for a retry on an external Artemis: whether the user has changed the message. */
  isEdited?: boolean;
}

/** Returns what to send in place of this message. Throws if the message cannot be sent. */
export type Route = (message: Message) => Outgoing;

/** Routes a message, and throws the reason if the target would drop or change it. */
export function outgoingFor(target: Connection, route: Route, message: Message): Outgoing {
  const outgoing = route(message);
  if (isExpired(outgoing.message, Date.now())) throw new Error('It has expired, so the broker would not deliver it.');
  const loss = target.messaging.whyNotCarry(outgoing.message);
  if (loss) throw new Error(loss);
  return outgoing;
}

/** Says where a message is after its move failed, and why it failed. `sent` is set if the target has confirmed. */
export function whereAfterFailure({ atomic, sent }: { atomic: boolean; sent: boolean }, error: unknown): string {
  let where = 'It is still in the source.';
  if (sent && !atomic) where = 'It reached the target, and may still be in the source too.';
  else if (error instanceof InDoubtError) {
    where = atomic
      ? 'It is in either the source or the target.'
      : 'It is still in the source, and may be in the target too.';
  }
  return `${where} ${messageOf(error)}`;
}
