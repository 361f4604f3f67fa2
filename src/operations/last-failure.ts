import type { Connection } from '../bridge/connection';
import type { TimelineEvent } from '../jms/debugging';
import { formatMessageId, type Message } from '../jms/message';
import { originOf } from './transfers';

/** The last exception that the Spring add-on reported for a message, while the broker's history has it. */
export async function lastFailureOf({ debugging }: Connection, message: Message): Promise<TimelineEvent | undefined> {
  if (!debugging || debugging.whyNot()) return undefined;
  const { steps } = await debugging.history(formatMessageId(message.id));
  const failures = steps.filter(({ exception }) => exception);
  // The copies for a virtual topic's queues share an id, and each may have failed in a listener of its own.
  const names = [message.destination.name, originOf(message)?.name];
  return failures.findLast(({ destination }) => names.includes(destination?.name));
}
