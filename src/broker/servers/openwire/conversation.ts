import { JmsError } from '../../../jms/errors';
import type { OutgoingCommand } from '../../../wire/openwire/commands';
import type { Broker, Client } from '../../core/model';
import type { Peer } from '../peer';

/** What the handlers know of their connection. */
export interface Conversation {
  readonly broker: Broker;
  readonly peer: Peer;
  /** The ids of producers that wait for a ProducerAck before they send more. */
  readonly windowed: Set<string>;
  write(command: OutgoingCommand): void;
}

/** Called exactly once per command. Whether anything is written depends on whether the client asked for it. */
export type Reply = (result?: Error | OutgoingCommand<'IntegerResponse' | 'DataArrayResponse'>) => void;

export function clientOf({ peer }: Conversation): Client {
  if (peer.client) return peer.client;
  throw new JmsError('IllegalStateException', 'A connection must begin with a ConnectionInfo.');
}
