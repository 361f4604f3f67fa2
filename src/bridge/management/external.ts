import type { MessageSource } from '../../jms/browsing';
import { type Destination, isComposite, isTemporary, isWildcard } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { Count, DurableId, Overview } from '../../jms/overview';
import { type CallOptions, ConnectError } from '../endpoint';
import { type Disposable, Emitter } from '../events';
import { anyOf } from '../messaging/waiting';
import type { ReachedBroker } from './choose-source';
import { Jolokia } from './jolokia/jolokia';
import { Lookout } from './lookout';
import type { BrowsedCount, Management, ManagementAction } from './management';
import { Poller } from './poller';
import { ADD_JOLOKIA, BROWSE_CAP, OVERVIEW_TOPICS, type OverviewTopic } from './source';

type Listed = { key: string; id: string }[];

const isOverviewTopic = (action: string): action is OverviewTopic => OVERVIEW_TOPICS.some((topic) => topic === action);

/** The Management of an external connection. It outlives reconnects, and changes the broker only through Jolokia. */
export class ExternalManagement implements Management {
  private readonly changed = new Emitter();
  /** Its source, its problem or what it can do has changed. */
  readonly onDidChange = this.changed.event;
  private readonly poller = new Poller(
    async () => this.lookout?.look().catch(() => undefined),
    () => this.lookout?.restIfIdle(),
  );
  private readonly counts = new Map<string, BrowsedCount>();
  private lookout: Lookout | undefined;

  /** `reasons.readOnly` is set if the connection is. */
  constructor(private readonly reasons: { down: string; readOnly: string | undefined }) {}

  /** Finds the best source that the broker offers. Only a cancellation makes it fail. */
  async attach(broker: ReachedBroker, options: CallOptions): Promise<void> {
    this.detach();
    const onChange = (): void => this.changed.fire();
    const lookout = (this.lookout = new Lookout(broker, { isFollowed: () => this.poller.followed, onChange }));
    await lookout.prepare(options);
    this.poller.refresh();
  }

  detach(): void {
    this.lookout?.close();
    this.lookout = undefined;
    this.counts.clear();
    this.poller.forget();
  }

  get source(): string {
    return this.lookout?.source?.name ?? 'none';
  }

  get problem(): string | undefined {
    return this.lookout?.problem;
  }

  get jolokia(): Jolokia | undefined {
    const source = this.lookout?.source;
    return source instanceof Jolokia ? source : undefined;
  }

  whyNot(action: ManagementAction): string | undefined {
    const { lookout, jolokia } = this;
    if (!isOverviewTopic(action) && this.reasons.readOnly) return this.reasons.readOnly;
    if (!lookout) return this.reasons.down;
    if (jolokia) return jolokia.whyNot(action);
    if (isOverviewTopic(action)) return lookout.source ? lookout.source.whyNot(action) : lookout.problem;
    if (lookout.broker.server.product !== 'ActiveMQ Classic') return 'This is offered for ActiveMQ Classic only.';
    return lookout.problem ? `This needs Jolokia. ${lookout.problem}` : `To manage the broker, ${ADD_JOLOKIA}.`;
  }

  async overview(options: CallOptions = {}): Promise<Overview> {
    return this.connected().look(options);
  }

  follow(listener: (overview: Overview) => void): Disposable {
    return this.poller.follow(listener);
  }

  /** Undefined where it cannot be told. ActiveMQ creates whatever is browsed or listened to, so ask this first. */
  async exists(destination: Destination, options?: CallOptions): Promise<boolean | undefined> {
    if (isWildcard(destination) || isComposite(destination) || isTemporary(destination)) return undefined;
    // Artemis lists a topic only while it has a subscription.
    if (destination.kind === 'topic' && this.lookout?.broker.server.product === 'ActiveMQ Artemis') return undefined;
    const found = await this.connected().lookAt(destination, options);
    return found === undefined ? undefined : found !== null;
  }

  async pending(queue: Destination, options?: CallOptions): Promise<Count> {
    if (this.whyNot('counts')) return undefined;
    return (await this.connected().lookAt(queue, options))?.pending;
  }

  lastCount(queue: Destination): BrowsedCount | undefined {
    return this.counts.get(queue.name);
  }

  /** It fetches every message, so it is done only on request. */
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

  createDestination(destination: Destination, options?: CallOptions): Promise<void> {
    return this.change('createDestination', (jolokia) => jolokia.createDestination(destination, options));
  }

  deleteDestination(destination: Destination, options?: CallOptions): Promise<void> {
    return this.change('deleteDestination', (jolokia) => jolokia.deleteDestination(destination, options));
  }

  createDurable(
    durable: DurableId & { topic: Destination; selector: string | null },
    options?: CallOptions,
  ): Promise<void> {
    return this.change('createDurable', (jolokia) => jolokia.createDurable(durable, options));
  }

  removeDurable(durable: DurableId, options?: CallOptions): Promise<void> {
    return this.change('removeDurable', (jolokia) => jolokia.removeDurable(durable, options));
  }

  purge(source: MessageSource, options?: CallOptions): Promise<number> {
    return this.change('purge', (jolokia) => jolokia.purge(source, options));
  }

  removeMessages(source: MessageSource, messages: Listed, options?: CallOptions): Promise<string[]> {
    return this.change('removeMessages', (jolokia) => jolokia.removeMessages(source, messages, options));
  }

  moveMessages(queue: Destination, messages: Listed, target: Destination, options?: CallOptions): Promise<string[]> {
    return this.change('removeMessages', (jolokia) => jolokia.moveMessages(queue, messages, target, options));
  }

  private connected(): Lookout {
    if (!this.lookout) throw new ConnectError('lost', this.reasons.down);
    return this.lookout;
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
