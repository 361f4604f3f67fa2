import type { Connection } from '../bridge/connection';
import type { Messaging, Session } from '../bridge/messaging/messaging';

/** Closing the session afterwards rolls back, and gives back, whatever the work left open. */
export async function withSession<T>(
  connection: Connection,
  options: Parameters<Messaging['openSession']>[0],
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await connection.messaging.openSession(options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
