import type { ConnectionInfo, ConsumerInfo, DeliveryInfo } from '../../jms/broker-state';
import { isTopic, sameDestination } from '../../jms/destination';
import { withException } from '../../jms/failure-cause';
import { describeListener, describeThrown, type ListenerMethod } from '../../jms/listeners';
import { formatMessageId, type MessageId } from '../../jms/message';
import type { ClientOverview } from '../../jms/overview';
import { BoundedMap } from '../../system/bounded-map';
import type { Applications } from '../applications/applications';
import type { History } from '../history/history';
import type { DebuggedBroker } from '../ports';
import { failureOf } from '../words';
import { type ListenerFailure, summarizeException, THREW } from './failures';
import { type ListenerReport, parseReport, type Report } from './reports';

/** docs/spring-add-on.md states these. */
const MOST_LISTENERS = 2000;
export const MOST_FAILURES = 1000;

interface KnownListener extends Omit<ListenerReport, 'type' | 'consumerIds'> {
  /** The connection that last reported it. */
  connection: ConnectionInfo;
}

/** Keeps what the Spring add-on reports: which listener is behind a consumer, and what it threw. */
export class ApplicationListeners {
  /** Oldest first. */
  readonly failures: ListenerFailure[] = [];
  private readonly byId = new BoundedMap<string, KnownListener>(MOST_LISTENERS);
  private readonly byConsumer = new WeakMap<ConsumerInfo, KnownListener>();

  constructor(
    private readonly broker: DebuggedBroker,
    private readonly history: History,
    private readonly applications: Applications,
  ) {
    broker.listeners.add(['reported'], ({ connection, text }) => {
      const report = parseReport(text);
      if (report) this.take(report, connection);
    });
    broker.gates.push({ rejection: (delivery, cause) => this.completeCause(delivery, cause) });
  }

  methodOf(consumer: ConsumerInfo): ListenerMethod | undefined {
    return this.listenerOf(consumer)?.method;
  }

  /** The client's overview, with the listener of each consumer that has one. */
  addTo(client: ClientOverview): ClientOverview {
    if (this.byId.size === 0 || client.consumers.length === 0) return client;
    const open = this.broker.inspect.connection(client.connectionId)?.consumers ?? [];
    const methods = new Map(open.map(({ info }) => [info.id, this.methodOf(info)]));
    const consumers = client.consumers.map((consumer) => {
      const listener = methods.get(consumer.id);
      return listener ? { ...consumer, listener } : consumer;
    });
    return { ...client, consumers };
  }

  /** The latest exception for the copy of a message that this consumer was given. */
  failureOf(messageId: string, consumer: ConsumerInfo): ListenerFailure | undefined {
    return this.failures.findLast((failure) => {
      if (failure.messageId !== messageId || !sameDestination(failure.destination, consumer.destination)) return false;
      // A queue has one copy, whichever consumer had it. On a topic each subscriber has its own.
      if (!isTopic(consumer.destination)) return true;
      const listener = this.listenerOf(consumer);
      return listener ? listener.id === failure.listenerId : this.isOneApplication(failure, consumer);
    });
  }

  /** Forgets the failures. The listeners stay, as their consumers do. */
  clear(): void {
    this.failures.length = 0;
  }

  private take(report: Report, connection: ConnectionInfo): void {
    if (report.type === 'application') return this.applications.setOwnName(connection, report.name);
    if (report.type === 'listener') return this.addListener(report, connection);
    if (report.type === 'threw') return this.addFailure(report, connection);
    for (const failure of this.failures) {
      if (failure.listenerId === report.listenerId && failure.messageId === report.messageId) failure.lost = false;
    }
  }

  private addListener(report: ListenerReport, connection: ConnectionInfo): void {
    const { id, method, selector, namesConsumers } = report;
    const consumerIds = report.consumerIds.map((each) =>
      each.startsWith(':') ? connection.connectionId + each : each,
    );
    const open = this.broker.inspect.connection(connection.connectionId)?.consumers ?? [];
    const consumers = open.map(({ info }) => info).filter((info) => consumerIds.includes(info.id));
    // A destination resolver may have changed the name, so a consumer knows better.
    const known = namesConsumers ? this.byId.get(id) : undefined;
    const { destination } = consumers[0] ?? known ?? report;
    const listener = { id, method, destination, selector, connection, namesConsumers };
    this.byId.set(id, listener);
    for (const consumer of consumers) this.byConsumer.set(consumer, listener);
  }

  private addFailure(report: Report & { type: 'threw' }, connection: ConnectionInfo): void {
    const { listenerId, messageId, exception, lost } = report;
    const listener = this.byId.get(listenerId);
    if (!listener) return;
    const { method, destination } = listener;
    const [time, summary] = [this.broker.clock.now(), summarizeException(exception)];
    const failure = { time, connection, listenerId, method, destination, messageId, summary, exception, lost };
    if (this.failures.push(failure) > MOST_FAILURES) this.failures.shift()!.exception = undefined;
    const id = messageId === null ? undefined : idWithText(messageId);
    this.history.add(THREW, connection.clientId, destination, id, undefined, undefined, 0, failure);
  }

  /** Where the add-on cannot name a listener's consumers, they are those of its application that read what it reads. */
  private listenerOf(consumer: ConsumerInfo): KnownListener | undefined {
    const named = this.byConsumer.get(consumer);
    if (named || consumer.browser) return named;
    const fitting: KnownListener[] = [];
    for (const listener of this.byId.values()) {
      if (listener.namesConsumers || !sameDestination(listener.destination, consumer.destination)) continue;
      const sameSelector = (listener.selector ?? '').trim() === (consumer.selector ?? '').trim();
      if (sameSelector && this.isOneApplication(listener, consumer)) fitting.push(listener);
    }
    return new Set(fitting.map(({ method }) => describeListener(method, true))).size === 1 ? fitting.at(-1) : undefined;
  }

  private isOneApplication(a: { connection: ConnectionInfo }, b: { connection: ConnectionInfo }): boolean {
    return this.applications.sameProcess(a.connection, b.connection);
  }

  /** Spring's containers only roll back, so the client's own cause names no exception. */
  private completeCause({ messageId, consumer }: DeliveryInfo, cause: string): string {
    const failure = consumer && this.failures.length > 0 && this.failureOf(formatMessageId(messageId), consumer);
    if (!failure) return cause;
    failure.lost = false;
    return failureOf(cause) === 'unexplained'
      ? withException(cause, describeThrown(failure.exception!.at(-1)!))
      : cause;
  }
}

/** The history compares such an id by its text alone. */
function idWithText(text: string): MessageId {
  return { producerId: { connectionId: '', sessionId: 0, value: 0 }, sequence: 0, brokerSequence: 0, text };
}
