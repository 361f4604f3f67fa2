import { formatDestination } from '../../jms/destination';
import type { MessageSummary } from '../../jms/summary';
import {
  countSends,
  describeWork,
  type ManualSession,
  type InterruptedSession,
  type MessageList,
  MODE_NAMES,
  type Subscriber,
} from '../../operations/sessions';
import { counted, formatNumber } from '../../jms/wording';
import { problemRows, type Row, type RowTarget, WARNING } from '../row';
import { type Absent, dotted, lines, oneLine } from '../text';

/** A subscriber on a busy topic redraws its list all the time, so the list is short. */
const SHOWN_MESSAGES = 100;

/** `2 sent · 1 received`, or nothing if the session has nothing uncommitted or unacknowledged. */
export function describeOpenWork({ mode, uncommitted, unacknowledged }: ManualSession): string {
  return dotted(
    uncommitted.count && `${formatNumber(uncommitted.count)} sent`,
    unacknowledged.count &&
      `${formatNumber(unacknowledged.count)} ${mode === 'transacted' ? 'received' : 'unacknowledged'}`,
  );
}

export function sessionRow(session: ManualSession): Row {
  const { id, label, mode, connection, uncommitted, unacknowledged, received, hasOpenWork } = session;
  const transacted = mode === 'transacted';
  const target = { connection, session };
  const list = (title: string, messages: MessageList, icon: string, tooltip: string): Row | Absent =>
    messages.count > 0 && {
      key: title,
      label: title,
      description: formatNumber(messages.count),
      tooltip,
      expanded: messages !== received || (!transacted && mode !== 'client'),
      children: () => messageRows(messages, icon, target),
    };
  return {
    key: id,
    label,
    description: dotted(describeOpenWork(session), !transacted && MODE_NAMES[mode], connection.name),
    tooltip: lines(
      `${label} on ${connection.name} (${MODE_NAMES[mode]})`,
      transacted && 'Nothing it sends or receives counts until you commit.',
      mode === 'client' && 'Acknowledge covers every message it has received.',
      ...session.attachedConsumers.map(({ destination, selector }) =>
        dotted(`Consumes ${formatDestination(destination)}`, selector),
      ),
    ),
    icon: transacted ? 'git-commit' : 'arrow-swap',
    color: hasOpenWork ? WARNING : undefined,
    target,
    tags: ['session', transacted && 'transacted', mode === 'client' && 'clientAcknowledge'],
    expanded: true,
    children: () =>
      [
        list('Uncommitted sends', uncommitted, 'arrow-up', 'No consumer sees these until you commit.'),
        list(
          transacted ? 'Uncommitted receives' : 'Unacknowledged receives',
          unacknowledged,
          'arrow-down',
          `The broker still counts these as pending. ${transacted ? 'Roll Back' : 'Recover'} gives them back.`,
        ),
        list('Consumed', received, 'check', 'These have left the broker for good.'),
      ].filter((row) => !!row),
  };
}

export function interruptedRow(session: InterruptedSession): Row {
  const { id, label, connectionName, sends, inDoubt } = session;
  const outcome = inDoubt ? 'In doubt' : 'Rolled back';
  return {
    key: id,
    label: outcome,
    description: dotted(`${counted(countSends(session), 'send')} kept`, label, connectionName),
    tooltip: lines(
      `${label} on ${connectionName} (${outcome.toLowerCase()})`,
      describeWork(session),
      'Restore Sends puts its sends into a new transaction, for you to commit.',
    ),
    icon: 'history',
    color: WARNING,
    target: { interruptedId: id },
    tags: ['keptSends'],
    expanded: true,
    children: () =>
      Array.from(sends, ([destination, count]) => ({
        key: destination,
        label: counted(count, 'send'),
        description: `to ${destination}`,
        icon: 'arrow-up',
      })),
  };
}

export function subscriberRow(subscriber: Subscriber): Row {
  const { id, label, connection, online, willResume, problem, received } = subscriber;
  const { topic, selector, durable } = subscriber.subscription;
  const target = { connection, subscriber };
  return {
    key: id,
    label,
    description: dotted(
      online ? 'online' : willResume ? 'reconnecting…' : 'offline',
      `${formatNumber(received.count)} received`,
      durable && 'durable',
      formatDestination(topic),
      selector,
      connection.name,
    ),
    tooltip: lines(
      `${durable ? 'Durable subscriber' : 'Subscriber'} of ${formatDestination(topic)} on ${connection.name}`,
      durable && `Client id: ${durable.clientId}`,
      selector && `Selector: ${selector}`,
      durable
        ? 'Its subscription, for as long as it exists, keeps what is published while it is offline.'
        : 'It misses what is published while it is offline.',
      problem,
    ),
    icon: online ? 'bell' : 'bell-slash',
    color: problem ? WARNING : online ? 'charts.green' : undefined,
    target,
    tags: ['subscriber', durable && 'durableSubscriber', online || willResume ? 'online' : 'offline'],
    expanded: true,
    children: () => [...problemRows(problem), ...messageRows(received, 'mail', target)],
  };
}

function messageRows(messages: MessageList, icon: string, owner: RowTarget): Row[] {
  const shown = messages.summaries().slice(-SHOWN_MESSAGES);
  const earlier = messages.count - shown.length;
  return [
    ...(earlier > 0 ? [{ key: 'earlier', label: counted(earlier, 'earlier message'), icon: 'ellipsis' }] : []),
    ...shown.map((summary) => messageRow(summary, icon, owner)),
  ];
}

export function messageRow(summary: MessageSummary, icon: string, owner: RowTarget): Row {
  const { key, id, preview, bodyType, destination, deliveryCount, persistent } = summary;
  return {
    key,
    label:
      oneLine(preview.replace(/\s+/g, ' ').trim(), 32) || (bodyType === 'none' ? '(no body)' : `(empty ${bodyType})`),
    description: dotted(deliveryCount > 1 && `delivery ${deliveryCount}`, destination.name),
    tooltip: lines(
      id,
      dotted(formatDestination(destination), bodyType, persistent ? 'PERSISTENT' : 'NON_PERSISTENT'),
      deliveryCount > 1 && `Redelivered: this is delivery ${deliveryCount}.`,
      preview,
    ),
    icon,
    target: { ...owner, messageKey: key, messageId: id },
    tags: [owner.connection?.debugging && 'history'],
    click: owner.source ? 'jms.openListedMessage' : 'jms.openSessionMessage',
  };
}
