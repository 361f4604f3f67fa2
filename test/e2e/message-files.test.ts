import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { startBroker } from '../support/broker.ts';
import { expect, test } from '../support/vscode';

const ORDERS = `# Orders to try the shop with
to: queue://orders
correlationId: \${uuid}
properties:
  region: EU
  amount: { long: 1200 }
textFile: order.json
---
to: queue://orders
copies: 3
text: |-
  {"order": \${counter}}
`;

let staging;
test.beforeAll(async () => (staging = await startBroker()));
test.afterAll(() => staging?.stop());

test('sends from a message file, shows its errors, and exports and imports a queue', async ({ openWorkbench }) => {
  test.slow();
  const workbench = await openWorkbench({
    files: { 'shop.jms.yaml': ORDERS, 'order.json': '{"order": "from a file"}' },
    settings: { 'jms.connections': [{ name: 'Staging', url: staging.url }] },
  });
  const { page, tree, quickInput, dialog } = workbench;
  const lens = (name) => page.locator('.codelens-decoration a').filter({ hasText: name });
  const orders = tree.row('orders');

  await test.step('a lens sends one message, or all', async () => {
    await workbench.openFile('shop.jms.yaml');
    // The window is still starting its extensions.
    await expect(lens('Send to Embedded Broker')).toBeVisible({ timeout: 60_000 });
    await workbench.runCommand('JMS: Start Broker');
    await workbench.openSideBar();
    await expect(tree.row('Queues')).toBeVisible();
    await lens('Send 3 messages to Embedded Broker').click();
    await expect(orders).toContainText('3 pending');
    await lens('Send All to Embedded Broker').click();
    await expect(workbench.toast('Sent 4 messages to queue://orders on Embedded Broker.')).toBeVisible();
    await expect(orders).toContainText('7 pending');
    await workbench.screenshot('message-file');
  });

  await test.step('a snippet adds a message, and its error stops the whole unsaved file', async () => {
    await page.locator('.view-line').filter({ hasText: 'copies' }).click();
    await page.keyboard.press('ControlOrMeta+End');
    await page.keyboard.type('mess');
    await page.keyboard.press('Control+Space');
    await expect(page.locator('.suggest-widget')).toContainText('message with properties');
    await workbench.screenshot('message-file-snippets');
    await page.keyboard.press('Enter');
    await page.keyboard.type('a,b');
    await page.keyboard.press('Escape');
    await expect(lens('Send to Embedded Broker')).toHaveCount(2);
    await lens('Send All').click();
    await expect(workbench.toast('Nothing was sent. shop.jms.yaml:14:5: "a,b" has a comma')).toBeVisible();
    await workbench.runCommand('Problems: Focus on Problems View');
    await expect(page.locator('.markers-panel')).toContainText('"a,b" has a comma');
    await workbench.screenshot('message-file-error');
  });

  await test.step('an export can be imported again', async () => {
    const file = path.join(workbench.workspace, 'orders.jms.yaml');
    await tree.contextAction('orders', 'Export Messages');
    await expect(quickInput.input).toHaveValue(/orders\.jms\.yaml$/);
    await quickInput.input.press('Enter');
    await expect.poll(() => existsSync(file)).toBe(true);
    await expect(workbench.toast('Exported 7 messages to orders.jms.yaml.')).toBeVisible();
    expect(readFileSync(file, 'utf8')).toContain('{"order": "from a file"}');

    await tree.contextAction('orders', 'Import Messages');
    await quickInput.pick('orders.jms.yaml');
    await expect(dialog.box).toContainText('Send 7 messages to queue://orders on Embedded Broker?');
    await workbench.screenshot('message-file-import');
    await dialog.choose('Send');
    await expect(orders).toContainText('14 pending');
  });

  await test.step('the message of a new file can be sent as it is', async () => {
    await workbench.runCommand('JMS: New Message File');
    await expect(quickInput.input).toHaveValue(/messages\.jms\.yaml$/);
    await quickInput.input.press('Enter');
    await expect(workbench.tab('messages.jms.yaml')).toBeVisible();
    await expect(lens('Send to Embedded Broker')).toHaveCount(1);
    await lens('Send to Embedded Broker').click();
    await expect(orders).toContainText('15 pending');
    await expect(page.locator('.view-line').filter({ hasText: 'counter' })).toHaveText('{"order": ${counter}}');
  });

  await test.step('the lenses name a chosen connection', async () => {
    await lens('Change Connection').click();
    await quickInput.pick('Staging');
    await lens('Send to Staging').click();
    await expect(workbench.toast('Sent 1 message to queue://orders on Staging.')).toBeVisible();
    await workbench.screenshot('message-file-connection');
  });
});
