import type { Destination } from '../../jms/destination';
import type { DestinationOverview, Overview } from '../../jms/overview';
import type { CallOptions } from '../endpoint';
import { anyOf } from '../messaging/waiting';

/** One way to learn what exists on an external broker. None of them leaves anything behind. */
export interface OverviewSource {
  /** The source's name, to show a user. */
  readonly name: string;
  /** The reason why this source cannot report on `topic`, and how to get one that can. */
  whyNot(topic: OverviewTopic): string | undefined;
  overview(options: CallOptions): Promise<Overview>;
  /**
   * Returns a list that includes this destination if it exists. Only for sources where that is cheaper than an
   * overview.
   */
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

/** The reasons for the topics that need Jolokia, or that no external source reports. */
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
