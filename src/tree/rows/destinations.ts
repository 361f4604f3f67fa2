import type { Connection } from '../../bridge/connection';
import type { BrowsedCount } from '../../bridge/management/management';
import { hasDeadLetterName } from '../../jms/dead-letter';
import { type Destination, formatDestination, isAdvisory, isTemporary, isTopic } from '../../jms/destination';
import type { Count, DestinationOverview, Overview } from '../../jms/overview';
import { whyNotRemove } from '../../operations/transfers/remove';
import { counted, formatNumber } from '../../jms/wording';
import { listRows } from '../lists';
import { noteRow, type Row, type Scope, WARNING } from '../row';
import { dotted, lines } from '../text';
import { groupRow, unknownGroupRow } from './groups';

/** In a longer list, a destination's second line starts collapsed. */
const EXPANDED_ROWS = 50;
/** At the sidebar's default width, a longer name can push the pending count out of its row. */
const SHORT_NAME = 8;

/** The Queues or the Topics of one connection. */
export function destinationGroupRow(scope: Scope, kind: 'queue' | 'topic'): Row {
  const { connection, overview, matches } = scope;
  const { management, messaging } = connection;
  const group: Row = {
    key: kind,
    label: kind === 'queue' ? 'Queues' : 'Topics',
    icon: kind === 'queue' ? 'layers' : 'radio-tower',
    expanded: true,
    target: { connection },
    tags: [
      !management.whyNot('createDestination') && (kind === 'queue' ? 'createQueue' : 'createTopic'),
      kind === 'queue' && !whyNotRemove(connection, 'queue', 'purge') && 'purgeQueues',
    ],
  };
  if (!overview.destinations) {
    const byName: Row[] =
      kind === 'queue' && !messaging.whyNot('browse')
        ? [
            {
              key: 'by name',
              label: 'Browse a queue by name…',
              icon: 'search',
              click: 'jms.browse',
              target: { connection },
            },
          ]
        : [];
    return unknownGroupRow(group, management.whyNot('destinations'), byName);
  }

  const all = destinationsOf(overview, kind);
  const shown = all.filter(({ destination }) => matches(destination.name));
  const expanded = shown.length <= EXPANDED_ROWS;
  const whyNoCounts = management.whyNot('counts');
  return groupRow(group, shown.length, all.length, () => [
    ...(whyNoCounts && kind === 'queue' ? [noteRow('counts', 'Counts are unknown', whyNoCounts)] : []),
    ...listRows(
      shown,
      ({ destination }) => destination.name,
      (counts) => ({ ...destinationRow(connection, counts), expanded }),
    ),
  ]);
}

/**
 * Temporary destinations are left out, since request/reply creates and deletes them all the time. They are shown under
 * their client.
 */
export function destinationsOf({ destinations = [] }: Overview, kind?: 'queue' | 'topic'): DestinationOverview[] {
  return destinations.filter(
    ({ destination }) => !isTemporary(destination) && !isAdvisory(destination) && (!kind || destination.kind === kind),
  );
}

function destinationRow(connection: Connection, counts: DestinationOverview): Row {
  const { management, messaging, browsing } = connection;
  const { destination } = counts;
  const isQueue = !isTopic(destination);
  const browsable = isQueue && !browsing.whyNot('queue');
  const hasRecent = !browsing.whyNot('recent');
  const watchable = !browsing.whyNotWatch(destination);
  const sendable = !messaging.whyNot('send');
  const hasDeadLetters = isDeadLetterQueue(counts) && Boolean(counts.pending);
  const tooltip = tooltipOf(connection, counts);
  const traffic = describeTraffic(counts);
  return {
    key: formatDestination(destination),
    label: destination.name,
    description: describeCounts(counts, isQueue ? management.lastCount?.(destination) : undefined),
    tooltip,
    children: traffic
      ? () => [
          { key: 'counts', label: '', spokenLabel: `Counts of ${destination.name}`, description: traffic, tooltip },
        ]
      : undefined,
    icon: hasDeadLetters ? 'warning' : iconOf(destination),
    color: hasDeadLetters ? WARNING : isQueue && counts.pending ? 'charts.blue' : undefined,
    target: { connection, destination },
    click: browsable ? 'jms.browse' : watchable ? 'jms.watch' : undefined,
    tags: [
      'destination',
      isQueue ? 'queue' : 'topic',
      sendable && 'send',
      browsable && 'browse',
      browsable && isDeadLetterQueue(counts) && 'deadLetters',
      hasRecent && 'recent',
      watchable && 'watch',
      isQueue && !messaging.whyNot('receive') && 'receive',
      !isQueue && !messaging.whyNot('subscribe') && 'subscribe',
      !isQueue && !messaging.whyNot('durable') && 'subscribeDurably',
      !isQueue && !management.whyNot('createDurable') && 'createDurable',
      browsable && counts.pending === undefined && 'uncounted',
      isQueue && !whyNotRemove(connection, 'queue', 'purge') && 'purge',
      !management.whyNot('deleteDestination') && 'deleteDestination',
      !messaging.whyNot('copy') && !messaging.whyNot(isQueue ? 'receive' : 'subscribe') && 'forward',
    ],
  };
}

export const iconOf = (destination: Destination): string => (isTopic(destination) ? 'broadcast' : 'inbox');

/** Only the embedded broker says which queues take dead letters. Elsewhere the usual names tell. */
export function isDeadLetterQueue({ destination, takesDeadLetters }: DestinationOverview): boolean {
  return destination.kind === 'queue' && (takesDeadLetters ?? hasDeadLetterName(destination));
}

const known = (count: Count, word: string): string | false => count !== undefined && `${formatNumber(count)} ${word}`;

/**
 * A destination's first line: `4 pending · 1 consumer`. A count that the broker does not report is never shown as 0.
 */
export function describeCounts(counts: DestinationOverview, browsed?: BrowsedCount): string {
  const { destination, pending, consumers, uncommitted } = counts;
  const listeners = consumers !== undefined && counted(consumers, 'consumer');
  if (pending === undefined && browsed) {
    const time = new Date(browsed.at).toTimeString().slice(0, 8);
    return dotted(`${formatNumber(browsed.count)}${browsed.mayBeMore ? ' or more' : ''} counted at ${time}`, listeners);
  }
  if (!listeners && !describeTraffic(counts) && (isTopic(destination) || pending === undefined))
    return 'counts unknown';
  return dotted(
    !isTopic(destination) && (known(pending, 'pending') || 'pending unknown'),
    uncommitted && known(uncommitted, 'uncommitted'),
    listeners,
  );
}

/**
 * A destination's second line, since a name and three counts do not fit on one at the sidebar's default width:
 * `6 enqueued · 2 dequeued`. Below a long name it is `4 pending · 6 in · 2 out`.
 */
export function describeTraffic({ destination, pending, enqueued, dequeued }: DestinationOverview): string {
  const short = (count: Count, word: string): string | false => count !== undefined && `${abbreviate(count)} ${word}`;
  if (enqueued === undefined && dequeued === undefined) return '';
  return isTopic(destination) || destination.name.length <= SHORT_NAME
    ? dotted(short(enqueued, 'enqueued'), short(dequeued, 'dequeued'))
    : dotted(short(pending, 'pending'), short(enqueued, 'in'), short(dequeued, 'out'));
}

/** At most five characters: `9,999`, `12.3k`, `123k`, `1.23M`. It never rounds up. */
function abbreviate(count: number): string {
  if (count < 10_000) return formatNumber(count);
  const digits = String(count);
  const thousands = Math.floor((digits.length - 1) / 3);
  const value = Number(digits.slice(0, 3)) / 10 ** (3 * (thousands + 1) - digits.length);
  return `${value}${' kMGTP'[thousands]}`;
}

export const formatCount = (count: Count): string => (count === undefined ? 'unknown' : formatNumber(count));

function tooltipOf({ name, management }: Connection, counts: DestinationOverview): string {
  const isQueue = !isTopic(counts.destination);
  return lines(
    `${formatDestination(counts.destination)} on ${name}`,
    isQueue && `Pending: ${formatCount(counts.pending)}`,
    counts.held && `Held by consumers, not yet acknowledged: ${formatCount(counts.held)}`,
    counts.uncommitted && `Sent in open transactions: ${formatCount(counts.uncommitted)}`,
    `Enqueued: ${formatCount(counts.enqueued)}`,
    `Dequeued: ${formatCount(counts.dequeued)}`,
    counts.expired && `Expired: ${formatCount(counts.expired)}`,
    `Consumers: ${formatCount(counts.consumers)}`,
    `Producers: ${formatCount(counts.producers)}`,
    management.whyNot('counts'),
    ...(counts.policy ?? []),
  );
}
