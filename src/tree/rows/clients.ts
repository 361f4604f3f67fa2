import { formatDestination } from '../../jms/destination';
import type { ClientOverview, ConsumerOverview } from '../../jms/overview';
import { counted, formatNumber } from '../../jms/wording';
import { listRows } from '../lists';
import type { Row, Scope } from '../row';
import { dotted, lines } from '../text';
import { formatCount } from './destinations';
import { groupRow, unknownGroupRow } from './groups';

export function clientGroupRow({ connection, clients, matches }: Scope): Row {
  const group: Row = { key: 'clients', label: 'Clients', icon: 'organization', target: { connection } };
  if (!clients) return unknownGroupRow(group, connection.management.whyNot('clients'));
  const { listed, hasShortLived } = clients;
  // The label is tested first: with no filter it always matches, so the longer search text is never built.
  const shown = listed.filter((client) => matches(labelOf(client)) || matches(searchTextOf(client)));
  const row = groupRow(group, shown.length, listed.length, () => [
    ...listRows(shown, labelOf, clientRow),
    ...(hasShortLived ? [SHORT_LIVED_ROW] : []),
  ]);
  return hasShortLived ? { ...row, description: dotted(row.description, 'others come and go') } : row;
}

const SHORT_LIVED_ROW: Row = {
  key: 'short-lived',
  label: 'Short-lived connections',
  description: 'opened and closed within seconds',
  tooltip:
    'An application keeps opening connections and closing them again, as a JmsTemplate does without a pooled or caching connection factory.',
  icon: 'sync',
};

function searchTextOf({ clientId, address, consumers, producers }: ClientOverview): string {
  return [clientId, address, ...[...consumers, ...producers].map(({ destination }) => destination?.name)].join(' ');
}

/** A client's label. A client id that the client library generated is long and meaningless, so it is not used. */
const labelOf = ({ clientId, address }: ClientOverview): string =>
  !clientId || clientId.startsWith('ID:') ? address : clientId;

export function clientRow(client: ClientOverview): Row {
  const { clientId, connectionId, protocol, address, userName, connectedAt, consumers, producers } = client;
  const held = consumers.reduce((sum, consumer) => sum + (consumer.held ?? 0), 0);
  return {
    key: connectionId,
    label: labelOf(client),
    description: dotted(
      consumers.length && counted(consumers.length, 'consumer'),
      held && `holds ${formatNumber(held)}`,
      producers.length && counted(producers.length, 'producer'),
      protocol,
      labelOf(client) !== address && address,
    ),
    tooltip: lines(
      `Client id: ${clientId}`,
      `Connection: ${connectionId}`,
      `${protocol} from ${address}`,
      userName && `User: ${userName}`,
      connectedAt && `Connected: ${new Date(connectedAt).toLocaleString()}`,
    ),
    icon: 'plug',
    target: { client },
    children: () => [
      ...listRows(consumers, ({ destination, id }) => `${destination.name} ${id}`, consumerRow),
      ...listRows(producers, ({ destination, id }) => `${destination?.name ?? ''} ${id}`, producerRow).map((row) => ({
        ...row,
        key: `producer ${row.key}`,
      })),
    ],
  };
}

function consumerRow({ id, destination, selector, subscriptionName, browser, prefetch, held }: ConsumerOverview): Row {
  return {
    key: id,
    label: formatDestination(destination),
    description: dotted(
      browser ? 'browser' : subscriptionName ? `durable subscriber ${subscriptionName}` : 'consumer',
      held !== undefined && `holds ${formatNumber(held)}`,
      prefetch !== undefined && `prefetch ${formatNumber(prefetch)}`,
      selector,
    ),
    tooltip: lines(
      `Consumer of ${formatDestination(destination)}`,
      `Selector: ${selector ?? 'none'}`,
      `Prefetch: ${formatCount(prefetch)}`,
      `Dispatched to it and not yet acknowledged: ${formatCount(held)}`,
    ),
    icon: browser ? 'eye' : 'arrow-down',
    target: { consumerId: id },
  };
}

function producerRow({ id, destination }: ClientOverview['producers'][number]): Row {
  return {
    key: id,
    label: destination ? formatDestination(destination) : 'any destination',
    description: 'producer',
    icon: 'arrow-up',
  };
}
