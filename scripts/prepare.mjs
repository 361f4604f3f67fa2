// npm runs this after `npm ci`, before `npm pack`, and when the package is installed from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { root } from './root.mjs';
import { npmCommand, run } from './setup/tools.mjs';

// To prepare its temporary clone of a git URL, npm runs `npm install` there, and mistakenly passes --global on to it.
// That leaves out the dev dependencies, and puts a link to the clone where the package is about to be unpacked.
const { npm_config_global, npm_config_global_prefix, npm_package_name, _PACOTE_NO_PREPARE_ } = process.env;
if (npm_config_global === 'true' && _PACOTE_NO_PREPARE_) {
  const lib = process.platform === 'win32' ? '' : 'lib';
  const installed = path.join(npm_config_global_prefix, lib, 'node_modules', npm_package_name);
  if (existsSync(installed) && realpathSync(installed) === realpathSync(root)) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
  const flags = ['--global=false', `--prefix=${root}`, '--include=dev', '--ignore-scripts', '--prefer-offline'];
  run(...npmCommand('ci', ...flags), { cwd: root });
}
await import('./build.mjs');
