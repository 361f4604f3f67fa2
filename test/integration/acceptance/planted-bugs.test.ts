// The command line on examples/order-flow. Each test has an application and a broker of its own.
import { test, type TestContext, vi } from 'vitest';
import { cliPath, startBroker } from '../../support/broker.ts';
import { type Bug, startOrderFlow } from '../../support/examples.ts';
import { NAMED_WITHIN_MS, PLANTED_BUGS } from '../../support/planted-bugs.ts';
import { Program } from '../../support/program.ts';

vi.setConfig({ maxConcurrency: 10 });

async function start({ onTestFinished }: TestContext, bugs: Bug[]) {
  const broker = await startBroker();
  onTestFinished(() => broker.stop());
  const application = await startOrderFlow(broker.url, bugs);
  onTestFinished(() => application.kill());
  const cli = async (...words: string[]) => {
    const args = [cliPath, ...words, '--data', broker.dataFolder];
    return (await new Program('jms-workbench', process.execPath, args).finish()).join('\n');
  };
  return { application, cli };
}

test.concurrent.for(Object.keys(PLANTED_BUGS) as Bug[])('inspect names the cause of %s', async (bug, context) => {
  const { expect } = context;
  const { madeBy, kind, title, cause, change } = PLANTED_BUGS[bug];
  const { application, cli } = await start(context, [bug]);
  await application.nextLine(madeBy);
  await expect.poll(() => cli('inspect'), { timeout: NAMED_WITHIN_MS, interval: 1000 }).toContain(`[${kind}]`);

  const findings = async () => JSON.parse(await cli('inspect', '--json')).findings;
  const [finding, ...others] = await findings();
  expect(others).toEqual([]);
  expect(finding.title).toMatch(title);
  for (const words of cause) expect(`${finding.title} ${finding.happened}`).toMatch(words);
  expect(finding.change).toMatch(change);

  // People kill the application before they go and look.
  await application.kill();
  expect(await findings()).toContainEqual(expect.objectContaining({ kind, title: finding.title }));
});

test.concurrent("the application is one row, and an order's correlation id finds its whole flow", async (context) => {
  const { expect } = context;
  const { application, cli } = await start(context, []);
  await application.nextLine(/Archived order-1005/);

  const { applications } = JSON.parse(await cli('inspect', '--json'));
  expect(applications).toMatchObject([{ name: 'OrderFlowApplication', pid: application.pid, connections: 8 }]);

  const hops = async () => {
    const { chain } = JSON.parse(await cli('flow', 'order-1002', '--json')).flow;
    const place = ({ destination, subscription }) =>
      destination.kind === 'temp-queue' ? 'reply' : (subscription ?? destination.name);
    return chain.map((hop) => {
      const before = chain.find(({ id }) => id === hop.link?.from);
      return `${before ? `${place(before)} > ` : ''}${place(hop)}: ${hop.state}${', retried'.repeat(hop.retries)}`;
    });
  };
  await expect
    .poll(hops)
    .toEqual([
      'orders: consumed',
      'orders > stock: consumed',
      'stock > reply: consumed',
      'orders > payments: consumed, retried',
      'payments > shipping: rolled back',
      'payments > shipping: consumed',
      'shipping > tracking: copied',
      'tracking > subscriber: consumed',
      'payments > receipts: consumed',
      'orders > VirtualTopic.Orders: copied',
      'VirtualTopic.Orders > Consumer.billing.VirtualTopic.Orders: consumed',
    ]);
});
