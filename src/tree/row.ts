import type { Connection } from '../bridge/connection';
import type { Application } from '../jms/applications';
import type { MessageSource } from '../jms/browsing';
import type { Breakpoint, Fault, HeldMessage, OpenTransaction } from '../jms/debugging';
import type { Finding } from '../jms/findings';
import type { Destination } from '../jms/destination';
import type { ClientOverview, ConsumerOverview, DurableId, Overview } from '../jms/overview';
import type { Stub } from '../jms/testing';
import type { RuleState } from '../operations/forwarding';
import type { ManualSession, Subscriber } from '../operations/sessions';
import type { DebugStates } from './debug-states';
import type { SettledClients } from './steady-clients';
import type { Absent } from './text';

export type ViewId = 'jms.explorer' | 'jms.sessions';

/**
 * One line of a tree, as plain data. Rows are made afresh after every change and compared with what is on screen,
 * so a new kind of row is only a function that returns one. Give users' text as it is: the provider makes it safe.
 */
export interface Row {
  /** Unique among its siblings, and the same for as long as the row means the same thing. */
  key: string;
  label: string;
  /** What a screen reader says in place of an empty label. */
  spokenLabel?: string;
  description?: string;
  /** Plain text. */
  tooltip?: string;
  /** A codicon's name. */
  icon?: string;
  /** A theme colour's id, for the icon. */
  color?: string;
  /** The tags decide the row's menus: each command in the manifest names the tag it appears on. */
  tags?: (RowTag | Absent)[];
  /** What a command run on this row acts on. */
  target?: RowTarget;
  /** The id of the command that a click runs. */
  click?: string;
  /** Called only while the row is expanded. */
  children?: () => Row[];
  /** Whether the row is expanded when it first appears. */
  expanded?: boolean;
}

export interface RowTarget {
  connection?: Connection;
  destination?: Destination;
  durable?: DurableId;
  /** A list of messages that is neither a queue nor a durable backlog. */
  source?: MessageSource;
  session?: ManualSession;
  subscriber?: Subscriber;
  /** The id of an interrupted session whose sends are kept. */
  interruptedId?: string;
  /** The key of one message in that session, subscriber or source. */
  messageKey?: string;
  messageId?: string;
  rule?: RuleState;
  application?: Application;
  client?: ClientOverview;
  consumerId?: string;
  consumer?: ConsumerOverview;
  transaction?: OpenTransaction;
  finding?: Finding;
  breakpoint?: Breakpoint;
  held?: HeldMessage;
  fault?: Fault;
  stub?: Stub;
  /** A place in a file. Lines and columns start at 1. */
  position?: { file: string; line: number; column: number };
}

/** What a row is, or what can be done with it. */
export type RowTag =
  // Connections.
  | 'connection'
  | 'embedded'
  | 'external'
  | Connection['state']['status']
  | 'openSession'
  | 'config'
  // Headings.
  | 'createQueue'
  | 'createTopic'
  | 'purgeQueues'
  | 'durables'
  // Destinations and subscriptions.
  | 'destination'
  | 'queue'
  | 'topic'
  | 'uncounted'
  | 'send'
  | 'browse'
  | 'recent'
  | 'watch'
  | 'receive'
  | 'subscribe'
  | 'subscribeDurably'
  | 'createDurable'
  | 'forward'
  | 'purge'
  | 'deleteDestination'
  | 'removeDurable'
  | 'resumable'
  | 'deadLetters'
  | 'consumer'
  // The debugger.
  | 'timeline'
  | 'history'
  | 'finding'
  | 'waiting'
  | 'renamable'
  | 'clientTransaction'
  | 'breakable'
  | 'breakpoint'
  | 'held'
  | 'pausable'
  | 'paused'
  | 'faultable'
  | 'fault'
  | 'stub'
  | 'cuttable'
  | 'armed'
  // The Sessions view.
  | 'session'
  | 'transacted'
  | 'clientAcknowledge'
  | 'keptSends'
  | 'subscriber'
  | 'durableSubscriber'
  | 'rule'
  | 'online'
  | 'offline';

/** The data from which the rows under a connected broker are built. */
export interface Scope {
  connection: Connection;
  overview: Overview;
  clients: SettledClients | undefined;
  debug?: DebugStates;
  /** Whether the tree's filter lets a name through. */
  matches: (name: string) => boolean;
}

/** A row that holds a note. The text is often too long for a row, so the tooltip repeats it. */
export function noteRow(key: string, label: string, text: string): Row {
  return { key, label, description: text, tooltip: text, icon: 'info' };
}

export function problemRows(problem: string | undefined): Row[] {
  return problem ? [{ key: 'problem', label: problem, icon: 'warning', color: WARNING }] : [];
}

export const WARNING = 'list.warningForeground';

/** VS Code refuses a whole list for one repeated key, and an external broker may well report a name twice. */
export function childrenOf({ children }: Row): Row[] {
  const keys = new Set<string>();
  return children?.().filter(({ key }) => !keys.has(key) && keys.add(key)) ?? [];
}
