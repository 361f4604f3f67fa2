// The sidebar of a broker in use, in the middle of a transaction by hand.
import { topic } from '../../src/jms/destination.ts';
import { startExampleConsumer } from '../support/examples.ts';
import { message, Peer, prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { order, saveForDocs } from './support.ts';

test('the sidebar', async ({ workbench, page }) => {
  const { tree, quickInput } = workbench;
  await page.setViewportSize({ width: 1440, height: 900 });
  await prepare(workbench);
  const { x, width } = (await tree.sideBar.boundingBox())!;
  await page.mouse.move(x + width + 2, 400);
  await page.mouse.down();
  await page.mouse.move(x + 500, 400);
  await page.mouse.up();

  const peer = new Peer(workbench.ports.openWire);
  const shipping = await startExampleConsumer(workbench.brokerUrl, 'shipments', 600);
  await peer.send(Array.from({ length: 48 }, (_, n) => order(n)));
  await peer.send(Array.from({ length: 128 }, () => message('shipments', '{}')));
  await peer.send([message('payments', '{}')]);
  const audit = await peer.messaging.openSession({ mode: 'auto', clientId: 'billing' });
  await audit.createConsumer({ destination: topic('prices'), subscriptionName: 'audit' });
  await audit.close();
  await peer.send(Array.from({ length: 12 }, () => message('topic://prices', '{}')));
  await tree.expand('Consumer');
  // The Sessions view needs less than its share of the height.
  const sessions = (await tree.sideBar.getByRole('button', { name: 'Sessions Section' }).boundingBox())!;
  await page.mouse.move(x + 200, sessions.y);
  await page.mouse.down();
  await page.mouse.move(x + 200, 690);
  await page.mouse.up();

  await workbench.runCommand('JMS: Begin Transaction');
  await expect(tree.row('Transaction 1')).toBeVisible();
  await tree.inlineAction('orders', 'Receive Message');
  await expect(workbench.statusItem('1 received')).toBeVisible();
  await tree.inlineAction('Transaction 1', 'Roll Back');
  await expect(workbench.statusItem('Transaction 1: empty')).toBeVisible();
  for (const count of [1, 2]) {
    await tree.inlineAction('orders', 'Receive Message');
    await expect(workbench.statusItem(`${count} received`)).toBeVisible();
  }
  await tree.contextAction('Transaction 1', 'Send Text');
  await quickInput.enter('queue://invoices', /or type a name/);
  await quickInput.enter('{"order":10400,"total":32.5}', /It joins Transaction 1/);
  await expect(tree.row('invoices')).toContainText('1 uncommitted');

  await workbench.runCommand('View: Close All Editors');
  await tree.row('orders').click();
  await workbench.webview().getByText('{"id":10403,').click();
  await expect(workbench.webview().getByRole('region', { name: 'Message', exact: true })).toContainText('order-10403');
  await workbench.webview().getByRole('button', { name: 'Format JSON' }).click();
  await tree.row('Transaction 1').hover({ position: { x: 5, y: 10 } });
  await saveForDocs(workbench, 'transaction');

  await shipping.kill();
  await peer.messaging.close();
});
