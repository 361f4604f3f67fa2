import type { Locator } from '@playwright/test';
import { decodeBody } from '../../src/jms/body.ts';
import { queue } from '../../src/jms/destination.ts';
import { string } from '../../src/jms/values.ts';
import { Browser, Editor, message, Peer } from '../support/pages.ts';
import { SHOP } from '../support/shop.ts';
import { expect, test } from '../support/vscode/index.ts';

const CAUSE = `java.lang.IllegalStateException: no <b>stock</b>
\tat com.acme.Billing.refund(Billing.java:14)
\tat java.base/java.lang.Thread.run(Thread.java:840)`;

test.use({ files: SHOP, trusted: false });

test('a listener leads to its queue, and a dead letter back to the code, in Restricted Mode', async ({ workbench }) => {
  test.slow();
  const { page } = workbench;
  const lens = page.locator('.codelens-decoration').filter({ hasText: 'shop.orders', visible: true });
  const cursor = workbench.statusItem(/^Ln \d+, Col/);
  const peer = new Peer(workbench.ports.openWire);

  await workbench.openFile('Billing.java');
  await expect(lens).toContainText('broker stopped', { timeout: 60_000 });
  await workbench.screenshot('code-stopped');
  // A click is lost if VS Code draws the lens again at that moment.
  const clickUntil = (title: string, result: Locator) =>
    expect(async () => {
      if (await lens.getByText(title).isVisible()) await lens.getByText(title).click();
      await expect(result).toBeVisible();
    }).toPass({ timeout: 90_000 });
  await clickUntil('broker stopped', lens.getByText('not on the broker yet'));

  await clickUntil('Send', workbench.tab(/Send/));
  const editor = new Editor(workbench);
  await expect(editor.field('Property 1 value')).toHaveValue('com.acme.Order', { timeout: 60_000 });
  await workbench.screenshot('code-test-message');
  await editor.send();
  expect(decodeBody((await peer.browse('shop.orders'))[0]).text).toContain('"quantity"');
  await workbench.tab('Billing.java').click();
  await expect(lens).toContainText('1 pending');
  await page.locator('.view-line').getByText('"shop.orders"').hover();
  await expect(page.locator('.monaco-hover').filter({ hasText: 'Last message' })).toContainText('com.acme.Order');
  await workbench.screenshot('code-hover');

  await workbench.openSideBar();
  await workbench.tree.contextAction(workbench.tree.row('shop.orders'), 'Go to Sender');
  await expect(cursor).toContainText('Ln 9,');
  await expect(page.locator('.squiggly-warning')).toHaveCount(1);
  await expect(lens).toContainText('1 pending');
  await workbench.screenshot('code-senders');

  const marks = { dlqDeliveryFailureCause: string(CAUSE) };
  await peer.send([message('ActiveMQ.DLQ', 'refund 7', marks, { originalDestination: queue('shop.refunds') })]);
  const browser = await Browser.open(workbench, 'ActiveMQ.DLQ');
  await browser.select('refund 7');
  await expect(browser.frame.getByRole('group', { name: 'Stack trace' })).toContainText('no <b>stock</b>');
  await workbench.screenshot('code-dead-letter');
  await browser.button('com.acme.Billing.refund(Billing.java:14)').click();
  await expect(cursor).toContainText('Ln 14,');

  await workbench.tab('ActiveMQ.DLQ').click();
  await browser.button('Debug This Message').click();
  await expect(workbench.dialog.box).toContainText(/No Java debugger is attached.*No consumer is attached/s);
  await workbench.screenshot('code-debug');
  await workbench.dialog.choose('Deliver');
  const counts = () =>
    Promise.all(['ActiveMQ.DLQ', 'shop.refunds'].map(async (name) => (await peer.browse(name)).length));
  await expect.poll(counts).toEqual([0, 1]);
});
