import type { Plugin } from 'esbuild';

/**
 * Split off by a dynamic import, a CommonJS package has only a default export, although tsc and the unit tests
 * see its named ones. This esbuild plugin fails the build instead of leaving that to run time.
 */
export const noDynamicCommonJs: Plugin = {
  name: 'no-dynamic-commonjs',
  setup(build) {
    build.onEnd(({ metafile }) => {
      const errors = Object.entries(metafile?.inputs ?? {}).flatMap(([file, { imports }]) =>
        imports
          .filter(({ kind, path }) => kind === 'dynamic-import' && metafile?.inputs[path]?.format === 'cjs')
          .map(({ original }) => ({
            text: `${file} loads the CommonJS package ${original} with import(). Import it statically, in a module that is loaded with import().`,
          })),
      );
      for (const { text } of errors) console.error(text); // esbuild does not print those of this hook.
      return { errors };
    });
  },
};
