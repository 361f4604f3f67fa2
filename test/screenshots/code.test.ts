// The lenses on the example application while it runs, with its misspelled queue.
import { startOrderFlow } from '../support/examples.ts';
import { prepare } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';
import { orderFlowFiles, saveForDocs } from './support.ts';

/** The example's class as it behaves with that bug, without its switches. */
const PAYMENTS = `package orders;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;

class Payments {
    private JmsTemplate jms;

    @JmsListener(destination = "payments")
    void charge(Order order) {
        jms.convertAndSend("receipts", order, order::correlate);
        jms.convertAndSend("shiping", order, order::correlate);
    }
}
`;

test.use({
  files: { ...orderFlowFiles(), 'order-flow/src/main/java/orders/Payments.java': PAYMENTS },
  settings: { 'editor.minimap.enabled': false, 'editor.hover.above': false, 'editor.fontSize': 15 },
});

test('the code lenses', async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await prepare(workbench);
  await workbench.setTheme('dark');
  await workbench.tree.sideBar.getByRole('button', { name: 'Sessions Section' }).click();
  const application = await startOrderFlow(workbench.brokerUrl, ['misspelled-queue'], 12);
  try {
    await workbench.openFile('Payments.java');
    const lenses = page.locator('.codelens-decoration').filter({ visible: true });
    await expect(lenses.filter({ hasText: 'receipts' })).toContainText('12 enqueued', { timeout: 90_000 });
    await expect(lenses.filter({ hasText: 'shiping' })).toContainText('12 pending');
    await expect(workbench.tree.row('Findings')).toBeVisible();
    await page.locator('.view-line').getByText('"shiping"').hover();
    await expect(page.locator('.monaco-hover').filter({ hasText: 'Last message' })).toBeVisible();
    await saveForDocs(workbench, 'code');
  } finally {
    await application.kill();
  }
});
