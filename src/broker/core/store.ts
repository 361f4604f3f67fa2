import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { DurableId } from '../../jms/overview';

// What the core needs of a disk. Calls block, and throw a JmsError that names the cause.

/** Keeps a failing disk from turning into a hot loop. */
export const RETRY_AFTER_MS = 1000;

/** What a message's row costs beyond its body and properties. */
export const ROW_OVERHEAD_BYTES = 400;

export interface DurableDefinition extends DurableId {
  topic: Destination;
  selector: string | null;
  noLocal: boolean;
}

export interface Xid {
  formatId: number;
  /** In hex. */
  globalId: string;
  branchQualifier: string;
}

/** Something that outlives the broker. Stored messages belong to its id. */
export type Definition =
  | { kind: 'destination'; destination: Destination }
  | ({ kind: 'durable' } & DurableDefinition)
  | { kind: 'scheduler' }
  /** A prepared XA branch, which owns its sends. */
  | { kind: 'branch'; xid: Xid }
  /** A large transaction's work while it is being staged, and once it is decided. See `staging.ts`. */
  | { kind: 'draft' | 'commit' };

export interface StoredBacklog {
  id: number;
  definition: Definition;
  size: number;
  /** Rows up to this key were purged, though they may not all be deleted yet. */
  floor: number;
}

export interface StoredState {
  backlogs: StoredBacklog[];
  lastId: number;
  lastKey: number;
}

/** A message without most of its body: enough for a selector or a summary. */
export interface Head {
  message: Message;
  bodyBytes: number;
  /** When it expires or, for a scheduled message, is due. 0 for never. */
  deadline: number;
}

export interface Deadline {
  key: number;
  deadline: number;
}

/** Messages by key. Keys are unique across all backlogs, and rise in the order of arrival. */
export interface MessageRows {
  /** The first keys in `after < key <= upTo`. */
  keys(backlog: number, after: number, upTo: number, limit: number): number[];
  count(backlog: number, after: number, upTo: number): number;
  /** The key `count` places after `after`. */
  keyAt(backlog: number, after: number, count: number): number | undefined;
  /** Messages above `floor` that have a deadline, soonest first, starting behind `after`. */
  deadlines(backlog: number, floor: number, after: Deadline, limit: number): Deadline[];
  load(key: number): Message | undefined;
  loadHead(key: number): Head | undefined;
  remove(key: number): void;
  /** Drops a backlog's rows up to a key at once. Their space comes back in the background. */
  discard(backlog: number, upTo: number): void;
}

/** Persistent messages. Every write happens inside `atomically`. */
export interface Store extends MessageRows {
  recover(): StoredState;
  /** When this returns, all of the writes are synced to disk. If it throws, none is. */
  atomically(write: () => void): void;
  insert(backlog: number, key: number, deadline: number, message: Message): void;
  /** Replaces a definition that has the same id. */
  define(id: number, definition: Definition): void;
  /** Also discards its messages. */
  undefine(id: number): void;
  /** Messages that a prepared branch or a staged transaction has acknowledged, in the order of their keys. */
  branchAcks(branch: number, after: number, limit: number): { backlog: number; key: number }[];
  addBranchAck(branch: number, backlog: number, key: number): void;
  removeBranchAck(branch: number, key: number): void;

  /** The last sequence stored of each producer of a connection, to recognise a send that failover repeats. */
  producerMarks(connectionId: string): Map<string, number>;
  markProducer(connectionId: string, producerId: string, sequence: number): void;
  /** Without a producer, all of the connection's. Rides along with a later commit. */
  forgetProducers(connectionId: string, producerId?: string): void;

  /** Messages that do not fit in memory and need not survive a restart. */
  readonly spill: Spill;
  /** Throws if so many more bytes would pass the disk limit. */
  checkRoom(bytes: number): void;
  /** Throws if the disk itself has no room for so many more bytes. */
  checkFreeSpace(bytes: number): void;
  usage(): { stored: number; spilled: number; limit: number };
}

export interface Spill extends MessageRows {
  /** All or none. */
  insertAll(backlog: number, messages: [key: number, message: Message][]): void;
}
