import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runExampleProducer } from '../support/examples.ts';
import { type FullActiveMq, startFullActiveMq, startStockActiveMq } from '../support/servers.ts';
import { expect, test } from '../support/vscode';

let full: FullActiveMq;
let stock: Awaited<ReturnType<typeof startStockActiveMq>>;

test.beforeAll(async () => {
  [full, stock] = await Promise.all([startFullActiveMq(), startStockActiveMq()]);
  await runExampleProducer(stock.url);
});
test.afterAll(() => Promise.all([full?.stop(), stock?.stop()]));

test('a STOMP connection is added, used in a transaction, edited and removed', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ settings: { 'jms.broker.openWirePort': stock.port } });
  const { tree, quickInput, dialog } = workbench;
  const { user, password } = full.logins.admin;
  await workbench.openSideBar();
  await tree.sideBar.locator('.welcome-view').getByRole('button', { name: 'Add Connection' }).click();
  await expect(quickInput.row(stock.url)).toContainText("the embedded broker's port");
  await quickInput.input.fill('amqp://127.0.0.1');
  await expect(quickInput.row(stock.url)).toBeHidden();
  await quickInput.pick('Enter a URL…');
  await expect(quickInput.message).toContainText('The broker URL');
  await quickInput.input.press('Enter');
  await expect(quickInput.message).toContainText('amqp:// is not supported');
  await quickInput.enter(` ${full.stompUrl.toUpperCase()} `);
  await quickInput.enter(user, /needs a login/);
  await quickInput.enter('mistyped', /The password of admin/);
  await expect(workbench.toast('refused the login')).toBeVisible();
  await workbench.screenshot('connections-failed');
  await quickInput.pick('Login');
  await quickInput.enter(user, /The user name/);
  await quickInput.enter(password, /The password of admin/);
  await quickInput.pick('Try Again');
  await quickInput.enter('Staging', /A name for/);
  await expect(tree.row('Queues')).toBeVisible();
  await workbench.runCommand('Notifications: Clear All Notifications');

  await workbench.runCommand('JMS: Send Text');
  await quickInput.pick('Staging');
  await quickInput.input.fill('orders');
  await quickInput.pick('queue://orders');
  await quickInput.enter('first order', /outside any transaction/);
  const orders = tree.row('orders');
  await expect(orders).toContainText('1 pending · 0 consumers');
  await expect(tree.secondLine('orders')).toHaveText('1 enqueued · 0 dequeued');
  await orders.click();
  await expect(workbench.webview().getByText('first order').first()).toBeVisible();
  await workbench.screenshot('connections-browse');

  await tree.contextAction('Staging', 'Begin Transaction');
  await tree.inlineAction(orders, 'Receive Message');
  await expect(workbench.statusItem('Transaction 1: 1 received')).toBeVisible();
  await tree.inlineAction('Transaction 1', 'Roll Back');
  await expect(workbench.statusItem('Rolled back Transaction 1 on Staging')).toBeVisible();
  await expect(orders).toContainText('1 pending');
  await expect(tree.secondLine('orders')).toHaveText('1 enqueued · 0 dequeued');
  await tree.inlineAction(orders, 'Receive Message');
  await dialog.choose('Receive');
  await expect(workbench.statusItem('Transaction 1: 1 received')).toBeVisible();
  await tree.inlineAction('Transaction 1', 'Commit');
  await expect(orders).toContainText('0 pending');
  await expect(tree.secondLine('orders')).toHaveText('1 enqueued · 1 dequeued');

  // A new name asks nothing, and the session and the open tab go on.
  for (const [name, newName] of [
    ['Staging', 'Renamed'],
    ['Renamed', 'Staging'],
  ]) {
    await tree.contextAction(name, 'Edit Connection');
    await quickInput.pick('Name');
    await quickInput.enter(newName, /A name for/);
    await quickInput.pick('Save');
    await expect(tree.row('Transaction 1')).toContainText(newName);
    await expect(workbench.webview().getByText('has been removed')).toBeHidden();
  }

  await tree.contextAction('Staging', 'Edit Connection');
  await quickInput.pick('Jolokia');
  await quickInput.enter(full.jolokia.url.replace('//', '//admin:admin@'), /The URL of Jolokia/);
  await quickInput.pick('Access');
  await quickInput.pick('Read-only');
  await quickInput.pick('Test');
  await expect(workbench.toast(/Staging reaches ActiveMQ Classic 6.* over STOMP.*Jolokia/)).toBeVisible();
  await workbench.screenshot('connections-edit');
  await quickInput.pick('Save');
  await expect(dialog.box).toContainText('This closes 1 session');
  await dialog.choose('Save');
  await expect(tree.row('Staging')).toContainText('read-only');
  await expect(tree.row('Durable Subscriptions')).toContainText('0');

  // It comes back by itself, with the passwords it was given.
  await workbench.reload();
  await expect(orders).toContainText('0 pending');
  await expect(await tree.contextMenu(orders)).not.toContainText([/Send\b|Purge|Receive/]);
  await workbench.page.keyboard.press('Escape');
  expect(workbench.log()).not.toContain(password);

  await tree.contextAction('Staging', 'Remove Connection');
  await dialog.choose('Remove');
  await expect(tree.row('Staging')).toBeHidden();
});

test("a workspace's broker is offered, and its settings cannot borrow a password", async ({ openWorkbench }) => {
  const { user, password } = full.logins.admin;
  const team = { name: 'Team', url: full.url.replace('//', `//${user}:${password}@`) };
  const elsewhere = { name: 'Elsewhere', url: full.stompUrl, user };
  const workbench = await openWorkbench({
    files: {
      'src/main/resources/application-dev.yml': `spring.activemq.broker-url: \${MQ_URL:${stock.url}}`,
      '.vscode/settings.json': JSON.stringify({ 'jms.connections': [team, elsewhere] }),
    },
  });
  const { tree, quickInput } = workbench;
  await workbench.openSideBar();
  await expect(tree.row('Team')).toContainText('offline');
  // VS Code's first write to a settings file starts all its JSON extensions.
  await expect(workbench.toast('was moved from the settings')).toBeVisible({ timeout: 60_000 });
  const settings = () => readFileSync(path.join(workbench.workspace, '.vscode/settings.json'), 'utf8');
  expect(settings()).toContain(`"${full.url}"`);
  expect(settings()).not.toContain(password);
  // Escape would close a notification before it closes a question.
  await workbench.runCommand('Notifications: Clear All Notifications');
  await tree.inlineAction('Elsewhere', 'Connect');
  await expect(quickInput.message).toContainText(`The password of admin at ${full.stompUrl}`);
  // A refused password is asked for again, and is not kept for the next Connect.
  await quickInput.enter('mistyped', /The password of admin/);
  await expect(quickInput.message).toContainText('The login was refused');
  await quickInput.cancel();
  await expect(workbench.toast('refused the login')).toBeVisible();
  await workbench.runCommand('Notifications: Clear All Notifications');
  await tree.inlineAction('Elsewhere', 'Connect');
  await expect(quickInput.message).toContainText(`The password of admin at ${full.stompUrl}`);
  await quickInput.cancel();
  await tree.inlineAction('Team', 'Connect');
  await expect(tree.row('Queues')).toBeVisible();
  await tree.inlineAction('Team', 'Disconnect');
  await expect(tree.row('Queues')).toBeHidden();

  await tree.viewAction('Add Connection');
  await expect(quickInput.row(stock.url)).toContainText('profile dev');
  await workbench.screenshot('connections-suggestions');
  await quickInput.pick(stock.url);
  await quickInput.enter('Development', /A name for/);
  await expect(tree.row('orders')).toContainText('counts unknown');
  await tree.inlineAction('orders', 'Count by Browsing');
  await expect(tree.row('orders')).toContainText('5 counted at');
  await workbench.screenshot('connections-advisories');
  await tree.contextAction('Development', 'Begin Transaction');
  await expect(tree.row('Transaction 1')).toBeVisible();
  await workbench.updateSettings({ 'jms.connections': [{ name: 'Development', url: stock.url, readOnly: true }] });
  const postponed = workbench.toast('Development has new settings');
  await expect(postponed).toBeVisible();
  await workbench.screenshot('connections-postponed');
  await postponed.getByRole('button', { name: 'Apply Now' }).click();
  await expect(tree.row('Transaction 1')).toBeHidden();
  await expect(tree.row('Development')).toContainText('read-only');
  await tree.inlineAction('Development', 'Disconnect');

  await tree.viewAction('Add Connection');
  await quickInput.enter(`${full.sslUrl}?jms.userName=${user}&jms.password=${password}`, /The broker URL/);
  await expect(workbench.toast('is not trusted')).toBeVisible();
  await quickInput.pick('Trust store');
  await expect(quickInput.row('..')).toBeVisible();
  await quickInput.input.fill(full.certificates.trust.pkcs12);
  await expect(quickInput.row(/ca\.p12/)).toBeVisible();
  await quickInput.input.press('Enter');
  await quickInput.enter(full.certificates.password, /The password of .*ca\.p12/);
  await quickInput.pick('Expected server name');
  await quickInput.enter(full.certificates.serverName, /Through a tunnel/);
  await quickInput.pick('Try Again');
  await quickInput.enter('Production', /A name for/);
  await quickInput.pick('Read-only');
  await expect(tree.row('Production')).toContainText(`read-only · ${full.sslUrl}`);
  await expect(tree.row('Queues')).toBeVisible();
});

test('nothing connects by itself in an untrusted workspace', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({
    trusted: false,
    settings: { 'jms.connections': [{ name: 'Mine', url: stock.url }] },
    files: { '.vscode/settings.json': JSON.stringify({ 'jms.connections': [{ name: 'Theirs', url: stock.url }] }) },
  });
  const { tree } = workbench;
  await workbench.openSideBar();
  await tree.inlineAction('Mine', 'Connect');
  await expect(workbench.statusItem('Connected to Mine')).toBeVisible();
  await workbench.reload();
  // A command runs only after the connections have been loaded.
  await workbench.runCommand('JMS: Test Connection');
  await expect(workbench.toast('Mine reaches ActiveMQ Classic')).toBeVisible();
  await expect(tree.row('Mine')).toContainText('offline');
  await expect(tree.row('Theirs')).toBeHidden();
});

test('a refused Jolokia password is forgotten, and asked for again', async ({ openWorkbench }) => {
  const jolokia = { url: stock.jolokia.url, user: stock.jolokia.user };
  const workbench = await openWorkbench({
    settings: { 'jms.connections': [{ name: 'Stock', url: stock.url, jolokia }] },
  });
  const { tree, quickInput } = workbench;
  await workbench.openSideBar();
  await tree.inlineAction('Stock', 'Connect');
  await quickInput.enter('mistyped', /The password of/);
  await expect(quickInput.message).toContainText('Jolokia refused the login');
  await quickInput.cancel();
  await expect(workbench.toast('Stock is connected without Jolokia')).toBeVisible();
  await expect(tree.row('orders')).toContainText('counts unknown');
  await workbench.runCommand('Notifications: Clear All Notifications');

  await tree.inlineAction('Stock', 'Disconnect');
  await tree.inlineAction('Stock', 'Connect');
  await quickInput.enter('mistyped again', /^\s*The password of/);
  await quickInput.enter(stock.jolokia.password, /Jolokia refused the login/);
  await expect(tree.row('orders')).toContainText('5 pending');
});
