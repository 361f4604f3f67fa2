import { runExampleProducer, startExampleConsumer } from '../support/examples.ts';
import { expect, test, type Workbench } from '../support/vscode';

test.use({ shareWindow: true });

/** Each test can run alone, so each makes sure of the broker. */
test.beforeEach(async ({ workbench }) => {
  await workbench.openSideBar();
  if (await workbench.tree.row('Queues').isVisible()) return;
  await expect(workbench.tree.sideBar).toContainText('Start a broker that your JMS application can use');
  await workbench.screenshot('explorer-welcome');
  await workbench.tree.sideBar.locator('.welcome-view').getByRole('button', { name: 'Start Broker' }).click();
  await expect(workbench.tree.row('Queues')).toBeVisible();
});

async function createQueue({ tree, quickInput }: Workbench, name: string) {
  await tree.inlineAction('Queues', 'Create Queue');
  await quickInput.enter(name, 'The name of the queue');
  await expect(tree.row(name)).toBeVisible();
}

test('a Java program sends, and a transaction by hand rolls back and commits', async ({ workbench }) => {
  const { tree } = workbench;
  await expect(workbench.statusItem(`JMS :${workbench.ports.openWire}`)).toBeVisible();
  await tree.row('Copy Spring property').click();
  await expect.poll(() => workbench.clipboard()).toBe(`spring.activemq.broker-url=${workbench.brokerUrl}`);
  await tree.row('Copy URL').click();
  await expect.poll(() => workbench.clipboard()).toBe(workbench.brokerUrl);
  await workbench.screenshot('explorer-started');

  await runExampleProducer(workbench.brokerUrl);
  const orders = tree.row('orders');
  await expect(orders).toContainText('5 pending · 0 consumers');
  await expect(tree.secondLine('orders')).toHaveText('5 enqueued · 0 dequeued');
  await expect(tree.row('No application has connected yet')).toBeHidden();

  await orders.click();
  await expect(workbench.webview().getByText('{"id":5,"item":"rooibos"}')).toBeVisible();
  await workbench.screenshot('explorer-browse');

  await workbench.runCommand('JMS: Begin Transaction');
  await expect(workbench.statusItem('Transaction 1: empty')).toBeVisible();
  await tree.inlineAction(orders, 'Receive Message');
  const first = tree.row('{"id":1,"item":"tea"}');
  await expect(first).toBeVisible();
  await expect(workbench.statusItem('Transaction 1: 1 received')).toBeVisible();
  await expect(orders).toContainText('5 pending · 1 consumer');
  await expect(tree.row('Open Transactions')).toHaveText(/^Open Transactions\s*1$/);

  await tree.inlineAction('Transaction 1', 'Roll Back');
  await expect(
    workbench.statusItem('Rolled back Transaction 1 on Embedded Broker. 1 message given back'),
  ).toBeVisible();
  await expect(first).toBeHidden();

  await workbench.runCommand('JMS: Receive Message');
  await workbench.quickInput.pick('orders');
  await expect(first).toContainText('delivery 2');
  await workbench.screenshot('explorer-transaction');

  await workbench.statusItem('Transaction 1: 1 received').click();
  await workbench.quickInput.pick('Commit');
  await expect(workbench.statusItem('Committed 1 receive in Transaction 1 on Embedded Broker')).toBeVisible();
  await expect(orders).toContainText('4 pending · 0 consumers');
  await expect(tree.secondLine('orders')).toHaveText('5 enqueued · 1 dequeued');
  await expect(orders).toHaveAttribute('aria-selected', 'true');

  await tree.inlineAction('Transaction 1', 'Close Session');
  await expect(workbench.statusItem(/Transaction 1: /)).toBeHidden();
  await workbench.runCommand('View: Close All Editors');
});

test('Applications lists a program and its consumer until it goes', async ({ workbench }) => {
  const { tree } = workbench;
  const consumer = await startExampleConsumer(workbench.brokerUrl, 'work', 600);
  try {
    await tree.expand('Consumer');
    await expect(tree.row('queue://work')).toContainText('consumer · holds 0 · prefetch 1,000');
    await workbench.screenshot('explorer-clients');

    await tree.contextAction('work', 'Delete Destination');
    await expect(workbench.toast('queue://work is in use by the application')).toBeVisible();
  } finally {
    await consumer.kill();
  }
  await expect(tree.row('Consumer')).toBeHidden();
});

test('purging asks first and says how many, for one queue or several', async ({ workbench }) => {
  const { tree, dialog, quickInput } = workbench;
  for (const [name, copies] of Object.entries({ 'purge.a': 1, 'purge.b': 2, 'purge.c': 3 })) {
    await runExampleProducer(workbench.brokerUrl, name, copies);
  }
  await tree.viewAction('Filter Destinations');
  await quickInput.enter('PURGE', /whose names hold/);
  await expect(tree.row('Queues')).toContainText(/3( of \d+)?$/);
  await expect(tree.row('orders')).toBeHidden();

  await tree.contextMenu('purge.c');
  await workbench.screenshot('explorer-menu');
  await workbench.page.keyboard.press('Escape');
  await tree.contextAction('purge.c', 'Purge');
  await expect(dialog.box).toContainText('Purge purge.c on Embedded Broker?');
  await expect(dialog.box).toContainText('This deletes 3 messages.');
  await workbench.screenshot('explorer-purge');
  await dialog.choose('Cancel');

  await tree.row('purge.a').click({ modifiers: ['ControlOrMeta'] });
  await tree.row('purge.b').click({ modifiers: ['ControlOrMeta'] });
  await tree.contextAction('purge.b', 'Purge');
  await expect(dialog.box).toContainText('Purge purge.a and purge.b on Embedded Broker?');
  await dialog.choose('Purge');
  await expect(workbench.toast('Purged 3 messages from 2 queues')).toBeVisible();
  await expect(tree.row('purge.b')).toContainText('0 pending');
  await expect(tree.row('purge.c')).toContainText('3 pending');

  await workbench.runCommand('JMS: Purge Queues');
  await quickInput.pick('purge.c');
  await expect(quickInput.row('purge.a')).toBeHidden();
  await quickInput.widget.getByRole('button', { name: 'OK' }).click();
  await dialog.choose('Purge');
  await expect(tree.row('purge.c')).toContainText('0 pending');
  await tree.viewAction('Clear Filter');
});

test('odd names are shown literally, browsed and deleted', async ({ workbench }) => {
  test.slow();
  const { tree, dialog, quickInput } = workbench;
  for (const name of ['<u>x</u>', 'a:b', '$(zap)', '订单', '[a](command:jms.stopBroker)']) {
    await createQueue(workbench, name);
    await workbench.runCommand('JMS: Send Text');
    await quickInput.pick(new RegExp(`^${[...name].map(RegExp.escape).join('\u200b?')}$`));
    await quickInput.enter(`body of ${name}`, /outside any transaction/);
    await expect(workbench.statusItem(`Sent 1 message to queue://${name} on Embedded Broker`)).toBeVisible();

    await tree.row(name).click();
    await expect(workbench.tab(name)).toBeVisible();
    await expect(workbench.webview().getByText(`body of ${name}`).first()).toBeVisible();
    if (name === '$(zap)') await workbench.screenshot('explorer-odd-name');

    if (name.includes('(')) {
      await tree.contextAction(name, 'Purge');
      await dialog.choose('Purge');
      await expect(workbench.toast(`Purged 1 message from queue ${name} on`)).toBeVisible();
    }
    await tree.contextAction(name, 'Delete Destination');
    await expect(dialog.box).toContainText(`Delete queue://${name} on Embedded Broker?`);
    await dialog.choose('Delete');
    await expect(tree.row(name)).toBeHidden();
    await workbench.tab(name).click({ button: 'middle' });
  }
});

test('a name that is not one queue is refused as it is typed', async ({ workbench }) => {
  const { tree, quickInput } = workbench;
  await tree.inlineAction('Queues', 'Create Queue');
  for (const [name, problem] of [
    ['a,b', 'has a comma'],
    ['TMP.*', 'has a wildcard'],
    ['topic://a', 'is not a queue'],
  ]) {
    await quickInput.enter(name);
    await expect(quickInput.message).toContainText(problem);
  }
  await quickInput.cancel();
});

test('a durable subscriber goes offline, collects a backlog, and is removed', async ({ workbench }) => {
  const { tree, dialog, quickInput } = workbench;
  await workbench.runCommand('JMS: Subscribe Durably');
  await quickInput.enter('$(tag)prices', /Pick a topic/);
  await quickInput.enter('audit', /The name of the subscription/);
  const [subscription, subscriber] = ['client jms-workbench-audit', 'received'].map((text) =>
    tree.row('audit').filter({ hasText: text }),
  );
  await tree.inlineAction(subscriber, 'Take Subscriber Offline');
  await expect(subscriber).toContainText('offline');
  await tree.contextAction('$(tag)prices', 'Send Text');
  await quickInput.enter('tea 3.20', /outside any transaction/);
  await expect(subscription).toContainText('offline · 1 pending · client jms-workbench-audit · topic://$(tag)prices');
  await subscription.hover();
  await expect(workbench.page.locator('.monaco-hover')).toContainText('Topic: $(tag)prices');
  await workbench.screenshot('explorer-durable');

  await tree.contextAction(subscriber, 'Unsubscribe');
  await expect(dialog.box).toContainText('This deletes 1 message.');
  await dialog.choose('Unsubscribe');
  await expect(tree.row('audit')).toHaveCount(0);
});

test('a forwarding rule says first that it removes messages, then shows its count and state', async ({ workbench }) => {
  const { tree, dialog, quickInput } = workbench;
  const forward = async (from: string, to: string, selector: string) => {
    await tree.contextAction(from, 'Forward Messages');
    await quickInput.enter(`queue://${to}`, 'Forward To on Embedded Broker');
    await quickInput.enter(selector, /A JMS selector/);
  };
  await runExampleProducer(workbench.brokerUrl, 'all');
  await forward('all', 'eu', "region = 'EU'");
  await expect(dialog.box).toContainText(
    'Move messages from queue all on Embedded Broker to queue eu on Embedded Broker?',
  );
  await expect(dialog.box).toContainText('are removed from it');
  await expect(tree.row('all')).toContainText('5 pending');
  await dialog.choose('Move Messages');
  const rule = tree.row('all → eu');
  await expect(rule).toContainText('running · 3 moved');
  await expect(tree.row('all')).toContainText('2 pending');
  await expect(workbench.statusItem('Forwarding: 3 messages')).toBeVisible();
  await workbench.screenshot('explorer-forwarding');

  await forward('eu', 'all', '');
  await expect(workbench.toast('This rule would make a loop')).toBeVisible();

  await tree.inlineAction(rule, 'Stop Forwarding');
  await expect(rule).toContainText('stopped · 3 moved');
  await tree.inlineAction(rule, 'Resume Forwarding');
  await dialog.choose('Move Messages');
  await expect(rule).toContainText('running · 3 moved');
  await tree.inlineAction(rule, 'Remove Forwarding Rule');
  await expect(rule).toBeHidden();
  await expect(workbench.statusItem('Forwarding:')).toBeHidden();
});

test('Reset Broker says what goes, and leaves an empty broker running', async ({ workbench }) => {
  const { tree, dialog } = workbench;
  await createQueue(workbench, 'doomed');
  await tree.contextAction('Embedded Broker', 'Reset Broker');
  await expect(dialog.box).toContainText(/This deletes \d+ messages?, \d+ destinations? and 0 durable subscriptions/);
  await dialog.choose('Reset');
  await expect(tree.row('Queues')).toHaveText(/^Queues\s*0$/);

  await tree.inlineAction('Embedded Broker', 'Stop Broker');
  await expect(workbench.statusItem('JMS stopped')).toBeVisible();
  await expect(tree.sideBar).toContainText('Start a broker that your JMS application can use');
});
