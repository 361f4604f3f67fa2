import { once } from 'node:events';
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, test, type Workbench } from '../support/vscode';

const controlFiles = ({ home }: Workbench) => globSync('**/broker.json', { cwd: home });
const controlFile = (workbench: Workbench) => path.join(workbench.home, controlFiles(workbench)[0]);
const running = (workbench: Workbench) => workbench.statusItem(/JMS :\d+/);

async function holdPort(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return { port: (server.address() as AddressInfo).port, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

test.describe('starting', () => {
  test.use({
    shareWindow: true,
    files: {
      '.vscode/settings.json': JSON.stringify({ 'jms.broker.listenAddress': '127.0.0.2' }),
    },
  });

  test.afterEach(async ({ workbench }) => {
    await workbench.runCommand('JMS: Stop Broker');
    await expect(workbench.statusItem('JMS stopped')).toBeVisible();
    await workbench.runCommand('Notifications: Clear All Notifications');
  });

  test('a command that needs the broker offers to start it, and the workspace cannot change its address', async ({
    workbench,
  }) => {
    expect(readdirSync(workbench.home)).toEqual([]);
    await expect(workbench.statusItem('JMS')).toBeHidden();
    await workbench.runCommand('JMS: Begin Transaction');
    await workbench.toast('The embedded broker is not running').getByRole('button', { name: 'Start Broker' }).click();
    await expect(workbench.statusItem('Transaction 1: empty')).toBeVisible();
    await expect.poll(() => workbench.log()).toContain(`The broker listens on ${workbench.brokerUrl}`);
    expect(workbench.log()).not.toContain('127.0.0.2');
  });

  test('a refused store is kept, and a fresh start is offered', async ({ workbench }) => {
    const folder = path.join(workbench.home, 'default');
    const content = 'This is not a database. '.repeat(100);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, 'store.db'), content);
    await workbench.runCommand('JMS: Start Broker');
    const toast = workbench.toast('store.db');
    await expect(toast).toBeVisible();
    await workbench.screenshot('broker-refused-store');
    await toast.getByRole('button', { name: 'Start Fresh and Keep the File' }).click();
    await expect(running(workbench)).toBeVisible();
    expect(
      globSync('refused-*.db', { cwd: folder }).map((file) => readFileSync(path.join(folder, file), 'utf8')),
    ).toEqual([content]);
  });

  test('a taken port is named and another offered; a taken STOMP port stops nothing', async ({ workbench }) => {
    await using openWire = await holdPort(workbench.ports.openWire);
    await using stomp = await holdPort(workbench.ports.stomp);
    await workbench.openSideBar();
    await workbench.runCommand('JMS: Start Broker');
    const offer = workbench.toast(`${openWire.port}`).getByRole('button', { name: /^Use Port \d+$/ });
    const [port] = /\d+/.exec(await offer.innerText())!;
    await workbench.screenshot('broker-port-taken');
    await offer.click();
    await expect(workbench.statusItem(`JMS :${port}`)).toBeVisible();
    await expect(workbench.toast(new RegExp(`runs without STOMP.*${stomp.port}`))).toBeVisible();
  });
});

test('a workspace starts its own broker, which a reloaded window finds again', async ({ openWorkbench }) => {
  test.slow();
  const workbench = await openWorkbench({
    files: {
      '.vscode/settings.json': JSON.stringify({ 'jms.broker.autoStart': true, 'jms.broker.store': 'workspace' }),
    },
  });
  await expect(running(workbench)).toBeVisible();
  expect(controlFiles(workbench)).toEqual([expect.stringMatching(/^workspaces/)]);
  const before = readFileSync(controlFile(workbench), 'utf8');

  writeFileSync(
    path.join(workbench.workspace, '.vscode/settings.json'),
    JSON.stringify({ 'jms.broker.store': 'workspace' }),
  );
  await workbench.reload();
  await expect(running(workbench)).toBeVisible();
  expect(readFileSync(controlFile(workbench), 'utf8')).toBe(before);

  await test.step('a broker of another version is restarted on request', async () => {
    writeFileSync(controlFile(workbench), JSON.stringify({ ...JSON.parse(before), version: 0 }));
    await workbench.reload();
    await expect(workbench.statusItem('JMS needs a restart')).toBeVisible();
    await workbench.toast('Another version').getByRole('button', { name: 'Restart Broker' }).click();
    await expect(workbench.dialog.box).toContainText('The broker cannot count them now.');
    await workbench.dialog.choose('Restart');
    await expect(running(workbench)).toBeVisible();
  });
});

test('in Restricted Mode nothing starts by itself', async ({ openWorkbench }) => {
  const settings = { 'jms.broker.autoStart': true, 'jms.broker.listenAddress': '0.0.0.0' };
  const workbench = await openWorkbench({ trusted: false, settings });
  await workbench.openSideBar();
  await expect(workbench.statusItem('JMS stopped')).toBeVisible();
  await workbench.runCommand('JMS: Copy Broker URL');
  await expect.poll(() => workbench.clipboard()).toBe(workbench.brokerUrl);
  await expect(workbench.quickInput.widget).toBeHidden();

  await test.step('nor beyond loopback without a login', async () => {
    await workbench.runCommand('JMS: Start Broker');
    await workbench.quickInput.enter('app', /The user name that clients must give/);
    await workbench.quickInput.enter('', /The password for app/);
    await expect(workbench.quickInput.message).toContainText('Enter a password');
    await expect(workbench.quickInput.input).toHaveAttribute('type', 'password');
    await workbench.quickInput.cancel();
    await expect(workbench.statusItem('JMS stopped')).toBeVisible();
    expect(existsSync(path.join(workbench.home, 'default'))).toBe(false);
  });
});
