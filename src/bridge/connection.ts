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
  /** What every send and confirmation calls it. */
  readonly name: string;
  /** Never holds a password. */
  readonly url: string;
  /** Enforced by the parts below, which also say so in `whyNot`. */
  readonly readOnly: boolean;
  /** Rolling back a message's last delivery rejects it, as in the Java client. Undefined where we never do that. */
  readonly redeliveryLimit: number | undefined;
  /** Set if this window can start and stop the broker. */
  readonly startable?: boolean;
  /** Where it is known: what the broker puts around a queue's name to name that queue's dead-letter queue. */
  readonly deadLetterNames?: { prefix: string; suffix: string };
  readonly state: ConnectionState;
  /** Set if the broker is known to send no advisories. Listening for them would create an ordinary topic there. */
  readonly lacksAdvisories?: boolean;
  /** Its state, or what its parts can do, has changed. */
  readonly onDidChange: Event<void>;
  readonly messaging: Messaging;
  readonly management: Management;
  readonly browsing: Browsing;
  /** Only a broker of our own can be looked into. */
  readonly debugging?: Debugging;
}

/** The connections of one window, the embedded broker first. */
export interface Connections {
  all(): Connection[];
  get(id: string): Connection | undefined;
  /** One was added or removed, or changed. */
  readonly onDidChange: Event<void>;
}

export const EMBEDDED_CONNECTION_ID = 'embedded';
