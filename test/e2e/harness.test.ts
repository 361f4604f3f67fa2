import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '../support/vscode';

test.describe.configure({ mode: 'serial' });

test.describe('a shared window', () => {
  test.use({ shareWindow: true, files: { 'orders/first.txt': 'one' } });

  test('shows the workspace, menus and dialogs', async ({ workbench }) => {
    const { tree, dialog } = workbench;
    await tree.expand('orders');
    await tree.contextAction('first.txt', 'Delete Permanently');
    await expect(dialog.box).toContainText('first.txt');
    await dialog.choose('Delete');
    await expect.poll(() => readdirSync(path.join(workbench.workspace, 'orders'))).toEqual([]);
    writeFileSync(path.join(workbench.home, 'left-behind'), '');
  });

  test('has the packed extension installed, with a page that has no broken image or link', async ({ workbench }) => {
    expect(existsSync(path.join(workbench.home, 'left-behind'))).toBe(true);
    await workbench.runCommand('Extensions: Show Installed Extensions');
    await expect(workbench.tree.sideBar).toContainText('JMS Workbench');
    await workbench.setTheme('light');
    await workbench.tree.sideBar.getByText('JMS Workbench', { exact: true }).click();
    const page = workbench.webview();
    await expect(page.getByRole('heading', { name: 'Get started' })).toBeVisible({ timeout: 60_000 });
    // VS Code removes the address of an image or link that it cannot show.
    await expect(page.locator('img:not([src]), a:not([href])')).toHaveCount(0);
    await workbench.screenshot('installed-extension');
  });
});

test('a new window has nothing of the last, and can be untrusted', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ trusted: false, files: { 'second.txt': 'two' } });
  await expect(workbench.statusItem('Restricted Mode')).toBeVisible();
  await expect(workbench.tree.rows).toHaveText(['second.txt']);
  await expect(workbench.page.locator('.monaco-workbench')).toContainClass('vs-dark');
  expect(existsSync(path.join(workbench.home, 'left-behind'))).toBe(false);
});
