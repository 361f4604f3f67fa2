// Bundles the extension, the command line and the webview pages into dist/. With --watch it keeps doing so.
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { thirdPartyNotices } from './build/notices.mjs';
import { root } from './root.mjs';

const watch = process.argv.includes('--watch');
const dist = path.join(root, 'dist');
const pagesFolder = path.join(root, 'src/webview/pages');

const common = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  sourcemap: true,
  metafile: true,
  logLevel: 'warning',
};

// A module behind a dynamic import is evaluated on first use. Names are kept so that logged stack traces stay readable.
const programs = {
  ...common,
  entryPoints: { extension: 'src/extension.ts', 'cli-main': 'src/cli/main.ts' },
  platform: 'node',
  target: 'node22.13',
  external: ['vscode'],
  minifyWhitespace: !watch,
  minifySyntax: !watch,
};

const pages = {
  ...common,
  entryPoints: readdirSync(pagesFolder)
    .map((name) => ({ in: path.join(pagesFolder, name, 'main.tsx'), out: name }))
    .filter((entry) => existsSync(entry.in)),
  outdir: path.join(dist, 'pages'),
  target: 'es2023',
  jsx: 'automatic',
  jsxImportSource: 'preact',
  loader: { '.ttf': 'file' },
  assetNames: '[name]',
  minify: !watch,
};

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
copyFileSync(path.join(root, 'scripts/build/launcher.cjs'), path.join(dist, 'cli.js'));
chmodSync(path.join(dist, 'cli.js'), 0o755);

if (watch) {
  for (const options of [programs, pages]) await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
} else {
  // esbuild has printed its errors by the time it rejects.
  const results = await Promise.all([programs, pages].map((options) => esbuild.build(options))).catch((error) => {
    if (!error.errors) throw error;
    process.exit(1);
  });
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  writeFileSync(path.join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(inputs));
}
