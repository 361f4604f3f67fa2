// Dead letters of three causes, with a patch for the most frequent.
import { queue } from '../../src/jms/destination.ts';
import { string } from '../../src/jms/values.ts';
import { message, prepare, Viewer } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { saveForDocs } from './support.ts';

function deadLetter(n: number) {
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

test('dead letters in groups', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 800 });
  const { peer } = await prepare(workbench);
  await workbench.setTheme('dark');
  await peer.send(Array.from({ length: 1873 }, (_, n) => deadLetter(n)));
  await workbench.runCommand('View: Close Primary Side Bar');
  await workbench.runCommand('JMS: Group Dead Letters');
  const groups = new Viewer(workbench);
  await groups.frame.locator('.group > button', { hasText: 'CurrencyException' }).click({ timeout: 60_000 });
  await groups.button('Add Patch').click();
  await groups.field('Name').fill('currency');
  await groups.field('Value').fill('EUR');
  await expect(groups.frame.getByRole('region', { name: 'Preview' })).toContainText('"EURO" → "EUR"');
  await page.mouse.move(0, 0);
  await saveForDocs(workbench, 'dead-letter-groups');
});
