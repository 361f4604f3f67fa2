import { sameDestination } from '../../jms/destination';
import { formatProducerId, type ProducerId, sameProducer } from '../../jms/message';
import type { Delivery } from './model';

// A consumer in a huge transaction holds all that it has received. Once its application has taken
// them, many such holds are kept as one `Delivery`, and taken apart again when they end.

/** What differs between the messages of a bundle: 19 bytes for each, where a `Delivery` takes some 400. */
export interface Bundle {
  readonly keys: Float64Array;
  readonly sequences: Float64Array;
  readonly persistent: Uint8Array;
  /** Places in `producerIds`. */
  readonly producers: Uint16Array;
  readonly producerIds: ProducerId[];
}

/** How many messages it stands for. */
export function countOf({ bundle }: Delivery): number {
  return bundle ? bundle.keys.length : 1;
}

export function countAll(deliveries: Iterable<Delivery>): number {
  let count = 0;
  for (const delivery of deliveries) count += countOf(delivery);
  return count;
}

export function isBundle({ bundle }: Delivery): boolean {
  return bundle !== undefined;
}

/** A consumer can still hold, and acknowledge, a message that was purged under it. */
export function isPurged({ key, backlog }: Delivery): boolean {
  return key <= backlog.floor;
}

/** Bundles runs of a consumer's deliveries, given in order, that differ in nothing but their messages. */
export function bundleRuns(deliveries: Delivery[], shortest: number, longest: number): void {
  let run: Delivery[] = [];
  const endRun = (): void => {
    if (run.length >= shortest) replace(run, [{ ...run[0]!, bundle: pack(run) }]);
    run = [];
  };
  for (const delivery of deliveries) {
    const { bundle, buffered, messageId, transaction } = delivery;
    const fits = !bundle && !buffered && messageId.text === null && !transaction?.busy;
    if (run.length > 0 && !(fits && run.length < longest && areAlike(run[0]!, delivery))) endRun();
    if (fits) run.push(delivery);
  }
  endRun();
}

function areAlike(a: Delivery, b: Delivery): boolean {
  return (
    a.backlog === b.backlog &&
    a.counters === b.counters &&
    a.transaction === b.transaction &&
    isPurged(a) === isPurged(b) &&
    sameDestination(a.destination, b.destination)
  );
}

function pack(run: Delivery[]): Bundle {
  const { length } = run;
  const [keys, sequences] = [new Float64Array(length), new Float64Array(length)];
  const [persistent, producers] = [new Uint8Array(length), new Uint16Array(length)];
  const producerIds: ProducerId[] = [];
  const places = new Map<string, number>();
  let place = -1;
  for (const [at, delivery] of run.entries()) {
    const { producerId, sequence } = delivery.messageId;
    if (place < 0 || !sameProducer(producerIds[place]!, producerId)) {
      const name = formatProducerId(producerId);
      places.set(name, (place = places.get(name) ?? producerIds.push(producerId) - 1));
    }
    keys[at] = delivery.key;
    sequences[at] = sequence;
    persistent[at] = Number(delivery.persistent);
    producers[at] = place;
  }
  return { keys, sequences, persistent, producers, producerIds };
}

/** One `Delivery` for each of its messages, only to be read. */
export function singlesOf(delivery: Delivery): Delivery[] {
  const { bundle, backlog } = delivery;
  if (!bundle) return [delivery];
  return Array.from(bundle.keys, (key, at) => {
    const producerId = bundle.producerIds[bundle.producers[at]!]!;
    const messageId = { producerId, sequence: bundle.sequences[at]!, brokerSequence: 0, text: null };
    const persistent = bundle.persistent[at] === 1;
    return { ...delivery, key, messageId, persistent, stored: persistent && backlog.durable, bundle: undefined };
  });
}

/** Puts a bundle's members in its place, wherever it is kept, and returns them. */
export function unbundle(delivery: Delivery): Delivery[] {
  const members = singlesOf(delivery);
  if (delivery.bundle) replace([delivery], members);
  return members;
}

function replace(old: Delivery[], fresh: Delivery[]): void {
  const [first] = old as [Delivery];
  const { backlog, consumer, listed, transaction } = first;
  if (!isPurged(first)) {
    for (const delivery of old) backlog.held.remove(delivery);
    for (const delivery of fresh) backlog.held.add(delivery);
  }
  if (listed) consumer!.deliveries.replace(old, fresh);
  if (!transaction) return;
  for (const delivery of old) transaction.acks.delete(delivery);
  for (const delivery of fresh) transaction.acks.add(delivery);
}

/** The bundles of one backlog or one consumer. */
export class Bundles {
  /** Of messages. */
  size = 0;
  private readonly ranges = new Map<Delivery, { lowest: number; highest: number }>();

  add(delivery: Delivery): void {
    const { keys } = delivery.bundle!;
    this.ranges.set(delivery, { lowest: Math.min(...keys), highest: Math.max(...keys) });
    this.size += keys.length;
  }

  remove(delivery: Delivery): void {
    this.ranges.delete(delivery);
    this.size -= countOf(delivery);
  }

  all(): Delivery[] {
    return [...this.ranges.keys()];
  }

  with(key: number): Delivery | undefined {
    for (const [delivery, { lowest, highest }] of this.ranges) {
      if (key >= lowest && key <= highest && delivery.bundle!.keys.includes(key)) return delivery;
    }
    return undefined;
  }
}
