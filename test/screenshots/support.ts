import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/root.ts';
import { queue } from '../../src/jms/destination.ts';
import { int, long, string } from '../../src/jms/values.ts';
import { message } from '../support/pages.ts';
import { expect, type Workbench } from '../support/vscode/index.ts';

export const ITEMS = ['Earl Grey', 'Sencha', 'Rooibos', 'Assam', 'Oolong', 'Chamomile', 'Darjeeling'];
const REGIONS = ['EU', 'US', 'APAC'];

/** Writes docs/images/NAME.png, once the status bar has no passing remark. */
export async function saveForDocs({ page, statusBar }: Workbench, name: string) {
  await expect(statusBar.locator('.codicon-check')).toHaveCount(0);
  // Only VS Code in a browser shows the keyboard's layout.
  const style = '[id="status.workbench.keyboardLayout"] { display: none !important }';
  await page.screenshot({ path: path.join(root, 'docs/images', `${name}.png`), style });
}

export function order(n: number, to = 'orders') {
  const lines = [{ item: ITEMS[n % 7], quantity: 1 + (n % 4), price: 4.5 + (n % 5) }];
  const body = JSON.stringify({ id: 10_400 + n, customer: n % 2 ? "O'Brien" : 'Tanaka', express: n % 3 === 0, lines });
  const properties = { region: string(REGIONS[n % 3]), items: int(1 + (n % 4)), accountId: long(9007199254740993n) };
  const type = n % 5 === 4 ? 'OrderCancelled' : 'OrderPlaced';
  const usual = { type, correlationId: `order-${10_400 + n}`, priority: n % 3 === 0 ? 7 : 4, persistent: n !== 5 };
  return message(to, body, properties, usual);
}

export function deadLetter(n: number) {
  const [origin, currency, thrown] =
    n % 9 === 8
      ? ['invoices', 'EUR', `java.lang.NullPointerException: Cannot invoke "Address.zip()" because "address" is null`]
      : n % 4 === 3
        ? ['shipping', 'USD', 'java.net.SocketTimeoutException: Read timed out']
        : ['payments', 'EURO', `shop.CurrencyException: order ORD-${10_400 + n} has no rate`];
  const cause = `java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:RedeliveryPolicy {}, cause:${thrown}`;
  const body = JSON.stringify({ id: 10_400 + n, total: 4.5 * (1 + (n % 23)), currency });
  return message(
    'ActiveMQ.DLQ',
    body,
    { dlqDeliveryFailureCause: string(cause) },
    { originalDestination: queue(origin) },
  );
}

/** The sources of examples/order-flow, as a workspace's files. */
export function orderFlowFiles(): Record<string, string> {
  const cwd = path.join(root, 'examples');
  const sources = globSync(['order-flow/pom.xml', 'order-flow/src/**/*.{java,properties}'], { cwd });
  return Object.fromEntries(sources.map((file) => [file, readFileSync(path.join(cwd, file), 'utf8')]));
}
