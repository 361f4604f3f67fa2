import { Timeline } from '../support/debugger.ts';
import { FlowPage } from '../support/flow-page.ts';
import { prepare } from '../support/pages.ts';
import { startShop } from '../support/spring-add-on.ts';
import { expect, test } from '../support/vscode/index.ts';

test("a listener and its exception show in the sidebar, the flow and the message's history", async ({
  workbench,
  page,
}) => {
  test.setTimeout(600_000);
  // Only the sidebar's rows in view exist.
  await page.setViewportSize({ width: 1440, height: 2000 });
  const { violations } = await prepare(workbench);
  const { tree } = workbench;
  const shop = await startShop('boot-4');
  try {
    await shop.start('activemq', workbench.brokerUrl);
    await expect(tree.row(/^web-shop/)).toBeVisible({ timeout: 60_000 });
    await tree.expand(tree.row(/^web-shop/));
    await expect(tree.row('queue://public.mail')).toContainText('Listeners.mail', { timeout: 60_000 });
    const id = await shop.ask('send public.mail bad');
    await expect(tree.row(/^Listener threw and lost a message/)).toBeVisible({ timeout: 60_000 });

    await workbench.runCommand('JMS: Follow a Message');
    const flow = new FlowPage(workbench);
    await flow.follow(id);
    await expect(flow.hops).toHaveText([/lost by web-shop.*Listeners\.mail.*no card for <b>Zoë<\/b>/]);
    await expect(flow.hop.getByRole('group', { name: 'Stack trace' }).last()).toContainText('at shop.Shop.work(');

    await flow.button('History').click();
    const timeline = await new Timeline(workbench).loaded();
    await expect(timeline.history).toContainText(/Listeners\.mail threw.*at shop\.Shop\.work\(.*It is gone/s);
    expect(violations).toEqual([]);
  } finally {
    await shop.kill();
  }
});
