import { expect, test, vi } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { rigged } from './rig.ts';

test('what follows the end of a group goes to the preferred consumer, also within one turn', () => {
  const [rig, client] = rigged();
  const grouped = (text, groupSequence) => rig.message(queue('q'), text, { groupId: 'g', groupSequence });
  const owner = rig.consume(client, queue('q'));
  rig.send(client, grouped('first', 2));
  const preferred = rig.consume(client, queue('q'), { priority: 5 });
  client.send(grouped('last', -1), undefined, () => {});
  rig.send(client, grouped('next', 2));
  expect([owner, preferred].map(({ received }) => received.map(({ text }) => text))).toEqual([
    ['first', 'last'],
    ['next'],
  ]);
});

test('in a backlog on disk, many consumers read each message at most twice, and each gets its own groups', () => {
  const [rig, client] = rigged();
  for (let n = 0; n < 400; n++)
    client.send(rig.message(queue('q'), `${n}`, { groupId: `g${n % 20}` }), undefined, () => {});
  rig.settle();
  const load = vi.spyOn(rig.store, 'load');
  const consumers = Array.from({ length: 20 }, () => rig.consume(client, queue('q')));
  rig.settle();
  const numbersOf = ({ received }) => received.map(({ text }) => Number(text));
  expect(consumers.map(numbersOf).sort((a, b) => a[0] - b[0])).toEqual(
    consumers.map((_, group) => Array.from({ length: 20 }, (_, round) => 20 * round + group)),
  );
  expect(load.mock.calls.length).toBeLessThanOrEqual(2 * 400);
});

test.for(['its owner closes', 'it is edited'])(
  'a message that others have passed over reaches them once %s',
  (change) => {
    const [rig, client] = rigged();
    for (const text of ['first', 'second']) rig.send(client, rig.message(queue('q'), text, { groupId: 'g' }));
    const owner = rig.consume(client, queue('q'), { prefetch: 1 });
    rig.settle();
    const other = rig.consume(client, queue('q'));
    rig.settle();
    expect(other.received).toEqual([]);
    if (change === 'its owner closes') {
      owner.consumer.close('none', 'it was closed');
    } else {
      const ref = { backlog: { kind: 'queue', destination: queue('q') }, key: owner.received[0].key + 1 };
      expect(rig.broker.admin.claim(ref)).toBe(true);
      rig.broker.admin.edit([ref], { groupId: 'another' });
      rig.broker.admin.release([ref]);
    }
    rig.settle();
    expect(other.received.at(-1).text).toBe('second');
  },
);
