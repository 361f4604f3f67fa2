// Bundles the extension, the command line and the webview pages into dist/. With --watch it keeps doing so.
import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { noDynamicCommonJs } from './build/no-dynamic-commonjs.ts';
import { thirdPartyNotices } from './build/notices.ts';
import { pageBuilds } from './build/pages.ts';
import { writeAsCommonJs } from './build/write-as-commonjs.ts';
import { root } from './root.ts';

const watch = process.argv.includes('--watch');
const dist = path.join(root, 'dist');
const cliFolder = path.join(dist, 'cli');
const pagesFolder = path.join(root, 'src/webview/pages');

const common: esbuild.BuildOptions = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  sourcemap: true,
  metafile: true,
  logLevel: 'warning',
};

// Names are kept so that logged stack traces stay readable. The code is split at each dynamic import, so that
// activating, or starting the broker, does not even parse the rest.
const node: esbuild.BuildOptions = {
  ...common,
  platform: 'node',
  target: 'node22.13',
  minifyWhitespace: !watch,
  minifySyntax: !watch,
  format: 'esm',
  splitting: true,
  sourcemap: 'inline',
  write: false,
  plugins: [noDynamicCommonJs, writeAsCommonJs],
};

const extension: esbuild.BuildOptions = {
  ...node,
  entryPoints: ['src/extension.ts'],
  external: ['vscode'],
  chunkNames: 'extension/[name]-[hash]',
};

const mapLayout: esbuild.BuildOptions = {
  ...node,
  entryPoints: { 'map-layout': 'src/webview/host/map/layout-worker.ts' },
};

const cli: esbuild.BuildOptions = { ...node, entryPoints: ['src/cli/main.ts'], outdir: cliFolder };

const loader: esbuild.BuildOptions = { ...node, entryPoints: ['src/system/load.ts'], outdir: cliFolder };

const pages = pageBuilds(pagesFolder, { ...common, outdir: path.join(dist, 'pages'), minify: !watch });

rmSync(dist, { recursive: true, force: true });
mkdirSync(cliFolder, { recursive: true });
copyFileSync(path.join(root, 'scripts/build/launcher.cjs'), path.join(dist, 'cli.js'));
chmodSync(path.join(dist, 'cli.js'), 0o755);
copyFileSync(path.join(root, 'src/system/broker-flags.json'), path.join(cliFolder, 'broker-flags.json'));

if (watch) {
  for (const options of [extension, mapLayout, cli, loader, ...pages])
    await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
} else {
  // esbuild has printed its errors by the time it rejects.
  const results = await Promise.all(
    [extension, mapLayout, cli, loader, ...pages].map((options) => esbuild.build(options)),
  ).catch((error) => {
    if (!error.errors) throw error;
    process.exit(1);
  });
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile!.inputs));
  writeFileSync(path.join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(inputs));
}
