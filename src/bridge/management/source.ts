import type { Destination } from '../../jms/destination';
import type { DestinationOverview, Overview } from '../../jms/overview';
import type { CallOptions } from '../endpoint';
import { anyOf } from '../messaging/waiting';

/** One way to learn what exists on an external broker. None of them leaves anything behind. */
export interface OverviewSource {
  /** To show a user. */
  readonly name: string;
  /** Why it cannot tell this, and how to get a source that can. */
  whyNot(topic: OverviewTopic): string | undefined;
  overview(options: CallOptions): Promise<Overview>;
  /** Where that is cheaper than an overview: a list that has this destination in it, if it exists. */
  around?(destination: Destination, options: CallOptions): Promise<DestinationOverview[]>;
  /** Stops listening to the broker until the next `overview`. */
  pause?(): void;
  close?(): void;
}

export const OVERVIEW_TOPICS = ['destinations', 'counts', 'durables', 'clients', 'scheduled'] as const;
export type OverviewTopic = (typeof OVERVIEW_TOPICS)[number];

export const UNKNOWN_OVERVIEW: Overview = {
  destinations: undefined,
  durables: undefined,
  clients: undefined,
  scheduled: undefined,
  everConnected: undefined,
};

/** ActiveMQ's default maxBrowsePageSize, at which it ends a browse without saying so. */
export const BROWSE_CAP = 400;

export const ADD_JOLOKIA = 'add the Jolokia URL of its web console with Edit Connection';

/** What only Jolokia tells, or nothing does. */
export const BEYOND_QUERIES: Partial<Record<OverviewTopic, string>> = {
  durables: `To see the broker's durable subscriptions, ${ADD_JOLOKIA}.`,
  clients: `To see the broker's clients, ${ADD_JOLOKIA}.`,
  scheduled: 'Scheduled messages are shown for the embedded broker only.',
};

export function noSource(reason: string): OverviewSource {
  return { name: 'none', whyNot: () => reason, overview: () => Promise.resolve(UNKNOWN_OVERVIEW) };
}

export function uncounted(destination: Destination): DestinationOverview {
  return {
    destination,
    pending: undefined,
    enqueued: undefined,
    dequeued: undefined,
    held: undefined,
    expired: undefined,
    consumers: undefined,
    producers: undefined,
    uncommitted: undefined,
  };
}

export function withTimeout(signal: AbortSignal | undefined, ms: number): AbortSignal {
  return anyOf(signal, AbortSignal.timeout(ms));
}
