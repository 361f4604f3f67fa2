import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import type { DurableOverview } from '../../jms/overview';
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

export function describeDurable({ online, backlog, clientId, topic, selector }: DurableOverview): string {
  return dotted(
    online ? 'online' : 'offline',
    backlog === undefined ? 'backlog unknown' : `${formatCount(backlog)} pending`,
    `client ${clientId}`,
    formatDestination(topic),
    selector,
  );
}

function durableRow(connection: Connection, durable: DurableOverview): Row {
  const { management, messaging, browsing } = connection;
  const { clientId, name, online, backlog } = durable;
  const browsable = !browsing.whyNot('durable');
  return {
    key: JSON.stringify([clientId, name]),
    label: name,
    description: describeDurable(durable),
    tooltip: lines(
      `Durable subscription ${name} on ${connection.name}`,
      `Client id: ${clientId}`,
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
