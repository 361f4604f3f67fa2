import type { MessageSource } from '../../jms/browsing';
import {
  type Destination,
  isComposite,
  isTemporary,
  isWildcard,
  matchesWildcard,
  membersOf,
} from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { type Count, type DurableId, findDestination, findDurable, type Overview } from '../../jms/overview';
import { type CallOptions, ConnectError } from '../endpoint';
import { type Disposable, Emitter } from '../events';
import { anyOf } from '../messaging/waiting';
import type { ReachedBroker } from './choose-source';
import { countOf, type MessageCount } from './counts';
import { Jolokia } from './jolokia/jolokia';
import type { BrowsedCount, ListedMessage, Management, ManagementAction, RemovalOptions } from './management';
import { OverviewReader } from './overview-reader';
import { Poller } from './poller';
import { ADD_JOLOKIA, BROWSE_CAP, OVERVIEW_TOPICS, type OverviewTopic } from './source';

const isOverviewTopic = (action: string): action is OverviewTopic => OVERVIEW_TOPICS.some((topic) => topic === action);

/** The Management of an external connection. It outlives reconnects, and changes the broker only through Jolokia. */
export class ExternalManagement implements Management {
  private readonly changed = new Emitter();
  /** Fires when `source`, `problem` or the available actions have changed. */
  readonly onDidChange = this.changed.event;
  private readonly poller = new Poller(
    async () => this.reader?.read().catch(() => undefined),
    () => this.reader?.pauseIfIdle(),
  );
  private readonly counts = new Map<string, BrowsedCount>();
  private reader: OverviewReader | undefined;

  /** `reasons.readOnly` is set if the connection is read-only. */
  constructor(private readonly reasons: { down: string; readOnly: string | undefined }) {}

  /** Finds the best source that the broker offers. Only a cancellation makes it fail. */
  async attach(broker: ReachedBroker, options: CallOptions): Promise<void> {
    this.detach();
    const onChange = (): void => this.changed.fire();
    const reader = (this.reader = new OverviewReader(broker, { isFollowed: () => this.poller.followed, onChange }));
    await reader.prepare(options);
    this.poller.refresh();
  }

  detach(): void {
    this.reader?.close();
    this.reader = undefined;
    this.counts.clear();
    this.poller.forget();
  }

  get source(): string {
    return this.reader?.source?.name ?? 'none';
  }

  get problem(): string | undefined {
    return this.reader?.problem;
  }

  /** True if the problem is Jolokia's login. It is not tried again until the next `attach`. */
  get jolokiaRefused(): boolean {
    return this.reader?.jolokiaRefused ?? false;
  }

  get isArtemis(): boolean {
    return this.reader?.broker.server.product === 'ActiveMQ Artemis';
  }

  get jolokia(): Jolokia | undefined {
    const source = this.reader?.source;
    return source instanceof Jolokia ? source : undefined;
  }

  whyNot(action: ManagementAction): string | undefined {
    const { reader, jolokia } = this;
    if (!isOverviewTopic(action) && this.reasons.readOnly) return this.reasons.readOnly;
    if (!reader) return this.reasons.down;
    if (jolokia) return jolokia.whyNot(action);
    if (isOverviewTopic(action)) return reader.source ? reader.source.whyNot(action) : reader.problem;
    if (reader.broker.server.product !== 'ActiveMQ Classic') return 'This is offered for ActiveMQ Classic only.';
    return reader.problem ? `This needs Jolokia. ${reader.problem}` : `To manage the broker, ${ADD_JOLOKIA}.`;
  }

  async overview(options: CallOptions = {}): Promise<Overview> {
    return this.connected().read(options);
  }

  follow(listener: (overview: Overview) => void): Disposable {
    return this.poller.follow(listener);
  }

  /** Undefined if unknown. ActiveMQ creates whatever is browsed or listened to, so call this first. */
  async exists(destination: Destination, options?: CallOptions): Promise<boolean | undefined> {
    if (isWildcard(destination) || isComposite(destination) || isTemporary(destination)) return undefined;
    // Artemis lists a topic only while it has a subscription.
    if (destination.kind === 'topic' && this.reader?.broker.server.product === 'ActiveMQ Artemis') return undefined;
    const found = await this.connected().readDestination(destination, options);
    return found === undefined ? undefined : found !== null;
  }

  async pending(queue: Destination, options?: CallOptions): Promise<Count> {
    if (this.whyNot('counts')) return undefined;
    return (await this.connected().readDestination(queue, options))?.pending;
  }

  lastCount(queue: Destination): BrowsedCount | undefined {
    return this.counts.get(queue.name);
  }

  /** Counts a queue by fetching every message, so it is done only on request. */
  async countByBrowsing(
    queue: Destination,
    options: { onProgress?: (count: number) => void } & CallOptions = {},
  ): Promise<BrowsedCount> {
    const { broker, closed } = this.connected();
    const signal = anyOf(options.signal, closed);
    let count = 0;
    if ((await this.exists(queue, { signal })) !== false) {
      const messages = broker.messaging.browse(queue, { signal })[Symbol.asyncIterator]();
      while (!(await messages.next()).done) {
        count++;
        options.onProgress?.(count);
      }
    }
    const counted = { count, at: Date.now(), mayBeMore: count === BROWSE_CAP };
    this.counts.set(queue.name, counted);
    this.changed.fire();
    return counted;
  }

  async countMessages(sources: MessageSource[], options?: CallOptions): Promise<MessageCount[]> {
    const { destinations, durables } = await this.overview(options);
    return sources.map((source) => {
      const at = Date.now();
      if (source.kind === 'durable' && durables) return { count: findDurable(durables, source)?.backlog ?? 0, at };
      if (source.kind !== 'queue' || !destinations) return { count: undefined, at };
      const listed = findDestination(destinations, source.destination);
      return listed ? countOf(listed) : { count: 0, at };
    });
  }

  checkDeletable(target: Destination | DurableId, options?: CallOptions): Promise<void> {
    const action = 'kind' in target ? 'deleteDestination' : 'removeDurable';
    return this.change(action, (jolokia) => jolokia.checkDeletable(target, options));
  }

  blocksDeletion(consumed: Destination, destination: Destination): boolean {
    return membersOf(consumed).some((member) => matchesWildcard(member, destination));
  }

  createDestination(destination: Destination, options?: CallOptions): Promise<boolean> {
    return this.change('createDestination', (jolokia) => jolokia.createDestination(destination, options));
  }

  deleteDestination(destination: Destination, options?: RemovalOptions): Promise<boolean> {
    return this.change('deleteDestination', (jolokia) => jolokia.deleteDestination(destination, options));
  }

  createDurable(
    durable: DurableId & { topic: Destination; selector: string | null },
    options?: CallOptions,
  ): Promise<void> {
    return this.change('createDurable', (jolokia) => jolokia.createDurable(durable, options));
  }

  removeDurable(durable: DurableId, options?: RemovalOptions): Promise<void> {
    return this.change('removeDurable', (jolokia) => jolokia.removeDurable(durable, options));
  }

  purge(source: MessageSource, options?: RemovalOptions): Promise<number> {
    return this.change('purge', (jolokia) => jolokia.purge(source, options));
  }

  removeMessages(source: MessageSource, messages: ListedMessage[], options?: CallOptions): Promise<string[]> {
    return this.change('removeMessages', (jolokia) => jolokia.removeMessages(source, messages, options));
  }

  moveMessages(
    queue: Destination,
    messages: ListedMessage[],
    target: Destination,
    options?: CallOptions,
  ): Promise<string[]> {
    return this.change('moveMessages', (jolokia) => jolokia.moveMessages(queue, messages, target, options));
  }

  private connected(): OverviewReader {
    if (!this.reader) throw new ConnectError('lost', this.reasons.down);
    return this.reader;
  }

  private async change<T>(action: ManagementAction, run: (jolokia: Jolokia) => Promise<T>): Promise<T> {
    const reason = this.whyNot(action);
    if (reason !== undefined) throw new JmsError('IllegalStateException', reason);
    try {
      return await run(this.jolokia!);
    } finally {
      this.poller.refresh();
      if (this.whyNot(action)) this.changed.fire();
    }
  }
}
