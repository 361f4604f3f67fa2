import type { Connection } from '../bridge/connection';
import type { Messaging, Session } from '../bridge/messaging/messaging';

/** Runs `work` in a new session. Closing it afterwards rolls back or requeues whatever the work left open. */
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
