import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import type { DurableOverview } from '../../jms/overview';
import { counted } from '../../jms/wording';
import { ownDurable } from '../../operations/sessions';
import { whyNotRemove } from '../../operations/transfers/remove';
import { listRows } from '../lists';
import type { Row, Scope } from '../row';
import { dotted, lines } from '../text';
import { formatCount } from './destinations';
import { groupRow, unknownGroupRow } from './groups';

export function durableGroupRow({ connection, overview: { durables }, matches }: Scope): Row {
  const group: Row = {
    key: 'durables',
    label: 'Durable Subscriptions',
    icon: 'bookmark',
    expanded: true,
    target: { connection },
    tags: [!connection.management.whyNot('createDurable') && 'durables'],
  };
  if (!durables) return unknownGroupRow(group, connection.management.whyNot('durables'));
  const shown = durables.filter(({ name, clientId, topic }) => matches(`${name} ${clientId} ${topic.name}`));
  return groupRow(group, shown.length, durables.length, () =>
    listRows(
      shown,
      ({ name, clientId }) => `${name} ${clientId}`,
      (durable) => durableRow(connection, durable),
    ),
  );
}

export function describeDurable({ online, backlog, clientId, topic, selector, shared }: DurableOverview): string {
  return dotted(
    shared && `shared by ${counted(shared.consumers, 'consumer')}`,
    !shared && (online ? 'online' : 'offline'),
    backlog === undefined ? 'backlog unknown' : `${formatCount(backlog)} pending`,
    clientId && `client ${clientId}`,
    formatDestination(topic),
    selector,
  );
}

function durableRow(connection: Connection, durable: DurableOverview): Row {
  const { management, messaging, browsing } = connection;
  const { clientId, name, online, backlog, shared } = durable;
  const browsable = !browsing.whyNot('durable');
  return {
    key: JSON.stringify([clientId, name]),
    label: name,
    description: describeDurable(durable),
    tooltip: lines(
      `${shared ? `Shared${shared.durable ? ' durable' : ''}` : 'Durable'} subscription ${name} on ${connection.name}`,
      `Client id: ${clientId || 'none'}`,
      `Topic: ${durable.topic.name}`,
      `Selector: ${durable.selector ?? 'none'}`,
      online ? 'Its subscriber is online.' : 'Its subscriber is offline; messages wait for it.',
      `Backlog: ${formatCount(backlog)}`,
    ),
    icon: online ? 'bell' : 'bell-slash',
    color: online ? 'charts.green' : backlog ? 'charts.blue' : undefined,
    target: { connection, durable: { clientId, name } },
    click: browsable ? 'jms.browse' : undefined,
    tags: [
      browsable && 'browse',
      !whyNotRemove(connection, 'durable', 'purge') && 'purge',
      !online && clientId === ownDurable(name).clientId && !messaging.whyNot('durable') && 'resumable',
      !online && !management.whyNot('removeDurable') && 'removeDurable',
    ],
  };
}
