import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyMap } from '../../src/system/key-map.ts';

test('a KeyMap agrees with a Map while it grows and shrinks', () => {
  const run = fc.record({
    action: fc.constantFrom('set', 'set', 'delete', 'delete', 'delete', 'deleteUpTo'),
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
      expect(
        ours
          .allKeys()
          .sort((a, b) => a - b)
          .join(),
      ).toBe([...model.keys()].sort((a, b) => a - b).join());
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a KeyMap whose keys came in order finds the next one from anywhere', () => {
  const step = fc.record({
    gap: fc.constantFrom(1, 1, 1, 2, 70),
    deleted: fc.option(fc.nat(), { freq: 3 }),
    from: fc.nat(),
  });
  const property = fc.property(fc.array(step, { maxLength: 300, size: 'max' }), (steps) => {
    const ours = new KeyMap();
    const model: number[] = [];
    let key = 0;
    for (const { gap, deleted, from } of steps) {
      ours.set((key += gap), 'value');
      model.push(key);
      if (deleted !== null) ours.delete(model.splice(deleted % model.length, 1)[0]);
      const after = from % (key + 2);
      expect(ours.keyAfter(after)).toBe(model.find((each) => each > after));
    }
    expect(ours.allKeys()).toEqual(model);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
