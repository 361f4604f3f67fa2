import type { BrokerEvent } from '../jms/broker-events';
import type { BacklogId, MessageRef } from '../jms/broker-state';
import { Slice } from '../jms/clock';
import type { Breakpoint, BreakpointSettings, HeldAction, HeldMessage } from '../jms/debugging';
import { formatDestination, isAdvisory, sameDestination } from '../jms/destination';
import { JmsError } from '../jms/errors';
import { formatMessageId, isExpired, type Message, payloadSize } from '../jms/message';
import { decodeProperties } from '../jms/properties';
import { publicKey } from '../jms/public-keys';
import { compileSelector, type Selector } from '../jms/selector';
import { summarize } from '../jms/summary';
import type { History } from './history/history';
import type { DebuggedBroker } from './ports';
import type { StoppedClock } from './saved';

// A held message is claimed from the broker, and stays in its backlog. The messages behind it wait, which
// keeps their order and means that a breakpoint on a busy queue holds one message, not all of them.

interface ArmedBreakpoint extends Breakpoint {
  compiled: Selector | undefined;
}

/** One copy of a held message. On a topic, each subscription has one. */
interface HeldCopy extends MessageRef, Pick<Message, 'destination' | 'persistent'> {
  /** The copies of one publication share it. */
  id: string;
  messageId: Message['id'];
  breakpoint: ArmedBreakpoint;
  stepped: boolean;
  edited: boolean;
  since: number;
  /** Set if the message has a time to live, which stands still from `since`: looking at a message must not lose it. */
  clock: { expiration: number; since: number } | undefined;
}

/** How far the breakpoints have got in one backlog. */
interface Progress {
  /** The search for the next message to hold has passed this key. It finds one without waiting for a consumer. */
  searchedUpTo: number;
  /** The search has used up its slice, and goes on in a later turn. */
  searchPostponed: boolean;
  held: HeldCopy[];
  /** The keys of messages that were released and are not yet dispatched. */
  released: Set<number>;
  /** After a step, the next message is held whether or not it matches. */
  step: { after: number; breakpoint: ArmedBreakpoint } | undefined;
}

export class Breakpoints {
  private readonly broker: DebuggedBroker;
  private readonly history: History;
  /** `save` is true if `stoppedClocks` has changed. */
  private readonly changed: (save: boolean) => void;
  private armed: ArmedBreakpoint[] = [];
  private readonly progress = new WeakMap<BacklogId, Progress>();
  private readonly copies = new Set<HeldCopy>();
  private lastId = 0;

  constructor(broker: DebuggedBroker, history: History, changed: (save: boolean) => void) {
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
    for (const { backlog, subscriptions } of this.broker.inspect.destinations(destination)) {
      for (const id of backlog ? [backlog.id] : subscriptions) {
        this.progressIn(id).searchedUpTo = 0;
        this.search(id);
      }
    }
    return this.list()[place]!;
  }

  /** Without an id, removes all of them. */
  remove(id?: string): void {
    this.armed = this.armed.filter((breakpoint) => id !== undefined && breakpoint.id !== id);
    const orphans = [...this.copies].filter(({ breakpoint }) => !this.armed.includes(breakpoint));
    this.release(orphans, 'breakpoint-removed');
  }

  holdsIn(backlog: BacklogId): boolean {
    return (this.progress.get(backlog)?.held.length ?? 0) > 0;
  }

  /** Whether a breakpoint holds this message itself, or one ahead of it. */
  stops({ backlog, key }: MessageRef): 'this' | 'earlier' | undefined {
    const held = this.progress.get(backlog)?.held ?? [];
    if (held.some((copy) => copy.key === key)) return 'this';
    return held.some((copy) => copy.key < key) ? 'earlier' : undefined;
  }

  held(): HeldMessage[] {
    const { inspect } = this.broker;
    return Array.from(Map.groupBy(this.copies, ({ id }) => id).values(), (copies) => {
      const { id, breakpoint, stepped, backlog, key, since, edited } = copies[0]!;
      const { head, bodyBytes, stored } = inspect.peek({ backlog, key })!;
      return {
        id,
        breakpointId: stepped ? null : breakpoint.id,
        source: backlog,
        message: { ...summarize(head, publicKey(this.broker.id, key), bodyBytes), onDisk: stored },
        since,
        copies: copies.length,
        waiting: Math.max(...copies.map((copy) => inspect.countAfter(copy))),
        edited,
      };
    });
  }

  edit(id: string, edited: Message): void {
    const copies = this.find(id);
    const { destination, persistent, clock } = copies[0]!;
    if (!sameDestination(edited.destination, destination) || edited.persistent !== persistent) {
      const kept = `${formatDestination(destination)}, ${persistent ? 'persistent' : 'non-persistent'}`;
      throw new JmsError('IllegalStateException', `A held message keeps its destination and delivery mode: ${kept}.`);
    }
    decodeProperties(edited);
    const changes = Object.entries(edited).filter(([field]) => !KEPT_IN_AN_EDIT.includes(field));
    this.broker.admin.edit(copies, Object.fromEntries(changes));
    // A new time to live begins now, so the time that the message was already held is not added to it.
    const newClock = Number(edited.expiration) === clock?.expiration ? clock : this.stopClock(edited);
    for (const copy of copies) Object.assign(copy, { edited: true, clock: newClock });
    this.note(copies[0]!, 'edited while held');
  }

  resolve(id: string, action: HeldAction): void {
    const copies = this.find(id);
    if (action === 'release' || action === 'step') return this.release(copies, action);
    if (action !== 'drop') throw new JmsError('JMSException', 'A held message can be released, stepped or dropped.');
    this.broker.admin.remove(copies);
    this.forget(copies);
  }

  stoppedClocks(): StoppedClock[] {
    return [...this.copies].flatMap(({ backlog, key, messageId, persistent, clock }) =>
      clock && persistent ? { backlog, key, messageId: formatMessageId(messageId), ...clock } : [],
    );
  }

  /** After a restart: gives messages that were held the time to live that they had left. */
  resumeClocks(clocks: StoppedClock[]): void {
    const { inspect, admin } = this.broker;
    for (const clock of clocks) {
      const head = inspect.peek(clock)?.head;
      const same = head && formatMessageId(head.id) === clock.messageId && head.expiration === clock.expiration;
      if (!same || !admin.claim(clock)) continue;
      try {
        this.resumeClock(clock, clock);
      } finally {
        admin.release([clock]);
      }
    }
  }

  /** The dispatch gate. It also catches what the search has passed or not yet reached, such as a redelivery. */
  allowsDispatch(ref: MessageRef, message: Message): boolean {
    if (this.armed.length === 0) return true;
    if (this.stops(ref)) return false;
    const { released } = this.progressIn(ref.backlog);
    return released.delete(ref.key) || !this.holdIfMatched(ref, this.broker.inspect.peek(ref)?.head ?? message);
  }

  onEvent(event: BrokerEvent): void {
    if (this.armed.length === 0) return;
    if (event.type === 'enqueued') {
      if (!this.armed.some((breakpoint) => this.covers(breakpoint, event.message, event.backlogs[0]))) return;
      for (const backlog of event.backlogs) this.search(backlog);
    } else if (event.type === 'cleared') {
      this.forget(this.progressIn(event.backlog).held.filter(({ key }) => key <= event.upTo));
    }
  }

  /** A message in a wildcard queue, or in a queue at an address, still names the destination that it was sent to. */
  private covers({ destination: name }: Breakpoint, message: Message, backlog: BacklogId | undefined): boolean {
    const { inspect } = this.broker;
    return (
      inspect.covers(name, message.destination) ||
      (backlog?.kind === 'queue' && inspect.covers(name, backlog.destination))
    );
  }

  private search(backlog: BacklogId): void {
    const { inspect, clock } = this.broker;
    const progress = this.progressIn(backlog);
    // While the search is postponed, each arrival at a deep queue would otherwise take a slice of its own.
    if (progress.searchPostponed || progress.held.length > 0 || this.armed.length === 0) return;
    const slice = new Slice(clock);
    for (const { key, head } of inspect.waiting(backlog, progress.searchedUpTo)) {
      progress.searchedUpTo = key;
      const eligible = !progress.released.has(key) && !isExpired(head, clock.now());
      if (eligible && this.holdIfMatched({ backlog, key }, head)) return;
      if (!slice.spend(payloadSize(head))) continue;
      progress.searchPostponed = true;
      return clock.soon(() => {
        progress.searchPostponed = false;
        this.search(backlog);
      });
    }
    progress.searchedUpTo = inspect.backlog(backlog)?.lastKey ?? 0;
  }

  private holdIfMatched(ref: MessageRef, message: Message): boolean {
    const { admin, clock } = this.broker;
    const { id: messageId, destination, persistent } = message;
    if (isAdvisory(destination)) return false;
    const progress = this.progressIn(ref.backlog);
    const { step } = progress;
    const matched = this.armed.find(
      (breakpoint) => this.covers(breakpoint, message, ref.backlog) && (breakpoint.compiled?.matches(message) ?? true),
    );
    const stepping = step && ref.key > step.after && this.armed.includes(step.breakpoint);
    const breakpoint = matched ?? (stepping ? step.breakpoint : undefined);
    if (!breakpoint || !admin.claim(ref)) return false;
    if (stepping) progress.step = undefined;

    const other = ref.backlog.kind === 'queue' ? undefined : this.otherCopyOf(ref.backlog, message);
    const copy: HeldCopy = {
      ...ref,
      id: other?.id ?? this.newId(),
      messageId,
      destination,
      persistent,
      breakpoint,
      stepped: !matched,
      edited: false,
      since: clock.now(),
      clock: this.stopClock(message),
    };
    progress.held.push(copy);
    this.copies.add(copy);
    if (matched && !other) matched.hits++;
    this.note(copy, matched ? 'held at a breakpoint' : 'held after a step', 'held at a breakpoint');
    this.changed(copy.clock !== undefined && persistent);
    return true;
  }

  /** The same publication, held for another subscription. */
  private otherCopyOf(backlog: BacklogId, { id, destination }: Message): HeldCopy | undefined {
    return [...this.copies].find(
      (copy) =>
        !copy.edited &&
        copy.backlog !== backlog &&
        sameDestination(copy.destination, destination) &&
        formatMessageId(copy.messageId) === formatMessageId(id),
    );
  }

  private stopClock({ expiration }: Message): HeldCopy['clock'] {
    const expires = expiration > 0 && expiration < Number.MAX_SAFE_INTEGER / 2;
    return expires ? { expiration: Number(expiration), since: this.broker.clock.now() } : undefined;
  }

  private resumeClock(ref: MessageRef, { expiration, since }: NonNullable<HeldCopy['clock']>): void {
    this.broker.admin.edit([ref], { expiration: expiration + this.broker.clock.now() - since });
  }

  /** A message whose breakpoint was removed may match another, so only the other two ways let it pass the gate. */
  private release(copies: HeldCopy[], how: 'release' | 'step' | 'breakpoint-removed'): void {
    for (const copy of copies) {
      if (copy.clock) this.resumeClock(copy, copy.clock);
      copy.clock = undefined;
    }
    this.broker.admin.release(copies);
    for (const copy of copies) {
      const progress = this.progressIn(copy.backlog);
      if (how !== 'breakpoint-removed') progress.released.add(copy.key);
      progress.step = how === 'step' ? { after: copy.key, breakpoint: copy.breakpoint } : undefined;
      this.note(copy, how === 'step' ? 'released by a step' : 'released', 'released, and waiting for a consumer');
    }
    this.forget(copies);
  }

  /** These are no longer held, so the search and the dispatch go on behind them. */
  private forget(copies: HeldCopy[]): void {
    for (const copy of copies) {
      const progress = this.progressIn(copy.backlog);
      progress.held = progress.held.filter((other) => other !== copy);
      progress.searchedUpTo = Math.min(progress.searchedUpTo, copy.key);
      this.copies.delete(copy);
    }
    for (const { backlog } of copies) {
      this.search(backlog);
      this.broker.admin.dispatchAgain(backlog);
    }
  }

  private find(id: string): HeldCopy[] {
    const copies = [...this.copies].filter((copy) => copy.id === id);
    if (copies.length > 0) return copies;
    throw new JmsError('IllegalStateException', 'That message is no longer held.');
  }

  private progressIn(backlog: BacklogId): Progress {
    let progress = this.progress.get(backlog);
    if (!progress) {
      progress = { searchedUpTo: 0, searchPostponed: false, held: [], released: new Set(), step: undefined };
      this.progress.set(backlog, progress);
    }
    return progress;
  }

  /** The id names the broker's run too, so that a stale row cannot act on another message after a restart. */
  private newId(): string {
    return publicKey(this.broker.id, ++this.lastId);
  }

  private note({ destination, messageId, backlog }: HeldCopy, words: string, state?: string): void {
    this.history.note('breakpoint', words, { destination, messageId, backlog }, state);
  }
}

/** An edit leaves these fields as the broker has them. */
const KEPT_IN_AN_EDIT = ['id', 'brokerInTime', 'redeliveries', 'originalDestination', 'transactionId'];
