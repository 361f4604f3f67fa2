// Dead letters of three causes, with a patch for the most frequent.
import { prepare, Viewer } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { deadLetter, saveForDocs } from './support.ts';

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
