import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyMap } from '../../src/system/key-map.ts';

test('a KeyMap agrees with a Map while it grows and shrinks', () => {
  const run = fc.record({
    action: fc.constantFrom('set', 'set', 'delete', 'delete', 'delete', 'deleteUpTo'),
    // Keys that differ by 2 ** 32 hash alike.
    first: fc.tuple(fc.constantFrom(1, 2 ** 32 + 1, 2 ** 52), fc.nat(50)).map(([base, more]) => base + more),
    step: fc.constantFrom(1, 1, 5, 1024),
    count: fc.noBias(fc.nat(400)),
  });
  const property = fc.property(fc.array(run, { maxLength: 20, size: 'max' }), (runs) => {
    const [ours, model] = [new KeyMap(), new Map()];
    model.deleteUpTo = (upTo) => [...model.keys()].forEach((key) => key <= upTo && model.delete(key));
    const touched = new Set([0, NaN, -1]);
    for (const [place, { action, first, step, count }] of runs.entries()) {
      for (let key = first; key < first + count * step; key += step) {
        touched.add(key);
        for (const map of [ours, model]) map[action](key, `${place} ${key}`);
      }
      const wrong = [...touched].filter((key) => ours.get(key) !== model.get(key) || ours.has(key) !== model.has(key));
      expect([ours.size, wrong]).toEqual([model.size, []]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
