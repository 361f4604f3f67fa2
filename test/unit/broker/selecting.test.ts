import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Page } from '../../../src/broker/core/page.ts';
import { queue } from '../../../src/jms/destination.ts';
import { compileSelector } from '../../../src/jms/selector/index.ts';
import { int, string } from '../../../src/jms/values.ts';
import { dispatching, Rig, rigged } from './rig.ts';

// Consumers with selectors, beside a model in which each consumer walks an array and tests every message itself.

const QUEUE = queue('q');
const BACKLOG = { kind: 'queue', destination: QUEUE };
const PRIORITIZED = ['consumer', 'browser'];
const SELECTORS = [
  null,
  "colour = 'c1'",
  "colour IN ('c0', 'c2')",
  "colour LIKE '%3' AND n > 2",
  'n BETWEEN 3 AND 5',
  'n = 0 OR colour IS NULL',
  'colour + 1 = 2',
  "convert_string_expressions:n = '4'",
  "note LIKE '%x'",
  'JMSPriority > 4',
  'JMSRedelivered',
  'JMSXDeliveryCount = 1 AND n < 4',
  "JMSCorrelationID = 'r1'",
  "'r2' = JMSCorrelationID AND n > 1",
  "JMSCorrelationID IN ('r3', 'r4') OR JMSCorrelationID = 'r0'",
  "JMSCorrelationID = 'r1' OR n = 7",
  "JMSCorrelationID NOT IN ('r1')",
  "JMSCorrelationID <> 'r2'",
];

/** One consumer at a time has credit, so the model can say exactly which messages it gets, and which expire. */
class World {
  entries = [];
  consumers = [];
  sent = 0;

  constructor({ memoryBytes, prioritized, pageSize, mixed }) {
    Object.assign(this, { prioritized, pageSize, mixed });
    const policy = dispatching({ prioritized: prioritized ? PRIORITIZED : [], pageSize, expiryPeriodMs: 0 });
    this.rig = new Rig({ ...policy, limits: { memoryBytes } });
    this.client = this.rig.connect();
  }

  fieldsFor(random) {
    const properties = { n: int(random(8)) };
    if (random(6) > 0) properties.colour = string(`c${random(4)}`);
    // Values that are too long for the cache, and properties that are too large for it.
    if (random(20) === 0) properties.note = string('x'.repeat(random(8) === 0 ? 70_000 : 2000));
    return {
      properties,
      priority: this.mixed ? random(3) * 3 : 4,
      correlationId: random(4) === 0 ? null : `r${random(12)}`,
      expiration: random(8) === 0 ? this.rig.now + 500 : 0,
    };
  }

  send(random) {
    for (let left = random(10) === 0 ? 300 : random(12); left >= 0; left--) {
      const text = `m${++this.sent}`;
      const fields = { ...this.fieldsFor(random), persistent: random(3) > 0 };
      const message = this.rig.message(QUEUE, text, {
        ...fields,
        groupId: random(5) === 0 ? `g${random(3)}` : null,
      });
      this.client.send(message, undefined, (error) => expect(error).toBeUndefined());
      this.entries.push({ text, message, key: this.sent, requeues: 0 });
    }
  }

  /** Other destinations use up keys, so those of this queue lie in several spans of the store's index. */
  skipKeys() {
    const backlog = { kind: 'queue', destination: queue('other') };
    const count = 4096;
    const message = this.rig.message(backlog.destination, '', { persistent: false });
    if ((this.skipped = (this.skipped ?? 0) + 1) > 2) return;
    for (let i = 0; i < count; i++) this.client.send(message, undefined, () => {});
    this.rig.broker.admin.purge(backlog);
  }

  open(random) {
    const text = SELECTORS[random(SELECTORS.length)];
    const real = this.rig.consume(this.client, QUEUE, { selector: text, credit: { bytes: 0 } }, () => 1);
    this.consumers.push({ ...real, selector: compileSelector(text ?? '') });
    if (this.pageSize) this.page ??= new Page(this.pageSize);
    this.take(random, this.consumers.at(-1));
  }

  inOrder() {
    const byPriority = (a, b) => b.message.priority - a.message.priority;
    return this.prioritized ? this.entries.toSorted(byPriority) : [...this.entries];
  }

  isOverdue({ message }) {
    return message.expiration > 0 && message.expiration < this.rig.now;
  }

  selects(selector, { message, requeues }) {
    return selector?.matches({ ...message, redeliveries: requeues }) ?? true;
  }

  remove(entry) {
    if (!entry.holder) this.page?.leave(entry.key, entry.message.priority);
    this.entries.splice(this.entries.indexOf(entry), 1);
  }

  take(random, consumer = this.consumers[random(this.consumers.length)]) {
    if (!consumer) return;
    const credit = random(3) === 0 ? 200 : 1 + random(3);
    const expected = [];
    let atEnd = true;
    for (const entry of this.inOrder()) {
      const { key, message } = entry;
      if (entry.holder || entry.passedBy?.has(consumer)) continue;
      if (this.isOverdue(entry)) {
        this.remove(entry);
        continue;
      }
      atEnd = this.page?.admit(key, message.priority, this.prioritized) ?? true;
      if (!atEnd) break;
      const owner = this.consumers.find(({ groups }) => groups?.has(message.groupId)) ?? consumer;
      (entry.passedBy ??= new Set()).add(consumer);
      if (!this.selects(consumer.selector, entry) || owner !== consumer) continue;
      if (message.groupId !== null) (consumer.groups ??= new Set()).add(message.groupId);
      entry.holder = consumer;
      this.page?.leave(key, message.priority);
      atEnd = expected.push(`${entry.text} ${entry.requeues}`) < credit;
      if (!atEnd) break;
    }
    if (atEnd) this.page?.endBatch();

    const before = consumer.received.length;
    consumer.consumer.addCredit(credit);
    this.rig.settle();
    const received = consumer.received.slice(before).map(({ text, redeliveries }) => `${text} ${redeliveries}`);
    expect(received).toEqual(expected);
    consumer.consumer.addCredit(received.length - credit);
  }

  /** All consumers look again at the messages from this key on. */
  rewind(from) {
    for (const entry of this.entries) if (entry.key >= from) entry.passedBy?.clear();
  }

  acknowledge(random) {
    const consumer = this.consumers[random(this.consumers.length)];
    consumer?.acknowledge();
    for (const entry of this.entries.filter(({ holder }) => holder && holder === consumer)) this.remove(entry);
  }

  close(random) {
    const [consumer] = this.consumers.splice(random(this.consumers.length), 1);
    if (!consumer) return;
    const seen = random(2);
    consumer.consumer.close(seen ? 'unknown' : 'none', 'it closed');
    if (consumer.groups) this.rewind(0);
    for (const entry of this.entries.filter(({ holder }) => holder === consumer)) {
      Object.assign(entry, { holder: undefined, requeues: entry.requeues + seen });
      this.page?.reenter(entry.key, entry.message.priority);
      this.rewind(entry.key);
    }
  }

  browse(random) {
    const text = SELECTORS[random(SELECTORS.length)];
    const expected = [];
    for (const entry of this.inOrder()) {
      if (!this.isOverdue(entry)) {
        if (this.selects(compileSelector(text ?? ''), entry)) expected.push(entry.text);
      } else if (!entry.holder) this.remove(entry);
    }
    if (this.pageSize) this.page ??= new Page(this.pageSize);
    const browser = this.rig.consume(this.client, QUEUE, { selector: text, browser: true, prefetch: 1e6 });
    this.rig.settle();
    expect(browser.received.map(({ text }) => text)).toEqual(expected);
    browser.consumer.close('none', 'it closed');
  }

  edit(random) {
    const place = random(this.entries.length);
    const entry = this.entries[place];
    if (!entry || entry.holder) return;
    const { admin, inspect } = this.rig.broker;
    const ref = { backlog: BACKLOG, key: [...inspect.messages(BACKLOG)][place].key };
    const { properties, priority, correlationId } = this.rig.message(QUEUE, '', this.fieldsFor(random));
    // In a page, the order of admission after a change of priority has tests of its own.
    const changes = { properties, correlationId, ...(!this.page && { priority }) };
    admin.claim(ref);
    admin.edit([ref], changes);
    admin.release([ref]);
    this.page?.leave(entry.key, entry.message.priority);
    this.page?.reenter(entry.key, entry.message.priority);
    entry.message = { ...entry.message, ...changes };
    this.rewind(entry.key);
  }

  purge(random) {
    const count = random(this.entries.length);
    if (count === 0) return;
    this.rig.broker.admin.purge(BACKLOG, [...this.rig.broker.inspect.messages(BACKLOG)][count - 1].key);
    this.entries.splice(0, count);
    if (!this.page) return;
    this.page = new Page(this.pageSize);
    this.rewind(0);
  }

  wait() {
    this.rig.now += 1000;
  }

  restart() {
    this.rig.restart();
    this.client = this.rig.connect();
    this.consumers = [];
    this.page = undefined;
    const kept = this.entries.filter(({ message }) => message.persistent);
    this.entries = kept.map(({ text, message, key }) => ({ text, message, key, requeues: 0 }));
  }
}

const WEIGHTS = { send: 6, open: 6, take: 8, acknowledge: 4, close: 3, browse: 1, edit: 2, wait: 2 };
const names = Object.entries({ ...WEIGHTS, purge: 1, restart: 1, skipKeys: 1 }).flatMap(([name, weight]) =>
  Array(weight).fill(name),
);
const step = fc.record({ name: fc.constantFrom(...names), seed: fc.noBias(fc.integer({ min: 1, max: 2 ** 30 })) });
const settings = fc.record({
  // With the least, nearly all is on disk and the cache has room for one block.
  memoryBytes: fc.constantFrom(5000, 100_000, 1e9),
  prioritized: fc.boolean(),
  mixed: fc.boolean(),
  pageSize: fc.constantFrom(undefined, undefined, 20, 400, 10_000),
});

test('consumers with selectors get what they would by testing every message', () => {
  const runs = fc.property(fc.noBias(settings), fc.array(step, { minLength: 40, maxLength: 60 }), (chosen, steps) => {
    const world = new World(chosen);
    try {
      for (const { name, seed } of steps) {
        let state = seed;
        world[name]((below) => (state = (state * 48_271) % (2 ** 31 - 1)) % Math.max(1, below));
        world.rig.settle();
        expect(world.rig.broker.inspect.backlog(BACKLOG)?.size ?? 0).toBe(world.entries.length);
      }
      expect(world.rig.texts(QUEUE)).toEqual(world.entries.map(({ text }) => text));
    } finally {
      world.rig.dispose();
    }
  });
  fc.assert(runs, { seed: 1, numRuns: Number(process.env.SELECTOR_RUNS ?? 20), endOnFailure: true });
}, 600_000);

function fill(rig, client, count, fieldsOf) {
  for (let n = 0; n < count; n++) client.send(rig.message(QUEUE, `m${n}`, fieldsOf(n)), undefined, () => {});
  rig.settle();
}

test('a message is read once for all selectors, and once more to be delivered', () => {
  const [rig, client] = rigged();
  fill(rig, client, 2000, (n) => ({ properties: { n: int(n % 50) } }));
  const [heads, loads] = [vi.spyOn(rig.store, 'loadHead'), vi.spyOn(rig.store, 'load')];
  for (let n = 0; n < 50; n++) {
    const { received } = rig.consume(client, QUEUE, { selector: `n >= ${n} AND n < ${n + 1}` });
    rig.settle();
    expect(received).toHaveLength(40);
  }
  expect([heads.mock.calls.length, loads.mock.calls.length]).toEqual([2000, 2000]);
});

test.each([{}, { prioritized: PRIORITIZED }])('a reply is found without reading the others: %j', (policy) => {
  const [rig, client] = rigged(dispatching(policy));
  fill(rig, client, 5000, (n) => ({ correlationId: `id-${n}`, priority: n % 10 }));
  rig.restart();
  const heads = vi.spyOn(rig.store, 'loadHead');
  const { received } = rig.consume(rig.connect(), QUEUE, { selector: "JMSCorrelationID = 'id-4990'" });
  rig.settle();
  expect([received.map(({ text }) => text), heads.mock.calls.length]).toEqual([['m4990'], 1]);
});

test('two correlation ids with the same checksum are told apart', () => {
  const [rig, client] = rigged();
  fill(rig, client, 2, (n) => ({ correlationId: ['plumless', 'buckeroo'][n] }));
  const { received } = rig.consume(client, QUEUE, { selector: "JMSCorrelationID = 'buckeroo'" });
  rig.settle();
  expect(received.map(({ text }) => text)).toEqual(['m1']);
});

test('a selector sees a delivery that was counted after the message was cached', () => {
  const [rig, client] = rigged();
  fill(rig, client, 1, () => ({}));
  const { received } = rig.consume(client, QUEUE, { selector: 'JMSRedelivered' });
  const other = rig.consume(client, QUEUE);
  rig.settle();
  other.consumer.close('unknown', 'it closed');
  rig.settle();
  expect(received).toMatchObject([{ text: 'm0', redeliveries: 1 }]);
});
