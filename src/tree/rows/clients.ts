import type { DestinationUse } from '../../jms/applications';
import { chosenPartOf } from '../../jms/application-names';
import { formatDestination, isComposite, isTopic, isWildcard, sameDestination } from '../../jms/destination';
import type { MessageSource } from '../../jms/browsing';
import { describeListener } from '../../jms/listeners';
import { type ClientOverview, type ConsumerOverview, NOT_DURABLE } from '../../jms/overview';
import { counted, formatNumber } from '../../jms/wording';
import { listRows } from '../lists';
import type { Row, Scope } from '../row';
import type { SettledApplication } from '../steady-clients';
import { dotted, lines } from '../text';
import { formatCount } from './destinations';
import { groupRow, unknownGroupRow } from './groups';

const RECONNECTS =
  'It keeps opening connections and closing them again, as a JmsTemplate does without a pooled or caching connection factory.';

export function applicationGroupRow({ connection, clients, matches }: Scope): Row {
  const group: Row = { key: 'applications', label: 'Applications', icon: 'organization', target: { connection } };
  if (!clients) return unknownGroupRow(group, connection.management.whyNot('clients'));
  const { listed } = clients;
  // The name is tested first: with no filter it always matches, so the longer search text is never built.
  const shown = listed.filter((application) => matches(application.name) || matches(searchTextOf(application)));
  return groupRow({ ...group, expanded: true }, shown.length, listed.length, () =>
    listRows(shown, ({ name }) => name, applicationRow),
  );
}

function searchTextOf({ name, program, connections, uses }: SettledApplication): string {
  const ends = [...uses, ...connections.flatMap(({ consumers, producers }) => [...consumers, ...producers])];
  const clients = connections.flatMap(({ clientId, address }) => [clientId, address]);
  const listeners = connections.flatMap(({ consumers }) =>
    consumers.map(({ listener }) => listener && describeListener(listener)),
  );
  return [name, program, ...clients, ...listeners, ...ends.map(({ destination }) => destination?.name)].join(' ');
}

function applicationRow(application: SettledApplication): Row {
  const { id, name, recognisedBy, pid, program, connections, reconnects, uses } = application;
  const consumers = connections.flatMap((client) => client.consumers.map((consumer) => ({ ...consumer, client })));
  const producers = connections.flatMap((client) => client.producers);
  const only = connections.length === 1 && !reconnects ? connections[0] : undefined;
  const isListed = ({ role, destination }: DestinationUse): boolean =>
    (role === 'consumer' ? consumers : producers).some(
      (each) => each.destination && sameDestination(each.destination, destination),
    );
  return {
    key: id,
    label: name,
    description: dotted(
      consumers.length && counted(consumers.length, 'consumer'),
      producers.length && counted(producers.length, 'producer'),
      connections.length > 1 && counted(connections.length, 'connection'),
      reconnects && 'short-lived connections',
      pid && `pid ${pid}`,
    ),
    tooltip: lines(
      name,
      `Known by ${recognisedBy}`,
      pid && dotted(`Process ${pid}`, program && !recognisedBy.endsWith(program) && program),
      only && describeConnection(only),
      reconnects && RECONNECTS,
    ),
    icon: 'window',
    target: { application: { id, name }, client: only },
    children: () => [
      ...listRows(
        consumers,
        ({ destination, id }) => `${destination.name} ${id}`,
        (consumer) => consumerRow(consumer, consumer.client),
      ),
      ...listRows(
        [
          ...Map.groupBy(producers, ({ destination }) =>
            destination ? formatDestination(destination) : 'any destination',
          ),
        ],
        ([label]) => label,
        ([label, all]) => producerRow(label, all.length),
      ),
      ...listRows(
        uses.filter((use) => !isListed(use)),
        ({ role, destination }) => `${role} ${destination.name}`,
        useRow,
      ),
      ...(connections.length > 0 ? [connectionsRow(connections)] : []),
    ],
  };
}

function connectionsRow(connections: ClientOverview[]): Row {
  if (connections.length === 1) return clientRow(connections[0]!);
  return {
    key: 'connections',
    label: 'Connections',
    description: formatNumber(connections.length),
    icon: 'plug',
    children: () => listRows(connections, ({ address }) => address, clientRow),
  };
}

export function clientRow(client: ClientOverview): Row {
  const { connectionId, clientId, protocol, address, consumers } = client;
  return {
    key: `connection ${connectionId}`,
    label: address,
    description: dotted(
      protocol,
      chosenPartOf(clientId) === clientId && `client id ${clientId}`,
      consumers.length && counted(consumers.length, 'consumer'),
    ),
    tooltip: describeConnection(client),
    icon: 'plug',
    target: { client },
  };
}

function describeConnection({
  clientId,
  connectionId,
  protocol,
  address,
  userName,
  connectedAt,
}: ClientOverview): string {
  return lines(
    `Client id: ${clientId}`,
    `Connection: ${connectionId}`,
    `${protocol} from ${address}`,
    userName && `User: ${userName}`,
    connectedAt && `Connected: ${new Date(connectedAt).toLocaleString()}`,
  );
}

function consumerRow(consumer: ConsumerOverview, { connectionId, clientId }: ClientOverview): Row {
  const { id, destination, selector, subscriptionName, browser, prefetch, held, listener } = consumer;
  let source: MessageSource | undefined;
  if (subscriptionName)
    source = { kind: 'durable', clientId: consumer.subscriptionClientId ?? clientId, name: subscriptionName };
  else if (isTopic(destination)) source = { kind: 'subscriber', connectionId, consumerId: id };
  else if (!isWildcard(destination) && !isComposite(destination)) source = { kind: 'queue', destination };
  return {
    key: id,
    label: formatDestination(destination),
    description: dotted(
      listener && describeListener(listener),
      browser
        ? 'browser'
        : subscriptionName
          ? `${subscriptionName.endsWith(NOT_DURABLE) ? 'shared' : 'durable'} subscriber ${subscriptionName}`
          : !listener && 'consumer',
      held !== undefined && `holds ${formatNumber(held)}`,
      prefetch !== undefined && `prefetch ${formatNumber(prefetch)}`,
      selector,
    ),
    tooltip: lines(
      `Consumer of ${formatDestination(destination)}`,
      listener && `Listener: ${describeListener(listener, true)}`,
      `Selector: ${selector ?? 'none'}`,
      prefetch !== undefined && `Prefetch: ${formatNumber(prefetch)}`,
      `Dispatched to it and not yet acknowledged: ${formatCount(held)}`,
    ),
    icon: browser ? 'eye' : 'arrow-down',
    tags: ['consumer'],
    target: { consumerId: id, consumer, source },
  };
}

function producerRow(label: string, count: number): Row {
  return {
    key: `producer ${label}`,
    label,
    description: count === 1 ? 'producer' : counted(count, 'producer'),
    icon: 'arrow-up',
  };
}

/** A destination that the application uses only through consumers or producers that do not last. */
function useRow({ role, destination }: DestinationUse): Row {
  const label = formatDestination(destination);
  return {
    key: `${role} ${label}`,
    label,
    description: `short-lived ${role}s`,
    icon: role === 'consumer' ? 'arrow-down' : 'arrow-up',
  };
}
