import { isTemporary } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { type Message, payloadSize } from '../../jms/message';
import { countOf, isPurged, singlesOf, unbundle } from './bundles';
import { type Change, submit } from './change';
import { costOf, Cursor } from './cursor';
import { ensureDestination } from './destinations';
import { emit } from './events';
import type { Slices } from './long-writes';
import type { Broker, Delivery, Transaction } from './model';
import { route } from './routing';
import { ROW_OVERHEAD_BYTES, type Store } from './store';
import { countUncommitted } from './uncommitted';

// A transaction too large for one commit of the store is written in three steps, with other clients
// served in between. Its work is staged as a draft, which a crash discards. One small write then
// decides it. From there on it is carried out, after a crash by the next start.

export function isLarge({ portions }: Broker, { sends, sentBytes, acknowledged }: Transaction): boolean {
  const { messages, bytes } = portions.atOnce;
  return sends.size + acknowledged > messages || (sends.size > 1 && sentBytes > bytes);
}

/** Writes the persistent part of its work under a new id, and then has `decide` say what that is. Throws. */
export function* stage(broker: Broker, transaction: Transaction, decide: (id: number) => void): Slices<number> {
  const { store, portions } = broker;
  const id = ++broker.lastBacklogId;
  submitNow(broker, { write: () => store.define(id, { kind: 'draft' }) });
  try {
    const cursor = new Cursor(transaction.sends);
    let growth = 0;
    for (let sends; (sends = nextSends(transaction, cursor, portions.slice)).length > 0; yield) {
      submitNow(broker, { write: () => writeWork(store, id, sends, []) });
      for (const [, message] of sends) growth += growthOf(broker, message);
    }
    // A copy, since a repeated acknowledgement can take a bundle apart meanwhile.
    const acks = [...transaction.acks].values();
    for (let slice; (slice = nextAcks(acks, portions.slice)).length > 0; yield) {
      submitNow(broker, { write: () => writeWork(store, id, [], slice) });
    }
    // Once it is decided, a full disk can no longer roll it back.
    if (growth > 0) store.checkFreeSpace(growth);
    submitNow(broker, { write: () => decide(id) });
    return id;
  } catch (error) {
    discardDraft(broker, id);
    throw error;
  }
}

/** How many more bytes a send takes once it has arrived, in each queue and durable subscription, than on the stage. */
function growthOf(broker: Broker, sent: Message): number {
  let copies = sent.persistent ? -1 : 0;
  for (const { message, backlogs } of route(broker, sent, broker.clock.now())) {
    for (const backlog of backlogs) if (backlog.stores(message)) copies++;
  }
  return copies * (payloadSize(sent) + ROW_OVERHEAD_BYTES);
}

/** If the disk refuses this too, the next start does it. */
export function discardDraft(broker: Broker, id: number): void {
  submit(broker, { write: () => broker.store.undefine(id) }, () => {});
}

/** The sends keep their keys, by which they are taken off the stage again. */
export function writeWork(store: Store, id: number, sends: [number, Message][], acks: Delivery[]): void {
  for (const [key, message] of sends) if (message.persistent) store.insert(id, key, 0, message);
  for (const ack of acks.flatMap(singlesOf)) {
    if (ack.stored && !isPurged(ack)) store.addBranchAck(id, ack.backlog.id, ack.key);
  }
}

/** Makes a decided commit happen. Each slice leaves the stage in the same write that puts it into effect. */
export function* carryOut(broker: Broker, transaction: Transaction, id: number): Slices {
  for (let after: number | undefined = 0; after !== undefined;) {
    try {
      after = carryOutSlice(broker, transaction, id, after);
      if (after !== undefined) yield;
    } catch (error) {
      // It cannot be taken back, so its client waits until the disk works again.
      const message = `A committed transaction waits to be carried out. ${messageOf(error)}`;
      emit(broker, { type: 'store-failed', error: new Error(message, { cause: error }) });
      yield 'failing';
    }
  }
}

/** Returns the key up to which the sends are done, or undefined if nothing is left. */
function carryOutSlice(broker: Broker, transaction: Transaction, id: number, after: number): number | undefined {
  const { store, portions } = broker;
  const { client, acks } = transaction;
  const removals = nextAcks(acks.values(), portions.slice).flatMap(unbundle);
  const keyed = removals.length > 0 ? [] : nextSends(transaction, new Cursor(transaction.sends, after), portions.slice);
  const sends = keyed.map(([, message]) => message);
  const finished = removals.length + sends.length === 0;
  ensureTargetsOf(broker, transaction);
  const write = (): void => {
    for (const { key, stored } of removals) if (stored) store.removeBranchAck(id, key);
    for (const [key, { persistent }] of keyed) if (persistent) store.remove(key);
    if (finished) store.undefine(id);
  };
  submitNow(broker, { sends, removals, write, client, transaction });

  for (const delivery of removals) acks.delete(delivery);
  transaction.acknowledged -= removals.length;
  for (const message of sends) countUncommitted(broker, transaction, message, -1);
  return finished ? undefined : (keyed.at(-1)?.[0] ?? after);
}

/** A destination may have been deleted since the send. */
export function ensureTargetsOf(broker: Broker, { targets, client }: Transaction): void {
  for (const { destination, count } of targets.values()) {
    if (count > 0 && !isTemporary(destination)) ensureDestination(broker, destination, client);
  }
}

export function nextSends({ sends }: Transaction, cursor: Cursor, allowance: number): [number, Message][] {
  const slice: [number, Message][] = [];
  for (let key; allowance > 0 && (key = cursor.next()) !== undefined;) {
    const message = sends.load(key)!;
    slice.push([key, message]);
    allowance -= costOf(payloadSize(message));
  }
  return slice;
}

function nextAcks(acks: Iterator<Delivery, undefined>, allowance: number): Delivery[] {
  const slice: Delivery[] = [];
  for (let delivery; allowance > 0 && (delivery = acks.next().value); allowance -= countOf(delivery)) {
    slice.push(delivery);
  }
  return slice;
}

/** Throws if the store fails. */
export function submitNow(broker: Broker, change: Change): void {
  let outcome: { error: Error | undefined } | undefined;
  submit(broker, change, (error) => (outcome = { error }));
  broker.journal.flush();
  if (!outcome) throw new Error('A job of the journal cannot wait for another.');
  if (outcome.error) throw outcome.error;
}
