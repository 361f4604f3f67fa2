import { expect, test } from 'vitest';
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
