import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dataFolderOfUrl } from '../../src/bridge/embedded/find-by-url.ts';
import { cliPath } from '../support/broker.ts';
import { Program } from '../support/program.ts';
import { openWindow, temporaryFolder } from './support.ts';

test('run finds a batch file by its bare name, as mvn.cmd is found, and passes on arguments and exit code', async () => {
  const folder = temporaryFolder();
  writeFileSync(
    path.join(folder, 'show.js'),
    'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 42',
  );
  writeFileSync(path.join(folder, 'tool.cmd'), `@"${process.execPath}" "%~dp0show.js" %*\r\n@exit /b %ERRORLEVEL%\r\n`);
  const args = ['verify', '-Dname=a b', 'a&b'];
  const run = new Program('run', process.execPath, [cliPath, 'run', '--', 'tool', ...args], { cwd: folder });
  expect(await run.exited, run.output).toBe(42);
  expect(JSON.parse(run.lines[0])).toEqual(args);
});

test('a broker of the command line comes back from a crash, although Windows locks its store', async () => {
  const dataFolder = temporaryFolder();
  const args = [cliPath, 'broker', '--data', dataFolder, '--openwire-port', '0', '--no-stomp'];
  const broker = new Program('The broker', process.execPath, args);
  const window = openWindow(dataFolder);
  await broker.ready(/^ready/);
  await window.attach();
  const { openWireUrl, startedAt } = window.identity;
  await window.debugging.crash();
  expect(window.identity.startedAt).toBeGreaterThan(startedAt);
  expect(window.identity.openWireUrl).toBe(openWireUrl);
  expect(await dataFolderOfUrl(openWireUrl)).toBe(dataFolder);
  await window.stop();
  expect(await broker.exited).toBe(0);
});
