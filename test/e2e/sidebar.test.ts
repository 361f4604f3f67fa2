import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator } from '@playwright/test';
import { runExampleProducer } from '../support/examples.ts';
import { freePort } from '../support/ports.ts';
import { expect, test, type Workbench } from '../support/vscode';

const example = (file: string) => [file, readFileSync(path.join('examples', file), 'utf8')];

// The workspace is an example project, as after Open in New Window.
test.use({
  shareWindow: true,
  files: Object.fromEntries(['pom.xml', 'src/main/java/example/Producer.java'].map(example)),
  settings: { 'terminal.integrated.gpuAcceleration': 'off' },
});

test.beforeEach(async ({ workbench }) => {
  await workbench.openSideBar();
  await workbench.runCommand('JMS: Start Broker');
  await expect(workbench.tree.row('Queues')).toBeVisible();
});

async function sendText({ quickInput }: Workbench, queue: string, text: string) {
  await quickInput.enter(queue, /Pick a queue or topic/);
  await quickInput.enter(text, /transaction/i);
}

/** Whether the row shows its text up to the end of `text`, with room to spare for an ellipsis. */
const isReadable = (row: Locator, text: string) =>
  row.locator('.label-description').evaluate((description, text) => {
    const range = document.createRange();
    range.setStart(description.firstChild, 0);
    range.setEnd(description.firstChild, description.textContent.indexOf(text) + text.length);
    const { right } = description.closest('.monaco-icon-label-container').getBoundingClientRect();
    const isLast = description.textContent.endsWith(text);
    return range.getBoundingClientRect().right <= right - (isLast ? -1 : 12);
  }, text);

test('all three counts are readable at the default width, also on the selected row', async ({ workbench }) => {
  const { tree } = workbench;
  const long = 'shop.returns.priority.europe.incoming';
  await runExampleProducer(workbench.brokerUrl, 'payments', 1250);
  await runExampleProducer(workbench.brokerUrl, long, 1250);
  await tree.row('payments').click();
  await expect(workbench.tab('payments')).toBeVisible();
  await expect(tree.secondLine('payments')).toHaveText('1,250 enqueued · 0 dequeued');
  await expect(tree.secondLine(long)).toHaveText('1,250 pending · 1,250 in · 0 out');
  await workbench.screenshot('sidebar-counts');
  expect(await isReadable(tree.row('payments'), '1,250')).toBe(true);
  expect(await isReadable(tree.secondLine('payments'), '0 dequeued')).toBe(true);
  expect(await isReadable(tree.secondLine(long), '0 out')).toBe(true);
});

test('Enter takes the name that was typed, and a click the one that is listed', async ({ workbench }) => {
  const { tree, quickInput } = workbench;
  await runExampleProducer(workbench.brokerUrl, 'orders', 1);
  await workbench.runCommand('JMS: Send Text');
  await expect(quickInput.row('orders')).toBeVisible();
  await sendText(workbench, 'order', 'typed');
  await expect(tree.row('order')).toContainText('1 pending');

  await workbench.runCommand('JMS: Send Text');
  await expect(quickInput.row('orders')).toBeVisible();
  await quickInput.input.fill('order');
  await expect(quickInput.rows).toHaveText([/^order\s*queue/, /^orders/, /^topic:\/\/order/]);
  await quickInput.input.fill('orde');
  await expect(quickInput.rows.first()).toContainText('queue://orde');
  await workbench.screenshot('sidebar-typed-name');
  await quickInput.pick('orders');
  await quickInput.enter('picked', /outside any transaction/);
  await expect(tree.row('orders')).toContainText('2 pending');
});

test('after a reload, the rolled-back transaction is named and its sends can be restored', async ({ workbench }) => {
  const { tree, dialog } = workbench;
  await workbench.runCommand('JMS: Begin Transaction');
  await expect(workbench.statusItem('Transaction 1: empty')).toBeVisible();
  await workbench.runCommand('JMS: Send Text');
  await sendText(workbench, 'drafts', 'typed with care');
  await expect(workbench.statusItem('Transaction 1: 1 sent')).toBeVisible();

  await tree.inlineAction('Embedded Broker', 'Stop Broker');
  await expect(dialog.box).toContainText(
    '1 open transaction of JMS Workbench will be rolled back, with 1 uncommitted send.',
  );
  await workbench.screenshot('sidebar-stop');
  await dialog.choose('Cancel');

  await workbench.reload();
  const toast = workbench.toast(
    'Transaction 1 on Embedded Broker was rolled back when the window was reloaded or closed: 1 send to queue://drafts.',
  );
  await expect(toast).toBeVisible();
  await expect(tree.row('Rolled back')).toContainText('1 send kept');
  await workbench.screenshot('sidebar-reloaded');
  await toast.getByRole('button', { name: 'Restore Sends' }).click();
  await expect(tree.row('typed with care').first()).toBeVisible();
  await expect(tree.row('Rolled back')).toBeHidden();
  await tree.inlineAction('Transaction 1', 'Commit');
  await expect(tree.row('drafts')).toContainText('1 pending');
  await tree.inlineAction('Transaction 1', 'Close Session');
});

test("the walkthrough's browser opens beside its next link", async ({ workbench, page }) => {
  await workbench.runCommand('View: Close All Editors');
  await workbench.runCommand('JMS: Get Started');
  await page.getByText('Look at them, then receive them').click();
  await page.getByRole('button', { name: 'Browse Messages' }).click();
  await workbench.quickInput.enter('orders', /Pick a queue/);
  await expect(workbench.tab('orders')).toBeVisible();
  await expect(page.getByText('run the consumer')).toBeInViewport();
  await expect(page.locator('.getting-started-step.expanded .codicon.complete')).toBeVisible();
  await workbench.screenshot('sidebar-walkthrough');
});

test("Run Example Producer finds the window's own project, and gives it the broker's present port", async ({
  workbench,
  page,
}) => {
  const port = await freePort();
  workbench.updateSettings({ 'jms.broker.openWirePort': port });
  await workbench.toast('takes its new settings').getByRole('button', { name: 'Restart Broker' }).click();
  await expect(workbench.statusItem(`JMS :${port}`)).toBeVisible();
  await workbench.runCommand('JMS: Run Example Producer');
  await expect(page.locator('.terminal .xterm-rows')).toContainText(
    `exec:java@producer "-Dexec.args=tcp://127.0.0.1:${port}"`,
  );
});
