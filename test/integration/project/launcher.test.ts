import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Linter } from 'eslint';
import { expect, test } from 'vitest';
import { version } from '../../../package.json';
import { cliPath } from '../../support/broker.ts';

function runAsNode(nodeVersion) {
  const pretend = `Object.defineProperty(process.versions, 'node', { value: '${nodeVersion}' })`;
  const args = ['--import', `data:text/javascript,${pretend}`, cliPath, '--version'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return { status, stdout, stderr };
}

test.each([
  ['8.17.0', '22.13'],
  ['20.20.2', '22.13'],
  ['22.9.0', '22.13'],
  ['22.12.0', '22.13'],
  ['23.3.0', '23.4'],
])('Node.js %s gets one sentence', (found, needed) => {
  const stderr = `jms-workbench needs Node.js ${needed} or newer, but this is Node.js ${found}.\n`;
  expect(runAsNode(found)).toEqual({ status: 1, stdout: '', stderr });
});

test.each(['22.13.0', '23.4.0', '24.0.0'])('Node.js %s runs the command', (found) => {
  expect(runAsNode(found)).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
});

test('the launcher is ES5, which any Node.js can parse', () => {
  const config = { languageOptions: { ecmaVersion: 5, sourceType: 'script' }, linterOptions: { noInlineConfig: true } };
  const problems = new Linter().verify(readFileSync(cliPath, 'utf8'), config);
  expect(problems.filter((problem) => problem.fatal)).toEqual([]);
});
