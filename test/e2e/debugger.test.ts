import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { skipOneAcknowledgement, Timeline } from '../support/debugger.ts';
import { type JavaClients, startJavaClients } from '../support/java-clients.ts';
import { separateJavaClients } from '../support/separate-java-clients.ts';
import { startExampleConsumer } from '../support/examples.ts';
import { compile, startJvm } from '../support/java.ts';
import { jarsOf } from '../support/maven.ts';
import { Editor, message, prepare, Viewer } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

test.use({ shareWindow: true });
test.describe.configure({ timeout: 240_000 });

let java: JavaClients;
const separate = separateJavaClients();
let prepared: Awaited<ReturnType<typeof prepare>>;

test.beforeEach(async ({ workbench, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  prepared = await prepare(workbench);
  java ??= await startJavaClients();
});
test.afterEach(() => expect(prepared?.violations).toEqual([]));
test.afterAll(() => Promise.all([java?.stop(), separate.stop()]));

test('the walkthrough writes a project that reaches this broker, and overwrites nothing', async ({
  workbench,
  page,
}) => {
  await workbench.runCommand('JMS: Get Started');
  await page.getByText('Get a Java program').click();
  await page.getByRole('button', { name: 'New Example Project' }).click();
  await workbench.quickInput.enter('my shop', /The name of a new folder/);
  await expect(workbench.toast(`my shop is ready, and connects to ${workbench.brokerUrl}`)).toBeVisible();
  await expect(workbench.tab('Producer.java')).toBeVisible();
  await workbench.screenshot('debugger-walkthrough');

  const project = path.join(workbench.workspace, 'my shop');
  expect(readFileSync(path.join(project, 'pom.xml'), 'utf8')).toBe(readFileSync('examples/pom.xml', 'utf8'));
  const classPath = await compile(path.join(project, 'src/main/java'), await jarsOf('examples'));
  expect(await startJvm(classPath, 'example.Producer', []).finish()).toHaveLength(5);
  await expect(workbench.tree.row('orders')).toContainText('5 pending');

  await workbench.runCommand('JMS: New Example Project');
  await workbench.quickInput.enter('my shop', /The name of a new folder/);
  await expect(workbench.quickInput.message).toContainText('my shop already exists');
  await workbench.quickInput.cancel();
  await workbench.runCommand('Notifications: Clear All Notifications');
});

test("a Java client's open transaction is shown, and rolled back from outside", async ({ workbench }) => {
  const { tree, dialog } = workbench;
  await prepared.peer.send([message('orders', 'tea')]);
  const billing = await java.connect(workbench.brokerUrl, 'billing', 'SESSION_TRANSACTED');
  await billing.consume('orders');
  expect((await billing.receive())?.text).toContain('tea');
  for (const text of ['invoice 1', 'invoice 2']) await billing.send('invoices', text);
  await expect(tree.row('invoices')).toContainText('0 pending · 2 uncommitted');
  // The application has a row of the same name.
  const transaction = tree.row('billing').filter({ hasText: /open <?\d/ });
  await expect(transaction).toContainText(/open <?\d+ (s|min) · 2 uncommitted · holds \d/);
  await expect(tree.row(/^Holds \d message/)).toContainText('of orders');
  await tree.row('invoice 2').click();
  await expect(new Viewer(workbench).body).toContainText('invoice 2', { timeout: 60_000 });
  await workbench.screenshot('debugger-transaction');

  await tree.inlineAction(transaction, 'Roll Back from Outside');
  await expect(dialog.box).toContainText('This discards 2 uncommitted sends');
  await dialog.choose('Roll Back');
  await expect(tree.row('invoices')).not.toContainText('uncommitted');
  await expect(transaction).toBeHidden();
  await expect(billing.call('commit')).rejects.toThrow(/^TransactionRolledBackException/);
  await billing.call('close');
});

test('a finding outlives its process, shows its cause, is no pop-up, and says what to change', async ({
  workbench,
  page,
}) => {
  const { tree } = workbench;
  const nameless = await separate.connect(workbench.brokerUrl, '');
  await nameless.send('topic://prices', '4.50');
  await expect(tree.row('Clients')).toBeVisible();
  await separate.stop();
  await expect(tree.row('Clients')).toBeHidden();
  const finding = tree.rows.filter({ has: page.locator('.codicon-lightbulb') }).filter({ hasText: 'prices' });
  await finding.click();
  await expect(tree.sideBar.getByRole('treeitem', { name: /^Cause, .*topic:\/\/prices/ }).first()).toBeVisible();
  await expect(tree.row('prices').locator('.codicon-warning')).toBeVisible();
  const timeline = await new Timeline(workbench).loaded();
  await expect(timeline.findings).toContainText(/topic:\/\/prices.*What to change: \w+/);
  await expect(timeline.history).toContainText('the topic had no subscriber');
  await expect(workbench.toast(/./)).toHaveCount(0);
  await workbench.screenshot('debugger-finding');

  const notice = timeline.findings.locator('.notice').filter({ hasText: 'topic://prices' });
  await timeline.field('Filter').fill('invoices');
  await expect(notice).toBeHidden();
  await timeline.field('Filter').fill('prices');
  await notice.getByRole('button', { name: 'Dismiss Finding' }).click();
  await expect(finding).toBeHidden();
  await expect(notice).toBeHidden();
});

test('an application is one row and one lane, and a rename reaches its past events and its next run', async ({
  workbench,
}) => {
  const { tree, quickInput } = workbench;
  const programs = [await startExampleConsumer(workbench.brokerUrl, 'labels', 600)];
  try {
    await prepared.peer.send([message('labels', 'label 1')]);
    await tree.contextAction('Consumer', 'Show Timeline');
    const timeline = await new Timeline(workbench).loaded();
    await expect(timeline.lanes).toHaveText(['labels', 'Consumer']);
    await expect(timeline.row('label 1', 'dispatched to Consumer')).toHaveCount(1);

    await tree.inlineAction('Consumer', 'Rename Application');
    await quickInput.enter('<b>printer $(zap)', /kept for its later runs/);
    await expect(timeline.lanes).toHaveText(['labels', '<b>printer $(zap)']);
    await expect(timeline.row('label 1', 'dispatched to <b>printer $(zap)')).toHaveCount(1);
    await expect(timeline.button('Remove the filter <b>printer $(zap)')).toBeVisible();

    await programs[0]!.kill();
    await expect(tree.row(/printer/)).toBeHidden();
    programs.push(await startExampleConsumer(workbench.brokerUrl, 'labels', 600));
    await expect(tree.row(/printer/)).toContainText(`pid ${programs[1]!.pid}`);
    await prepared.peer.send([message('labels', 'label 2')]);
    await expect(timeline.row('label 2', 'dispatched to <b>printer')).toHaveCount(1);
    await expect(timeline.lanes).toHaveCount(2);
    await workbench.screenshot('debugger-application');
  } finally {
    await Promise.all(programs.map((program) => program.kill()));
  }
});

test('a breakpoint holds a message to edit, step past, drop and release', async ({ workbench }) => {
  const { tree, quickInput, dialog } = workbench;
  const sorter = await java.connect(workbench.brokerUrl, 'sorter');
  const packer = await java.connect(workbench.brokerUrl, 'packer');
  await packer.consume('parcels');
  await workbench.runCommand('JMS: Add Breakpoint');
  await quickInput.pick('parcels');
  await quickInput.enter('', /A JMS selector/);
  await expect(workbench.statusItem('1 breakpoint')).toBeVisible();
  for (const number of [1, 2, 3, 4]) await sorter.send('parcels', `parcel ${number}`);
  await expect(tree.row('parcel 1')).toContainText('held in parcels · 3 behind it');
  await expect(workbench.statusItem('1 held · 1 breakpoint')).toBeVisible();

  await tree.inlineAction('parcel 1', 'Edit Held Message');
  const editor = new Editor(workbench);
  await editor.field('Body').fill('parcel 1, repacked');
  await workbench.screenshot('debugger-breakpoint');
  await editor.button('Apply and Release').click();
  expect((await packer.receive())?.text).toBe('parcel 1, repacked');
  await expect(workbench.tab('Held in parcels')).toBeHidden();

  await tree.inlineAction('parcel 2', 'Step to Next Message');
  expect((await packer.receive())?.text).toBe('parcel 2');
  await tree.inlineAction('parcel 3', 'Drop Held Message');
  await expect(dialog.box).toContainText('Drop 1 message from queue://parcels?');
  await dialog.choose('Drop');
  await expect(tree.row('parcel 4')).toBeVisible();

  await test.step('a paused queue waits, and one command clears everything', async () => {
    await workbench.runCommand('JMS: Pause Queue');
    await quickInput.pick('parcels');
    await expect(tree.row('parcels')).toContainText('paused');
    await workbench.statusItem('1 held · 1 breakpoint · 1 paused queue').click();
    await expect(quickInput.row('Resume: queue://parcels')).toBeVisible();
    await workbench.screenshot('debugger-menu');
    await quickInput.pick('Clear Breakpoints and Faults');
    expect((await packer.receive())?.text).toBe('parcel 4');
    await expect(workbench.statusItem('1 breakpoint')).toBeHidden();
    await expect(tree.row('Breakpoints and Faults')).toBeHidden();
  });
});

test('a fault fails a send whose message arrives all the same', async ({ workbench }) => {
  const { tree, quickInput } = workbench;
  const unlucky = await java.connect(workbench.brokerUrl, 'unlucky');
  const courier = await java.connect(workbench.brokerUrl, 'courier');
  await courier.consume('letters');
  await workbench.runCommand('JMS: Inject Fault');
  await expect(quickInput.row('Fail a send')).toBeVisible();
  await workbench.screenshot('debugger-faults');
  await quickInput.pick('Lose the reply to a send');
  await quickInput.pick('On a destination');
  await quickInput.pick('letters');
  await quickInput.pick('Once');
  await expect(workbench.statusItem('1 fault')).toBeVisible();
  await expect(tree.row(/^Lose the reply to a send.*queue:\/\/letters, once/)).toBeVisible();

  await expect(unlucky.send('letters', 'letter 1')).rejects.toThrow(/^\w+Exception: /);
  expect((await courier.receive())?.text).toBe('letter 1');
  await expect(workbench.statusItem('1 fault')).toBeHidden();
});

test('a stub answers a request, and shows in the sidebar until it is removed', async ({ workbench }) => {
  const { tree, quickInput } = workbench;
  await prepared.peer.send([{ ...message('stock', 'nails'), replyTo: { kind: 'queue', name: 'answers' } }]);
  await expect(tree.row('stock')).toContainText('1 pending');
  await workbench.runCommand('JMS: Add Stub');
  await quickInput.pick('stock');
  await quickInput.enter('', /A JMS selector/);
  await quickInput.pick('Reply at once');
  await quickInput.enter('${nope}', /The reply's text/);
  await expect(quickInput.message).toContainText('is no placeholder');
  await quickInput.enter('in stock: ${body}');
  const stub = tree.row('queue://stock');
  await expect(stub).toContainText('stub · 1 request · in stock: ${body}');
  await expect(tree.row('answers')).toContainText('1 pending');
  await workbench.screenshot('debugger-stub');
  await tree.inlineAction(stub, 'Remove Stub');
  await expect(stub).toBeHidden();
});

test('the timeline tells why a skipped message went, by keyboard, and shows text as text', async ({
  workbench,
  page,
}) => {
  const { shop, skipped } = await skipOneAcknowledgement(separate, workbench.brokerUrl, 'picks');
  await workbench.runCommand('JMS: Show Message History');
  await workbench.quickInput.enter(skipped, /The JMSMessageID/);
  const timeline = await new Timeline(workbench).loaded();
  await expect(timeline.history).toContainText('together with 1 other, by the acknowledgement of “order 4”');
  await expect(timeline.selected).toContainText(/order 3.*acknowledged/);
  await workbench.screenshot('debugger-timeline');

  await timeline.field('Filter').fill('picks');
  await expect(timeline.row('the broker started')).toHaveCount(0);
  await expect(timeline.lanes).toHaveText(['shop', 'picks', 'warehouse']);
  await timeline.tabTo(timeline.grid);
  await page.keyboard.press('ArrowLeft');
  await expect(timeline.selected).toContainText(/order 3.*dispatched/);
  await page.keyboard.press('ArrowUp');
  await expect(timeline.history).toContainText('order 2');
  await page.keyboard.press('Escape');
  await expect(timeline.history).toBeHidden();

  await test.step('paused, it stands still, and then catches up', async () => {
    const markup = '<img src=x onerror=alert(1)> $(zap)';
    await timeline.button('Pause').click();
    await expect(timeline.count).toContainText('paused');
    const before = await timeline.count.innerText();
    await shop.send('picks', markup);
    await expect(workbench.tree.secondLine('picks')).toContainText('7 enqueued');
    await expect(timeline.count).toHaveText(before);
    await timeline.button('Resume').click();
    await expect(timeline.row(markup, 'sent')).toHaveCount(1);
    await expect(timeline.row('order 6', 'acknowledged')).toHaveCount(1);
    await expect(timeline.frame.locator('img')).toHaveCount(0);
  });

  await test.step('thousands of events draw a screenful of rows, ending at the newest', async () => {
    await timeline.field('Filter').fill('flood');
    await expect(timeline.rows).toHaveCount(0);
    await prepared.peer.send(Array.from({ length: 3000 }, (_, index) => message('flood', `drop ${index}`)));
    await prepared.peer.send([message('flood', 'the last drop')]);
    await expect(timeline.row('the last drop').last()).toBeInViewport();
    await expect(timeline.count).toContainText(/\d,\d{3} events/);
    expect(await timeline.rows.count()).toBeLessThan(80);
  });

  await test.step("a message's history opens from the detail pane", async () => {
    await workbench.tree.row('picks').click();
    const browser = new Viewer(workbench);
    await browser.frame.getByRole('row').filter({ hasText: 'onerror' }).click();
    await browser.button('History').click();
    await expect(timeline.history).toContainText(/onerror.*held by warehouse/s);
  });

  await test.step('it keeps what it saw across a crash', async () => {
    await workbench.runCommand('JMS: Crash Broker');
    await workbench.dialog.choose('Crash Broker');
    await timeline.button('Close History').click();
    await expect(async () => {
      await timeline.grid.press('End');
      await expect(timeline.row('The broker restarted')).toBeVisible({ timeout: 1000 });
    }).toPass({ timeout: 60_000 });
    await expect(workbench.toast(/./)).toHaveCount(0);
    await workbench.screenshot('debugger-crash');
  });
});

test('an experiment runs on a scratch broker, which is gone afterwards', async ({ workbench, page }) => {
  // The window has a temporary folder of its own.
  const scratchFolders = () =>
    readdirSync(path.join(workbench.home, '../tmp')).filter((name) => name.startsWith('jms-workbench-experiment-'));
  const before = workbench.log();
  await workbench.runCommand('JMS: Run Experiment');
  await workbench.quickInput.pick(/^6\. /);
  const experiment = await new Timeline(workbench).loaded();
  const answer = experiment.frame.getByRole('status', { name: 'Answer' });
  await expect(answer).toHaveText('Why did the one I skipped go?');
  await workbench.screenshot('debugger-experiment-start');
  await experiment.tabTo(experiment.button('Run Step 1'));
  await page.keyboard.press('Enter');
  await expect(experiment.row('sent')).toHaveCount(6);
  await experiment.button('Run All').click();
  await expect(answer).toContainText("The 4th's acknowledgement covered the 3rd");
  await expect(experiment.frame.getByRole('img', { name: 'As expected', exact: true })).toHaveCount(5);
  await expect(experiment.history).toContainText(/order 3.*together with 1 other/s);
  await workbench.screenshot('debugger-experiment');
  expect(scratchFolders()).toEqual([]);
  expect(workbench.log().slice(before.length)).not.toContain('producer');

  await test.step('also when its tab is closed half way', async () => {
    await experiment.button('Next Experiment').click();
    await experiment.button('Run Step 1').click();
    await expect(experiment.button('Run Step 2')).toBeVisible();
    expect(scratchFolders()).toHaveLength(1);
    await workbench.runCommand('View: Close All Editors');
    await expect.poll(scratchFolders).toEqual([]);
  });
});
