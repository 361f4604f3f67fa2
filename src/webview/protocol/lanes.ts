import { type Application, WORKBENCH } from '../../jms/applications';
import type { TimelineEvent, TimelineFilter } from '../../jms/debugging';
import { type Destination, formatDestination, isTemporary, isTopic } from '../../jms/destination';

export interface Lane {
  key: string;
  label: string;
  title: string;
  icon: string;
  /** The filter that narrows the timeline to this lane. */
  filter?: TimelineFilter;
}

/** The lane for the events of all lanes that do not fit. */
const OTHERS: Lane = { key: 'others', label: 'others', title: 'Filter to tell these apart', icon: 'ellipsis' };

/** The runs of an application share a lane, since they share a name. */
export function applicationLane(application: Application): Lane {
  const { id, name } = application;
  const own = id === WORKBENCH.id;
  return {
    key: `application ${name}`,
    label: own ? 'by hand' : name,
    title: own ? 'What was done in JMS Workbench' : `Application ${name}`,
    icon: own ? 'person' : 'window',
    filter: { application },
  };
}

/** Each request may have its own temporary queue, so those share a lane. */
export function destinationLane(destination: Destination): Lane {
  const icon = isTopic(destination) ? 'broadcast' : 'inbox';
  if (isTemporary(destination)) return { key: 'temporary', label: 'temporary', title: 'Temporary destinations', icon };
  const title = formatDestination(destination);
  return { key: title, label: destination.name, title, icon, filter: { destination } };
}

/** Senders, then destinations, then other applications, so that messages travel from left to right. */
export function lanesOf(events: TimelineEvent[]): Lane[] {
  const applications = new Map<string, { application: Application; sends?: boolean }>();
  const destinations = new Map<string, Destination>();
  for (const { kind, application, destination, messageId } of events) {
    if (destination) destinations.set(isTemporary(destination) ? '' : formatDestination(destination), destination);
    if (!application) continue;
    const sends = !!messageId && (kind === 'sent' || kind === 'scheduled' || kind === 'dropped');
    applications.set(application.name, { application, sends: sends || applications.get(application.name)?.sends });
  }
  const applicationLanes = (senders: boolean): Lane[] =>
    [...applications.values()]
      .filter(({ sends = false }) => sends === senders)
      .map(({ application }) => applicationLane(application));
  return [...applicationLanes(true), ...[...destinations.values()].map(destinationLane), ...applicationLanes(false)];
}

/** With too many lanes, those of the events in view come first, the latest before the rest. */
export function fitLanes(lanes: Lane[], inView: TimelineEvent[], most: number): Lane[] {
  if (lanes.length <= most) return lanes;
  const latestFirst = inView.toReversed();
  const wanted = new Set([
    ...latestFirst.flatMap(({ application, destination }) => [
      ...(destination ? [destinationLane(destination).key] : []),
      ...(application ? [applicationLane(application).key] : []),
    ]),
  ]);
  const kept = new Set(wanted.size > most ? [...wanted].slice(0, most - 1) : wanted);
  return [...lanes.filter(({ key }) => kept.has(key)), ...(kept.size < wanted.size ? [OTHERS] : [])];
}
