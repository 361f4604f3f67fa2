import { type DestinationUse, WORKBENCH } from '../jms/applications';
import type { EventOf } from '../jms/broker-events';
import type { ConnectionInfo, ConsumerInfo, DeliveryInfo } from '../jms/broker-state';
import {
  type Destination,
  formatDestination,
  isAdvisory,
  isComposite,
  isTemporary,
  matchesWildcard,
  membersOf,
  sameDestination,
} from '../jms/destination';
import type { Traffic, Transfer } from '../jms/traffic';
import type { Applications } from './applications/applications';
import type { ApplicationListeners } from './listeners/listeners';
import type { DebuggedBroker } from './ports';

/** How many uses are kept, and how many transfers. docs/map.md states it. */
export const MOST_COUNTS = 10_000;

type Role = DestinationUse['role'];

/** What one open connection has done, or all closed connections of one application. */
interface Tally {
  /** A connection's application is looked up on reading, since it may be recognised late. */
  connection: ConnectionInfo;
  /** By role, kind and name, so that counting a message builds no key. */
  uses: Record<Role, Record<'queue' | 'topic', Map<string, DestinationUse & { count: number }>>>;
  listenerClasses: Set<string>;
}

/** Counts what each application sends and consumes, and what the broker passes on. The history is too short for that. */
export class TrafficCounter {
  private tallies = new WeakMap<ConnectionInfo, Tally>();
  private readonly open = new Set<Tally>();
  /** By the application's id, least recently closed first. */
  private readonly closed = new Map<string, Tally>();
  private readonly transfers = new Map<string, Transfer>();
  private useCount = 0;
  private complete = true;
  /** The destinations that have passed the latest such message on. Its copies arrive in a row. */
  private passedOn: { brokerSequence: unknown; by: Destination[] } | undefined;

  constructor(
    private readonly broker: DebuggedBroker,
    private readonly applications: Applications,
    private readonly listeners: ApplicationListeners,
  ) {
    const events = broker.listeners;
    events.add(['enqueued'], (event) => this.enqueued(event));
    events.add(['removed'], ({ deliveries, outcome }) => {
      if (outcome === 'acknowledged') for (const delivery of deliveries) this.acknowledged(delivery);
    });
    events.add(['scheduled'], ({ connection, message }) => {
      if (connection) for (const to of membersOf(message.destination)) this.count(connection, 'producer', to, 1);
    });
    events.add(['undeliverable'], ({ delivery, movedTo }) => {
      if (movedTo) this.countTransfer('dead-letters', placeOf(delivery), movedTo);
    });
    events.add(['consumer-opened', 'consumer-closed'], ({ consumer }) => this.noteConsumer(consumer.info));
    events.add(['disconnected'], ({ connection }) => this.disconnected(connection));
  }

  read(): Traffic {
    // A consumer may be older than the last reset, and its listener is reported only after it has opened.
    for (const { consumers } of this.broker.inspect.connections())
      for (const { info } of consumers) this.noteConsumer(info);
    const applications = [...this.closed.values(), ...this.open].flatMap((tally) => {
      const { id, name } = this.applications.of(tally.connection);
      if (id === WORKBENCH.id) return [];
      const evidence = this.applications.evidenceOf(tally.connection);
      return { name, ...evidence, listenerClasses: [...tally.listenerClasses], uses: structuredClone(usesOf(tally)) };
    });
    return { applications, transfers: structuredClone([...this.transfers.values()]), complete: this.complete };
  }

  clear(): void {
    this.tallies = new WeakMap();
    for (const kept of [this.open, this.closed, this.transfers]) kept.clear();
    this.useCount = 0;
    this.complete = true;
  }

  private enqueued({ message, connection, backlogs, origin, routing }: EventOf<'enqueued'>): void {
    if (origin !== 'send') return;
    const first = backlogs[0];
    const place = first?.kind === 'queue' ? first.destination : message.destination;
    const { brokerSequence } = message.id;
    if (this.passedOn?.brokerSequence !== brokerSequence) this.passedOn = undefined;
    const from =
      this.passedOn &&
      (sameDestination(place, message.destination) ? message.originalDestination : message.destination);
    if (from && this.passedOn!.by.some((each) => sameDestination(each, from)))
      this.countTransfer('forwards', from, place);
    else if (connection) this.count(connection, 'producer', place, 1);
    if (routing?.copies) (this.passedOn ??= { brokerSequence, by: [] }).by.push(place);
  }

  private acknowledged(delivery: DeliveryInfo): void {
    const { consumer } = delivery;
    if (!consumer) return;
    const destination = isComposite(consumer.destination)
      ? membersOf(consumer.destination).find((member) => matchesWildcard(member, placeOf(delivery)))
      : consumer.destination;
    if (destination) this.count(consumer.connection, 'consumer', destination, 1);
  }

  private noteConsumer(consumer: ConsumerInfo): void {
    const { connection, destination, browser } = consumer;
    if (browser) return;
    for (const member of membersOf(destination)) this.count(connection, 'consumer', member, 0);
    const listener = this.listeners.methodOf(consumer);
    if (listener) this.tallies.get(connection)?.listenerClasses.add(listener.className);
  }

  private count(connection: ConnectionInfo, role: Role, destination: Destination, count: number): void {
    const { kind, name } = destination;
    if (kind !== 'queue' && kind !== 'topic') return;
    const known = this.tallies.get(connection)?.uses[role][kind].get(name);
    if (known) known.count += count;
    else if (!isAdvisory(destination) && this.makeRoom()) {
      const isFirstUse = !this.tallies.has(connection);
      this.tallyOf(connection).uses[role][kind].set(name, { role, destination, count });
      this.useCount++;
      // A send may be stored after its connection has closed.
      if (isFirstUse && this.broker.inspect.connection(connection.connectionId)?.info !== connection)
        this.disconnected(connection);
    }
  }

  private tallyOf(connection: ConnectionInfo): Tally {
    let tally = this.tallies.get(connection);
    if (!tally) {
      const byKind = (): Tally['uses'][Role] => ({ queue: new Map(), topic: new Map() });
      tally = { connection, uses: { producer: byKind(), consumer: byKind() }, listenerClasses: new Set() };
      this.tallies.set(connection, tally);
      this.open.add(tally);
    }
    return tally;
  }

  /** When it is full, the application that left longest ago is forgotten. */
  private makeRoom(): boolean {
    if (this.useCount < MOST_COUNTS) return true;
    this.complete = false;
    const [oldest] = this.closed;
    if (!oldest) return false;
    this.closed.delete(oldest[0]);
    this.useCount -= usesOf(oldest[1]).length;
    return true;
  }

  /** Adds a connection's counts to its application's, so that a connection for each message leaves nothing behind. */
  private disconnected(connection: ConnectionInfo): void {
    const tally = this.tallies.get(connection);
    if (!tally) return;
    this.tallies.delete(connection);
    this.open.delete(tally);
    const { id } = this.applications.of(connection);
    const all = this.closed.get(id);
    this.closed.delete(id);
    this.closed.set(id, all ?? tally);
    if (!all) return;
    for (const className of tally.listenerClasses) all.listenerClasses.add(className);
    for (const use of usesOf(tally)) {
      const byName = all.uses[use.role][use.destination.kind as 'queue' | 'topic'];
      const known = byName.get(use.destination.name);
      if (known) {
        known.count += use.count;
        this.useCount--;
      } else byName.set(use.destination.name, use);
    }
  }

  private countTransfer(kind: Transfer['kind'], from: Destination, to: Destination): void {
    if (isTemporary(from) || isTemporary(to) || isAdvisory(from) || sameDestination(from, to)) return;
    const key = `${kind}\n${formatDestination(from)}\n${formatDestination(to)}`;
    const known = this.transfers.get(key);
    if (known) known.count++;
    else if (this.transfers.size < MOST_COUNTS) this.transfers.set(key, { kind, from, to, count: 1 });
    else this.complete = false;
  }
}

function usesOf({ uses: { producer, consumer } }: Tally): (DestinationUse & { count: number })[] {
  return [producer.queue, producer.topic, consumer.queue, consumer.topic].flatMap((byName) => [...byName.values()]);
}

/** A copy in a virtual topic's queue keeps the topic as its destination. */
function placeOf({ backlog, destination }: DeliveryInfo): Destination {
  return backlog.kind === 'queue' ? backlog.destination : destination;
}
