import { readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeBody } from '../../src/jms/body.ts';
import { queue } from '../../src/jms/destination.ts';
import { decodeProperties } from '../../src/jms/properties.ts';
import { int, long, string } from '../../src/jms/values.ts';
import { Browser, Editor, message, prepare, SERIALIZED_ORDER, Viewer, violationsIn } from '../support/pages.ts';
import { expect, test } from '../support/vscode/index.ts';

const FILE = `# Two messages
to: queue://from.file
text: first
---
to: queue://from.file # stays
priority: 4
copies: 2
properties:
  n: \${counter}
text: order \${counter}
`;
const ONE = 'to: queue://closing\ntext: saved\n';
const LENSES = ['first', 'second', 'third'].map((text) => `to: lenses\ntext: ${text}\n`).join('---\n');

test.use({
  shareWindow: true,
  files: { 'two.jms.yaml': FILE, 'one.jms.yaml': ONE, 'taken.jms.yaml': ONE, 'lenses.jms.yaml': LENSES },
});

test.afterEach(({ workbench }) => expect(violationsIn(workbench)).toEqual([]));

test('errors stand beside their fields, and nothing is sent until they are corrected', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const editor = await Editor.open(workbench);
  await editor.field('Priority').fill('10');
  await editor.addRow('Property', 'big', 'int', '2147483648');
  await editor.addRow('Property', 'JMSType', 'string', 'x');
  await editor.button('Send to Embedded Broker').click();
  await expect(editor.result).toHaveText('Correct the 4 fields that are marked.');
  await expect(editor.field('Destination')).toBeFocused();
  await expect(editor.field('Priority')).toHaveAccessibleDescription(/from 0 to 9/);
  await expect(editor.field('Property 1 value')).toHaveAccessibleDescription(/to 2147483647/);
  await expect(editor.field('Property 2 name')).toHaveAccessibleDescription(/is a header/);
  await editor.field('Destination').fill('a,b');
  await expect(editor.field('Destination')).toHaveAccessibleDescription(/has a comma/);
  await workbench.screenshot('editor-errors');

  await editor.field('Destination').fill('checked');
  await editor.field('Priority').fill('9');
  await editor.field('Property 1 type').selectOption('long');
  await editor.button('Remove Property 2').click();
  await editor.field('Delivery mode').selectOption('NON_PERSISTENT');
  await editor.field('Time to live').fill('2h');
  await editor.field('Reply to').fill('topic://answers');
  await editor.field('Copies').fill('3');
  await editor.send();
  await expect(editor.result).toHaveText('Sent 3 messages to queue://checked on Embedded Broker.');
  await expect(editor.frame.getByRole('alert')).toHaveCount(0);
  const sent = await peer.browse('checked');
  expect(sent).toHaveLength(3);
  expect(sent[0]).toMatchObject({ priority: 9, persistent: false, replyTo: { kind: 'topic', name: 'answers' } });
  expect(Number(sent[0].expiration) - sent[0].timestamp).toBe(7_200_000);
  expect(decodeProperties(sent[0])).toEqual(new Map([['big', long(2147483648)]]));
});

test('every body type is sent as typed, and shown again in the browser', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const editor = await Editor.open(workbench, 'bodies');
  await editor.field('Body').fill('<a><b>${uuid}</b></a>');
  await editor.send();
  await editor.tab('Bytes').click();
  await editor.field('Body').fill('é');
  await editor.tab('Hex').click();
  await expect(editor.field('Body')).toHaveValue('c3 a9');
  await editor.field('Body').fill('00 ff 41');
  await editor.send();
  await editor.tab('Map').click();
  await editor.addRow('Entry', 'id', 'long', '9007199254740993');
  await editor.send();
  await editor.tab('Stream').click();
  await editor.addRow('Value', undefined, 'char', 'c');
  await editor.send();
  await editor.tab('None').click();
  await editor.send();
  expect((await peer.browse('bodies')).map(decodeBody)).toEqual([
    { type: 'text', text: '<a><b>${uuid}</b></a>' },
    { type: 'bytes', bytes: Buffer.from([0, 255, 65]) },
    { type: 'map', entries: new Map([['id', long(9007199254740993n)]]) },
    { type: 'stream', values: [{ type: 'char', value: 'c' }] },
    { type: 'none' },
  ]);

  const browser = await Browser.open(workbench, 'bodies');
  await browser.select('<a>');
  await browser.button('Format XML').click();
  await expect.poll(() => browser.body.textContent()).toBe('<a>\n  <b>${uuid}</b>\n</a>');
  for (const shown of [/00 ff 41 +\.\.A/, /id9007199254740993long/, /1cchar/, /has no body/]) {
    await browser.grid.press('ArrowDown');
    await expect(browser.body).toHaveText(shown);
  }
});

test('edit and resend changes one field and no other byte, even after a reload', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const properties = {
    id: long(9007199254740993n),
    rate: { type: 'double', value: 2 },
    note: string('a\r\nb'),
  } as const;
  await peer.send([
    message('exact', 'nul\0 cr\rcrlf\r\nend', properties, { groupId: 'g' }),
    message('exact', { type: 'object', bytes: SERIALIZED_ORDER }, { s: { type: 'short', value: -3 } }),
  ]);
  const browser = await Browser.open(workbench, 'exact');
  await browser.select('nul␀');
  await expect.poll(() => browser.body.textContent()).toBe('nul␀ cr␍\ncrlf␍\nend');
  await browser.button('Edit and Resend').click();
  const editor = new Editor(workbench);
  await expect(editor.field('Body')).toHaveValue('nul␀ cr␍crlf␍\nend');
  await editor.field('Correlation ID').fill('changed');
  await editor.send();
  await editor.field('Body').press('ControlOrMeta+End');
  await editor.field('Body').press('!');
  await editor.send();
  await workbench.runCommand('View: Close Editor');

  await browser.select('serialized');
  await expect(browser.body).toContainText('com.example.Orderquantity: 3 intitem: "tea"');
  await browser.button('Edit and Resend').click();
  await editor.field('Type').fill('draft');
  await workbench.tab(/^exact/).click();
  await expect(browser.grid).toBeVisible();
  await workbench.tab('Send to exact').click();
  await expect(editor.field('Type')).toHaveValue('draft');
  await workbench.reload();
  await expect(editor.field('Type')).toHaveValue('draft');
  await expect(editor.frame.getByText('The serialized Java object (87 B) is sent as it is.')).toBeVisible();
  await expect(editor.button('Send to Embedded Broker')).toBeEnabled();
  await editor.send();
  await workbench.tab(/^exact/).click();
  await expect(browser.count).toHaveText('5 messages');

  const [text, object, resent, appended, resentObject] = await peer.browse('exact');
  const bytesOf = ({ content, properties, bodyType, groupId }) => ({ content, properties, bodyType, groupId });
  expect(resent.correlationId).toBe('changed');
  expect(bytesOf(resent)).toEqual(bytesOf(text));
  expect(decodeBody(appended)).toEqual({ type: 'text', text: 'nul\0 cr\rcrlf\r\nend!' });
  expect(resentObject.type).toBe('draft');
  expect(bytesOf(resentObject)).toEqual(bytesOf(object));
});

test('a transaction is begun, sent in, rolled back and committed by keyboard alone', async ({ workbench, page }) => {
  const { peer } = await prepare(workbench);
  await workbench.runCommand('JMS: Send Message');
  const editor = new Editor(workbench);
  await expect(editor.field('Destination')).toBeFocused();
  await page.keyboard.type('keys');
  await editor.tabTo(editor.field('Body'));
  await page.keyboard.type('hi');
  await editor.tabTo(editor.button('Add Property'));
  await page.keyboard.press('Enter');
  await expect(editor.field('Property 1 name')).toBeFocused();
  await page.keyboard.type('n');
  await page.keyboard.press('Tab');
  await page.keyboard.type('i');
  await page.keyboard.press('Tab');
  await page.keyboard.type('7');
  await editor.tabTo(editor.button('Begin Transaction'));
  await page.keyboard.press('Enter');
  await expect(editor.button(/^Send to Embedded Broker in Transaction \d/)).toBeVisible();

  for (const [step, key, result] of [
    ['Roll Back', 'Tab', '1 send discarded'],
    ['Commit', 'Shift+Tab', 'on Embedded Broker: 1 send, 0 receives'],
  ]) {
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(editor.result).toContainText('Nobody sees it until you commit');
    expect(await peer.browse('keys')).toEqual([]);
    await editor.tabTo(editor.button(step), key);
    await page.keyboard.press('Enter');
    await expect(editor.result).toContainText(result);
  }
  const sent = await peer.browse('keys');
  expect(sent.map((each) => [decodeBody(each), decodeProperties(each)])).toEqual([
    [{ type: 'text', text: 'hi' }, new Map([['n', int(7)]])],
  ]);

  // The editor must not fall back to sending for good.
  await workbench.runCommand('JMS: Close Session');
  await expect(editor.frame.getByText('The session that was chosen here has ended')).toBeVisible();
  await expect(editor.button('Send to Embedded Broker')).toBeDisabled();
  await workbench.runCommand('JMS: Begin Transaction');
  await expect(editor.button(/^Send to Embedded Broker in Transaction \d/)).toBeEnabled();
  await workbench.runCommand('JMS: Close Session');
});

test('the viewer receives the next message, recovers and acknowledges', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send(['one', 'two'].map((text) => message('by.hand', text)));
  await workbench.runCommand('JMS: Open Session');
  await workbench.quickInput.pick('CLIENT_ACKNOWLEDGE');
  await expect(workbench.tree.row(/Session \d/)).toBeVisible();
  await workbench.runCommand('JMS: Receive Message');
  await workbench.quickInput.pick('by.hand');
  const viewer = new Viewer(workbench);
  await expect(viewer.body).toHaveText('one');
  await viewer.button('Receive Next').click();
  await expect(viewer.body).toHaveText('two');
  await workbench.screenshot('viewer');
  await viewer.button('Recover').click();
  await expect(viewer.result).toContainText('2 messages given back');
  await viewer.button('Receive Next').click();
  await expect(viewer.body).toHaveText('one');
  await expect(viewer.value('JMSXDeliveryCount')).toHaveText(/2$/);
  await viewer.button('Acknowledge').click();
  await expect(viewer.result).toContainText('Acknowledged 1 message');
  expect((await peer.browse('by.hand')).map(decodeBody)).toEqual([{ type: 'text', text: 'two' }]);
  await workbench.runCommand('JMS: Close Session');
});

test('a request shows its reply and the time taken', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const editor = await Editor.open(workbench, 'quotes');
  await editor.button('Request Reply').click();
  const { session, messages } = await peer.hold('quotes');
  await expect(editor.result).toContainText('Waiting for a reply');
  await session.send({ ...message('unused', '4.50'), destination: messages[0].replyTo ?? queue('no reply-to') });
  await session.commit();
  await session.close();
  await expect(editor.result).toHaveText(/queue:\/\/quotes on Embedded Broker\. The reply came in [\d.]+ m?s\./);
  await expect(editor.body).toHaveText('4.50');
  await workbench.screenshot('reply');

  await editor.button('Request Reply').click();
  await expect.poll(() => peer.browse('quotes')).toHaveLength(1);
  await editor.button('Cancel').click();
  await expect(editor.result).toHaveText(/^Sent the request to queue:\/\/quotes on Embedded Broker\. Stopped waiting/);
});

test('a message file opens, sends with its placeholders, and saves only what changed', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await workbench.openFile('two.jms.yaml');
  await workbench.runCommand('JMS: Open in Message Editor');
  await workbench.quickInput.rows.filter({ hasText: 'order ${counter}' }).click();
  const editor = new Editor(workbench);
  await expect(editor.field('Body')).toHaveValue('order ${counter}');
  await editor.addRow('Property', 'JMS_vendor_x', 'string', '7');
  await editor.send();
  const sent = await peer.browse('from.file');
  expect(sent.map(decodeBody)).toMatchObject([{ text: 'order 1' }, { text: 'order 2' }]);
  expect(Object.fromEntries(decodeProperties(sent[1]))).toEqual({ n: int(2), JMS_vendor_x: string('7') });

  await editor.field('Body').press('ControlOrMeta+s');
  await expect(editor.result).toHaveText('Saved two.jms.yaml.');
  const saved = readFileSync(path.join(workbench.workspace, 'two.jms.yaml'), 'utf8');
  expect(saved.replace(/ {2}JMS_vendor_x: ["']7["']\n/, '<added>')).toBe(
    FILE.replace('text: order', '<added>text: order'),
  );

  await editor.button('Save as Message File…').click();
  await expect(workbench.quickInput.input).toHaveValue(/from\.file\.jms\.yaml$/);
  await workbench.quickInput.input.press('Enter');
  await expect(editor.result).toHaveText('Saved from.file.jms.yaml.');
  const copy = readFileSync(path.join(workbench.workspace, 'from.file.jms.yaml'), 'utf8');
  expect(copy).toMatch(/^to: queue:\/\/from\.file\n.*JMS_vendor_x.*order \$\{counter\}/s);

  await prepare(workbench);
  await workbench.openFile('two.jms.yaml');
  await workbench.runCommand('JMS: Open in Message Editor');
  await workbench.quickInput.rows.filter({ hasText: 'order ${counter}' }).click();
  await expect(editor.field('Property 2 name')).toHaveValue('JMS_vendor_x');
  await expect(editor.field('Property 2 type')).toHaveValue('string');
  await expect(editor.field('Property 2 value')).toHaveValue('7');
});

const textsIn = async (peer, name) => (await peer.browse(name)).map((each) => decodeBody(each).text);
const fileIn = (workbench, name) => readFileSync(path.join(workbench.workspace, name), 'utf8');

test('Ctrl+Z undoes typing and what the page did, step by step', async ({ workbench, page }) => {
  await prepare(workbench);
  const editor = await Editor.open(workbench, 'undo');
  const body = editor.field('Body');
  await editor.addRow('Property', 'p', 'string', 'kept');
  await body.fill('{"n":${counter}}');
  await editor.button('Format JSON').click();
  await expect(body).toHaveValue('{\n  "n": ${counter}\n}');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(body).toHaveValue('{"n":${counter}}');
  await page.keyboard.press('ControlOrMeta+Shift+Z');
  await expect(body).toHaveValue('{\n  "n": ${counter}\n}');

  await editor.field('Property 1 type').selectOption('int');
  await editor.button('Remove Property 1').click();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor.field('Property 1 value')).toHaveValue('kept');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor.field('Property 1 type')).toHaveValue('string');

  await body.fill('ad');
  await body.press('ArrowLeft');
  await page.keyboard.type('x');
  await page.keyboard.press('ControlOrMeta+z');
  await page.keyboard.type('bc');
  await expect(body).toHaveValue('abcd');
});

test('a double click sends once, and an early Ctrl+Enter waits for the transaction', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const editor = await Editor.open(workbench, 'clicks');
  await editor.field('Body').fill('once');
  // The second click of a slow double click comes after the send has ended.
  const send = editor.button('Send to Embedded Broker');
  await send.click();
  await expect(editor.result).toContainText('Sent 1 message');
  await editor.button('Dismiss').click();
  await send.hover();
  await workbench.page.mouse.down({ clickCount: 2 });
  await workbench.page.mouse.up({ clickCount: 2 });

  await editor.field('Body').fill('early');
  // Both happen before the host can answer, which a real keyboard manages only under load.
  await editor.button('Begin Transaction').evaluate(async (button) => {
    (button.getRootNode().host ?? button).click();
    await Promise.resolve();
    for (let press = 0; press < 2; press++) {
      document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', ctrlKey: true, bubbles: true }));
      await Promise.resolve();
    }
  });
  await expect(editor.result).toContainText('Nobody sees it until you commit');
  await editor.button('Commit').click();
  await expect(editor.result).toContainText('1 send, 0 receives');
  expect(await textsIn(peer, 'clicks')).toEqual(['once', 'early']);
  await workbench.runCommand('JMS: Close Session');
});

test('copies that go to several destinations are reported so', async ({ workbench }) => {
  await prepare(workbench);
  const editor = await Editor.open(workbench, 'shard${counter}');
  await editor.button('Fill In Placeholders').click();
  await editor.field('Copies').fill('2');
  await editor.send();
  await expect(editor.result).toHaveText('Sent 2 messages to queue://shard1 and queue://shard2 on Embedded Broker.');
});

test("a dead letter's copy has its time to live, begun afresh", async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send([message('mortal', 'dead letter', {}, { expiration: Date.now() + 3_600_000 })]);
  const [first] = await peer.browse('mortal');
  const timeToLive = Number(first.expiration) - first.timestamp;
  await peer.take('mortal', 1, 'rollBack');
  const browser = await Browser.open(workbench, 'ActiveMQ.DLQ');
  await browser.select('dead letter');
  await browser.button('Edit and Resend').click();
  const editor = new Editor(workbench);
  await expect(editor.field('Time to live')).toHaveValue(String(timeToLive));
  await editor.send();
  const [again] = await peer.browse('mortal');
  expect(again.timestamp).toBeGreaterThan(first.timestamp);
  expect(Number(again.expiration) - again.timestamp).toBe(timeToLive);
});

test('closing a tab that is marked unsaved asks first', async ({ workbench }) => {
  await prepare(workbench);
  const { dialog } = workbench;
  const editor = new Editor(workbench);
  const openAndClose = async (text) => {
    await workbench.openFile('one.jms.yaml');
    await workbench.runCommand('JMS: Open in Message Editor');
    await editor.field('Body').fill(text);
    await expect(workbench.tab('one.jms.yaml ●')).toBeVisible();
    await workbench.runCommand('View: Close All Editors');
    await expect(dialog.box).toContainText('save the changes you made to the message in one.jms.yaml');
  };
  await openAndClose('changed');
  await workbench.screenshot('editor-closing');
  await dialog.choose('Cancel');
  await expect(editor.field('Body')).toHaveValue('changed');
  await expect(workbench.tab('one.jms.yaml ●')).toBeVisible();
  await workbench.runCommand('View: Close Editor');
  await dialog.choose('Save');
  await expect.poll(() => fileIn(workbench, 'one.jms.yaml')).toBe(ONE.replace('saved', 'changed'));

  await openAndClose('unwanted');
  await dialog.choose("Don't Save");
  await workbench.runCommand('JMS: Reopen Closed Draft');
  await expect(workbench.quickInput.title.or(workbench.toast('No unsaved draft')).first()).toBeVisible();
  await expect(workbench.quickInput.rows.filter({ hasText: 'one.jms.yaml' })).toHaveCount(0);
  await workbench.page.keyboard.press('Escape');
  expect(fileIn(workbench, 'one.jms.yaml')).toBe(ONE.replace('saved', 'changed'));
});

test("a closed draft can be reopened after a reload, with its original's bytes", async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send([message('reopened', { type: 'object', bytes: SERIALIZED_ORDER })]);
  const browser = await Browser.open(workbench, 'reopened');
  await browser.select('serialized');
  await browser.button('Edit and Resend').click();
  const editor = new Editor(workbench);
  await editor.field('Type').fill('not lost');
  await workbench.runCommand('View: Close All Editors');
  await expect(workbench.statusItem('Kept the draft')).toBeVisible();
  await workbench.reload();
  await workbench.runCommand('JMS: Reopen Closed Draft');
  await expect(workbench.quickInput.row('queue://reopened')).toBeVisible();
  await workbench.screenshot('editor-closed-drafts');
  await workbench.quickInput.pick('queue://reopened');
  await expect(editor.field('Type')).toHaveValue('not lost');
  await expect(editor.button('Send to Embedded Broker')).toBeEnabled();
  await editor.send();
  const [original, resent] = await peer.browse('reopened');
  expect(resent).toMatchObject({ type: 'not lost', content: original.content });
});

test('a plain name in a save dialog makes a message file, and replaces none unasked', async ({ workbench, page }) => {
  await prepare(workbench);
  const { quickInput, dialog } = workbench;
  const saveAs = async (name) => {
    await expect(quickInput.input).toHaveValue(/\.jms\.yaml$/);
    await quickInput.input.fill(path.join(workbench.workspace, name));
    await quickInput.input.press('Enter');
  };
  const editor = await Editor.open(workbench, 'named');
  await editor.button('Save as Message File…').click();
  await saveAs('taken.yaml');
  await expect(dialog.box).toContainText('taken.jms.yaml exists already');
  await dialog.choose('Cancel');
  await expect(editor.result).toBeHidden();
  expect(fileIn(workbench, 'taken.jms.yaml')).toBe(ONE);

  await workbench.runCommand('JMS: New Message File');
  await saveAs('plain');
  await expect(workbench.tab('plain.jms.yaml')).toBeVisible();
  await expect(page.locator('.codelens-decoration a').filter({ hasText: 'Send to' })).toBeVisible();

  await test.step('Enter after a placeholder that was typed in full starts a line', async () => {
    await page.keyboard.press('Escape');
    await page.keyboard.press('ControlOrMeta+End');
    await page.keyboard.type('type: ${uu');
    await expect(page.locator('.suggest-widget.visible')).toContainText('${uuid}');
    await page.keyboard.type('id}');
    await page.keyboard.press('Enter');
    await page.keyboard.type('priority: 1');
    await page.keyboard.press('ControlOrMeta+s');
    await expect.poll(() => fileIn(workbench, 'plain.jms.yaml')).toMatch(/\n *type: \$\{uuid\}\n *priority: 1$/);
  });
});

test('a double click on a lens sends once', async ({ workbench, page }) => {
  const { peer } = await prepare(workbench);
  await workbench.openFile('lenses.jms.yaml');
  const lenses = page.locator('.codelens-decoration a');
  const sends = lenses.filter({ hasText: 'Send to Embedded Broker' });
  await expect(sends).toHaveCount(3);
  await sends.nth(2).dblclick({ delay: 60 });
  await expect.poll(() => textsIn(peer, 'lenses')).toContain('third');

  await lenses.filter({ hasText: 'Send All' }).dblclick({ delay: 60 });
  await expect(workbench.toast('Sent 3 messages to queue://lenses')).toBeVisible();
  await sends.nth(1).click();
  await expect.poll(() => textsIn(peer, 'lenses')).toEqual(['third', 'first', 'second', 'third', 'second']);
});
