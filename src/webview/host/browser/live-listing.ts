import type { Browsing, Traffic } from '../../../bridge/browsing/browsing';
import type { Disposable } from '../../../bridge/events';
import type { Destination } from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { searchFor } from '../../../jms/search';
import { compileSelector } from '../../../jms/selector';
import type { MessageSummary } from '../../../jms/summary';
import { recentSourceOf } from '../../protocol/sources';
import { type Listing, type ListingStatus, nextVersion } from './listing';

export const LIVE_CAPACITY = 2000;

/** The latest messages sent to a destination since the Live view was opened, newest first. */
export class LiveListing implements Listing {
  private buffer: MessageSummary[] = [];
  /** The rows shown while the view is paused. New messages are still buffered. */
  private frozen: MessageSummary[] | undefined;
  private waiting = 0;
  private dropped = 0;
  private version = nextVersion();
  private problem: string | undefined;
  private watch: Promise<Disposable | undefined> | undefined;
  private subscribed = false;
  private readonly closing = new AbortController();
  private readonly tests: ((message: Message) => boolean)[] = [];
  /** Messages not yet tested against the filter. The test needs whole messages, which load one at a time. */
  private readonly untested: MessageSummary[] = [];

  constructor(
    private readonly browsing: Browsing,
    private readonly destination: Destination,
    { selector, search }: { selector?: string; search?: string },
    private readonly onChange: () => void,
  ) {
    const compiled = compileSelector(selector ?? '');
    if (compiled) this.tests.push((message) => compiled.matches(message));
    if (search) this.tests.push(searchFor(search));
  }

  get status(): ListingStatus {
    const { version, problem, waiting, dropped } = this;
    return {
      source: { kind: 'recent', destination: this.destination },
      version,
      rows: this.shown.length,
      total: undefined,
      scanning: this.subscribed || problem ? undefined : 0,
      problem,
      live: { paused: this.frozen !== undefined, waiting, dropped, capacity: LIVE_CAPACITY },
    };
  }

  rows(start: number, count: number): Promise<MessageSummary[]> {
    return Promise.resolve(this.shown.slice(start, start + count));
  }

  all(): MessageSummary[][] {
    return [this.shown];
  }

  /** Starts watching the destination, unless that has already started. */
  refresh(): void {
    const { signal } = this.closing;
    this.watch ??= this.browsing
      .watch(this.destination, (traffic) => this.receive(traffic), { signal })
      .then(
        (watch) => {
          this.subscribed = true;
          this.problem = undefined;
          this.onChange();
          return watch;
        },
        (error: unknown) => void this.end(messageOf(error)),
      );
  }

  invalidate(): void {
    this.refresh();
  }

  pause(paused: boolean): void {
    this.frozen = paused ? this.shown : undefined;
    this.waiting = 0;
    this.changed();
  }

  clear(): void {
    this.buffer = [];
    this.frozen &&= [];
    this.waiting = this.dropped = 0;
    this.changed();
  }

  dispose(): void {
    this.closing.abort();
    void this.watch?.then((watch) => watch?.dispose());
  }

  private get shown(): MessageSummary[] {
    return this.frozen ?? this.buffer;
  }

  private receive({ messages, dropped, ended }: Traffic): void {
    this.dropped += dropped;
    if (this.tests.length === 0) this.add(messages);
    else {
      const idle = this.untested.length === 0;
      const taken = messages.slice(0, LIVE_CAPACITY - this.untested.length);
      this.dropped += messages.length - taken.length;
      this.untested.push(...taken);
      if (idle) void this.testBacklog();
    }
    if (ended !== undefined) this.end(ended);
  }

  private async testBacklog(): Promise<void> {
    const { signal } = this.closing;
    for (let row = this.untested[0]; row && !signal.aborted; row = this.untested[0]) {
      const source = recentSourceOf(this.destination, row);
      const message = await this.browsing.load(source, row.key, { signal }).catch(() => undefined);
      if (!message) this.dropped++;
      this.add(message && this.tests.every((test) => test(message)) ? [row] : []);
      this.untested.shift();
    }
  }

  private add(messages: MessageSummary[]): void {
    const all = [...messages.toReversed(), ...this.buffer];
    this.buffer = all.slice(0, LIVE_CAPACITY);
    this.dropped += all.length - this.buffer.length;
    if (this.frozen) this.waiting = Math.min(this.waiting + messages.length, LIVE_CAPACITY);
    if (this.frozen || messages.length === 0) this.onChange();
    else this.changed();
  }

  private end(problem: string): void {
    void this.watch?.then((watch) => watch?.dispose());
    this.watch = undefined;
    this.subscribed = false;
    this.problem = problem;
    this.onChange();
  }

  private changed(): void {
    this.version = nextVersion();
    this.onChange();
  }
}
