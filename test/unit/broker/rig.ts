import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { classicPolicies } from '../../../src/broker/config/classic-policies.ts';
import { openBroker } from '../../../src/broker/core/index.ts';
import { openStore } from '../../../src/broker/store/open.ts';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';

export const textOf = (message) => decodeBody(message).text;

/** A rig that ends with the test, and a client connected to it. */
export function rigged(parts) {
  const rig = new Rig(parts);
  onTestFinished(() => rig.dispose());
  return [rig, rig.connect()];
}

/** The parts of a rig whose destinations all dispatch like this. */
export function dispatching(changes) {
  const usual = classicPolicies({});
  return { policyFor: (destination) => ({ ...usual(destination), ...changes }) };
}

/** The core on a real store, with a clock that moves only by hand. */
export class Rig {
  folder = mkdtempSync(path.join(tmpdir(), 'jms-core-'));
  now = Date.UTC(2030, 0, 1);
  timers = new Set();
  turns = [];
  counter = 0;

  constructor(parts = {}) {
    this.parts = parts;
    this.open();
  }

  open() {
    const clock = {
      now: () => this.now,
      soon: (run) => this.turns.push(run),
      after: (ms, run) => {
        const timer = { at: this.now + ms, run };
        this.timers.add(timer);
        return () => this.timers.delete(timer);
      },
    };
    const { limits, diskLimitMiB, ...parts } = this.parts;
    this.store = openStore(this.folder, diskLimitMiB);
    const onFault = (error) => {
      throw error;
    };
    const id = `ID:rig-${++this.counter}`;
    this.broker = openBroker(
      { id, clock, store: this.store, policyFor: classicPolicies({}), onFault, ...parts },
      limits,
    );
  }

  /** As after a crash: whatever was not written is lost. */
  restart() {
    this.store.close();
    this.timers.clear();
    this.turns = [];
    this.open();
  }

  dispose() {
    this.store.close();
    rmSync(this.folder, { recursive: true });
  }

  settle() {
    while (this.turns.length > 0) this.turns.shift()();
  }

  advance(ms) {
    const end = this.now + ms;
    for (;;) {
      this.settle();
      const [timer] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!timer) break;
      this.timers.delete(timer);
      this.now = Math.max(this.now, timer.at);
      timer.run();
    }
    this.now = end;
  }

  connect(clientId = `client-${++this.counter}`, more = {}) {
    const transport = { protocol: 'OpenWire', address: 'test', congested: false, cut() {} };
    const login = { userName: null, password: null, faultTolerant: false };
    return this.broker.connect({ connectionId: `ID:${clientId}`, clientId, ...login, ...more }, transport);
  }

  message(destination, text, { properties = {}, ...fields } = {}) {
    const producerId = { connectionId: 'ID:producer', sessionId: 1, value: 1 };
    return createMessage({
      id: { producerId, sequence: ++this.counter, brokerSequence: 0, text: null },
      destination,
      timestamp: this.now,
      properties: encodeProperties(new Map(Object.entries(properties))),
      ...encodeBody({ type: 'text', text }),
      ...fields,
    });
  }

  /** Sends and waits for the answer; throws if that is a refusal. */
  send(client, message, transaction) {
    let answer = new Error('The send was never answered.');
    client.send(message, transaction, (error) => (answer = error));
    this.settle();
    if (answer) throw answer;
  }

  consume(client, destination, { prefetch = 1000, ...settings } = {}, onDeliver = () => {}) {
    const received = [];
    const usual = { selector: null, subscriptionName: null, priority: 0, redelivery: 'client' };
    const flags = { browser: false, exclusive: false, noLocal: false, retroactive: false };
    const listener = {
      onMessage(message, key, redeliveries) {
        received.push({ text: textOf(message), message, key, redeliveries });
        return onDeliver(received.at(-1));
      },
      onEnd() {},
    };
    const id = `${client.info.connectionId}:1:${++this.counter}`;
    const consumer = client
      .session(1)
      .createConsumer({ id, destination, credit: { prefetch }, ...usual, ...flags, ...settings }, listener);
    return {
      consumer,
      received,
      /** Acknowledges all that it has received. */
      acknowledge: (transaction?, done = () => {}) =>
        consumer.acknowledge(
          received.map(({ key }) => key),
          transaction,
          done,
        ),
    };
  }

  messages(backlog) {
    const { inspect } = this.broker;
    return Array.from(inspect.messages(backlog), ({ key }) => inspect.load({ backlog, key }));
  }

  texts(destination) {
    return this.messages({ kind: 'queue', destination }).map(textOf);
  }
}
