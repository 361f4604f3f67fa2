// The timeline answering "why did the one I skipped go?" for a real Java client. The dark one goes to the docs.
import { skipOneAcknowledgement, Timeline } from '../support/debugger.ts';
import { prepare } from '../support/pages.ts';
import { separateJavaClients } from '../support/separate-java-clients.ts';
import { expect, test, themes } from '../support/vscode/index.ts';
import { saveForDocs } from './support.ts';

test('the timeline in every theme', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  await prepare(workbench);
  const java = separateJavaClients();
  await skipOneAcknowledgement(java, workbench.brokerUrl, 'orders');
  await expect(workbench.tree.secondLine('orders')).toContainText('6 dequeued');

  await workbench.runCommand('JMS: Show Timeline');
  const timeline = await new Timeline(workbench).loaded();
  await timeline.row('order 3', 'acknowledged').click();
  await expect(timeline.history).toContainText('together with 1 other');

  await page.mouse.move(0, 0);
  for (const theme of themes) {
    await workbench.setTheme(theme);
    await expect(timeline.frame.locator('body')).toContainClass(`vscode-${theme}`);
    await workbench.screenshot(`timeline-${theme}`);
    if (theme === 'dark') await saveForDocs(workbench, 'timeline');
  }
  await java.stop();

  await workbench.setTheme('light');
  for (const number of [2, 7, 13]) {
    await workbench.runCommand('View: Close All Editors');
    await expect(workbench.tab(/./)).toHaveCount(0);
    await workbench.runCommand('JMS: Run Experiment');
    await workbench.quickInput.input.fill(`${number}. `);
    await workbench.quickInput.pick(new RegExp(`^${number}\\. `));
    await expect(timeline.frame.getByRole('heading', { level: 1 })).toContainText(`${number}. `);
    await timeline.button('Run All').click();
    await expect(timeline.history).toBeVisible();
    await workbench.screenshot(`experiment-${number}`);
  }
});
