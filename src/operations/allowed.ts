import type { Connection } from '../bridge/connection';
import type { MessagingAction } from '../bridge/messaging/messaging';
import { JmsError } from '../jms/errors';

/** Throws the connection's reason if it does not allow one of the actions. Call it before any work has begun. */
export function checkAllowed(connection: Connection, ...actions: MessagingAction[]): void {
  for (const action of actions) {
    const reason = connection.messaging.whyNot(action);
    if (reason) throw new JmsError('IllegalStateException', reason);
  }
}
