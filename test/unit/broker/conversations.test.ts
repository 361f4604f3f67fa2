import { expect, test } from 'vitest';
import { send } from '../../../src/broker/core/producers.ts';
import { stayAwakeInConversations } from '../../../src/broker/services/conversations.ts';
import { queue } from '../../../src/jms/destination.ts';
import { rigged } from './rig.ts';

/** How long the broker keeps taking turns after each of some sends, in tenths of a millisecond. */
function awakeAfter(times, replyTo) {
  const [rig, client] = rigged();
  let tenths = 0;
  stayAwakeInConversations(rig.broker, () => tenths / 10);
  return times.map((time) => {
    tenths = time;
    send(rig.broker, client, rig.message(queue('q'), 'm', { persistent: false, replyTo }), undefined, () => {});
    for (rig.turns.shift()(); rig.turns.length > 0; rig.turns.shift()()) tenths++;
    return tenths - time;
  });
}

test('the broker polls briefly after requests that come back to back, and at no other time', () => {
  expect(awakeAfter([0, 5, 10, 30, 50], queue('replies'))).toEqual([0, 5, 5, 0, 0]);
  expect(awakeAfter([0, 5, 10], null)).toEqual([0, 0, 0]);
});
