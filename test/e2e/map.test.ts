import { startJavaClients } from '../support/java-clients.ts';
import { MapPage } from '../support/map-page.ts';
import { Browser } from '../support/pages.ts';
import { SHOP } from '../support/shop.ts';
import { expect, test } from '../support/vscode/index.ts';

// The Java clients' main class is in the shop's module, which makes their process the shop.
test.use({ files: { ...SHOP, 'shop/src/main/java/puppet/Clients.java': 'package puppet;\nclass Clients {}\n' } });

test('the map shows the code, then the traffic on it, and leads to both', async ({ workbench }) => {
  test.slow();
  const { keyboard } = workbench.page;
  const starting = startJavaClients();
  const map = new MapPage(workbench);
  const [shop, orders] = [map.node('shop, application'), map.node('shop.orders, queue')];
  try {
    await workbench.runCommand('JMS: Show System Map');
    await map.ready();
    await expect(shop).toContainText('1 unknown name');
    await expect(map.frame.getByText('The map shows only the code')).toBeVisible();
    await expect(orders).not.toContainText('never seen');
    await workbench.screenshot('map-code-only');

    await workbench.runCommand('JMS: Start Broker');
    await expect(orders).toContainText('never seen', { timeout: 60_000 });
    const client = await (await starting).connect(workbench.brokerUrl, 'till');
    await client.send('shop.orders', 'first order');
    await client.send('<b>audit</b>', 'logged');
    await expect(map.node('<b>audit</b>, queue')).toContainText('not found in code');
    await expect(shop).toHaveAttribute('aria-description', /^connected/, { timeout: 60_000 });
    await expect(map.summary).toContainText('1 application,');

    await map.filter.fill('shop.orders');
    await expect(map.nodes).toHaveCount(2);
    await map.tabTo(orders);
    await keyboard.press('ArrowRight');
    await expect(shop).toBeFocused();
    await expect(map.details).toContainText('recognised by its program, puppet.Clients');
    await keyboard.press('ArrowLeft');
    await expect(map.details.getByRole('region', { name: 'Listeners' })).toContainText('never seen');
    const place = await orders.getAttribute('style');
    await client.sendMany('shop.orders', 11);
    await expect(orders).toContainText('12 pending');
    await expect(map.details.getByRole('region', { name: 'Senders' })).toContainText('12 messages');
    await expect(orders).toHaveAttribute('style', place!);
    await expect(orders).toBeFocused();
    await map.details.getByRole('region', { name: 'Senders' }).getByRole('button').first().press('Enter');
    await expect(shop).toBeFocused();
    await keyboard.press('ArrowRight');
    await expect(orders).toBeFocused();
    await keyboard.press('Enter');
    await expect(map.button('Show All')).toBeVisible();
  } finally {
    await (await starting).stop();
  }

  await map.button('Copy as Mermaid').click();
  await expect.poll(() => workbench.clipboard()).toContain('n1["shop"]\n  n2(["shop.orders"])\n');
  await workbench.reload();
  await map.ready();
  await expect(map.nodes).toHaveCount(2);
  await expect(map.details.getByRole('region', { name: 'Senders' })).toContainText('12 messages', { timeout: 60_000 });
  await expect(shop).toContainText('disconnected');
  await workbench.screenshot('map-neighbours');

  await map.button('Checkout.java:9').click();
  await expect(workbench.statusItem(/^Ln \d+, Col/)).toContainText('Ln 9,');
  await workbench.tab('System Map').click();
  await map.button('Messages').click();
  await expect(workbench.tab('shop.orders')).toBeVisible();
  await expect(new Browser(workbench).frame.getByText('first order')).toBeVisible({ timeout: 60_000 });
});
