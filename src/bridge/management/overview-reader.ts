import { type Destination, sameDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { DestinationOverview, Overview } from '../../jms/overview';
import { Mutex } from '../../system/mutex';
import { type CallOptions, ConnectError } from '../endpoint';
import { within } from '../messaging/waiting';
import { openBrokerSource, openJolokia, type ReachedBroker } from './choose-source';
import { Jolokia } from './jolokia/jolokia';
import type { OverviewSource } from './source';

const JOLOKIA_RETRY_MS = 30_000;
/** How long a listed name is taken to exist. A browse asks whether its queue exists several times in a row. */
const NAME_CACHE_MS = 3000;

/** Reads a connected broker's overview from the best source that works, and finds another when that one fails. */
export class OverviewReader {
  source: OverviewSource | undefined;
  jolokiaRefused = false;
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private jolokiaProblem: string | undefined;
  private readProblem: string | undefined;
  private retryJolokiaAt = 0;
  private readonly steps = new Mutex();
  private waiting = 0;
  /** The read that has not begun yet. All callers share it until it begins. */
  private next: Promise<Overview> | undefined;
  private latest: { at: number; destinations: Overview['destinations'] } | undefined;
  private reportedState = '';

  constructor(
    readonly broker: ReachedBroker,
    private readonly owner: { isFollowed(): boolean; onChange(): void },
  ) {}

  get problem(): string | undefined {
    return this.readProblem ?? this.jolokiaProblem;
  }

  async prepare({ signal }: CallOptions): Promise<void> {
    const chosen = this.enqueue(() => this.choose());
    // The failure is kept as the problem, and the next read tries again.
    await within(
      chosen.catch(() => {}),
      Infinity,
      signal,
    );
  }

  /** Returns an overview that was read after this call began. */
  async read({ signal }: CallOptions = {}): Promise<Overview> {
    this.next ??= this.enqueue(async () => {
      this.next = undefined;
      const overview = await this.withSource((source) => source.overview({ signal: this.closed }));
      this.latest = { at: Date.now(), destinations: overview.destinations };
      return overview;
    });
    return (await within(this.next, Infinity, signal)) as Overview;
  }

  /** Null if the destination does not exist, and undefined if that cannot be told. */
  async readDestination(
    wanted: Destination,
    { signal }: CallOptions = {},
  ): Promise<DestinationOverview | null | undefined> {
    const findIn = (list: Overview['destinations']): DestinationOverview | null | undefined =>
      list && (list.find(({ destination }) => sameDestination(destination, wanted)) ?? null);
    const options = { signal: this.closed };
    if (this.source?.around) {
      const listing = this.enqueue(() =>
        this.withSource(
          async (source) => source.around?.(wanted, options) ?? (await source.overview(options)).destinations,
        ),
      );
      return findIn((await within(listing, Infinity, signal)) as Overview['destinations']);
    }
    const known = this.latest && Date.now() - this.latest.at < NAME_CACHE_MS && findIn(this.latest.destinations);
    // A count must be fresh; a name alone may be a moment old.
    return known && known.pending === undefined ? known : findIn((await this.read({ signal })).destinations);
  }

  pauseIfIdle(): void {
    if (this.waiting === 0 && !this.owner.isFollowed()) this.source?.pause?.();
  }

  close(): void {
    this.closing.abort(new ConnectError('lost', 'The connection ended.'));
    this.use(undefined);
  }

  private enqueue<T>(step: () => Promise<T>): Promise<T> {
    this.waiting++;
    return this.steps.run(async () => {
      let problem: string | undefined;
      try {
        return await step();
      } catch (error) {
        problem = messageOf(error);
        throw error;
      } finally {
        this.finish(problem);
      }
    });
  }

  private finish(problem: string | undefined): void {
    this.waiting--;
    this.readProblem = problem;
    if (this.closed.aborted) return this.use(undefined);
    this.pauseIfIdle();
    const state = JSON.stringify([this.source?.name, this.source?.whyNot('destinations'), this.problem]);
    if (state === this.reportedState) return;
    this.reportedState = state;
    this.owner.onChange();
  }

  /** If Jolokia fails, the next best source answers in its place. */
  private async withSource<T>(read: (source: OverviewSource) => Promise<T>): Promise<T> {
    const source = await this.choose();
    try {
      return await read(source);
    } catch (error) {
      this.use(undefined);
      if (!(source instanceof Jolokia)) throw error;
      await this.suspendJolokia(error);
      return this.withSource(read);
    }
  }

  private async choose(): Promise<OverviewSource> {
    const { messaging, jolokia } = this.broker;
    const signal = this.closed;
    signal.throwIfAborted();
    if (jolokia && !(this.source instanceof Jolokia) && Date.now() >= this.retryJolokiaAt) {
      try {
        this.use(await openJolokia(messaging, jolokia, { signal }));
        this.jolokiaProblem = undefined;
      } catch (error) {
        await this.suspendJolokia(error);
      }
    }
    return (this.source ??= await openBrokerSource(this.broker, { signal }));
  }

  /** A refused login is not tried again, since that could lock the account. */
  private async suspendJolokia(error: unknown): Promise<void> {
    this.jolokiaRefused = error instanceof ConnectError && error.step === 'login';
    this.retryJolokiaAt = this.jolokiaRefused ? Infinity : Date.now() + JOLOKIA_RETRY_MS;
    if (this.jolokiaRefused) await this.broker.onJolokiaRefused?.();
    this.jolokiaProblem = messageOf(error);
  }

  private use(source: OverviewSource | undefined): void {
    this.source?.pause?.();
    this.source?.close?.();
    this.source = source;
  }
}
