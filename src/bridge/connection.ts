import type { BrokerIdentity } from '../broker/control/protocol';
import type { Browsing } from './browsing/browsing';
import type { Debugging } from './debugging';
import type { Event } from './events';
import type { Management } from './management/management';
import type { Messaging } from './messaging/messaging';

export type ConnectionState =
  { status: 'disconnected'; problem?: string } | { status: 'connecting'; problem?: string } | { status: 'connected' };

/** One broker, embedded or external. The object outlives restarts and reconnects; its parts refuse while it is down. */
export interface Connection {
  readonly id: string;
  /** The name that send buttons and confirmations show. */
  readonly name: string;
  /** Never holds a password. */
  readonly url: string;
  /** Enforced by the parts below, which also say so in `whyNot`. */
  readonly readOnly: boolean;
  /** Rolling back a message's last delivery rejects it, as in the Java client. Undefined where we never do that. */
  readonly redeliveryLimit: number | undefined;
  /** Set if this window can start and stop the broker. */
  readonly startable?: boolean;
  /** The configuration file that the broker runs with, if we know. */
  readonly config?: BrokerIdentity['config'];
  readonly state: ConnectionState;
  /** Set if the broker is known to send no advisories. Listening for them would create an ordinary topic there. */
  readonly lacksAdvisories?: boolean;
  /** Fires when the connection's state, or what its parts can do, has changed. */
  readonly onDidChange: Event<void>;
  readonly messaging: Messaging;
  readonly management: Management;
  readonly browsing: Browsing;
  /** Only the embedded broker has a debugger. */
  readonly debugging?: Debugging;
}

/** The connections of one window, the embedded broker first. */
export interface Connections {
  all(): Connection[];
  get(id: string): Connection | undefined;
  /** Fires when a connection is added, removed or changed. */
  readonly onDidChange: Event<void>;
}

export const EMBEDDED_CONNECTION_ID = 'embedded';
