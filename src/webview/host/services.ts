import type { Connection, Connections } from '../../bridge/connection';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { HandSession, Sessions } from '../../operations/sessions';
import type { MessageDocuments } from './message/documents';
import type { MessageLoader } from './message/loader';

export interface EditorTarget {
  connectionId: string;
  destination?: Destination;
  /** Undefined picks the connection's latest transaction, if it has one; null picks none. */
  sessionId?: string | null;
  /** To edit and resend. */
  message?: Message;
}

/** What the host side of every page works with. */
export interface Services {
  connections: Connections;
  sessions: Sessions;
  messages: MessageLoader;
  documents: MessageDocuments;
  openEditor(target: EditorTarget): void;
}

export function connectionOf(connections: Connections, id: string): Connection {
  const connection = connections.get(id);
  if (!connection) throw new Error('This connection has been removed.');
  return connection;
}

export function sessionOf(sessions: Sessions, id: string): HandSession {
  const session = sessions.get(id);
  if (!session) throw new Error('This session has ended. Choose another.');
  return session;
}
