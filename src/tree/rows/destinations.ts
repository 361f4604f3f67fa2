import type { Connection } from '../../bridge/connection';
import type { BrowsedCount } from '../../bridge/management/management';
import { type Destination, formatDestination, isAdvisory, isTemporary, isTopic } from '../../jms/destination';
import type { Count, DestinationOverview, Overview } from '../../jms/overview';
import { whyNotRemove } from '../../operations/transfers/remove';
import { counted, formatNumber } from '../../jms/wording';
import { listRows } from '../lists';
import { noteRow, type Row, type Scope, WARNING } from '../row';
import { dotted, lines } from '../text';
import { groupRow, unknownGroupRow } from './groups';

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
  const whyNoCounts = management.whyNot('counts');
  return groupRow(group, shown.length, all.length, () => [
    ...(whyNoCounts && kind === 'queue' ? [noteRow('counts', 'Counts are unknown', whyNoCounts)] : []),
    ...listRows(
      shown,
      ({ destination }) => destination.name,
      (counts) => destinationRow(connection, counts),
    ),
  ]);
}

/** Temporary ones are left out: request/reply makes and drops them all the time. They show under their client. */
export function destinationsOf({ destinations = [] }: Overview, kind?: 'queue' | 'topic'): DestinationOverview[] {
  return destinations.filter(
    ({ destination }) => !isTemporary(destination) && !isAdvisory(destination) && (!kind || destination.kind === kind),
  );
}

export function destinationRow(connection: Connection, counts: DestinationOverview): Row {
  const { management, messaging, browsing } = connection;
  const { destination } = counts;
  const isQueue = !isTopic(destination);
  const browsable = isQueue && !browsing.whyNot('queue');
  const hasRecent = !browsing.whyNot('recent');
  const watchable = !browsing.whyNotWatch(destination);
  const sendable = !messaging.whyNot('send');
  const hasDeadLetters = isDeadLetterQueue(destination) && Boolean(counts.pending);
  return {
    key: formatDestination(destination),
    label: destination.name,
    description: describeCounts(counts, isQueue ? management.lastCount?.(destination) : undefined),
    tooltip: tooltipOf(connection, counts),
    icon: hasDeadLetters ? 'warning' : iconOf(destination),
    color: hasDeadLetters ? WARNING : isQueue && counts.pending ? 'charts.blue' : undefined,
    target: { connection, destination },
    click: browsable ? 'jms.browse' : watchable ? 'jms.watch' : undefined,
    tags: [
      'destination',
      isQueue ? 'queue' : 'topic',
      sendable && 'send',
      browsable && 'browse',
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

const isDeadLetterQueue = ({ kind, name }: Destination): boolean => kind === 'queue' && /(^|\.)DLQ(\.|$)/i.test(name);

/** `4 pending · 6 enqueued · 2 dequeued · 1 consumer`. What the source cannot tell never reads as 0. */
export function describeCounts(counts: DestinationOverview, browsed?: BrowsedCount): string {
  const { destination, pending, enqueued, dequeued, consumers, uncommitted } = counts;
  const known = (count: Count, word: string): string | false => count !== undefined && `${formatNumber(count)} ${word}`;
  const listeners = consumers !== undefined && counted(consumers, 'consumer');
  const traffic = dotted(known(enqueued, 'enqueued'), known(dequeued, 'dequeued'), listeners);
  if (pending === undefined && browsed) {
    const time = new Date(browsed.at).toTimeString().slice(0, 8);
    return dotted(`${formatNumber(browsed.count)}${browsed.mayBeMore ? ' or more' : ''} counted at ${time}`, traffic);
  }
  if (!traffic && (isTopic(destination) || pending === undefined)) return 'counts unknown';
  return dotted(
    !isTopic(destination) && (known(pending, 'pending') || 'pending unknown'),
    uncommitted && known(uncommitted, 'uncommitted'),
    traffic,
  );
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
  );
}
