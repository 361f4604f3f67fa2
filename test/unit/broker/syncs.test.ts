import { expect, test, vi } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { rigged } from './rig.ts';

const Q = queue('q');

test('an acknowledgement that nobody waits for shares the sync of the next send, or gets one soon', () => {
  const [rig, client] = rigged();
  const { consumer, received } = rig.consume(client, Q);
  const acknowledgeLast = () => {
    consumer.acknowledge([received.at(-1).key], undefined, () => {}, false);
    rig.settle();
  };
  rig.send(client, rig.message(Q, 'a'));
  const atomically = vi.spyOn(rig.store, 'atomically');
  acknowledgeLast();
  rig.send(client, rig.message(Q, 'b'));
  expect(atomically).toHaveBeenCalledTimes(1);
  acknowledgeLast();
  rig.advance(2);
  rig.restart();
  expect(rig.texts(Q)).toEqual([]);
});
