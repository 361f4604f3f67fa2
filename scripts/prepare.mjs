// npm runs this after `npm ci`, before `npm pack`, and when the package is installed from a git URL.
// It is JavaScript because, for a git URL, it runs on the user's own Node.js, which may be too old to run TypeScript.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';

const root = process.cwd();
const { npm_config_global, npm_config_global_prefix = '', npm_execpath = '', npm_package_name = '' } = process.env;

/** @param {string[]} args */
function npm(...args) {
  execFileSync(process.execPath, [npm_execpath, ...args], { stdio: 'inherit' });
}

// To prepare its temporary clone of a git URL, npm runs `npm install` there, and mistakenly passes --global on to it.
// That leaves out the dev dependencies, and puts a link to the clone where the package is about to be unpacked.
if (npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  const lib = process.platform === 'win32' ? '' : 'lib';
  const installed = path.join(npm_config_global_prefix, lib, 'node_modules', npm_package_name);
  if (existsSync(installed) && realpathSync(installed) === realpathSync(root)) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
  // This brings Node.js 24, and then runs this script again without --global, which builds.
  npm('ci', '--global=false', `--prefix=${root}`, '--include=dev', '--prefer-offline');
} else {
  npm('run', '--silent', 'build');
}
