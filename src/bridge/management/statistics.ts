import { decodeBody } from '../../jms/body';
import { type Destination, isAdvisory, queue, topic } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { Count, DestinationOverview } from '../../jms/overview';
import { formatValue } from '../../jms/values';
import type { CallOptions } from '../endpoint';
import { type Ask, textOf } from './queries';
import { BEYOND_QUERIES, type OverviewSource, UNKNOWN_OVERVIEW } from './source';

// ActiveMQ's statistics plugin answers messages sent to names under ActiveMQ.Statistics.

/** Without the plugin, a query to a queue or topic would create it. A temporary topic is refused instead. */
const PROBE: Destination = { kind: 'temp-topic', name: 'ActiveMQ.Statistics.Broker' };
const QUERY_PREFIX = 'ActiveMQ.Statistics.Destination.';
const END_WITH_EMPTY_MAP = 'ActiveMQ.Statistics.Destination.List.End.With.Null';
const PROBE_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 10_000;

/** Fails if the broker has no such plugin. */
export async function openStatistics(ask: Ask, options: CallOptions): Promise<OverviewSource> {
  await ask({ to: PROBE, waitMs: PROBE_TIMEOUT_MS, ...options });
  return {
    name: 'statistics plugin',
    whyNot: (what) => BEYOND_QUERIES[what],
    async overview({ signal }) {
      const destinations = [...(await query(ask, queue('>'), signal)), ...(await query(ask, topic('>'), signal))];
      return { ...UNKNOWN_OVERVIEW, destinations };
    },
    // Only a plain name can safely be made part of the query's destination name.
    around: ({ kind, name }, { signal }) => query(ask, { kind, name: /^[\w.-]+$/.test(name) ? name : '>' }, signal),
  };
}

async function query(ask: Ask, { kind, name }: Destination, signal?: AbortSignal): Promise<DestinationOverview[]> {
  const replies = await ask({
    to: { kind, name: QUERY_PREFIX + name },
    properties: { [END_WITH_EMPTY_MAP]: 'true' },
    isLast: (reply) => !fieldsOf(reply).has('destinationName'),
    waitMs: QUERY_TIMEOUT_MS,
    signal,
  });
  return replies
    .slice(0, -1)
    .map((reply) => overviewOf(kind, fieldsOf(reply)))
    .filter(({ destination }) => !isAdvisory(destination));
}

function overviewOf(kind: Destination['kind'], fields: Map<string, string>): DestinationOverview {
  const count = (name: string): Count => (fields.has(name) ? Number(fields.get(name)) : undefined);
  return {
    destination: { kind, name: fields.get('destinationName')!.slice(`${kind}://`.length) },
    pending: count('size'),
    enqueued: count('enqueueCount'),
    dequeued: count('dequeueCount'),
    held: count('inflightCount'),
    expired: count('expiredCount'),
    consumers: count('consumerCount'),
    producers: count('producerCount'),
    uncommitted: undefined,
  };
}

/** A reply is a map. STOMP carries it as XStream's XML: `<entry><string>size</string><long>3</long></entry>`. */
function fieldsOf(reply: Message): Map<string, string> {
  const body = decodeBody(reply);
  if (body.type === 'map') return new Map(Array.from(body.entries, ([name, value]) => [name, formatValue(value)]));
  const entries = textOf(reply).matchAll(/<entry>\s*<string>([^<]*)<\/string>\s*<[\w.-]+>([^<]*)</g);
  return new Map(Array.from(entries, ([, name = '', value = '']) => [name, unescapeXml(value)]));
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function unescapeXml(text: string): string {
  return text.replace(/&(?:#x([\da-f]+)|(amp|lt|gt|quot|apos));/gi, (whole, hex: string | undefined, name: string) =>
    hex ? String.fromCodePoint(parseInt(hex, 16)) : (ENTITIES[name] ?? whole),
  );
}
