import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Plugin, transform, type TransformOptions } from 'esbuild';
import { withPlainExports } from './plain-exports.ts';

/**
 * esbuild splits only ES modules, but VS Code loads an extension with `require`, and Node.js starts CommonJS sooner.
 * This plugin writes each file of a split build as CommonJS. The build must have `write: false` and inline source maps.
 */
export const writeAsCommonJs: Plugin = {
  name: 'write-as-commonjs',
  setup(build) {
    const { platform, target, minifyWhitespace } = build.initialOptions;
    const options: TransformOptions = {
      platform,
      target,
      minifyWhitespace,
      format: 'cjs',
      supported: { 'dynamic-import': false },
    };
    build.onEnd(async ({ outputFiles = [] }) => {
      for (const file of outputFiles) {
        const { code, map } = await transform(withPlainExports(file.text), { ...options, sourcemap: 'external' });
        mkdirSync(path.dirname(file.path), { recursive: true });
        writeFileSync(file.path, `${code}//# sourceMappingURL=${path.basename(file.path)}.map\n`);
        writeFileSync(`${file.path}.map`, map);
      }
    });
  },
};
