import type { Frame, StompVersion } from '../../../wire/stomp/frames';
import type { Broker, Connection } from '../../core';
import type { Peer } from '../peer';
import type { Names } from './names';

/** A STOMP connection whose CONNECT was accepted. */
export interface Conversation {
  readonly broker: Broker;
  readonly peer: Peer;
  readonly connection: Connection;
  readonly version: StompVersion;
  readonly names: Names;
  write(frame: Frame): void;
  /** Sends an ERROR that answers no frame in particular. The connection stays open. */
  fail(error: Error): void;
}
