// Writes the generated part of package.json from src/commands/manifest.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { readJson, root } from './root.ts';

const { outputFiles } = await esbuild.build({
  entryPoints: [path.join(root, 'src/commands/manifest/index.ts')],
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const { manifest } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0]!.contents).toString('base64')}`
);
const { activationEvents, capabilities, contributes } = manifest;

const file = path.join(root, 'package.json');
writeFileSync(
  file,
  JSON.stringify({ ...readJson<object>(file), activationEvents, capabilities, contributes }, null, 2) + '\n',
);
