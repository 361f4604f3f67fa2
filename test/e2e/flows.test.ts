import { FlowPage, placeOrder } from '../support/flow-page.ts';
import { startJavaClients } from '../support/java-clients.ts';
import { Browser, prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

test('an order is followed by text and from its message, live, by keyboard and after a reload', async ({
  workbench,
  page,
}) => {
  test.setTimeout(240_000);
  await page.setViewportSize({ width: 1440, height: 900 });
  const { violations } = await prepare(workbench);
  const java = await startJavaClients();
  try {
    await placeOrder(java, workbench.brokerUrl, 'order-1');
    await workbench.runCommand('JMS: Follow a Message');
    const flow = new FlowPage(workbench);
    await flow.follow('<b>nothing</b>');
    await expect(flow.frame.getByText('No message in the history has “<b>nothing</b>” yet.')).toBeVisible();

    await flow.follow('green tea');
    await expect(flow.hops).toHaveText([/orders.*consumed by/, /payments.*1 retry/, /shipping.*waiting/]);
    await expect(flow.selected).toContainText('shipping');
    await expect(flow.hop).toContainText(/no consumer.*Inferred link/is);
    await flow.tabTo(flow.selected);
    await page.keyboard.press('ArrowUp');
    await expect(flow.selected).toContainText('payments');
    await expect(flow.selected).toBeFocused();
    await expect(flow.hop).toContainText('Certain link');
    await expect(flow.body).toContainText('order-1');

    // A second order that matches is listed, and does not take the first one's place.
    await placeOrder(java, workbench.brokerUrl, 'order-2');
    await expect(flow.flows).toHaveText([/order-2.*3 hops/, /order-1.*3 hops/]);
    await expect(flow.body).toContainText('order-1');
    await flow.flows.first().click();
    await expect(flow.body).toContainText('order-2');
    await flow.hops.first().click();
    await expect(flow.selected).toContainText('orders');

    await workbench.reload();
    await expect(flow.selected).toContainText('orders', { timeout: 60_000 });
    await expect(flow.search).toHaveValue('green tea');
    await expect(flow.body).toContainText('order-2');

    const browser = await Browser.open(workbench, 'shipping');
    await browser.select('order-1');
    await browser.button('Follow').click();
    await expect(flow.search).toHaveValue(/^ID:/);
    await expect(flow.flows).toHaveCount(0);
    await expect(flow.selected).toContainText('shipping');
    await expect(flow.body).toContainText('order-1');
    await flow.button('Why is it waiting?').click();
    await expect(workbench.dialog.box).toContainText(/no consumer/i);
    await page.keyboard.press('Escape');

    const courier = await java.connect(workbench.brokerUrl, 'courier');
    await courier.consume('shipping');
    await courier.receive();
    await expect(flow.summary).toHaveText('3 hops · finished');
    await expect(flow.body).toContainText('order-1');
    expect(violations).toEqual([]);
  } finally {
    await java.stop();
  }
});
