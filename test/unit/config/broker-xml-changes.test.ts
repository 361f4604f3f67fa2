import { expect, it } from 'vitest';
import { readConfiguration } from '../../../src/broker/config/read.ts';
import { queue } from '../../../src/jms/destination.ts';
import { anycast, brokerXml } from '../../support/servers/broker-xml.ts';
import { saveConfig } from '../../support/servers/read-config.ts';
import { rigged } from '../broker/rig.ts';

const Q = queue('q');
const properties = { k: { type: 'string', value: 'same' } };

it.each([
  ['last-value-key="k"', ['1', '2', '4']],
  ['ring-size="1"', ['2', '3', '4']],
])('keeps stored messages when a queue gets %s, and a new message displaces only one', (attribute, afterSend) => {
  const [rig, client] = rigged({});
  for (const text of ['1', '2', '3']) rig.send(client, rig.message(Q, text, { properties, persistent: true }));
  const { policyFor } = readConfiguration(saveConfig(brokerXml(`<addresses>${anycast('q', attribute)}</addresses>`)));
  rig.parts = { policyFor };
  rig.restart();
  rig.settle();
  expect(rig.texts(Q)).toEqual(['1', '2', '3']);
  rig.send(rig.connect(), rig.message(Q, '4', { properties }));
  expect(rig.texts(Q)).toEqual(afterSend);
});
