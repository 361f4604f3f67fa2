import type { Connection, Connections } from '../../bridge/connection';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { HandSession, Sessions } from '../../operations/sessions';
import type { Selection } from '../../operations/transfers';
import type { TimelineState } from '../protocol/debugger';
import type { Draft } from '../protocol/draft';
import type { ColumnChoice } from '../protocol/listing';
import type { DraftFile } from '../protocol/requests';
import type { MessageDocuments } from './message/documents';
import type { MessageLoader } from './message/loader';

export interface EditorTarget {
  connectionId: string;
  destination?: Destination;
  /** Undefined picks the connection's latest transaction, if it has one; null picks none. */
  sessionId?: string | null;
  /** To edit and resend. */
  message?: Message;
  opened?: { draft: Draft; file: DraftFile };
}

/** What the pages borrow from the commands. Null means that the user dismissed the question. */
export interface Prompts {
  connect(connection: Connection): Promise<unknown>;
  confirm(question: string, action: string, detail?: string): Promise<boolean>;
  /** A destination on any connection that can send. */
  pickTarget(title: string): Promise<{ connection: Connection; destination: Destination } | null>;
  /** Gives the position of the one chosen. */
  pickOne(title: string, choices: { label: string; description?: string; detail?: string }[]): Promise<number | null>;
  /** Asks for a file, exports, and reports. */
  exportMessages(selection: Selection): Promise<void>;
  chooseColumns(columns: ColumnChoice[]): Promise<string[] | null>;
  askForRow(rows: number): Promise<number | null>;
}

/** What the host side of every page works with. */
export interface Services {
  connections: Connections;
  sessions: Sessions;
  prompts: Prompts;
  messages: MessageLoader;
  documents: MessageDocuments;
  /** The path of dist/cli.js, which runs a broker. */
  cliPath: string;
  /** For clearing up that must not be cut short when the window closes. */
  finishBeforeExit(work: Promise<void>): void;
  openTimeline(state: TimelineState): void;
  openEditor(target: EditorTarget): void;
  openFile(target: { connectionId: string }): Promise<void>;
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
