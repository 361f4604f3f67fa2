import type { Connection } from '../bridge/connection';
import type { MessagingAction } from '../bridge/messaging/messaging';
import { JmsError } from '../jms/errors';

/** Refuses, with the connection's own reason, before any work has begun. */
export function checkAllowed(connection: Connection, ...actions: MessagingAction[]): void {
  for (const action of actions) {
    const reason = connection.messaging.whyNot(action);
    if (reason) throw new JmsError('IllegalStateException', reason);
  }
}
