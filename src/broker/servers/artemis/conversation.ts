import type { Xid } from '../../../jms/broker-state';
import type { Cancel } from '../../../jms/clock';
import type { MessageIds } from '../../../wire/artemis/message-ids';
import type { Fields, PacketName } from '../../../wire/artemis/packets';
import type { Broker, Connection } from '../../core';
import type { Peer } from '../peer';
import type { Queues } from './queues';

/** What all Core connections of one broker share. */
export interface Shared {
  readonly ids: MessageIds;
  /** By a session's name, closes the connection that has it. */
  readonly sessionOwners: Map<string, (cause: string) => void>;
  /** By branch id: branches that were prepared with no work, and that the core has therefore forgotten. */
  readonly emptyBranches: Map<string, Xid>;
  /** By branch id: the timers of branches that have a timeout. */
  readonly branchTimers: Map<string, Cancel>;
}

/** What the sessions of one connection work with. */
export interface Conversation {
  readonly broker: Broker;
  readonly peer: Peer;
  readonly connection: Connection;
  readonly shared: Shared;
  readonly queues: Queues;
  /** The limit on a message's body. */
  readonly maxBodyBytes: number;
  /** The chunks that all sessions hold of large messages which are not yet complete. */
  chunkBytes: number;
  transactionCount: number;
}

/** Writes a packet on a session's channel, and returns its length. */
export type Write = <Name extends PacketName>(name: Name, fields: Fields<Name>) => number;
