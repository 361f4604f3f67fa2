// The pages with lifelike messages. Every theme is left in test-results/screenshots, and the dark one goes to the docs.
import { encodeBody } from '../../src/jms/body.ts';
import { startExampleConsumer } from '../support/examples.ts';
import { Browser, Editor, message, Peer, prepare, SERIALIZED_ORDER } from '../support/pages.ts';
import { expect, test, themes } from '../support/vscode/index.ts';
import { deadLetter, ITEMS, order, saveForDocs } from './support.ts';

test('the pages in every theme', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  await prepare(workbench);
  const peer = new Peer(workbench.ports.openWire);
  const application = await startExampleConsumer(workbench.brokerUrl, 'shipments', 600);
  const shoot = async (name: string) => {
    await page.mouse.move(0, 0);
    for (const theme of themes.toReversed()) {
      await workbench.setTheme(theme);
      await expect(workbench.webview().locator('body')).toContainClass(`vscode-${theme}`);
      await workbench.screenshot(`${name}-${theme}`);
      if (theme === 'dark') await saveForDocs(workbench, name);
    }
  };
  await peer.send(Array.from({ length: 1250 }, (_, n) => order(n)));
  await peer.hold('orders', 2, 'order-service');

  const browser = await Browser.open(workbench, 'orders');
  await browser.select('order-10403');
  await browser.button('Format JSON').click();
  await browser.button('Show region as a column').click();
  await browser.grid.focus();
  await shoot('browser');

  await browser.button('Edit and Resend').click();
  const editor = new Editor(workbench);
  await expect(editor.field('Body')).toBeVisible();
  await editor.button('Format JSON').click();
  await editor.button('Begin Transaction').click();
  await expect(editor.button('Commit')).toBeVisible();
  await editor.send();
  await shoot('editor');
  await editor.button('Roll Back').click();
  await expect(editor.result).toContainText('Rolled back');
  await expect(workbench.tree.row('orders')).not.toContainText('uncommitted');
  await workbench.tree.inlineAction('Transaction 1', 'Close Session');
  await workbench.tab('Send to orders').click({ button: 'middle' });

  const letters = Array.from({ length: 9 }, (_, n) => deadLetter(n));
  await peer.send(letters.with(8, { ...letters[8]!, ...encodeBody({ type: 'object', bytes: SERIALIZED_ORDER }) }));
  const dead = await Browser.open(workbench, 'ActiveMQ.DLQ');
  await dead.select('10405');
  await dead.select('invoices', 'Shift');
  await expect(dead.body).toContainText('com.example.Order');
  await shoot('dead-letters');
  await workbench.tree.row('Findings').locator('.monaco-tl-twistie').click();

  const live = await Browser.open(workbench, 'topic://prices', 'JMS: Watch Live');
  await live.button('Depth and Rates').click();
  await expect(live.frame.getByText('Watching for messages')).toBeVisible();

  for (let n = 0; n < 40; n++) {
    const body = JSON.stringify({ item: ITEMS[n % 7], price: (400 + ((n * 37) % 300)) / 100 });
    await peer.send([message('topic://prices', body, {}, { type: 'PriceChanged', persistent: false })]);
    await expect(live.count).toContainText(`${n + 1} message`);
  }
  await live.select('Oolong","price":6.43');
  await shoot('live');
  await application.kill();
  await peer.messaging.close();
});
