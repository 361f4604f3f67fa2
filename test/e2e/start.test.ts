// `npm start`, less the build that precedes it.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { root } from '../../scripts/root.ts';
import { launchOptions } from '../../scripts/setup/browser.ts';
import { createSandbox } from '../../scripts/vscode/sandbox.ts';
import { Program } from '../support/program.ts';
import { Workbench } from '../support/vscode/workbench';

const start = (args, env) =>
  new Program('npm start', process.execPath, [path.join(root, 'scripts/start.ts'), ...args], {
    env: { ...process.env, ...env },
  });

test('with a desktop, npm start hands examples/ and the extension to `code`', async () => {
  const bin = test.info().outputPath('bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(path.join(bin, 'code'), '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
  const lines = await start([], { PATH: bin, DISPLAY: ':0' }).finish();
  expect(lines.slice(1)).toEqual(['--new-window', `--extensionDevelopmentPath=${root}`, path.join(root, 'examples')]);
});

test('without one, it serves them behind a password until interrupted', async ({ playwright }) => {
  const sandbox = createSandbox();
  const program = start(['--browser'], sandbox.env);
  const browser = await playwright.chromium.launch(launchOptions());
  try {
    const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await program.nextLine(/^VS Code is at/));
    const [, password] = (await program.nextLine(/^Password: /)).split(' ');
    const page = await browser.newPage();
    await page.goto(url);
    const field = page.locator('input[type=password]');
    await field.fill('wrong');
    await field.press('Enter');
    await expect(page.getByText('Incorrect password')).toBeVisible();
    await field.fill(password);
    await field.press('Enter');

    const workbench = new Workbench(page, sandbox, { openWire: 0, stomp: 0 });
    await workbench.ready();
    await expect(workbench.tree.row('pom.xml')).toBeVisible();
    await workbench.runCommand('Extensions: Show Installed Extensions');
    await expect(workbench.tree.sideBar).toContainText('JMS Workbench');
    await workbench.screenshot('npm-start');

    await program.kill('SIGINT');
    await expect
      .poll(() =>
        fetch(url).then(
          () => 'serving',
          () => 'gone',
        ),
      )
      .toBe('gone');
  } finally {
    await browser.close();
    await program.kill('SIGINT');
    sandbox.dispose();
  }
});
