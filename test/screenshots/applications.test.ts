// The sidebar and the timeline for a Spring application with two bugs.
import { Timeline } from '../support/debugger.ts';
import { startOrderFlow } from '../support/examples.ts';
import { prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { saveForDocs } from './support.ts';

test('an application and its findings', async ({ workbench, page }) => {
  const { tree } = workbench;
  await page.setViewportSize({ width: 1800, height: 900 });
  await prepare(workbench);
  const application = await startOrderFlow(workbench.brokerUrl, ['ships-twice', 'virtual-topic-as-queue']);
  try {
    await tree.sideBar.getByRole('button', { name: 'Sessions Section' }).click();
    await expect(tree.row('Findings')).toContainText('2', { timeout: 30_000 });
    for (const section of ['Queues', 'Topics', 'Open Transactions'])
      await tree.row(section).locator('.monaco-tl-twistie').click();
    await tree.expand(tree.row('OrderFlowApplication').filter({ hasText: 'pid' }));
    await tree.rows
      .filter({ has: page.locator('.codicon-lightbulb') })
      .first()
      .click();
    const timeline = await new Timeline(workbench).loaded();
    await expect(timeline.findings).toContainText('What to change');
    await expect(timeline.history).toContainText('It is waiting');
    await page.mouse.move(0, 0);
    await saveForDocs(workbench, 'applications');
  } finally {
    await application.kill();
  }
});
