// Flows of 3 and of 60 hops from real Java clients. The example application's flow goes to the docs.
import { startOrderFlow } from '../support/examples.ts';
import { FlowPage, placeOrder } from '../support/flow-page.ts';
import { type JavaClients, startJavaClients } from '../support/java-clients.ts';
import { prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { saveForDocs } from './support.ts';

const REGIONS = ['north', 'south', 'east', 'west', 'islands', 'abroad'];
const STAGES = ['picking', 'packing', 'weighing', 'labels', 'customs', 'loading', 'transit', 'depot', 'delivery'];

/** One order that a virtual topic hands to six regions, each with up to nine further stages. */
async function fanOut(java: JavaClients, url: string) {
  const worker = await java.connect(url, 'warehouse', 'SESSION_TRANSACTED');
  const pass = async (from: string, to: string) => {
    await worker.consume(from);
    await worker.receive();
    await worker.send(to, 'pallet 77');
    await worker.call('commit');
    await worker.call('close-consumer');
  };
  for (const region of REGIONS) {
    await worker.consume(`Consumer.${region}.VirtualTopic.Pallets`);
    await worker.call('close-consumer');
  }
  await worker.send('pallets', 'pallet 77');
  await worker.call('commit');
  await pass('pallets', 'topic://VirtualTopic.Pallets');
  for (const region of REGIONS) {
    const queues = [`Consumer.${region}.VirtualTopic.Pallets`, ...STAGES.map((stage) => `${region}.${stage}`)];
    if (region === 'east') queues.length -= 3;
    for (const [index, to] of queues.slice(1).entries()) await pass(queues[index]!, to);
    if (region === 'east') continue;
    await worker.consume(queues.at(-1)!);
    await worker.receive();
    await worker.call('commit');
  }
  const failing = await java.connect(`${url}?jms.redeliveryPolicy.maximumRedeliveries=1`, 'carrier');
  await failing.consume('east.loading');
  await failing.call('fail');
}

test('flows in the light and dark themes', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  await prepare(workbench);
  const java = await startJavaClients();
  await placeOrder(java, workbench.brokerUrl, 'order-1001');
  await placeOrder(java, workbench.brokerUrl, 'order-1002');
  await fanOut(java, workbench.brokerUrl);
  await workbench.runCommand('JMS: Follow a Message');
  const flow = new FlowPage(workbench);

  for (const theme of ['dark', 'light'] as const) {
    await workbench.setTheme(theme);
    await flow.follow('order-1002');
    await expect(flow.frame.locator('body')).toContainClass(`vscode-${theme}`);
    await expect(flow.hops).toHaveCount(3);
    await expect(flow.body).toContainText('order-1002');
    await workbench.screenshot(`flow-3-${theme}`);

    await flow.follow('pallet 77');
    await expect(flow.hops).toHaveCount(60);
    await expect(flow.body).toContainText('pallet 77');
    await workbench.screenshot(`flow-60-${theme}`);
    await flow.button('Close Hop').click();
    await flow.button('Fit').click();
    await workbench.screenshot(`flow-60-whole-${theme}`);
  }
  await flow.follow('green tea');
  await flow.flows.last().click();
  await expect(flow.body).toContainText('order-1001');
  await workbench.screenshot('flow-several');
  await page.setViewportSize({ width: 1000, height: 800 });
  await expect(flow.selected).toBeVisible();
  await workbench.screenshot('flow-narrow');
  await java.stop();
});

test("the example application's order, sent to a misspelled queue", async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1600, height: 600 });
  await prepare(workbench);
  await workbench.setTheme('dark');
  const application = await startOrderFlow(workbench.brokerUrl, ['misspelled-queue']);
  await workbench.runCommand('JMS: Follow a Message');
  const flow = new FlowPage(workbench);
  await workbench.runCommand('View: Toggle Primary Side Bar Visibility');
  await flow.follow('order-1003');
  await expect(flow.hops.filter({ hasText: 'receipts' })).toContainText('consumed');
  await flow.hops.filter({ hasText: 'shiping' }).click();
  await expect(flow.value('JMSDestination')).toContainText('shiping');
  await page.mouse.move(0, 0);
  await saveForDocs(workbench, 'flow');
  await application.kill();
});
