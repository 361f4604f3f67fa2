import type { Session } from '../bridge/messaging/messaging';
import type { withSession } from './with-session';

/**
 * Returns a `withSession` that keeps its sessions for later work. Each session is a TCP connection, so a test that sends
 * thousands of messages one by one would otherwise be slow, and could use up the machine's ports.
 *
 * Use it with one run of one broker, which closes the sessions when it ends. Work that succeeds must leave no consumer
 * open and nothing unacknowledged.
 */
export function sessionPool(): typeof withSession {
  const idle = new Set<Session>();
  const lost = new WeakSet<Session>();
  return async (connection, options, work) => {
    let session = [...idle].find(({ mode }) => mode === options.mode);
    if (session) idle.delete(session);
    else {
      const opened = (session = await connection.messaging.openSession(options));
      opened.onDidLose(() => {
        lost.add(opened);
        idle.delete(opened);
      });
    }
    try {
      const result = await work(session);
      if (!lost.has(session)) idle.add(session);
      return result;
    } catch (error) {
      await session.close();
      throw error;
    }
  };
}
