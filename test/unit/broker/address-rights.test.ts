// An Artemis client's queue can get what is sent to other names. That must not lead around a file's rights.
import { expect, it } from 'vitest';
import { ARTEMIS_DEFAULTS } from '../../../src/broker/config/artemis-policies.ts';
import type { Configuration } from '../../../src/broker/config/configuration.ts';
import { readConfiguration } from '../../../src/broker/config/read.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { addressSetting, brokerXml, everything, securitySetting } from '../../support/servers/broker-xml.ts';
import { readBroker, saveConfig } from '../../support/servers/read-config.ts';
import { rigged } from './rig.ts';

function coreClientUnder({ policyFor, access }: Configuration) {
  const [rig] = rigged({ policyFor, authenticate: (login) => access!.authenticate(login, true) });
  return [rig, rig.connect('core', { defaults: ARTEMIS_DEFAULTS })] as const;
}

it('holds an activemq.xml’s rights against addresses and # wildcards', () => {
  const entries = ['queue', 'topic'].flatMap((kind) =>
    ['mine.>', 'shop.*'].map((name) => `<authorizationEntry ${kind}="${name}" read="*" write="*" admin="*"/>`),
  );
  const [rig, client] = coreClientUnder(
    readBroker(`<plugins><simpleAuthenticationPlugin anonymousAccessAllowed="true"/>
      <authorizationPlugin><map><authorizationMap><authorizationEntries>${entries.join('')}</authorizationEntries></authorizationMap></map></authorizationPlugin>
    </plugins>`),
  );
  const refusal = /not authorized to read from/;
  expect(() => client.createDestination(queue('mine.a'), { address: 'secret' })).toThrow(refusal);
  expect(() => client.createDestination(queue('mine.a'), { address: '#' })).toThrow(refusal);
  // The entry shop.* matches the name shop.#, but not shop.a.b.
  expect(() => client.createDestination(queue('shop.#'))).toThrow(refusal);
  expect(() => rig.consume(client, topic('shop.#'))).toThrow(refusal);

  client.createDestination(queue('mine.a'), { address: 'shop.orders' });
  const all = rig.consume(client, topic('mine.#.z'));
  rig.send(client, rig.message(topic('mine.a.z'), 'x'));
  expect(all.received).toHaveLength(1);
});

it('holds a broker.xml’s rights against a queue that is named like a dead-letter queue', () => {
  const own = addressSetting('#', { 'dead-letter-address': 'DLA', 'auto-create-dead-letter-resources': true });
  const rules = securitySetting('#', everything('amq')) + securitySetting('secret', { send: 'amq' });
  const file = brokerXml(`<address-settings>${own}</address-settings><security-settings>${rules}</security-settings>`);
  const [, client] = coreClientUnder(readConfiguration(saveConfig(file)));
  expect(() => client.createDestination(queue('DLQ.a'), { address: 'secret' })).toThrow(/CREATE_DURABLE_QUEUE/);
});
