import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { BuildOptions, Plugin } from 'esbuild';

/**
 * The builds of the webview pages: one script for all, and a style sheet for each. A script each would put Preact and
 * the toolkit into the package once for every page, and a page of several ES modules has stayed blank in VS Code.
 */
export function pageBuilds(folder: string, common: BuildOptions & { outdir: string }): BuildOptions[] {
  const names = readdirSync(folder).filter((name) => existsSync(path.join(folder, name, 'main.tsx')));
  const base: BuildOptions = { ...common, target: 'es2023', jsx: 'automatic', jsxImportSource: 'preact' };
  const loaders = names.map((name) => `'${name}': () => require('./${name}/main.tsx')`);
  const script: BuildOptions = {
    ...base,
    stdin: { contents: `({ ${loaders.join(', ')} })[document.body.dataset.page]();`, resolveDir: folder },
    outdir: undefined,
    outfile: path.join(common.outdir, 'pages.js'),
    loader: { '.css': 'empty' },
  };
  const styles: BuildOptions = {
    ...base,
    entryPoints: names.map((name) => ({ in: path.join(folder, name, 'main.tsx'), out: name })),
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
    write: false,
    plugins: [writeAllButScripts],
  };
  return [script, styles];
}

/** esbuild finds a page's styles by following its script's imports, and then also has that script to offer. */
const writeAllButScripts: Plugin = {
  name: 'write-all-but-scripts',
  setup(build) {
    build.onEnd(({ outputFiles = [] }) => {
      for (const file of outputFiles.filter((each) => !/\.js(\.map)?$/.test(each.path))) {
        mkdirSync(path.dirname(file.path), { recursive: true });
        writeFileSync(file.path, file.contents);
      }
    });
  },
};
