import { JmsError } from '../../../jms/errors';
import type { OutgoingCommand } from '../../../wire/openwire/commands';
import type { Broker, Connection, Consumer, Producer } from '../../core';
import type { Peer } from '../peer';

/** The state of one OpenWire socket that the command handlers work with. */
export interface Conversation {
  readonly broker: Broker;
  readonly peer: Peer;
  /** The version of OpenWire that was agreed. */
  readonly version: number;
  /** The consumers and the producers, by their ids. */
  readonly consumers: Map<string, Consumer>;
  readonly producers: Map<string, Producer>;
  /** The ids of producers that wait for a ProducerAck before they send more. */
  readonly windowed: Set<string>;
  write(command: OutgoingCommand): void;
}

/** Called exactly once per command. Whether anything is written depends on whether the client asked for it. */
export type Reply = (result?: Error | OutgoingCommand<'IntegerResponse' | 'DataArrayResponse'>) => void;

export function connectionOf({ peer }: Conversation): Connection {
  if (peer.connection) return peer.connection;
  throw new JmsError('IllegalStateException', 'A connection must begin with a ConnectionInfo.');
}
