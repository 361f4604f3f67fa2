import type { BacklogId, ConnectionInfo, ConsumerInfo, Inspection } from '../../jms/broker-state';
import type { Clock } from '../../jms/clock';
import type { FindingSubject } from '../../jms/findings';
import { type Destination, isAdvisory } from '../../jms/destination';
import type { Message } from '../../jms/message';
import type { BrokerFeatures } from '../../jms/routing-policy';
import type { RecentMessages } from '../ports';
import type { Findings } from './findings';
import type { Applications } from '../applications/applications';
import type { History } from '../history/history';
import type { ApplicationListeners } from '../listeners/listeners';
import type { WhyWaiting } from '../why-waiting';

/** How long something may stand still before it is a finding. */
export const PATIENCE_MS = 10_000;

/** What detectors work with. */
export interface Context {
  inspect: Inspection;
  clock: Clock;
  features: BrokerFeatures;
  findings: Findings;
  history: History;
  applications: Applications;
  listeners: ApplicationListeners;
  whyWaiting: WhyWaiting;
  recent: RecentMessages;
  /** Whether a pause or a breakpoint has stopped this backlog, which is nobody's mistake. */
  isStopped(backlog: BacklogId): boolean;
  /** The connection that sent a message, if it is open or among the latest that closed. */
  senderOf(message: Message): ConnectionInfo | undefined;
  /** The present name of a connection's application. Call it when a finding is shown, since names improve with time. */
  nameOf(connection: ConnectionInfo | undefined): string;
}

/** False for a browser, and for the advisory consumer that every Java connection has. */
export function consumesMessages({ browser, destination }: ConsumerInfo): boolean {
  return !browser && !isAdvisory(destination);
}

/** What holds only for ActiveMQ Classic, such as its scheduler switch and virtual topics, is no finding for such a client. */
export function isCoreClient(connection: ConnectionInfo | undefined): boolean {
  return connection?.protocol === 'Core';
}

/** Whether the cause of a rollback or a requeue is a socket that closed without the client's goodbye. */
export function isLostConnection(cause: string | undefined): boolean {
  return cause?.startsWith('its connection was lost') ?? false;
}

export function onDestination(destination: Destination): FindingSubject {
  return { kind: 'destination', destination };
}

/** The consumer's row while it is open, and the rows of the first few destinations that it reads. */
export function onConsumer(inspect: Inspection, consumer: ConsumerInfo): FindingSubject[] {
  const { id, connection, destination } = consumer;
  const read = inspect.destinations(destination).slice(0, 5);
  const rows = (read.length > 0 ? read : [{ destination }]).map((each) => onDestination(each.destination));
  return inspect.consumer(consumer)
    ? [{ kind: 'consumer', connectionId: connection.connectionId, consumerId: id }, ...rows]
    : rows;
}

/** The first messages that are not in flight, without their bodies. */
export function firstWaiting(inspect: Inspection, backlog: BacklogId, limit: number): Message[] {
  const messages: Message[] = [];
  for (const { head } of inspect.waiting(backlog)) if (messages.push(head) === limit) break;
  return messages;
}
