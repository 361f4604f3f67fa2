import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyChanges, changesOf } from '../../../src/jms/overview-changes.ts';

const count = fc.oneof({ weight: 8, arbitrary: fc.constant(0) }, fc.nat(2));
const counts = ['pending', 'enqueued', 'dequeued', 'held', 'expired', 'consumers', 'producers', 'uncommitted'];
const destination = fc.record({
  destination: fc.record({ kind: fc.constantFrom('queue', 'topic'), name: fc.constantFrom('a', 'b', 'c') }),
  ...Object.fromEntries(counts.map((name) => [name, count])),
});
const client = fc.record({
  connectionId: fc.constantFrom('x', 'y', 'z'),
  consumers: fc.array(count, { maxLength: 1 }),
});
const overview = fc.record({
  destinations: fc.uniqueArray(destination, { selector: (each) => JSON.stringify(each.destination) }),
  clients: fc.uniqueArray(client, { selector: (each) => each.connectionId }),
  scheduled: count,
});
const overJson = (value) => JSON.parse(JSON.stringify(value));

test('a follower that applies the changes has each overview exactly', () => {
  const property = fc.property(fc.array(overview), (overviews) => {
    let followed;
    for (const [place, now] of overviews.entries()) {
      followed = applyChanges(overJson(changesOf(now, overviews[place - 1])), followed);
      expect(followed).toEqual(overJson(now));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('what has not changed is not sent again, and a follower that joins late waits for a whole one', () => {
  const [whole] = fc.sample(
    overview.filter(({ destinations, clients }) => destinations.length === 2 && clients.length === 1),
    { seed: 1, numRuns: 1 },
  );
  const changes = changesOf(whole, overJson(whole));
  expect(changes).toMatchObject({ destinations: [0, 1], clients: [0] });
  expect(applyChanges(changes, undefined)).toBeUndefined();
});
