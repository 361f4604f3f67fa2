import type { EventHandlers, EventOf, Send } from '../../jms/broker-events';
import type { BacklogId, DeliveryInfo } from '../../jms/broker-state';
import type { Clock } from '../../jms/clock';
import { type Destination, isAdvisory, isComposite, membersOf, sameDestination } from '../../jms/destination';
import { parseFailureCause } from '../../jms/failure-cause';
import type { HopState } from '../../jms/flows';
import { createMessage, type Message } from '../../jms/message';
import { DEFAULT_FEATURES } from '../../jms/routing-policy';
import { asksForSchedule } from '../../jms/schedule';
import { counted } from '../../jms/wording';
import { explainFailure, shorten } from '../words';
import { type HopLog, type HopRecord, isOfSession } from './hop-log';

/** The subscriptions of one publication that get a hop. */
const MOST_SUBSCRIPTIONS = 100;
const MOST_REFUSED = 100;
const MOST_EARLIER_CONSUMERS = 8;
const MOST_PENDING_CLEARS = 100;

/** A `cleared` event, with its time and the newest serial at that time. */
type Clear = EventOf<'cleared'> & { time: number; lastSerial: number };

interface OpenTransaction {
  /** The serials of its sends. Those before `committed` have arrived. */
  sends: number[];
  committed: number;
  /** The newest serial when it began. */
  begunAfter: number;
  /** How many messages it has acknowledged, and the serial of the last. */
  received: number;
  lastReceived: number;
}

/** Writes the broker's events into the log of hops. It records only what the broker saw, and infers nothing. */
export class HopRecorder {
  private readonly transactions = new Map<string, OpenTransaction>();
  // The copies of one send arrive in a row, and a dead letter arrives right after its failure. These are serials.
  private lastSend = 0;
  private lastFailure = 0;
  /** The hops of the latest send at which it was copied or forwarded to other destinations. */
  private passedOn: number[] = [];
  /** The hops that a user has just moved, last first. The broker sends their replacements next, in order. */
  private moved: number[] = [];
  /** The latest sends that the broker refused. */
  private readonly refusals: number[] = [];
  /** For each subscription that was beyond `MOST_SUBSCRIPTIONS`: the key of its last copy that got no hop. */
  private readonly leftOutUpTo = new WeakMap<BacklogId, number>();
  /** A purge takes no time whatever its size, so its hops are ended only when somebody needs them. */
  private pendingClears: Clear[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly log: HopLog,
    private readonly features = DEFAULT_FEATURES,
  ) {}

  readonly handlers: EventHandlers = {
    enqueued: (event) => this.enqueued(event),
    dispatched: (event) => this.dispatched(event),
    removed: (event) => this.removed(event),
    sent: (event) => this.sentInTransaction(event),
    'acknowledged-in-transaction': ({ transactionId, deliveries }) => {
      const transaction = this.transaction(transactionId);
      transaction.received += deliveries.length;
      transaction.lastReceived = this.log.open.get(deliveries[0]?.key ?? 0)?.serial ?? 0;
    },
    begun: ({ transaction }) => this.transaction(transaction.id),
    committed: ({ transaction }) => this.endTransaction(transaction.id),
    'rolled-back': (event) => this.rolledBack(event),
    redelivering: ({ deliveries }) => {
      for (const hop of this.hopsOf(deliveries)) this.failed(hop).clientRedeliveries++;
    },
    requeued: (event) => this.requeued(event),
    undeliverable: (event) => this.undeliverable(event),
    scheduled: (event) => this.schedule(this.sendOf(event, this.clock.now()), event.backlog, event.due),
    dropped: (event) => this.end(this.sendOf(event, this.clock.now()), 'dropped', shorten(event.cause)),
    refused: (event) => this.refused(event),
    cleared: (event) => this.cleared(event),
  };

  /** Adds a hop for a message that arrived before the history began. */
  addStored(message: Message, backlog: BacklogId, key: number, due = 0): HopRecord {
    const hop = this.log.add(message, 'stored', message.brokerInTime);
    if (backlog.kind === 'scheduled') this.schedule(hop, backlog, due);
    else this.place(hop, backlog, key);
    return hop;
  }

  private enqueued(event: EventOf<'enqueued'>): void {
    const { message, backlogs, key } = event;
    const { destination } = message;
    if (isAdvisory(destination)) return;
    const { routing, connection } = event;
    const first = backlogs[0];
    const copy = this.passedOn.length > 0 ? this.copyOf(event) : undefined;
    const hop = copy ?? (event.origin === 'dead-letter' ? this.deadLetterOf(message) : this.arrivalOf(event));
    if (routing?.copies) this.passedOn.push(hop.serial);
    if (routing?.explanation) hop.routing = routing.explanation;
    else if (!this.features.schedulerSupport && connection && asksForSchedule(message)) {
      hop.routing = 'was delivered at once, since the configuration does not have schedulerSupport="true"';
    }
    if (first?.kind === 'queue') return this.place(hop, first, key);
    if (routing?.copies === 0 && !first) {
      hop.routing = undefined;
      return this.end(hop, 'dropped', `it ${routing.explanation}`);
    }
    if (event.unheard) {
      const { passedOver } = event;
      const left = passedOver > 0 ? `${counted(passedOver, 'subscriber')}, whose selector or noLocal left it out` : '';
      return this.end(hop, 'dropped', `the topic had ${left || 'no subscriber'}`, event.time);
    }
    const more = backlogs.length - MOST_SUBSCRIPTIONS;
    this.end(
      hop,
      'copied',
      more > 0 ? `it also went to ${counted(more, 'subscription')} not shown here` : undefined,
      event.time,
    );
    for (let i = 0; i < backlogs.length; i++) {
      if (i >= MOST_SUBSCRIPTIONS) this.leftOutUpTo.set(backlogs[i]!, key + i);
      else this.place(this.log.addCopy(hop, 'subscription', hop.destination, hop.endedAt), backlogs[i]!, key + i);
    }
  }

  /** A hop for the copy that a virtual topic or a composite destination has just made, if this is one. */
  private copyOf({ message, backlogs: [first], origin, time }: EventOf<'enqueued'>): HopRecord | undefined {
    const place = first?.kind === 'queue' ? first.destination : message.destination;
    const from = sameDestination(place, message.destination) ? message.originalDestination : message.destination;
    const parent = this.passedOn
      .map((serial) => this.log.get(serial))
      .findLast(
        (hop) => from && hop?.brokerSequence === message.id.brokerSequence && sameDestination(hop.destination, from),
      );
    if (parent && origin !== 'replay') {
      const kind = parent.routing?.includes('forwarded to') ? 'forward' : 'virtual topic';
      return this.log.addCopy(parent, kind, place, time);
    }
    this.passedOn = [];
    return undefined;
  }

  private deadLetterOf(message: Message): HopRecord {
    const hop = this.log.add(message, 'dead letter', this.clock.now());
    hop.parent = this.lastFailure;
    return hop;
  }

  /** The hop of a message that has arrived: that of its send, or one for a copy that the broker made of it. */
  private arrivalOf(event: EventOf<'enqueued'>): HopRecord {
    const { originalDestination: original } = event.message;
    return original && event.origin !== 'replay' ? this.redirectedOf(event, original) : this.sendOf(event, event.time);
  }

  private redirectedOf(event: EventOf<'enqueued'>, original: Destination): HopRecord {
    const { destination, id } = event.message;
    const ofThisSend = (hop: HopRecord | undefined): hop is HopRecord =>
      hop?.brokerSequence === id.brokerSequence && hop.state === 'copied' && sameDestination(hop.destination, original);

    // A client that sends a received message on leaves its original destination in it.
    if (!isComposite(original) || !membersOf(original).some((member) => sameDestination(member, destination))) {
      return this.sendOf(event, event.time);
    }
    const last = this.log.get(this.lastSend);
    const send = ofThisSend(last) ? last : this.sendOf(event, event.time);
    send.destination = original;
    this.end(send, 'copied');
    return this.log.addCopy(send, 'composite', destination, send.endedAt);
  }

  /** A new hop or, at a commit, the one that the uncommitted send already has. */
  private sendOf({ message, connection, transactionId }: Send, now: number): HopRecord {
    const transaction = transactionId === undefined ? undefined : this.transactions.get(transactionId);
    let hop = transaction && this.log.get(transaction.sends[transaction.committed++] ?? 0);
    if (hop?.brokerSequence === message.id.brokerSequence) {
      hop.state = 'waiting';
      hop.arrivedAt = now;
    } else {
      // Another hop is next in the transaction, so it is left for its own arrival.
      if (hop) transaction!.committed--;
      hop = this.log.add(message, 'send', connection ? message.brokerInTime : now);
      hop.sender = connection;
      if (!connection && this.moved.length > 0) [hop.origin, hop.parent] = ['move', this.moved.pop()!];
    }
    this.lastSend = hop.serial;
    return hop;
  }

  private sentInTransaction({ message, connection, transactionId, backlog }: EventOf<'sent'>): void {
    const hop = this.log.add(message, 'send', message.brokerInTime);
    hop.sender = connection;
    hop.state = 'uncommitted';
    hop.backlog = backlog;
    this.transaction(transactionId!).sends.push(hop.serial);
  }

  /** Only the id and destination of a refused message are known, so nothing but its transaction can link it. */
  private refused({ connection, destination, messageId: id, cause }: EventOf<'refused'>): void {
    if (!destination || !id) return;
    const hop = this.log.add(createMessage({ id, destination }), 'send', this.clock.now());
    hop.sender = connection;
    this.end(hop, 'refused', shorten(cause).replace(/\.$/, ''));
    if (this.refusals.push(hop.serial) > MOST_REFUSED) this.refusals.shift();
  }

  /** The scheduler's event has no key, so a scheduled message is found again by the negative of its broker sequence. */
  private schedule(hop: HopRecord, backlog: BacklogId, due: number): void {
    this.place(hop, backlog, -hop.brokerSequence);
    hop.state = 'scheduled';
    hop.arrivedAt = due;
  }

  private dispatched({ delivery, message, redeliveries }: EventOf<'dispatched'>): void {
    const { key, consumer, backlog } = delivery;
    let hop = this.log.open.get(key);
    if (!hop) {
      if (isAdvisory(message.destination) || key <= (this.leftOutUpTo.get(backlog) ?? 0)) return;
      hop = this.addStored(message, backlog, key);
    }
    if (!hop.consumer) {
      hop.takenAt = delivery.since;
      hop.takenAfter = this.log.last;
    } else if (hop.consumer !== consumer) {
      hop.earlierConsumers = [...(hop.earlierConsumers ?? []), hop.consumer].slice(-MOST_EARLIER_CONSUMERS);
    }
    hop.state = 'held';
    hop.consumer = consumer;
    hop.redeliveries = redeliveries;
    hop.clientRedeliveries = 0;
  }

  private requeued({ delivery, seen, cause }: EventOf<'requeued'>): void {
    const hop = this.log.open.get(delivery.key);
    if (hop?.state !== 'held') return;
    hop.state = 'waiting';
    if (seen) this.failed(hop).cause = `it was given back, since ${shorten(cause)}`;
    else if (hop.redeliveries === 0) {
      // It only lay in a prefetch buffer, so no application has taken it yet.
      hop.consumer = undefined;
      hop.takenAt = 0;
      hop.takenAfter = Infinity;
    }
  }

  private removed({ deliveries, outcome, time: now }: EventOf<'removed'>): void {
    // A job that falls due has the sequence of its first send, and is no copy of that.
    if (this.passedOn.length > 0) this.passedOn = [];
    if (outcome === 'moved') this.moved = deliveries.map(({ key }) => this.log.open.get(key)?.serial ?? 0).reverse();
    for (const { key, backlog, messageId } of deliveries) {
      const scheduled = backlog.kind === 'scheduled';
      const hop = this.log.open.get(scheduled ? -messageId.brokerSequence : key);
      if (!hop || this.endIfCleared(hop)) continue;
      if (outcome === 'acknowledged') this.end(hop, scheduled ? 'fell due' : 'consumed', hop.cause, now);
      else if (outcome === 'moved') this.end(hop, 'moved', 'it was moved by hand, and sent on under a new id', now);
      else this.end(hop, 'dropped', 'it was deleted by hand', now);
    }
  }

  private cleared(event: EventOf<'cleared'>): void {
    const clear = { ...event, time: this.clock.now(), lastSerial: this.log.last };
    this.pendingClears.push(clear);
    // A scheduled hop has no key that would later tell whether it arrived before the purge.
    if (this.pendingClears.length === MOST_PENDING_CLEARS || event.backlog.kind === 'scheduled') this.endCleared();
  }

  /** Ends the hops whose messages were purged. Call it before reading the log. */
  endCleared(): void {
    const { open } = this.log;
    if (this.pendingClears.length > 0) for (const key of open.allKeys()) this.endIfCleared(open.get(key)!);
    this.pendingClears = [];
  }

  private endIfCleared(hop: HopRecord): boolean {
    if (hop.serial > (this.pendingClears.at(-1)?.lastSerial ?? 0)) return false;
    const clear = this.pendingClears.find(
      ({ backlog, upTo, lastSerial }) => hop.backlog === backlog && hop.key <= upTo && hop.serial <= lastSerial,
    );
    if (!clear) return false;
    this.end(hop, 'dropped', shorten(clear.cause), clear.time);
    hop.endedAfter = clear.lastSerial;
    return true;
  }

  private undeliverable(event: EventOf<'undeliverable'>): void {
    const { delivery, message, outcome, cause, movedTo, redeliverAt } = event;
    this.passedOn = [];
    if (isAdvisory(message.destination)) return;
    const hop = this.log.open.get(delivery.key) ?? this.addStored(message, delivery.backlog, delivery.key);
    const { deliveries, exception } = parseFailureCause(cause);
    hop.exception = outcome === 'discarded' ? undefined : exception && shorten(exception);
    // The last failure is not followed by a redelivery, so the client's own count replaces ours.
    if (deliveries) {
      hop.redeliveries = deliveries - 1;
      hop.clientRedeliveries = hop.rollbacks = 0;
    }
    const fate = redeliverAt !== undefined ? 'rescheduled' : movedTo ? 'dead-lettered' : 'dropped';
    this.end(hop, outcome === 'expired' ? 'expired' : fate, explainFailure(event));
    this.lastFailure = hop.serial;
  }

  private rolledBack({ transaction, deliveries, cause }: EventOf<'rolled-back'>): void {
    const why = cause ? ` (${shorten(cause).replace(/\.$/, '')})` : '';
    for (const hop of this.hopsOf(deliveries)) {
      this.failed(hop).rollbacks++;
      hop.cause = `the transaction that received it was rolled back${why}`;
    }
    for (const serial of this.endTransaction(transaction.id)) {
      const hop = this.log.get(serial);
      if (hop) this.end(hop, 'rolled back', `its transaction was rolled back${why}, so no consumer saw it`);
    }
  }

  /** Links the transaction's sends to the message that it received, if that was just one. Returns their serials. */
  private endTransaction(id: string): number[] {
    const { sends = [], begunAfter = 0, received = 0, lastReceived = 0 } = this.transactions.get(id) ?? {};
    this.transactions.delete(id);
    const cause = received === 1 ? this.log.get(lastReceived) : undefined;
    // A refusal does not name its transaction, but all that a session sends meanwhile is in it.
    const refused = this.refusals.filter((serial) => {
      const hop = serial > begunAfter ? this.log.get(serial) : undefined;
      return hop && cause?.consumer && isOfSession(cause.consumer, hop.producer);
    });
    for (const serial of received > 0 ? [...sends, ...refused] : []) {
      const hop = this.log.get(serial);
      if (!hop) continue;
      hop.batch = received;
      // A message cannot have led to one that was sent before it was dispatched.
      if (!cause || cause.takenAfter >= serial) continue;
      hop.origin = 'transaction';
      hop.parent = cause.serial;
    }
    return sends;
  }

  private transaction(id: string): OpenTransaction {
    let transaction = this.transactions.get(id);
    if (!transaction) {
      this.transactions.set(
        id,
        (transaction = { sends: [], committed: 0, begunAfter: this.log.last, received: 0, lastReceived: 0 }),
      );
    }
    return transaction;
  }

  private failed(hop: HopRecord): HopRecord {
    hop.firstFailedAfter = Math.min(hop.firstFailedAfter, this.log.last);
    return hop;
  }

  private hopsOf(deliveries: DeliveryInfo[]): HopRecord[] {
    return deliveries.flatMap(({ key }) => this.log.open.get(key) ?? []).filter((hop) => !this.endIfCleared(hop));
  }

  private place(hop: HopRecord, backlog: BacklogId, key: number): void {
    hop.backlog = backlog;
    hop.key = key;
    this.log.open.set(key, hop);
  }

  private end(hop: HopRecord, state: HopState, cause?: string, now = this.clock.now()): void {
    this.log.close(hop);
    hop.state = state;
    hop.cause = cause;
    hop.endedAt = now;
    hop.endedAfter = this.log.last;
  }
}
