import { type Destination, sameDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { DestinationOverview, Overview } from '../../jms/overview';
import { type CallOptions, ConnectError } from '../endpoint';
import { within } from '../messaging/waiting';
import { openBrokerSource, openJolokia, type ReachedBroker } from './choose-source';
import { Jolokia } from './jolokia/jolokia';
import type { OverviewSource } from './source';

const JOLOKIA_RETRY_MS = 30_000;
/** A browse asks after its queue several times in a row. */
const STILL_THERE_MS = 3000;

/** Looks at one connected broker through the best source that works, and finds another when that one fails. */
export class Lookout {
  source: OverviewSource | undefined;
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private jolokiaProblem: string | undefined;
  private lookProblem: string | undefined;
  private jolokiaDue = 0;
  private turns: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  /** The look that has not begun yet, which all who ask meanwhile can share. */
  private next: Promise<Overview> | undefined;
  private latest: { at: number; destinations: Overview['destinations'] } | undefined;
  private told = '';

  constructor(
    readonly broker: ReachedBroker,
    private readonly owner: { isFollowed(): boolean; onChange(): void },
  ) {}

  get problem(): string | undefined {
    return this.lookProblem ?? this.jolokiaProblem;
  }

  async prepare({ signal }: CallOptions): Promise<void> {
    const chosen = this.inTurn(() => this.choose());
    // The failure is kept as the problem, and the next look tries again.
    await within(
      chosen.catch(() => {}),
      Infinity,
      signal,
    );
  }

  /** What it returns was true at some moment after it was called. */
  async look({ signal }: CallOptions = {}): Promise<Overview> {
    this.next ??= this.inTurn(async () => {
      this.next = undefined;
      const overview = await this.through((source) => source.overview({ signal: this.closed }));
      this.latest = { at: Date.now(), destinations: overview.destinations };
      return overview;
    });
    return (await within(this.next, Infinity, signal)) as Overview;
  }

  /** Null if the destination does not exist, and undefined if that cannot be told. */
  async lookAt(wanted: Destination, { signal }: CallOptions = {}): Promise<DestinationOverview | null | undefined> {
    const findIn = (list: Overview['destinations']): DestinationOverview | null | undefined =>
      list && (list.find(({ destination }) => sameDestination(destination, wanted)) ?? null);
    const options = { signal: this.closed };
    if (this.source?.around) {
      const listing = this.inTurn(() =>
        this.through(
          async (source) => source.around?.(wanted, options) ?? (await source.overview(options)).destinations,
        ),
      );
      return findIn((await within(listing, Infinity, signal)) as Overview['destinations']);
    }
    const known = this.latest && Date.now() - this.latest.at < STILL_THERE_MS && findIn(this.latest.destinations);
    // A count must be fresh; a name alone may be a moment old.
    return known && known.pending === undefined ? known : findIn((await this.look({ signal })).destinations);
  }

  restIfIdle(): void {
    if (this.waiting === 0 && !this.owner.isFollowed()) this.source?.rest?.();
  }

  close(): void {
    this.closing.abort(new ConnectError('lost', 'The connection ended.'));
    this.use(undefined);
  }

  private inTurn<T>(step: () => Promise<T>): Promise<T> {
    this.waiting++;
    const result = this.turns.then(step);
    this.turns = result.then(
      () => this.finish(undefined),
      (error: unknown) => this.finish(messageOf(error)),
    );
    return this.turns.then(() => result);
  }

  private finish(problem: string | undefined): void {
    this.waiting--;
    this.lookProblem = problem;
    if (this.closed.aborted) return this.use(undefined);
    this.restIfIdle();
    const standing = JSON.stringify([this.source?.name, this.source?.whyNot('destinations'), this.problem]);
    if (standing === this.told) return;
    this.told = standing;
    this.owner.onChange();
  }

  /** If Jolokia fails, the next best source answers in its place. */
  private async through<T>(read: (source: OverviewSource) => Promise<T>): Promise<T> {
    const source = await this.choose();
    try {
      return await read(source);
    } catch (error) {
      this.use(undefined);
      if (!(source instanceof Jolokia)) throw error;
      this.putJolokiaOff(error);
      return this.through(read);
    }
  }

  private async choose(): Promise<OverviewSource> {
    const { messaging, jolokia } = this.broker;
    const signal = this.closed;
    signal.throwIfAborted();
    if (jolokia && !(this.source instanceof Jolokia) && Date.now() >= this.jolokiaDue) {
      try {
        this.use(await openJolokia(messaging, jolokia, { signal }));
        this.jolokiaProblem = undefined;
      } catch (error) {
        this.putJolokiaOff(error);
      }
    }
    return (this.source ??= await openBrokerSource(this.broker, { signal }));
  }

  /** A refused login is not tried again, since that could lock the account. */
  private putJolokiaOff(error: unknown): void {
    const refused = error instanceof ConnectError && error.step === 'login';
    this.jolokiaDue = refused ? Infinity : Date.now() + JOLOKIA_RETRY_MS;
    this.jolokiaProblem = messageOf(error);
  }

  private use(source: OverviewSource | undefined): void {
    this.source?.rest?.();
    this.source?.close?.();
    this.source = source;
  }
}
