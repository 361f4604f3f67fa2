import fc from 'fast-check';
import { expect, test } from 'vitest';
import { branchId } from '../../../src/broker/core/index.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { string } from '../../../src/jms/values.ts';
import { Rig, textOf } from './rig.ts';

// Random operations on the core, beside a model made of arrays. The model does not say which of
// several consumers gets a message. It says that each gets the oldest one it may have, and that
// none is left waiting while there is one.

const QUEUE = queue('q');
const TOPIC = topic('t');
const DURABLES = { all: null, red: "colour = 'red'" };
const pick = (list, n) => list[n % list.length];
const zero = () => ({ enqueued: 0, dequeued: 0, expired: 0 });

class World {
  lists = { q: [], all: [], red: [] };
  dead = [];
  transactions = [];
  sent = 0;

  constructor() {
    // Room for about five messages, so that most of a backlog is in the store or the spill file.
    this.rig = new Rig({ limits: { memoryBytes: 20_000 } });
    this.rig.broker.admin.createDestination(QUEUE);
    for (const [name, selector] of Object.entries(DURABLES)) {
      this.rig.broker.admin.createDurable({ clientId: 'app', name, topic: TOPIC, selector, noLocal: false });
    }
    this.started();
  }

  started() {
    this.client = this.rig.connect('app');
    this.consumers = [];
    this.counters = { q: zero(), t: zero() };
    this.wrong = [];
  }

  backlog(list) {
    return list === 'q' ? { kind: 'queue', destination: QUEUE } : { kind: 'durable', clientId: 'app', name: list };
  }

  arrive(sent) {
    this.counters[sent.to].enqueued++;
    const lists = sent.to === 'q' ? ['q'] : sent.colour === 'red' ? ['all', 'red'] : ['all'];
    for (const list of lists) this.lists[list].push({ ...sent, list, redeliveries: 0 });
  }

  leave(entry, outcome) {
    const list = this.lists[entry.list];
    const present = list.includes(entry);
    if (entry.holder) entry.holder.held = entry.holder.held.filter((other) => other !== entry);
    if (present) list.splice(list.indexOf(entry), 1);
    if (!present && (entry.list === 'q' || outcome !== 'acknowledged')) return;
    if (outcome === 'expired') this.counters[entry.to].expired++;
    if (outcome !== 'expired' || entry.list === 'q') this.counters[entry.to].dequeued++;
    if (outcome !== 'acknowledged' && entry.persistent) this.dead.push(entry.text);
  }

  nextFor({ list, colour }) {
    const free = (entry) =>
      !entry.holder && !entry.transaction && !(entry.expiration && entry.expiration < this.rig.now);
    return this.lists[list].find((entry) => free(entry) && (!colour || entry.colour === colour));
  }

  send({ n, flag }) {
    const transaction = flag ? this.transactions.find((open) => !open.prepared) : undefined;
    // Several in one turn share a commit.
    for (let i = 0; i <= n % 3; i++) {
      const bits = (n >> (2 + 4 * i)) & 15;
      const sent = { text: `m${++this.sent}`, to: bits & 1 ? 'q' : 't', colour: bits & 2 ? 'red' : 'blue' };
      Object.assign(sent, {
        persistent: (bits & 12) !== 4,
        expiration: (bits & 12) === 8 && n % 2 ? this.rig.now + 500 : 0,
      });
      const fields = { ...sent, properties: { colour: string(sent.colour) } };
      const message = this.rig.message(sent.to === 'q' ? QUEUE : TOPIC, sent.text, fields);
      this.client.send(message, transaction?.real, (error) => expect(error).toBeUndefined());
      if (transaction) transaction.sends.push(sent);
      else this.arrive(sent);
    }
  }

  open({ n, flag }) {
    const list = pick(['q', 'q', 'all', 'red'], n);
    if (list !== 'q' && this.consumers.some((consumer) => consumer.list === list)) return;
    const consumer = { list, colour: list === 'q' && flag ? 'red' : undefined, prefetch: 1 + ((n >> 2) % 4), held: [] };
    const settings =
      list === 'q'
        ? { selector: consumer.colour ? DURABLES.red : null }
        : { subscriptionName: list, selector: DURABLES[list] };
    const onDeliver = ({ text, key, redeliveries }) => {
      const entry = this.nextFor(consumer);
      const room = consumer.held.filter((held) => held.buffered).length < consumer.prefetch;
      if (!room || entry?.text !== text || entry.redeliveries !== redeliveries)
        return this.wrong.push({ text, redeliveries, room });
      consumer.held.push(Object.assign(entry, { holder: consumer, key, buffered: true }));
    };
    const destination = list === 'q' ? QUEUE : TOPIC;
    consumer.real = this.rig.consume(
      this.client,
      destination,
      { ...settings, prefetch: consumer.prefetch },
      onDeliver,
    ).consumer;
    this.consumers.push(consumer);
  }

  /** Some of the messages that a consumer holds, in a row, named in one of the ways a client does. */
  someHeld(n) {
    const consumer = pick(this.consumers, n);
    const entries = consumer?.held.slice(0, pick([1, 2, 3, 7, 99], n >> 3)) ?? [];
    if (n & 1024) entries.splice(0, entries.length >> 1);
    if (entries.length === 0) return { entries };
    const { keys } = consumer.real.range(n & 2048 ? entries[0].key : undefined, entries.at(-1).key, entries.length);
    expect(keys).toEqual(entries.filter(({ transaction }) => !transaction).map(({ key }) => key));
    return { consumer, entries, keys };
  }

  /** The application takes what is in its buffer, a few times over. */
  take({ n }) {
    const consumer = pick(this.consumers, n);
    for (let times = n % 7; consumer && times >= 0; times--) {
      for (const entry of consumer.held.filter(({ buffered }) => buffered)) {
        consumer.real.markDelivered(entry.key);
        entry.buffered = false;
      }
      this.compare();
    }
  }

  acknowledge({ n, flag }) {
    const { consumer, entries, keys } = this.someHeld(n);
    const transaction = flag ? this.transactions.find((open) => !open.prepared) : undefined;
    consumer?.real.acknowledge(keys, transaction?.real, () => {});
    for (const entry of entries.filter((held) => !held.transaction)) {
      if (transaction) transaction.acks.push(Object.assign(entry, { transaction, buffered: false }));
      else this.leave(entry, 'acknowledged');
    }
  }

  reject({ n }) {
    const { consumer, entries, keys } = this.someHeld(n);
    consumer?.real.reject(keys, 'poison', () => {});
    for (const entry of entries.filter((held) => !held.transaction)) this.leave(entry, 'rejected');
  }

  close({ n, flag }) {
    const consumer = pick(this.consumers, n);
    if (!consumer) return;
    this.consumers = this.consumers.filter((other) => other !== consumer);
    for (const entry of consumer.held) {
      entry.holder = undefined;
      if (flag && !entry.transaction) entry.redeliveries++;
    }
    consumer.real.close(flag ? 'unknown' : 'none', 'closed');
  }

  begin({ n }) {
    const xid = { formatId: 1, globalId: (++this.sent).toString(16).padStart(8, '0'), branchQualifier: '' };
    const transaction = { xid, sends: [], acks: [], real: this.client.begin(branchId(xid), xid) };
    this.transactions.splice(n % 2, 0, transaction);
  }

  prepare({ n }) {
    const transaction = pick(this.transactions, n);
    if (!transaction?.sends.length) return;
    this.rig.broker.xa.prepare(transaction.xid, (vote) => expect(vote).toBe('ok'));
    transaction.prepared = true;
  }

  end({ n, flag }) {
    const transaction = pick(this.transactions, n);
    if (!transaction) return;
    this.transactions = this.transactions.filter((other) => other !== transaction);
    if (flag) {
      this.rig.broker.xa.commit(transaction.xid, !transaction.prepared, (error) => expect(error).toBeUndefined());
      for (const entry of transaction.acks) this.leave(entry, 'acknowledged');
      for (const sent of transaction.sends) this.arrive(sent);
      return;
    }
    for (const entry of transaction.acks) {
      entry.transaction = undefined;
      if (!entry.holder) entry.redeliveries++;
    }
    this.rig.broker.xa.rollback(transaction.xid);
  }

  /** With the flag, only the older half. */
  purge({ n, flag }) {
    const list = pick(Object.keys(this.lists), n);
    const { admin, inspect } = this.rig.broker;
    const count = flag ? this.lists[list].length >> 1 : this.lists[list].length;
    const upTo = flag ? ([...inspect.messages(this.backlog(list))][count - 1]?.key ?? 0) : undefined;
    expect(admin.purge(this.backlog(list), upTo)).toBe(count);
    if (list === 'q') this.counters.q.dequeued += count;
    this.lists[list] = this.lists[list].slice(count);
  }

  wait() {
    this.rig.now += 1000;
  }

  /** While the disk fails a persistent send is refused, and nothing else changes. */
  failingDisk() {
    const { store } = this.rig;
    store.insert = (...row) => {
      Object.getPrototypeOf(store).insert.apply(store, row);
      throw new Error('disk I/O error');
    };
    expect(() => this.rig.send(this.client, this.rig.message(QUEUE, 'refused'))).toThrow('disk I/O error');
    delete store.insert;
  }

  restart() {
    this.rig.restart();
    this.started();
    this.transactions = this.transactions.filter((transaction) => transaction.prepared);
    for (const [name, list] of Object.entries(this.lists)) {
      this.lists[name] = list.filter((entry) => entry.persistent);
      for (const entry of list) {
        Object.assign(entry, {
          holder: undefined,
          redeliveries: 0,
          transaction: entry.transaction?.prepared && entry.transaction,
        });
      }
    }
    for (const transaction of this.transactions) {
      transaction.sends = transaction.sends.filter((sent) => sent.persistent);
      transaction.acks = transaction.acks.filter((entry) => this.lists[entry.list].includes(entry));
    }
  }

  compare() {
    const { rig } = this;
    const { inspect } = rig.broker;
    rig.settle();
    for (const [name, list] of Object.entries(this.lists)) {
      rig.broker.admin.expireOverdue(this.backlog(name));
      const overdue = list.filter(
        (entry) => entry.expiration && entry.expiration < rig.now && !entry.holder && !entry.transaction,
      );
      for (const entry of overdue) this.leave(entry, 'expired');
    }
    rig.settle();

    expect(this.wrong).toEqual([]);
    for (const [name, list] of Object.entries(this.lists)) {
      const backlog = this.backlog(name);
      const texts = list.map((entry) => entry.text);
      expect(inspect.backlog(backlog).inFlight).toBe(list.filter((entry) => entry.holder || entry.transaction).length);
      expect([inspect.backlog(backlog).size, ...rig.messages(backlog).map(textOf)]).toEqual([list.length, ...texts]);
      expect(texts.map((_, place) => textOf(inspect.messages(backlog, { skip: place }).next().value.head))).toEqual(
        texts,
      );
    }
    expect(rig.texts(DEAD_LETTER_QUEUE).sort()).toEqual(this.dead.toSorted());
    for (const consumer of this.consumers) {
      expect(inspect.consumer(consumer.real.info).unacknowledged).toBe(consumer.held.length);
      const room = consumer.held.filter((entry) => entry.buffered).length < consumer.prefetch;
      if (room) expect(this.nextFor(consumer)?.text).toBeUndefined();
    }
    for (const destination of [QUEUE, TOPIC]) {
      const here = (entries) => entries.filter((entry) => entry.to === destination.name).length;
      expect(inspect.destination(destination).counters).toMatchObject({
        ...this.counters[destination.name],
        inFlight: here(this.consumers.flatMap((consumer) => consumer.held)),
        uncommitted: here(this.transactions.flatMap((transaction) => transaction.sends)),
      });
    }
    const { used, limit } = rig.broker.admin.usage().memory;
    expect(used).toBeLessThanOrEqual(limit);
    this.checkStoredOnce();
  }

  /** Every stored message has as many entries as the store has counted, and every entry has its message. */
  checkStoredOnce() {
    const miscounted = `SELECT count(*) FROM message LEFT JOIN shared ON shared.message = id
      WHERE coalesce(entries, 1) != (SELECT count(*) FROM entry WHERE entry.message = id)`;
    const dangling = 'SELECT count(*) FROM entry WHERE message NOT IN (SELECT id FROM message)';
    for (const db of this.rig.store.space.databases)
      expect([db.number(miscounted), db.number(dangling)]).toEqual([0, 0]);
  }
}

const WEIGHTS = { send: 14, open: 4, take: 4, acknowledge: 7, reject: 2, close: 3, begin: 3, prepare: 1, end: 4 };
const names = Object.entries({ ...WEIGHTS, purge: 1, wait: 1, failingDisk: 1, restart: 1 }).flatMap(([name, weight]) =>
  Array(weight).fill(name),
);
const step = fc.record({ name: fc.constantFrom(...names), n: fc.noBias(fc.nat(1 << 16)), flag: fc.boolean() });

test('the core agrees with a simple model, counters included', () => {
  const property = fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps) => {
    const world = new World();
    try {
      for (const { name, ...choice } of steps) {
        world[name](choice);
        world.compare();
      }
    } finally {
      world.rig.dispose();
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 120) });
}, 600_000);
