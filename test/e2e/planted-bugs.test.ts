// The sidebar and the flow page on examples/order-flow.
import { type Bug, startOrderFlow } from '../support/examples.ts';
import { FlowPage } from '../support/flow-page.ts';
import { prepare } from '../support/pages.ts';
import { NAMED_WITHIN_MS, PLANTED_BUGS } from '../support/planted-bugs.ts';
import type { Program } from '../support/program.ts';
import { expect, test, type Workbench } from '../support/vscode/index.ts';

let application: Program | undefined;

test.beforeEach(async ({ workbench, page }) => {
  // Only the rows in view exist, and these tests need many.
  await page.setViewportSize({ width: 1440, height: 2000 });
  await prepare(workbench);
});
test.afterEach(() => application?.kill());

/** Runs the application with these bugs, and expects a row for each. */
async function expectCauses(workbench: Workbench, bugs: Bug[]) {
  const { tree } = workbench;
  application = await startOrderFlow(workbench.brokerUrl, bugs);
  const rowOf = (bug: Bug) => tree.row(PLANTED_BUGS[bug].title);
  await Promise.all(
    bugs.map(async (bug) => {
      await expect
        .poll(() => application!.output, { intervals: [100], timeout: 60_000 })
        .toMatch(PLANTED_BUGS[bug].madeBy);
      await expect(rowOf(bug)).toBeVisible({ timeout: NAMED_WITHIN_MS });
    }),
  );

  // What can be read of a finding is its title and the lines below it, which the sidebar cuts at about 34 characters.
  for (const bug of bugs) {
    await tree.expand(rowOf(bug));
    const readable = () =>
      rowOf(bug).evaluate((row) => {
        const at = (offset: number) =>
          row.parentElement!.querySelector(`[data-index="${Number(row.dataset.index) + offset}"]`);
        const lines = [row.querySelector('.label-name')!.textContent];
        while (at(lines.length)?.ariaLabel?.startsWith('Cause')) lines.push(at(lines.length)!.textContent.slice(0, 34));
        return lines.join(' ');
      });
    for (const words of PLANTED_BUGS[bug].cause) await expect.poll(readable, bug).toMatch(words);
  }
}

// A wrong name stops the orders there and hides the bugs behind it, so two of them get a run of their own.
const WRONG_NAMES: Bug[] = ['misspelled-queue', 'virtual-topic-as-queue'];

test('seven causes are named at once, the application is one row, and an order is followed', async ({ workbench }) => {
  const { tree } = workbench;
  await expectCauses(
    workbench,
    (Object.keys(PLANTED_BUGS) as Bug[]).filter((bug) => !WRONG_NAMES.includes(bug)),
  );
  await expect(tree.row('Findings')).toHaveText(/^Findings\s*7$/);
  await tree.row('Findings').locator('.monaco-tl-twistie').click();
  await expect(tree.row('Applications')).toHaveText(/^Applications\s*1$/);
  await expect(tree.row('OrderFlowApplication').filter({ hasText: `pid ${application!.pid}` })).toContainText(
    '8 connections',
  );

  await workbench.runCommand('JMS: Follow a Message');
  const flow = new FlowPage(workbench);
  await flow.follow('order-1002');
  const hopCounts = {
    orders: 1,
    stock: 1,
    'temporary queue': 1,
    payments: 1,
    shipping: 2,
    receipts: 1,
    'VirtualTopic.Orders': 1,
    'tracking › subscriber': 6,
  };
  for (const [place, count] of Object.entries(hopCounts)) {
    await expect(flow.hops.filter({ has: flow.frame.getByText(place, { exact: true }) }), place).toHaveCount(count);
  }
  await workbench.screenshot('planted-bugs');
});

test('a misspelled queue and a queue named like a virtual topic are named', async ({ workbench }) => {
  await expectCauses(workbench, WRONG_NAMES);
  await workbench.screenshot('planted-wrong-names');
});
