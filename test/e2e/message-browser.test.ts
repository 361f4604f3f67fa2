import { readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeBody } from '../../src/jms/body.ts';
import { MiB } from '../../src/jms/limits.ts';
import { int, long, string } from '../../src/jms/values.ts';
import { type Broker, startBroker } from '../support/broker.ts';
import { Browser, chooseDestination, message, Peer, prepare, violationsIn } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

test.use({ shareWindow: true });

test.afterEach(({ workbench }) => expect(violationsIn(workbench)).toEqual([]));

const textsIn = async (peer: Peer, queue: string) => (await peer.browse(queue)).map((each) => decodeBody(each).text);
const many = (to: string, count: number, from = 1) =>
  Array.from({ length: count }, (_, n) => message(to, `row ${from + n}.`, {}, { persistent: false }));

test('hostile names and content are shown as text, and the policy would stop them if they were not', async ({
  workbench,
}) => {
  const { peer, violations } = await prepare(workbench);
  const hostile = '<img src=x onerror="document.body.remove()"><script>document.body.remove()</script>';
  const name = '<u>x</u> a:b $(zap) 订单';
  await peer.send([message(name, hostile, { [hostile]: string(hostile) }, { type: hostile })]);
  const browser = await Browser.open(workbench, name);
  await browser.select('onerror');
  await expect(browser.body).toHaveText(hostile);
  await expect(browser.value(hostile)).toHaveText(`${hostile}${hostile}string`);
  await expect(browser.frame.locator('#root :is(img, script, u)')).toHaveCount(0);
  await browser.grid.press('Delete');
  await expect(workbench.dialog.box).toContainText(`Delete 1 message from ${name} on Embedded Broker?`);
  await workbench.dialog.choose('Delete');
  await expect(browser.result).toHaveText('Deleted 1 message on Embedded Broker.');
  await expect(browser.count).toHaveText('0 messages');
  expect(violations).toEqual([]);

  await browser.grid.evaluate((grid) =>
    grid.insertAdjacentHTML('beforeend', '<b style="color: red" onclick="this.remove()">x</b>'),
  );
  await browser.grid.locator('b').dispatchEvent('click');
  await expect.poll(() => violations.length).toBeGreaterThanOrEqual(2);
  await expect(browser.grid.locator('b')).toHaveCount(1);
  violations.length = 0;
});

test('the table is live, marks what is held and on disk, and receives in a transaction', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send([message('marked', 'first')]);
  const browser = await Browser.open(workbench, 'marked');
  await expect(browser.row('first').getByRole('img')).toHaveAccessibleName(/On disk/);
  await peer.send([message('marked', 'second', {}, { persistent: false })]);
  await expect(browser.row('second').getByRole('img')).toHaveAccessibleName(/In memory only/);
  const { session } = await peer.hold('marked', 1, 'billing');
  await expect(browser.row('first').getByRole('img', { name: /Held by billing/ })).toBeVisible();
  await browser.select('second');
  await session.commit();
  await session.close();
  await expect(browser.rows).toHaveText([/second/]);
  await expect(browser.row('second')).toHaveAttribute('aria-selected', 'true');
  await expect(browser.detail.getByRole('table', { name: 'Headers' }).getByRole('row')).toHaveCount(11);

  await browser.button('Begin Transaction').click();
  await expect(browser.button('Commit')).toBeVisible();
  await browser.button('Receive').click();
  await expect(browser.result).toContainText('(delivery 1). It stays on the broker until you commit');
  await browser.button('Roll Back').click();
  await expect(browser.result).toContainText('1 message given back');
  await browser.button('Receive').click();
  await expect(browser.result).toContainText('(delivery 2)');
  await browser.button('Commit').click();
  await expect(browser.count).toHaveText('0 messages');
  await workbench.runCommand('JMS: Close Session');

  await browser.tab('Recent').click();
  await expect(browser.rows).toHaveCount(2);
  await browser.select('first');
  await browser.button('Resend').click();
  await workbench.dialog.choose('Resend');
  await expect(browser.result).toHaveText('Resent 1 message on Embedded Broker.');
  expect(await textsIn(peer, 'marked')).toEqual(['first']);

  await browser.tab('Pending').click();
  await expect(browser.rows).toHaveCount(1);
  await browser.select('first');
  await expect(browser.body).toHaveText('first');
  await peer.take('marked', 1, 'commit');
  await expect(browser.detail).toContainText('No longer in this list');
  await expect(browser.count).toHaveText('0 messages');
});

test('selectors by click and by typing, search, and property columns', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send([
    message('found', 'one', { customer: string("O'Brien") }, { persistent: false }),
    message('found', 'two', { customer: string("O'Brien") }),
    ...many('found', 450),
    message('found', { type: 'bytes', bytes: Buffer.from('a Needle in bytes') }),
  ]);
  const browser = await Browser.open(workbench, 'found');
  await browser.select('one');
  await browser.button('Show customer as a column').click();
  await expect(browser.row("O'Brien")).toHaveCount(2);
  await browser.value('customer').getByRole('button', { name: "O'Brien" }).click();
  await expect(browser.count).toHaveText('2 of 453 match');
  await browser.select('one');
  await browser.value('JMSDeliveryMode').getByRole('button').click();
  await expect(browser.field('Selector')).toHaveValue("customer = 'O''Brien' AND JMSDeliveryMode = 'NON_PERSISTENT'");
  await expect(browser.rows).toHaveText([/one/]);

  await browser.filter('Selector', 'a = 1 AND AND b = 2');
  await expect(browser.frame.getByRole('alert').locator('mark')).toHaveText('AND');
  expect(
    await browser.field('Selector').evaluate((box: HTMLInputElement) => [box.selectionStart, box.selectionEnd]),
  ).toEqual([10, 13]);
  await workbench.screenshot('selector-error');
  await browser.button('Clear Selector').click();
  await browser.filter('Search', 'needle');
  await expect(browser.rows).toHaveText([/a Needle in bytes/]);
  await expect(browser.count).toHaveText('1 of 453 matches');
  expect(await peer.browse('found')).toHaveLength(453);
});

test('any row of a list taller than the scroller is reached, with few rows in the page', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send(many('deep', 25_000));
  const browser = await Browser.open(workbench, 'deep');
  await expect(browser.count).toHaveText('25,000 messages');
  await browser.grid.press('End');
  await expect(browser.body).toHaveText('row 25000.');
  await expect(browser.row('row 25000.')).toBeInViewport();
  await browser.button('Go to Row…').click();
  await workbench.quickInput.enter('12,345', /A row from 1 to 25,000/);
  await expect(browser.body).toHaveText('row 12345.');
  await browser.grid.press('Shift+ArrowDown');
  await expect(browser.row('row 12346.')).toBeInViewport();
  await expect(browser.count).toContainText('2 selected');
  expect(await browser.rows.count()).toBeLessThan(60);

  expect(await browser.grid.evaluate((grid) => grid.scrollHeight)).toBeLessThan(25_000 * 22);
  await browser.grid.evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(browser.row('row 25000.')).toBeInViewport();
  await browser.grid.evaluate((grid) => grid.scrollTo(0, 0));
  await expect(browser.row('row 1.')).toBeInViewport();
});

test('four 20 MB messages are listed, and a body loads on demand and saves whole', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  for (const letter of 'abcd') {
    await peer.send([
      message('large', { type: 'bytes', bytes: Buffer.alloc(20 * MiB, letter) }, {}, { persistent: false }),
    ]);
  }
  const browser = await Browser.open(workbench, 'large');
  await expect(browser.row('20.0 MB')).toHaveCount(4);
  await browser.select('cccc');
  await expect(browser.detail).toContainText('Only the start is shown here');
  await browser.button('Save Body…').click();
  await expect(workbench.quickInput.input).toHaveValue(/large-\d+\.bin$/);
  const file = await workbench.quickInput.input.inputValue();
  await workbench.quickInput.input.press('Enter');
  await expect(browser.result).toContainText('Saved 20.0 MB');
  expect(readFileSync(file).equals(Buffer.alloc(20 * MiB, 'c'))).toBe(true);
});

test('a body opens in an editor, two messages are compared, and a selection is exported', async ({
  workbench,
  page,
}) => {
  const { peer } = await prepare(workbench);
  await peer.send(['{"n":9007199254740993}', '{"n":2}', 'left out'].map((text) => message('pair', text)));
  const browser = await Browser.open(workbench, 'pair');
  await browser.select('9007');
  await browser.button('Open Body in Editor').click();
  await expect(workbench.tab(/pair-\d+\.json/)).toBeVisible();
  await expect(page.locator('.part.editor .view-lines')).toContainText('9007199254740993');
  await workbench.runCommand('View: Close Editor');
  await browser.select('{"n":2}', 'ControlOrMeta');
  await browser.button('Compare').click();
  await expect(page.locator('.monaco-diff-editor .editor.modified')).toContainText(/"n":\s2/);
  await workbench.runCommand('View: Close Editor');

  await browser.button('Export…').click();
  await expect(workbench.quickInput.input).toHaveValue(/pair.*\.jms\.yaml$/);
  const file = await workbench.quickInput.input.inputValue();
  await workbench.quickInput.input.press('Enter');
  await expect(workbench.toast('Exported 2 messages')).toBeVisible();
  const exported = readFileSync(path.resolve(file), 'utf8');
  expect([/9007199254740993/, /"n":2/, /left out/].map((text) => text.test(exported))).toEqual([true, true, false]);
  await workbench.runCommand('Notifications: Clear All Notifications');
});

test('dead letters show their cause, and a retry takes each back to where it came from', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send([
    message('pay', 'payment', { amount: long(9007199254740993n) }),
    message('ship', 'parcel'),
    message('ship', 'stays'),
  ]);
  const [original] = await peer.browse('pay');
  await peer.take('pay', 1, 'rollBack');
  await peer.take('ship', 2, 'rollBack');
  const browser = await Browser.open(workbench, 'ActiveMQ.DLQ');
  await expect(browser.row('payment')).toContainText(
    'payIt was given back by hand in JMS Workbench (gave up after 1 delivery)',
  );
  await browser.select('payment');
  await browser.select('parcel', 'Shift');
  await expect(browser.detail).toContainText('Dead letter from queue://ship.');
  await browser.button('Retry').click();
  await expect(workbench.dialog.box).toContainText('Retry 2 messages from ActiveMQ.DLQ on Embedded Broker?');
  await workbench.dialog.choose('Retry');
  await expect(browser.result).toHaveText('Retried 2 messages on Embedded Broker.');
  await expect(browser.rows).toHaveText([/stays/]);
  expect(await textsIn(peer, 'ship')).toEqual(['parcel']);
  expect(await peer.browse('pay')).toMatchObject([{ content: original.content, properties: original.properties }]);
});

test('the live view pauses, filters, and says what it dropped', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const browser = await Browser.open(workbench, 'topic://ticks', 'JMS: Watch Live');
  await expect(browser.frame.getByText('Watching for messages')).toBeVisible();
  await browser.button('Depth and Rates').click();
  await expect(browser.frame.getByRole('figure', { name: 'Rates' })).toContainText('In 0/s');
  await peer.send(many('topic://ticks', 2));
  await expect(browser.rows).toHaveText([/row 2\./, /row 1\./]);
  await expect(browser.frame.getByRole('figure', { name: 'Rates' })).toContainText('peak 0.2/s');
  await browser.select('row 1.');
  await expect(browser.body).toHaveText('row 1.');
  await browser.button('Pause').click();
  await expect(browser.count).toContainText('paused');
  await peer.send(many('topic://ticks', 1, 3));
  await expect(browser.count).toContainText('2 messages · paused, 1 waiting');
  await browser.button('Resume').click();
  await expect(browser.rows).toHaveText([/row 3\./, /row 2\./, /row 1\./]);

  await peer.send(many('topic://ticks', 2500, 4));
  await expect(async () => {
    const [shown, dropped] = (await browser.count.innerText())
      .replaceAll(',', '')
      .match(/\d+(?= messages| dropped)/g)!
      .map(Number);
    expect(shown).toBeLessThanOrEqual(2000);
    expect(shown + dropped).toBe(2503);
  }).toPass();

  await browser.filter('Selector', 'n > 1');
  await expect(browser.frame.getByText('Watching for matching messages')).toBeVisible();
  await peer.send([1, 2].map((n) => message('topic://ticks', `n is ${n}`, { n: int(n) })));
  await expect(browser.rows).toHaveText([/n is 2/]);
});

test.describe('with a second broker', () => {
  let staging: Broker;
  test.beforeAll(async () => void (staging = await startBroker()));
  test.afterAll(() => staging.stop());

  test('messages move between brokers with their types, and a held one is reported', async ({ workbench }) => {
    const { peer } = await prepare(workbench);
    const remote = new Peer(staging.port);
    const properties = {
      id: long(9007199254740993n),
      d: { type: 'double', value: 2 },
      s: { type: 'short', value: 7 },
    } as const;
    await peer.send(
      ['held', 'goes', 'goes too'].map((text) => message('out', text, properties, { type: 'T', priority: 4 })),
    );
    const [, original] = await peer.browse('out');
    const { session } = await peer.hold('out');
    workbench.updateSettings({ 'jms.connections': [{ name: 'Staging', url: staging.url }] });
    await workbench.tree.row('Embedded Broker').locator('.monaco-tl-twistie').click();
    await expect(workbench.tree.row('Staging')).toBeVisible();

    const browser = await Browser.open(workbench, 'out', 'JMS: Browse Messages', 'Embedded Broker');
    await expect(browser.rows).toHaveCount(3);
    await browser.grid.press('ControlOrMeta+a');
    await browser.button('Move To…').click();
    await workbench.quickInput.pick('Staging');
    await expect(workbench.quickInput.title).toContainText('on Staging');
    for (const [name, reason] of [
      ['a,b', /has a comma/],
      ['TMP.*', /has a wildcard/],
    ] as const) {
      await workbench.quickInput.input.fill(name);
      await workbench.quickInput.rows.filter({ hasText: reason }).click();
    }
    await chooseDestination(workbench, 'in');
    await expect(browser.result).toContainText('Moved 2 of 3 messages to queue in on Staging.');
    await expect(browser.rows).toHaveText([/held/]);
    const { content, properties: bytes } = original;
    expect(await remote.browse('in')).toMatchObject([{ content, properties: bytes, type: 'T' }, { properties: bytes }]);
    await session.close();

    const there = await Browser.open(workbench, 'in', 'JMS: Browse Messages', 'Staging');
    await there.select('goes too');
    await there.button('Copy To…').click();
    await workbench.quickInput.pick('Embedded Broker');
    await expect(workbench.quickInput.title).toContainText('on Embedded Broker');
    await chooseDestination(workbench, 'back');
    await expect(there.result).toHaveText('Copied 1 message to queue back on Embedded Broker.');
    expect(await textsIn(peer, 'back')).toEqual(['goes too']);
    expect(await textsIn(remote, 'in')).toEqual(['goes', 'goes too']);
    await remote.messaging.close();
  });
});
