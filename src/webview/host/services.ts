import type * as vscode from 'vscode';
import type { Connection, Connections } from '../../bridge/connection';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { RootedPlace } from '../../operations/map/modules';
import type { ManualSession, Sessions } from '../../operations/sessions';
import type { Selection } from '../../operations/transfers';
import type { TimelineState } from '../protocol/debugger';
import type { Draft } from '../protocol/draft';
import type { ColumnChoice } from '../protocol/listing';
import type { MessageRef } from '../protocol/message';
import type { DraftFile, EditorState } from '../protocol/requests';
import type { UnsavedDrafts } from './editor/unsaved-drafts';

export interface EditorTarget {
  connectionId: string;
  destination?: Destination;
  /** Undefined picks the connection's latest transaction, if it has one; null picks none. */
  sessionId?: string | null;
  /** A message to edit and resend. */
  message?: Message;
  /** What the editor starts with, in place of an empty message. */
  draft?: Draft;
  opened?: { draft: Draft; file: DraftFile };
}

/** The commands' prompts that pages also use. Null means that the user dismissed the prompt. */
export interface Prompts {
  connect(connection: Connection): Promise<unknown>;
  confirm(question: string, action: string, detail?: string): Promise<boolean>;
  /** Shows a few words in the status bar for some seconds. */
  showStatus(text: string): void;
  /** Runs work that no page waits for, and shows its error. */
  catching(work: () => Promise<void>): void;
  askToSave(fileName: string): Promise<'save' | 'discard' | null>;
  /** Asks for a message file to write, offering `name`. The user has agreed to replace it if it exists. */
  askWhereToSave(name: string): Promise<vscode.Uri | null>;
  /** Asks for a destination on any connection that can send. */
  pickTarget(title: string): Promise<{ connection: Connection; destination: Destination } | null>;
  /** Resolves to the index of the chosen item. */
  pickOne(title: string, choices: { label: string; description?: string; detail?: string }[]): Promise<number | null>;
  /** Asks for a file, exports, and reports. */
  exportMessages(selection: Selection): Promise<void>;
  chooseColumns(columns: ColumnChoice[]): Promise<string[] | null>;
  askForRow(rows: number): Promise<number | null>;
}

/** Finds the messages that pages name, and keeps those that a broker cannot be asked for again. */
export interface Messages {
  /** Resolves to undefined if the message has gone, where `load` throws. */
  find(ref: MessageRef, signal?: AbortSignal): Promise<Message | undefined>;
  load(ref: MessageRef, signal?: AbortSignal): Promise<Message>;
  findKept(id: string): Promise<Message | undefined>;
  keeper(options?: { current?: string; onDisk?: boolean }): { keep(message: Message): string; release(): void };
}

/** Shows messages in VS Code's own read-only editors. */
export interface Documents extends vscode.Disposable {
  openBody(ref: MessageRef, formatted: boolean): Promise<void>;
  compare(left: MessageRef, right: MessageRef): Promise<void>;
}

/** What the host side of every page works with. */
export interface Services {
  connections: Connections;
  sessions: Sessions;
  prompts: Prompts;
  messages: Messages;
  documents: Documents;
  drafts: UnsavedDrafts;
  /** The workspace's places that send or listen, once they are up to date. */
  code(): Promise<{ places(): RootedPlace[]; filesOfClass(className: string): Promise<vscode.Uri[]> }>;
  /** The path of dist/cli.js, which runs a broker. */
  cliPath: string;
  /** Registers cleanup that must finish even if the window closes. */
  finishBeforeExit(work: Promise<void>): void;
  openTimeline(state: TimelineState): void;
  openEditor(target: EditorTarget): void;
  reopenEditor(draftId: string, state: EditorState): void;
  openFile(target: { connectionId: string }): Promise<void>;
}

export function connectionOf(connections: Connections, id: string): Connection {
  const connection = connections.get(id);
  if (!connection) throw new Error('This connection has been removed.');
  return connection;
}

export function sessionOf(sessions: Sessions, id: string): ManualSession {
  const session = sessions.get(id);
  if (!session) throw new Error('This session has ended. Choose another.');
  return session;
}
