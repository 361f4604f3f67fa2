import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { withPlainExports } from '../../scripts/build/plain-exports.ts';

test.for([true, false])(
  'exports are plain values unless they can change, with minifyWhitespace %s',
  (minifyWhitespace) => {
    const source = `let count = 0, later, total = 1;
    const fixed = { a: 1 };
    function step() { count++; later = 'set'; total += 2; }
    export { count, later, total, fixed as default, step };`;
    const { code } = transformSync(source, { format: 'esm', minifyWhitespace, sourcemap: 'inline' });
    const module = { exports: {} };
    new Function('module', withPlainExports(code))(module);
    module.exports.step();
    expect({ ...module.exports }).toEqual({
      count: 1,
      later: 'set',
      total: 3,
      default: { a: 1 },
      step: expect.any(Function),
    });
    const descriptors = Object.entries(Object.getOwnPropertyDescriptors(module.exports));
    expect(descriptors.flatMap(([name, { get }]) => (get ? name : [])).sort()).toEqual(['count', 'later', 'total']);
  },
);
