import { expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { rigged } from './rig.ts';

test.each(['VirtualTopic.orders', 'VirtualTopic.>'])('a queue for %s gets what is sent while it exists', (name) => {
  const [rig, client] = rigged();
  const reader = queue(`Consumer.a.${name}`);
  const send = (text) => rig.send(client, rig.message(topic('VirtualTopic.orders'), text));
  send('before');
  client.createDestination(reader);
  send('during');
  expect(rig.texts(reader)).toEqual(['during']);
  client.deleteDestination(reader);
  send('between');
  expect(rig.broker.inspect.destination(topic('VirtualTopic.orders')).feedsQueues).toBe(false);
  client.createDestination(reader);
  send('again');
  expect(rig.texts(reader)).toEqual(['again']);
});
