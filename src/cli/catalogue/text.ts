import { describeListener } from '../../jms/listeners';
import type { Message } from '../../jms/message';
import { type MessageSummary, summarize } from '../../jms/summary';
import type { MessageJson } from '../../operations/catalogue/message-json';
import type { ResultOf } from '../../operations/catalogue/operation';
import type { clients, list } from '../../operations/catalogue/overview';
import { jsonParts } from '../../system/text';
import { BLOCK_CHARS } from '../terminal';
import { separated, table } from './table';

// Messages and overviews as the commands print them without --json.

const timeOf = (time: number | null): string => (time ? (new Date(time).toJSON() ?? String(time)) : '-');
const shown = (count: number | null): string => String(count ?? '?');

function messageLine(id: string, timestamp: number, bodyType: string, properties: string[], body: string): string {
  const listed = properties.length > 0 && `{${properties.join(', ')}}`;
  return [id, timeOf(timestamp), bodyType, listed, body].filter(Boolean).join('  ');
}

/** The start of the body and of each property. */
export const previewLine = (message: Message): string => summaryLine(summarize(message, ''));

export function summaryLine({ id, timestamp, bodyType, properties, preview }: MessageSummary): string {
  const pairs = properties.map(({ name, text, cut }) => `${name}=${text}${cut ? '…' : ''}`);
  return messageLine(id, timestamp, bodyType, pairs, preview);
}

/** Cuts nothing, since the line of a received message is its only copy. */
export function* wholeLine(json: MessageJson): Generator<string> {
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const headers = {
    JMSCorrelationID: json.correlationId,
    JMSReplyTo: json.replyTo,
    JMSType: json.type,
    JMSXGroupID: json.groupId,
  };
  const pairs = [
    ...Object.entries(headers).filter(([, value]) => value !== null),
    ...Object.entries(json.properties ?? {}),
  ].map(([name, value]) => `${name}=${textOf(value)}`);
  const body = json.body ?? '';
  yield messageLine(json.id, json.timestamp, json.bodyType, pairs, '');
  if (body !== '') yield '  ';
  yield* typeof body === 'string' ? [body] : jsonParts(body, BLOCK_CHARS);
}

export function listLines({
  destinations,
  durables,
  scheduled,
  scheduledTo,
  applications,
}: ResultOf<typeof list>): string[] {
  const counts = destinations.map((each) => [
    each.destination,
    each.kind === 'topic' ? '-' : shown(each.pending),
    ...[each.enqueued, each.dequeued, each.consumers].map(shown),
  ]);
  const subscriptions = (durables ?? []).map(({ clientId, name, topic, online, backlog, selector }) => [
    name,
    clientId,
    topic,
    online ? 'online' : 'offline',
    shown(backlog),
    selector ?? '',
  ]);
  const due = (scheduledTo ?? []).map(({ destination, count, nextDue }) => [destination, `${count}`, timeOf(nextDue)]);
  const unread = (scheduledTo ?? []).reduce((left, { count }) => left - count, scheduled ?? 0);
  if (unread > 0) due.push(['?', `${unread}`, '?']);
  const running = (applications ?? []).map(({ name, pid, connections, reconnects, consumes }) => [
    name,
    shown(pid),
    reconnects ? `${connections}, and short-lived ones` : String(connections),
    consumes.join(' '),
  ]);
  return separated(
    table(['DESTINATION', 'PENDING', 'ENQUEUED', 'DEQUEUED', 'CONSUMERS'], counts),
    table(['DURABLE SUBSCRIPTION', 'CLIENT ID', 'TOPIC', 'STATE', 'BACKLOG', 'SELECTOR'], subscriptions),
    table(['SCHEDULED FOR', 'MESSAGES', 'NEXT DUE'], due),
    table(['APPLICATION', 'PID', 'CONNECTIONS', 'CONSUMES'], running),
  );
}

export function clientLines(result: ResultOf<typeof clients>): string[] {
  const connections = result.clients.map(({ application, clientId, protocol, address, userName, producers }) => [
    application ?? '?',
    clientId,
    protocol,
    address,
    userName ?? '',
    [...new Set(producers.flatMap(({ destination }) => destination ?? []))].join(' '),
  ]);
  const hasListeners = result.clients.some(({ consumers }) => consumers.some(({ listener }) => listener));
  const consumers = result.clients.flatMap(({ clientId, consumers }) =>
    consumers.map(({ destination, subscriptionName, browser, prefetch, held, selector, listener }) => [
      `${destination}${subscriptionName === null ? '' : ` › ${subscriptionName}`}${browser ? ' (browser)' : ''}`,
      clientId,
      shown(prefetch),
      shown(held),
      ...(hasListeners ? [listener ? describeListener(listener) : ''] : []),
      selector ?? '',
    ]),
  );
  return separated(
    table(['APPLICATION', 'CLIENT ID', 'PROTOCOL', 'ADDRESS', 'USER', 'PRODUCES'], connections),
    table(
      ['CONSUMER OF', 'CLIENT ID', 'PREFETCH', 'HELD', ...(hasListeners ? ['LISTENER'] : []), 'SELECTOR'],
      consumers,
    ),
  );
}
