import { expect, test } from 'vitest';
import { readInventory } from '../../../src/bridge/management/jolokia/beans';
import { applicationsOf } from '../../../src/jms/applications-of';

test('a connection that is closing during the read is left out', async () => {
  const connections = {
    'broker:connectorName=openwire,connectionName=shop': { ClientId: 'shop', RemoteAddress: 'tcp://127.0.0.1:5000' },
    'broker:connectorName=openwire,connectionName=gone': { ClientId: null, RemoteAddress: null },
  };
  const client = { read: async () => [{}, {}, {}, {}, {}, connections, {}] };
  const inventory = await readInventory(client, 'broker');
  expect(applicationsOf(inventory)).toMatchObject([{ name: 'shop', connectionIds: ['shop'] }]);
});
