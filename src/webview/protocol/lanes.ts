import type { TimelineEvent, TimelineFilter } from '../../jms/debugging';
import { type Destination, formatDestination, isTemporary, isTopic } from '../../jms/destination';
import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { shortClientId } from './names';

export interface Lane {
  key: string;
  label: string;
  title: string;
  icon: string;
  /** The filter that narrows the timeline to this lane. */
  filter?: TimelineFilter;
}

/** The lane for the events of all lanes that do not fit. */
export const OTHERS: Lane = { key: 'others', label: 'others', title: 'Filter to tell these apart', icon: 'ellipsis' };

/** Each send from the editor has its own connection, and each request a temporary queue, so those share lanes. */
export function clientLane(clientId: string): Lane {
  const own = clientId.startsWith(OWN_CONNECTION_PREFIX);
  const name = shortClientId(clientId);
  return {
    key: own ? 'own' : `client ${clientId}`,
    // A lane is narrow, and it is the numbers that tell generated ids apart.
    label: name === clientId ? name : name.replace('client ', ''),
    title: own ? 'What was done in JMS Workbench' : `Client ${clientId}`,
    icon: own ? 'person' : 'plug',
    filter: own ? { search: OWN_CONNECTION_PREFIX } : { clientId },
  };
}

export function destinationLane(destination: Destination): Lane {
  const icon = isTopic(destination) ? 'broadcast' : 'inbox';
  if (isTemporary(destination)) return { key: 'temporary', label: 'temporary', title: 'Temporary destinations', icon };
  const title = formatDestination(destination);
  return { key: title, label: destination.name, title, icon, filter: { destination } };
}

/** Senders, then destinations, then other clients, so that messages travel from left to right. */
export function lanesOf(events: TimelineEvent[]): Lane[] {
  const clients = new Map<string, boolean>();
  const destinations = new Map<string, Destination>();
  for (const { kind, clientId, destination, messageId } of events) {
    if (destination) destinations.set(isTemporary(destination) ? '' : formatDestination(destination), destination);
    if (clientId === null) continue;
    if (!clients.has(clientId)) clients.set(clientId, false);
    if (messageId && (kind === 'sent' || kind === 'scheduled' || kind === 'dropped')) clients.set(clientId, true);
  }
  const clientLanes = (senders: boolean): Lane[] =>
    [...clients].filter(([, sends]) => sends === senders).map(([clientId]) => clientLane(clientId));
  const lanes = [...clientLanes(true), ...[...destinations.values()].map(destinationLane), ...clientLanes(false)];
  return [...new Map(lanes.map((lane) => [lane.key, lane])).values()];
}

/** With too many lanes, those of the events in view come first, the latest before the rest. */
export function fitLanes(lanes: Lane[], inView: TimelineEvent[], most: number): Lane[] {
  if (lanes.length <= most) return lanes;
  const latestFirst = inView.toReversed();
  const wanted = new Set([
    ...latestFirst.flatMap(({ clientId, destination }) => [
      ...(destination ? [destinationLane(destination).key] : []),
      ...(clientId === null ? [] : [clientLane(clientId).key]),
    ]),
  ]);
  const kept = new Set(wanted.size > most ? [...wanted].slice(0, most - 1) : wanted);
  return [...lanes.filter(({ key }) => kept.has(key)), ...(kept.size < wanted.size ? [OTHERS] : [])];
}
