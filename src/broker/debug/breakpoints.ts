import type { MessageSource } from '../../jms/browsing';
import type { Breakpoint, BreakpointSettings, HeldAction, HeldMessage } from '../../jms/debugging';
import { formatDestination, isAdvisory, sameDestination } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { formatMessageId, isExpired, type Message, payloadSize } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { compileSelector, type Selector } from '../../jms/selector';
import { summarize } from '../../jms/summary';
import { publicKey } from '../control/keys';
import type { Backlog } from '../core/backlog';
import { costOf, Cursor, SLICE } from '../core/cursor';
import { covers, matchingDestinations } from '../core/destinations';
import type { BrokerEvent } from '../core/events';
import { asRedelivered, hold, offerAgain } from '../core/holds';
import type { Broker, Delivery } from '../core/model';
import { settle } from '../core/settle';
import type { History } from './history/history';

// A held message stays in its backlog, and so in the store, under an ordinary hold. Those behind it
// wait, which keeps their order and means that a flood holds one message, not all of them.

interface Armed extends Breakpoint {
  compiled: Selector | undefined;
}

interface Stop {
  /** Shared by the subscribers' copies of one publication. */
  id: string;
  breakpoint: Armed;
  stepped: boolean;
  delivery: Delivery;
  edited: boolean;
}

/** What breakpoints have done to one backlog. */
interface Line {
  /** Looks for the next message to hold, so that it shows without waiting for a consumer. */
  cursor: Cursor;
  /** It has used up its slice, and goes on in a later turn. */
  resting: boolean;
  stops: Stop[];
  /** Released and not yet dispatched. */
  released: Set<number>;
  step: { after: number; breakpoint: Armed } | undefined;
}

export class Breakpoints {
  private readonly broker: Broker;
  private readonly history: History;
  private readonly changed: () => void;
  private armed: Armed[] = [];
  private readonly lines = new WeakMap<Backlog, Line>();
  private readonly stops = new Set<Stop>();
  private lastId = 0;

  constructor(broker: Broker, history: History, changed: () => void) {
    this.broker = broker;
    this.history = history;
    this.changed = changed;
  }

  list(): Breakpoint[] {
    return this.armed.map(({ id, destination, selector, hits }) => ({ id, destination, selector, hits }));
  }

  add({ destination, selector: text }: BreakpointSettings): Breakpoint {
    if (!destination.name) throw new JmsError('InvalidDestinationException', 'A breakpoint needs a destination.');
    const compiled = compileSelector(text ?? '');
    const selector = compiled?.text ?? null;
    let place = this.armed.findIndex(
      (old) => sameDestination(old.destination, destination) && old.selector === selector,
    );
    if (place < 0) place = this.armed.push({ id: this.newId(), destination, selector, hits: 0, compiled }) - 1;
    this.broker.journal.flush();
    for (const state of matchingDestinations(this.broker, destination)) {
      for (const { backlog } of state.backlog ? [state] : state.subscriptions) {
        this.lineOf(backlog!).cursor.rewindTo(0);
        this.lookAhead(backlog!);
      }
    }
    return this.list()[place]!;
  }

  /** Without an id, all of them. */
  remove(id?: string): void {
    this.armed = this.armed.filter((breakpoint) => id !== undefined && breakpoint.id !== id);
    this.release(
      [...this.stops].filter(({ breakpoint }) => !this.armed.includes(breakpoint)),
      'removed',
    );
  }

  holdsIn(backlog: Backlog): boolean {
    return this.stops.size > 0 && (this.lines.get(backlog)?.stops.length ?? 0) > 0;
  }

  held(): HeldMessage[] {
    return Array.from(Map.groupBy(this.stops, ({ id }) => id).values(), (copies) => {
      const { id, breakpoint, stepped, delivery, edited } = copies[0]!;
      const { backlog, key, since, stored } = delivery;
      const { message, bodyBytes } = backlog.loadHead(key)!;
      const summary = summarize(asRedelivered(backlog, key, message), publicKey(this.broker, backlog, key), bodyBytes);
      return {
        id,
        breakpointId: stepped ? null : breakpoint.id,
        source: sourceOf(backlog),
        message: { ...summary, onDisk: stored },
        since,
        copies: copies.length,
        waiting: Math.max(...copies.map(({ delivery }) => this.countBehind(delivery))),
        edited,
      };
    });
  }

  edit(id: string, edit: Message): void {
    const copies = this.find(id);
    const { destination, persistent } = copies[0]!.delivery;
    if (!sameDestination(edit.destination, destination) || edit.persistent !== persistent) {
      const kept = `${formatDestination(destination)}, ${persistent ? 'persistent' : 'non-persistent'}`;
      throw new JmsError('IllegalStateException', `A held message keeps its destination and delivery mode: ${kept}.`);
    }
    decodeProperties(edit);
    this.broker.store.checkRoom(payloadSize(edit));
    this.replace(copies, ({ id, brokerInTime, redeliveries, originalDestination }) => ({
      ...edit,
      id,
      brokerInTime,
      redeliveries,
      originalDestination,
    }));
    for (const stop of copies) stop.edited = true;
    this.note(copies[0]!, 'edited while held');
  }

  async resolve(id: string, action: HeldAction): Promise<void> {
    const copies = this.find(id);
    if (action === 'release' || action === 'step') return this.release(copies, action);
    if (action !== 'drop') throw new JmsError('JMSException', 'A held message can be released, stepped or dropped.');
    const deliveries = copies.map(({ delivery }) => delivery);
    this.moveOn(copies);
    await new Promise<void>((resolve, reject) =>
      settle(this.broker, deliveries, 'deleted', (error) => (error ? reject(error) : resolve())),
    );
  }

  /** The dispatch gate. It also catches what `lookAhead` has passed or not yet reached, such as a redelivery. */
  lets(backlog: Backlog, key: number, message: Message): boolean {
    if (this.armed.length === 0) return true;
    const line = this.lineOf(backlog);
    if (line.stops.some(({ delivery }) => delivery.key < key)) return false;
    return line.released.delete(key) || !this.stopIfDue(backlog, key, message);
  }

  onEvent(event: BrokerEvent): void {
    if (this.armed.length === 0) return;
    if (event.type === 'enqueued') {
      if (!this.armed.some(({ destination }) => covers(destination, event.message.destination))) return;
      for (const backlog of event.backlogs) this.lookAhead(backlog);
    } else if (event.type === 'cleared') {
      const stops = this.lines.get(event.backlog)?.stops ?? [];
      this.moveOn(stops.filter(({ delivery }) => delivery.key <= event.backlog.floor));
    }
  }

  private lookAhead(backlog: Backlog): void {
    const line = this.lineOf(backlog);
    const { cursor, stops, released } = line;
    // Otherwise each arrival at a deep queue would take a slice of its own, and a burst would take them all at once.
    if (line.resting) return;
    for (let allowance = SLICE; stops.length === 0 && this.armed.length > 0;) {
      if (allowance <= 0) {
        line.resting = true;
        return this.broker.clock.soon(() => {
          line.resting = false;
          this.lookAhead(backlog);
        });
      }
      const key = cursor.next();
      if (key === undefined) return;
      const head = backlog.held.has(key) || released.has(key) ? undefined : backlog.loadHead(key)?.message;
      allowance -= costOf(head ? payloadSize(head) : 0);
      if (head && !isExpired(head, this.broker.clock.now())) this.stopIfDue(backlog, key, head);
    }
  }

  private stopIfDue(backlog: Backlog, key: number, message: Message): boolean {
    if (isAdvisory(message.destination)) return false;
    const line = this.lineOf(backlog);
    const next = asRedelivered(backlog, key, message);
    const matched = this.armed.find(
      ({ destination, compiled }) => covers(destination, next.destination) && (compiled?.matches(next) ?? true),
    );
    const stepping = line.step && key > line.step.after && this.armed.includes(line.step.breakpoint);
    const breakpoint = matched ?? (stepping ? line.step!.breakpoint : undefined);
    if (!breakpoint) return false;
    if (stepping) line.step = undefined;

    const twin = backlog.owner.kind === 'queue' ? undefined : this.copyOf(backlog, message);
    const delivery = hold(this.broker, backlog, key, message);
    const stop = { id: twin?.id ?? this.newId(), breakpoint, stepped: !matched, delivery, edited: false };
    line.stops.push(stop);
    this.stops.add(stop);
    if (matched && !twin) matched.hits++;
    this.note(stop, matched ? 'held at a breakpoint' : 'held after a step', 'held at a breakpoint');
    this.changed();
    return true;
  }

  /** The same publication, held for another subscriber. */
  private copyOf(backlog: Backlog, { id, destination }: Message): Stop | undefined {
    for (const stop of this.stops) {
      const other = stop.delivery;
      if (stop.edited || other.backlog === backlog || !sameDestination(other.destination, destination)) continue;
      if (formatMessageId(other.messageId) === formatMessageId(id)) return stop;
    }
    return undefined;
  }

  /** When its breakpoint is removed, another may still want it. */
  private release(stops: Stop[], how: 'release' | 'step' | 'removed'): void {
    const step = how === 'step';
    const now = this.broker.clock.now();
    for (const stop of stops) {
      const { backlog, key, since } = stop.delivery;
      // Its time to live stands still while it is held, or looking at a message could lose it.
      const { deadline } = backlog.loadHead(key)!;
      if (deadline > 0 && deadline < Number.MAX_SAFE_INTEGER / 2) {
        this.replace([stop], (message) => ({ ...message, expiration: deadline + now - since }));
      }
    }
    for (const stop of stops) {
      const { backlog, key } = stop.delivery;
      const line = this.lineOf(backlog);
      backlog.held.remove(stop.delivery);
      if (how !== 'removed') line.released.add(key);
      line.step = step ? { after: key, breakpoint: stop.breakpoint } : undefined;
      this.note(stop, step ? 'released by a step' : 'released', 'released, and waiting for a consumer');
    }
    this.moveOn(stops);
  }

  private moveOn(stops: Stop[]): void {
    for (const stop of stops) {
      const line = this.lineOf(stop.delivery.backlog);
      line.stops = line.stops.filter((other) => other !== stop);
      this.stops.delete(stop);
    }
    for (const { backlog, key } of stops.map(({ delivery }) => delivery)) {
      this.lineOf(backlog).cursor.rewindTo(key + 1);
      this.lookAhead(backlog);
      offerAgain(this.broker, backlog, key);
    }
  }

  /** Each keeps its key, and so its place. On disk it is all or none. */
  private replace(stops: Stop[], change: (message: Message) => Message): void {
    const { store } = this.broker;
    const changes = stops.map(({ delivery }) => ({
      ...delivery,
      message: change(delivery.backlog.load(delivery.key)!),
    }));
    store.atomically(() => {
      for (const { backlog, key, stored, message } of changes) {
        if (!stored) continue;
        store.remove(key);
        store.insert(backlog.id, key, Number(message.expiration), message);
      }
    });
    for (const { backlog, key, message } of changes) backlog.replace(key, message);
  }

  /** Released messages before it may still wait for a consumer, and are not behind it. */
  private countBehind({ backlog, key }: Delivery): number {
    const cursor = new Cursor(backlog);
    let before = 0;
    for (let next = cursor.next(); next !== undefined && next <= key; next = cursor.next()) {
      if (++before > 10 * SLICE) return backlog.size - backlog.held.size;
    }
    return backlog.size - before;
  }

  private find(id: string): Stop[] {
    this.broker.journal.flush();
    const copies = [...this.stops].filter((stop) => stop.id === id);
    if (copies.length > 0) return copies;
    throw new JmsError('IllegalStateException', 'That message is no longer held.');
  }

  private lineOf(backlog: Backlog): Line {
    let line = this.lines.get(backlog);
    if (!line) {
      line = { cursor: new Cursor(backlog), resting: false, stops: [], released: new Set(), step: undefined };
      this.lines.set(backlog, line);
    }
    return line;
  }

  /** Names this run too, so that a stale row cannot act on another message after a restart. */
  private newId(): string {
    return publicKey(this.broker, undefined, ++this.lastId);
  }

  private note({ delivery: { destination, messageId, backlog } }: Stop, words: string, state?: string): void {
    this.history.note('breakpoint', words, { destination, messageId, place: backlog.owner }, state);
  }
}

function sourceOf({ owner, readers }: Backlog): MessageSource {
  if (owner.kind === 'queue' || owner.kind === 'durable') return owner;
  const { id, client } = readers[0]!.consumer;
  return { kind: 'subscriber', connectionId: client.connectionId, consumerId: id };
}
