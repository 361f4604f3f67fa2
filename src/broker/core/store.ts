import type { DurableDefinition, Xid } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { QueueOptions } from '../../jms/queue-options';

// What the core needs of a disk. Calls block, and throw a JmsError that names the cause.

/** How long the core waits after a failed read or write, so that a failing disk does not cause a busy loop. */
export const RETRY_AFTER_MS = 1000;

export interface DestinationDefinition {
  destination: Destination;
  /** What the client that created a queue asked for. */
  options?: QueueOptions | undefined;
  /** Set for a queue whose name is a wildcard, and which gets a copy of what is sent to the queues that match. */
  addressWildcard?: true | undefined;
}

/** Something that outlives the broker. Stored messages belong to its id. */
export type Definition =
  | ({ kind: 'destination' } & DestinationDefinition)
  | ({ kind: 'durable' } & DurableDefinition)
  | { kind: 'scheduler' }
  /** A prepared transaction, which owns its sends. Without an xid it is already decided, and the next start commits it. */
  | { kind: 'branch'; xid?: Xid };

export interface StoredBacklog {
  id: number;
  definition: Definition;
  size: number;
  /** Undefined if its messages may differ in priority. */
  onlyPriority: number | undefined;
  /** Messages up to this key were purged, though their rows may not all be deleted yet. */
  purgedUpTo: number;
}

export interface StoredState {
  backlogs: StoredBacklog[];
  lastId: number;
  lastKey: number;
  lastSequence: number;
}

/** A message with only the start of its body: enough for a selector or a summary. */
export interface Head {
  message: Message;
  bodyBytes: number;
  /** When the message expires or, if it is scheduled, is due. 0 for never. */
  deadline: number;
}

export interface Deadline {
  key: number;
  deadline: number;
}

/** The messages with `after < key <= upTo`: all of them, or those with one priority. */
export interface KeyRange {
  after: number;
  upTo: number;
  priority: number | undefined;
}

/** Messages by backlog and key. All copies with the same `brokerSequence` have the same body, which is kept once. */
export interface MessageRows {
  /** The first keys in `after < key <= upTo`, of all messages or of those with one priority. */
  keys(backlog: number, after: number, upTo: number, limit: number, priority?: number): number[];
  count(backlog: number, after: number, upTo: number): number;
  /** The key `count` places after `after`. */
  keyAt(backlog: number, after: number, count: number): number | undefined;
  /** Messages that have a deadline and are not purged, soonest first, starting behind `after`. */
  deadlines(backlog: number, purgedUpTo: number, after: Deadline, limit: number): Deadline[];
  /** The keys of messages whose deadline is before `now`, in no order. */
  overdue(backlog: number, range: KeyRange, now: number, limit: number): number[];
  /** No earlier message has one of these correlation ids. This one nearly always has. */
  firstCorrelated(backlog: number, range: KeyRange, correlationIds: string[]): number | undefined;
  load(backlog: number, key: number): Message | undefined;
  loadHead(backlog: number, key: number): Head | undefined;
  remove(backlog: number, key: number, brokerSequence: number): void;
  /** Puts another message in the place of the one with this key. */
  replace(backlog: number, key: number, message: Message): void;
  /** Drops a backlog's messages up to a key at once. Their space comes back in the background. */
  discard(backlog: number, upTo: number): void;
}

/** Persistent messages. Every write happens inside `atomically`. */
export interface Store extends MessageRows {
  recover(): StoredState;
  /** When this returns, all of the writes are synced to disk. If it throws, none is. It may call `write` twice. */
  atomically(write: () => void): void;
  /** As `atomically`, without the sync. The writes survive a kill at once, and a loss of power after the next sync. */
  withoutSync(write: () => void): void;
  /** A `limited` message is refused at the disk limit. Any is refused before it uses up the room that consuming needs. */
  insert(backlog: number, key: number, deadline: number, message: Message, limited: boolean): void;
  /** One copy of each message that any of these backlogs has, in the order of arrival. */
  distinct(backlogs: { number: number; purgedUpTo: number }[]): { backlog: number; key: number; sequence: number }[];
  define(id: number, definition: Definition): void;
  /** Also discards its messages. */
  undefine(id: number): void;
  /** The messages that a prepared branch has acknowledged. */
  branchAcks(branch: number): { backlog: number; key: number }[];
  addBranchAck(branch: number, backlog: number, key: number): void;

  /** The last sequence stored of each producer of a connection, to recognise a send that failover repeats. */
  producerMarks(connectionId: string): Map<string, number>;
  markProducer(connectionId: string, producerId: string, sequence: number): void;
  /** Without a producer, forgets all of the connection's. The next commit writes this. */
  forgetProducers(connectionId: string, producerId?: string): void;

  readonly recentKeys: RecentKeys;
  /** Messages that do not fit in memory and need not survive a restart. */
  readonly spill: Spill;
  /** Throws if a `limited` message of this size would be refused. */
  checkRoom(bytes: number): void;
  usage(): { stored: number; spilled: number; limit: number };
}

/** The newest keys of each scope, with a value each. `get` sees the earlier writes of the same commit. */
export interface RecentKeys {
  get(scope: string, key: string): string | undefined;
  /** The scope then forgets all but its newest `kept` keys. */
  add(scope: string, key: string, value: string, kept: number): void;
  delete(scope: string, key: string): void;
  scopes(): string[];
  clear(scope: string): void;
}

export interface Spill extends MessageRows {
  /** Writes all of them or none. */
  insertAll(backlog: number, messages: [key: number, message: Message][]): void;
}
