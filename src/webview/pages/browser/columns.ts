import { formatDestination } from '../../../jms/destination';
import { formatBodySize, formatTime } from '../../../jms/display';
import { condenseFailureCause, FAILURE_CAUSE } from '../../../jms/failure-cause';
import { headerClause, propertyClause, whyNotSelect } from '../../../jms/selector/build';
import type { MessageSummary } from '../../../jms/summary';

export interface Column {
  id: string;
  label: string;
  width: number;
  /** Takes a share of the width that is left over. */
  grows?: boolean;
  look?: 'code' | 'number';
  text(row: MessageSummary): string;
  /** A selector clause that matches the messages with this row's value. */
  clause?(row: MessageSummary): string | undefined;
}

/** Artemis tells where a dead letter came from, but not why. */
const ARTEMIS_ORIGIN = '_AMQ_ORIG_ADDRESS';

/** The reason why the message was dead-lettered. Undefined for any other message. */
export function causeOf({ properties }: MessageSummary): string | undefined {
  const textOf = (wanted: string): string | undefined => properties.find(({ name }) => name === wanted)?.text;
  return textOf(FAILURE_CAUSE) ?? (textOf(ARTEMIS_ORIGIN) && '');
}

/** Leaves out the date if it is today's. */
function shortTime(epochMs: number | undefined): string {
  if (!epochMs) return '';
  const [date, time = date!] = formatTime(epochMs).split(' ');
  return date === formatTime(Date.now()).split(' ')[0] ? time : `${date} ${time.slice(0, 8)}`.trim();
}

function header(
  id: string,
  label: string,
  width: number,
  name: string,
  value: (row: MessageSummary) => string | number | null,
): Column {
  return {
    id,
    label,
    width,
    text: (row) => String(value(row) ?? ''),
    clause: (row) => (value(row) === null ? undefined : headerClause(name, value(row))),
  };
}

/** The built-in columns, in the order they are shown. Property columns go before the last one, the body. */
export const BUILT_IN: Column[] = [
  { id: 'due', label: 'Due', width: 140, text: ({ due }) => shortTime(due) },
  { id: 'timestamp', label: 'Sent', width: 104, text: ({ timestamp }) => shortTime(timestamp) },
  { ...header('id', 'Message ID', 300, 'JMSMessageID', ({ id }) => id), look: 'code' },
  { id: 'destination', label: 'Destination', width: 160, text: ({ destination }) => formatDestination(destination) },
  {
    id: 'origin',
    label: 'Came From',
    width: 130,
    text: (row) => row.originalDestination?.name ?? propertyColumn(ARTEMIS_ORIGIN).text(row),
  },
  {
    id: 'cause',
    label: 'Failure Cause',
    width: 240,
    grows: true,
    text: (row) => condenseFailureCause(causeOf(row) ?? ''),
  },
  header('type', 'Type', 120, 'JMSType', ({ type }) => type),
  header('correlationId', 'Correlation ID', 120, 'JMSCorrelationID', ({ correlationId }) => correlationId),
  header('groupId', 'Group', 110, 'JMSXGroupID', ({ groupId }) => groupId),
  header('mode', 'Delivery Mode', 140, 'JMSDeliveryMode', ({ persistent }) =>
    persistent ? 'PERSISTENT' : 'NON_PERSISTENT',
  ),
  { ...header('priority', 'Priority', 70, 'JMSPriority', ({ priority }) => priority), look: 'number' },
  {
    id: 'deliveries',
    label: 'Delivery',
    width: 76,
    look: 'number',
    text: ({ deliveryCount }) => String(deliveryCount),
  },
  { id: 'expiration', label: 'Expires', width: 140, text: ({ expiration }) => shortTime(expiration) },
  { id: 'heldBy', label: 'Held By', width: 180, text: ({ heldBy }) => heldBy ?? '' },
  { id: 'bodyType', label: 'Body Type', width: 84, text: ({ bodyType }) => bodyType },
  { id: 'size', label: 'Size', width: 70, look: 'number', text: formatBodySize },
  {
    id: 'body',
    label: 'Body',
    width: 120,
    grows: true,
    look: 'code',
    text: ({ preview }) => preview.replace(/\s*\n\s*/g, ' '),
  },
];

const PROPERTY = 'property:';

export function propertyColumn(name: string): Column {
  const valueIn = ({ properties }: MessageSummary): MessageSummary['properties'][number] | undefined =>
    properties.find((property) => property.name === name);
  return {
    id: PROPERTY + name,
    label: name,
    width: Math.min(Math.max(9 * name.length + 24, 84), 200),
    text(row) {
      const value = valueIn(row);
      return value ? `${value.type === 'null' ? 'null' : value.text}${value.cut ? '…' : ''}` : '';
    },
    clause(row) {
      const value = valueIn(row);
      return value && !whyNotSelect(name, value.type) ? propertyClause(name, value) : undefined;
    },
  };
}

export function columnsOf(ids: string[]): Column[] {
  const builtIn = BUILT_IN.filter(({ id }) => ids.includes(id));
  const properties = ids.filter((id) => id.startsWith(PROPERTY)).map((id) => propertyColumn(id.slice(PROPERTY.length)));
  return builtIn.toSpliced(ids.includes('body') ? -1 : builtIn.length, 0, ...properties);
}
