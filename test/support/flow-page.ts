// The page object for flows, and scenes for it to show.
import { expect } from '@playwright/test';
import type { JavaClients } from './java-clients.ts';
import { Viewer } from './pages.ts';

export class FlowPage extends Viewer {
  readonly search = this.field('Follow');
  readonly hops = this.frame.getByRole('listbox', { name: 'Hops' }).getByRole('option');
  readonly selected = this.frame.getByRole('listbox', { name: 'Hops' }).getByRole('option', { selected: true });
  readonly flows = this.frame.getByRole('listbox', { name: 'Flows' }).getByRole('option');
  readonly hop = this.frame.getByRole('complementary', { name: 'Hop' });
  readonly summary = this.frame.getByRole('status', { name: 'Summary' });

  async follow(text: string) {
    // A window's first webview is slow to load.
    await expect(this.search).toBeVisible({ timeout: 60_000 });
    await this.search.fill(text);
    await this.search.press('Enter');
  }
}

/** An order of three hops, which ends waiting in `shipping`. Its payment is rolled back once, and ships from another session. */
export async function placeOrder(java: JavaClients, url: string, order: string) {
  const body = JSON.stringify({ id: order, item: 'green tea', quantity: 2 });
  const correlation = `JMSCorrelationID='${order}'`;
  const shop = await java.connect(url, 'shop');
  const orders = await java.connect(url, 'orders', 'SESSION_TRANSACTED');
  const payments = await java.connect(url, 'payments', 'SESSION_TRANSACTED');
  await orders.consume('orders');
  await payments.consume('payments');
  await shop.send('orders', body, correlation);
  await orders.receive();
  await orders.send('payments', body, correlation);
  await orders.call('commit');
  await payments.receive();
  await payments.call('rollback');
  await payments.receive();
  await shop.send('shipping', body, correlation);
  await payments.call('commit');
  for (const client of [shop, orders, payments]) await client.call('close');
}
