import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createBroker } from '../../../src/broker/core/broker.ts';
import { connect } from '../../../src/broker/core/clients.ts';
import { openConsumer } from '../../../src/broker/core/consumers.ts';
import { messagesOf } from '../../../src/broker/core/cursor.ts';
import { findDestination } from '../../../src/broker/core/destinations.ts';
import { send } from '../../../src/broker/core/producers.ts';
import { openStore } from '../../../src/broker/store/open.ts';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';

export const textOf = (message) => decodeBody(message).text;

/** Makes a handful of messages a large transaction. */
export const TINY_PORTIONS = {
  atOnce: { messages: 2, bytes: Infinity },
  slice: 2,
  bundle: { shortest: 2, longest: 2 },
};

/** A rig that ends with the test, and a client connected to it. */
export function rigged(parts) {
  const rig = new Rig(parts);
  onTestFinished(() => rig.dispose());
  return [rig, rig.connect()];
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
    this.store = openStore(this.folder);
    const onFault = (error) => {
      throw error;
    };
    this.broker = createBroker({
      id: `ID:rig-${++this.counter}`,
      clock,
      store: this.store,
      policy: {},
      onFault,
      ...this.parts,
    });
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
    const link = { protocol: 'OpenWire', address: 'test', congested: false, cut() {} };
    const login = { userName: null, password: null, faultTolerant: false };
    return connect(this.broker, { connectionId: `ID:${clientId}`, clientId, ...login, ...more }, link);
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
    send(this.broker, client, message, transaction, (error) => (answer = error));
    this.settle();
    if (answer) throw answer;
  }

  consume(client, destination, settings = {}, onDeliver = () => {}) {
    const received = [];
    const usual = { selector: null, subscriptionName: null, prefetch: 1000, priority: 0 };
    const flags = { browser: false, exclusive: false, noLocal: false, retroactive: false };
    const outlet = {
      deliver(message, key, redeliveries) {
        received.push({ text: textOf(message), message, key, redeliveries });
        onDeliver(received.at(-1));
      },
      finish() {},
    };
    const id = `${client.connectionId}:1:${++this.counter}`;
    return {
      consumer: openConsumer(this.broker, client, { id, destination, ...usual, ...flags, ...settings }, outlet),
      received,
    };
  }

  texts(destination) {
    const backlog = findDestination(this.broker, destination)?.backlog;
    return backlog ? [...messagesOf(backlog)].map(textOf) : [];
  }
}
