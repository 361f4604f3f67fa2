import { globSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, type Workbench } from '../support/vscode';

const XML = `<broker xmlns="http://activemq.apache.org/schema/core">
  <destinationPolicy><policyMap><policyEntries>
    <policyEntry queue="orders" prioritizedMessages="true"/>
  </policyEntries></policyMap></destinationPolicy>
  <destinations><queue physicalName="orders"/></destinations>
  <managementContext><managementContext createConnector="false"/></managementContext>
  <networkConnectors><networkConnector name="other"/></networkConnectors>
</broker>
`;
const files = { 'conf/activemq.xml': XML };

const pidOf = ({ home }: Workbench) =>
  JSON.parse(readFileSync(path.join(home, globSync('**/broker.json', { cwd: home })[0]), 'utf8')).pid;

test("the workspace's configuration is offered, shown, checked and followed", async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ files });
  const { tree, page } = workbench;
  const click = (toast: string, name: string) => workbench.toast(toast).getByRole('button', { name }).click();
  await workbench.runCommand('JMS: Start Broker');
  await click('This workspace has conf/activemq.xml', 'Use It');
  await click('new settings', 'Restart Broker');
  await click('Your real broker behaves differently', 'Show in File');
  await expect(workbench.tab('activemq.xml')).toBeVisible();
  expect(readFileSync(path.join(workbench.workspace, '.vscode/settings.json'), 'utf8')).toContain(
    '"conf/activemq.xml"',
  );

  await workbench.openSideBar();
  await expect(tree.row('activemq.xml')).toContainText('in force · 1 not applied');
  await tree.expand('activemq.xml');
  await expect(tree.row(/networkConnector/)).toContainText('line 7');
  await expect(page.locator('.squiggly-warning')).toHaveCount(1);
  await expect(async () => {
    await page.mouse.move(0, 0);
    await tree.row('orders').locator('.label-name').hover();
    await expect(page.locator('.monaco-hover').filter({ hasText: 'queue://orders' })).toContainText(
      'Higher priorities first',
      {
        timeout: 3000,
      },
    );
  }).toPass({ timeout: 30_000 });
  await workbench.screenshot('configuration');

  const pid = pidOf(workbench);
  writeFileSync(path.join(workbench.workspace, 'conf/activemq.xml'), XML.replace('"true"', '"maybe"'));
  await expect(page.locator('.squiggly-error')).toHaveCount(1);
  await click('activemq.xml has changed', 'Restart Broker');
  await expect(workbench.toast(/activemq\.xml:3:\d+: /)).toBeVisible();
  await workbench.screenshot('configuration-broken');
  await expect(tree.row('orders')).toBeVisible();
  expect(pidOf(workbench)).toBe(pid);
});

test("an untrusted workspace's file is not read, even if a user setting names it", async ({ openWorkbench }) => {
  const workbench = await openWorkbench({
    trusted: false,
    files,
    settings: { 'jms.broker.config': 'conf/activemq.xml' },
  });
  await workbench.runCommand('JMS: Start Broker');
  await expect(workbench.toast('in Restricted Mode')).toBeVisible();
  expect(globSync('**/broker.json', { cwd: workbench.home })).toEqual([]);
});

test('a configuration that is added after the first start is offered at the next', async ({ openWorkbench }) => {
  const workbench = await openWorkbench({ files: { 'README.md': '' } });
  await workbench.runCommand('JMS: Start Broker');
  await workbench.openSideBar();
  await expect(workbench.tree.row('Embedded Broker')).toContainText('tcp://');
  writeFileSync(path.join(workbench.workspace, 'activemq.xml'), XML);
  await workbench.runCommand('JMS: Restart Broker');
  await expect(workbench.toast('This workspace has activemq.xml')).toBeVisible();
});
