import { decodeBody } from '../../src/jms/body.ts';
import { queue } from '../../src/jms/destination.ts';
import { long, string } from '../../src/jms/values.ts';
import { message, prepare, Viewer, violationsIn } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

const body = (n: number, currency: string) => `{"id":900719925474099${n},"sum":1.10,"currency":"${currency}"}`;

function deadLetter(origin: string, text: string, thrown: string) {
  const cause = `java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:RedeliveryPolicy {}, cause:${thrown}`;
  const marks = { originalExpiration: long(0), dlqDeliveryFailureCause: string(cause) };
  return message('ActiveMQ.DLQ', text, marks, { originalDestination: queue(origin) });
}

test('3,000 dead letters are grouped, patched and retried, through a cancel, a closed tab and a lost broker', async ({
  workbench,
}) => {
  test.slow();
  const { peer } = await prepare(workbench);
  const badCurrency = (n: number) => `java.lang.RuntimeException: shop.CurrencyException: order ORD-${n} has no rate`;
  const letters = Array.from({ length: 3000 }, (_, n) => {
    if (n === 1) return deadLetter('payments', '<order/>', badCurrency(n));
    if (n % 3 === 0) return deadLetter('payments', body(n, 'EURO'), badCurrency(n));
    return deadLetter('shipping', body(n, 'USD'), 'null');
  });
  await peer.send(letters.slice(0, 1));
  const page = new Viewer(workbench);
  const groups = page.frame.locator('.group > button');
  const preview = page.frame.getByRole('region', { name: 'Preview' });
  const retry = page.button(/Retry [\d,]+ message/);
  const texts = async (name: string) => (await peer.browse(name)).map((each) => decodeBody(each).text);
  const startRetry = async () => {
    await expect(page.frame.locator('vscode-button.primary')).toHaveAttribute('aria-disabled', 'false');
    await retry.dblclick();
    await workbench.dialog.choose('Retry');
    await expect(page.result).toHaveText(/^Retried [\d,]+ of [\d,]+ messages…/);
  };

  await workbench.tree.contextAction(workbench.tree.row('ActiveMQ.DLQ'), 'Group Dead Letters');
  await expect(groups.first()).toHaveText('1All', { timeout: 60_000 });
  await page.button('Refresh').hover();
  await peer.send(letters.slice(1));
  await expect(page.frame.getByText('Now holds 3,000 messages')).toBeVisible();
  await expect(workbench.tree.row(/Consumer gave up on [\d,]+ messages/).first()).toBeVisible();
  await page.button('Refresh').click();
  await expect(groups).toHaveText([
    /^3,000All/,
    /^1,999No exception was sent/,
    /^1,001shop.CurrencyException: order # has no rate/,
  ]);
  await groups.nth(2).click();
  await page.button('Add Patch').click();
  await page.field('Name').fill('currency[');
  await expect(page.frame.locator('.notice')).toContainText('Write a field as');
  await retry.click({ force: true });
  await expect(page.result).toContainText('Write a field as');
  await page.button('Dismiss').click();
  await page.field('Name').fill('currency');
  await page.field('Value').fill('EUR');
  await expect(preview).toContainText('currency: "EURO" → "EUR"');
  await expect(preview).toContainText(/1 message will be left alone.ID:.*: Its body is not JSON/);
  for (const name of ['light', 'dark'] as const) {
    await workbench.setTheme(name);
    await workbench.screenshot(`dead-letter-groups-${name}`);
  }

  await preview.locator('.sample').first().click();
  await expect(workbench.page.locator('.monaco-diff-editor')).toContainText('"EUR"');
  await workbench.runCommand('View: Close Editor');

  await startRetry();
  await workbench.screenshot('dead-letter-retry');
  await page.button('Cancel').click();
  await expect(page.result).toContainText('Left untouched, since you cancelled');
  const retried = (await texts('payments')).length;
  await expect(page.result).toContainText(`Retried ${retried} of 1,001 messages`);

  await startRetry();
  await workbench.runCommand('View: Close All Editors');
  await expect(workbench.toast('Closing the tab stopped the retry')).toBeVisible();

  await workbench.runCommand('JMS: Browse Messages');
  await workbench.quickInput.pick('ActiveMQ.DLQ');
  await page.button('Group Dead Letters').click();
  await expect(workbench.tab(/Dead Letters in/)).toBeVisible();
  await workbench.runCommand('View: Close All Editors');
  await workbench.runCommand('JMS: Group Dead Letters');
  await page.tab('Body Field').click();
  await page.field('Name to group by').fill('currency');
  await groups.filter({ hasText: '"EURO"' }).click();
  await page.button('Add Patch').click();
  await page.field('Value').fill('EUR');
  await expect(preview).toContainText('currency: "EURO" → "EUR"');
  await startRetry();
  await workbench.runCommand('JMS: Stop Broker');
  await expect(page.result).toContainText('Left untouched after a failure');
  await workbench.screenshot('dead-letter-broker-lost');
  await workbench.runCommand('JMS: Start Broker');

  await page.field('Messages a second').fill('');
  await expect(page.frame.locator('vscode-button.primary')).toHaveAttribute('aria-disabled', 'false');
  await retry.click();
  await workbench.dialog.choose('Retry');
  await expect(page.result).toContainText(/^Retried \d+ messages on Embedded Broker.Patched \d+ of those/);
  await expect(groups).toHaveText([/^2,000All/, /^1,999"USD"/, /^1\(Its body is not JSON/]);
  await workbench.screenshot('dead-letter-done');
  expect(await texts('payments')).toEqual(Array.from({ length: 1000 }, (_, n) => body(3 * n, 'EUR')));
  expect(violationsIn(workbench)).toEqual([]);
});
