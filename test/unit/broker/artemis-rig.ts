import { onTestFinished } from 'vitest';
import { ARTEMIS_DEFAULTS, artemisPolicies, defaultsOfSender } from '../../../src/broker/config/artemis-policies.ts';
import { defaultConfiguration } from '../../../src/broker/config/configuration.ts';
import { changeCoreProperties } from '../../../src/jms/core-format/properties.ts';
import { decodeProperties, withProperties } from '../../../src/jms/properties.ts';
import { string } from '../../../src/jms/values.ts';
import { Rig } from './rig.ts';

/** Properties in the format of Artemis's client, with only the hidden entry that it gives every message. */
const NO_CORE_PROPERTIES = changeCoreProperties(null, new Map([['__AMQ_CID', string('sender')]]));

export const valuesOf = (message) =>
  Object.fromEntries(Array.from(decodeProperties(message), ([name, { value }]) => [name, value]));
export const textsOf = ({ received }) => received.map(({ text }) => text);

/** The parts of a rig that is like Artemis, with these changes by destination name. */
export function configured(changes) {
  const usual = artemisPolicies();
  return { policyFor: (destination) => ({ ...usual(destination), ...changes[destination.name] }) };
}

/** A rig that ends with the test, and has clients as Artemis's are. By default each client gets its own broker's behaviour. */
export class ArtemisRig extends Rig {
  constructor({ like = undefined, ...parts } = {}) {
    super({ policyFor: defaultConfiguration({}, like).policyFor, defaultsOfSender, ...parts });
    onTestFinished(() => this.dispose());
  }

  connectCore(clientId?) {
    return this.connect(clientId, { defaults: ARTEMIS_DEFAULTS });
  }

  coreMessage(destination, text, { properties = {}, ...fields } = {}) {
    return withProperties({ ...this.message(destination, text, fields), properties: NO_CORE_PROPERTIES }, properties);
  }

  sendCore(client, destination, text, fields = {}, transaction?) {
    this.send(client, this.coreMessage(destination, text, fields), transaction);
  }

  consumeCore(client, destination, settings = {}) {
    const consumer = this.consume(client, destination, { redelivery: 'broker', ...settings });
    this.settle();
    return consumer;
  }

  /** Creates the subscription unless it exists, and opens a consumer on it. */
  join(client, definition, settings = {}) {
    client.subscribe(definition);
    const { topic, name } = definition;
    return this.consumeCore(client, topic, { subscription: definition, subscriptionName: name, ...settings });
  }

  /** Has the consumer fail on all that it holds, so many times. */
  fail({ consumer }, times = 1) {
    for (let i = 0; i < times; i++) {
      consumer.recover('unknown');
      this.settle();
    }
  }

  /** Returns the error of the commit, if it fails. */
  commit(transaction) {
    let answer = new Error('The commit was never answered.');
    transaction.commit((error) => (answer = error));
    this.settle();
    return answer;
  }

  inQueue(destination) {
    return this.messages({ kind: 'queue', destination });
  }
}

export function subscription(topic, name, more = {}) {
  return { topic, name, clientId: '', durable: true, shared: true, selector: null, noLocal: false, ...more };
}
