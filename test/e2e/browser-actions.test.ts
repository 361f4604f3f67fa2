// What the browser's actions take while a selector or search is active, broken, mid-edit or just applied.
import { connect, createServer, type Socket } from 'node:net';
import { decodeBody } from '../../src/jms/body.ts';
import { string } from '../../src/jms/values.ts';
import { startBroker } from '../support/broker.ts';
import { Browser, message, Peer, prepare } from '../support/pages.ts';
import { freePort } from '../support/ports.ts';
import { expect, test } from '../support/vscode/index.ts';

test.use({ shareWindow: true });

const textsIn = async (peer: Peer, queue: string) => (await peer.browse(queue)).map((each) => decodeBody(each).text);

test('Receive takes the selected row or the first match, and never a message that is not listed', async ({
  workbench,
}) => {
  const { peer } = await prepare(workbench);
  const texts = ['head', 'needle 1', 'hay', 'needle 2', 'needle 3', 'needle 4', 'tail'];
  await peer.send(texts.map((text) => message('pick', text)));
  const browser = await Browser.open(workbench, 'pick');
  const receive = browser.button(/^Receive/);
  await browser.filter('Search', 'needle 4');
  await expect(browser.count).toHaveText('1 of 7 matches');
  await browser.select('needle 4');
  await receive.click();
  await expect(browser.count).toHaveText('0 of 6 match');
  await expect(browser.body).toHaveText('needle 4');
  await receive.click({ force: true });
  await expect(browser.result).toHaveText('No matching message is listed.');

  await browser.filter('Search', 'needle');
  await expect(browser.count).toHaveText('3 of 6 match');
  await browser.button('Select All').click();
  await expect(browser.count).toContainText('3 selected');
  await receive.click({ force: true });
  await expect(browser.result).toContainText('Receive takes one message');
  await browser.select('needle 3');
  await browser.button('Receive Selected').click();
  await expect(browser.rows).toHaveText([/needle 1/, /needle 2/]);
  await browser.button('Receive Matching').click();
  await expect(browser.rows).toHaveText([/needle 2/]);

  await browser.button('Clear Search').click();
  await browser.tab('Recent').click();
  await expect(browser.count).toHaveText('7 messages');
  await receive.click({ force: true });
  await expect(browser.result).toContainText('Select a row, or switch to Pending');
  await browser.select('needle 1');
  await receive.click();
  await expect(browser.result).toHaveText('Received nothing. This message is no longer waiting in pick.');
  expect(await textsIn(peer, 'pick')).toEqual(['head', 'hay', 'needle 2', 'tail']);
});

test('no action takes the matches of a selector that is no longer in the box', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send(['EU', 'EU', 'US'].map((region, n) => message('edited', `order ${n}`, { region: string(region) })));
  const browser = await Browser.open(workbench, 'edited');
  await browser.filter('Selector', "region = 'EU'");
  await expect(browser.count).toHaveText('2 of 3 match');
  await browser.select('order 0');
  await browser.filter('Selector', "region = 'US");
  await expect(browser.count).toContainText('Correct or clear the selector first.');
  await workbench.screenshot('selector-broken');
  const refused = async (act: () => Promise<void>, reason: string) => {
    await act();
    await expect(browser.result).toHaveText(reason);
    await browser.button('Dismiss').click();
  };
  for (const label of ['Select All', 'Delete', 'Move To…', 'Copy To…', 'Export…', 'Receive Matching']) {
    await refused(() => browser.button(label).click({ force: true }), 'Correct or clear the selector first.');
  }
  for (const key of ['ControlOrMeta+a', 'Delete']) {
    await refused(() => browser.grid.press(key), 'Correct or clear the selector first.');
  }

  await browser.filter('Selector', "region = 'EU'");
  await expect(browser.count).toHaveText('2 of 3 match · 1 selected');
  // The key comes in the same task as the edit, so the pause in typing cannot have passed.
  await browser.field('Selector').evaluate(async (box: HTMLInputElement) => {
    box.value = "region = 'US'";
    box.dispatchEvent(new Event('input'));
    await Promise.resolve();
    document.querySelector('.table')!.dispatchEvent(new KeyboardEvent('keydown', { key: 'Delete' }));
  });
  await expect(browser.result).toHaveText('The list is being updated…');
  await expect(browser.count).toHaveText('1 of 3 matches');
  expect(await textsIn(peer, 'edited')).toHaveLength(3);

  // A jump in one list selects nothing in the next.
  await browser.button('Go to Row…').click();
  await workbench.quickInput.enter('1', /A row from 1/);
  await expect(browser.count).toContainText('1 selected');
  await browser.filter('Selector', "region = 'EU'");
  await expect(browser.rows).toHaveText([/order 0/, /order 1/]);
  await expect(browser.count).toHaveText('2 of 3 match');
  await expect(browser.field('Selector')).toBeFocused();
});

test("the end of a pause in typing does not undo a click's clause", async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  await peer.send(
    [true, false].map((persistent) => message('race', `${persistent}`, { a: string('x') }, { persistent })),
  );
  const browser = await Browser.open(workbench, 'race');
  await expect(browser.rows).toHaveCount(2);
  // The test holds the page's half-second timers, to fire them at the worst moment.
  await browser.grid.evaluate(() => {
    const real = window.setTimeout;
    const held: (() => void)[] = [];
    const hold = (action: () => void, ms: number) => (ms === 500 ? -held.push(action) : real(action, ms));
    Object.assign(window, { held, setTimeout: hold });
  });
  await browser.filter('Selector', "a = 'x'");
  await expect(browser.count).toHaveText('2 of 2 match');
  await browser.select('false');
  const fired = await browser
    .value('JMSDeliveryMode')
    .getByRole('button')
    .evaluate(async (button: HTMLElement) => {
      button.click();
      await Promise.resolve();
      const { held } = window as unknown as { held: (() => void)[] };
      return held.splice(0).map((action) => action()).length;
    });
  expect(fired).toBeGreaterThan(0);
  await expect(browser.count).toHaveText('1 of 2 matches');
  await expect(browser.field('Selector')).toHaveValue("a = 'x' AND JMSDeliveryMode = 'NON_PERSISTENT'");
});

test('Select All in a list of over 10,000 leaves out what arrives later', async ({ workbench }) => {
  const { peer } = await prepare(workbench);
  const rows = (...texts: string[]) => texts.map((text) => message('long', text, {}, { persistent: false }));
  await peer.send(rows(...Array.from({ length: 10_050 }, (_, n) => `row ${n + 1}.`)));
  const browser = await Browser.open(workbench, 'long');
  await expect(browser.count).toHaveText('10,050 messages');
  await browser.button('Select All').click();
  await expect(browser.count).toHaveText('10,050 messages · 10,050 selected');
  await expect(browser.row('row 2.')).toHaveAttribute('aria-selected', 'true');
  await browser.select('row 2.', 'ControlOrMeta');
  await peer.send(rows('late', 'chosen'));
  await expect(browser.count).toHaveText('10,052 messages · 10,049 selected');
  await browser.grid.evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(browser.row('row 10050.')).toHaveAttribute('aria-selected', 'true');
  await expect(browser.row('late')).toHaveAttribute('aria-selected', 'false');
  await browser.select('chosen', 'ControlOrMeta');
  await browser.button('Delete').click();
  await expect(workbench.dialog.box).toContainText('Delete 10,050 messages from long');
  await workbench.dialog.choose('Delete');
  await expect(browser.rows).toHaveText([/row 2\./, /late/]);
  expect(await textsIn(peer, 'long')).toEqual(['row 2.', 'late']);
});

/** Passes bytes to a broker until it is frozen. It then accepts connections and answers none, as a hung broker does. */
async function startRelay(brokerPort: number) {
  const sockets = new Set<Socket>();
  let frozen = false;
  const track = (socket: Socket) => sockets.add(socket.on('error', () => {}));
  const server = createServer((client) => {
    track(client);
    if (frozen) return;
    const broker = connect(brokerPort, '127.0.0.1');
    track(broker);
    client.pipe(broker).pipe(client);
  });
  const port = await freePort();
  await new Promise<void>((resolve) => server.listen(port, '127.0.0.1', resolve));
  const dropAll = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: `tcp://127.0.0.1:${port}`,
    freeze() {
      frozen = true;
      sockets.forEach((socket) => socket.unpipe());
    },
    thaw() {
      frozen = false;
      dropAll();
    },
    close() {
      dropAll();
      server.close();
    },
  };
}

test('a commit that gets no answer shows its wait, and the tab recovers with the broker', async ({ workbench }) => {
  await prepare(workbench);
  const broker = await startBroker();
  const relay = await startRelay(broker.port);
  const remote = new Peer(broker.port);
  try {
    await remote.send(['other', 'match 1', 'match 2'].map((text) => message('hung', text)));
    workbench.updateSettings({ 'jms.connections': [{ name: 'Staging', url: relay.url }] });
    await workbench.tree.row('Embedded Broker').locator('.monaco-tl-twistie').click();
    await expect(workbench.tree.row('Staging')).toBeVisible();
    const browser = await Browser.open(workbench, 'hung', 'JMS: Browse Messages', 'Staging');
    await browser.filter('Search', 'match');
    await browser.button('Begin Transaction').click();
    await expect(browser.button('Commit')).toBeVisible();
    await expect(browser.count).toHaveText('2 of 3 match');
    // An external broker lists a held message like any other.
    for (const text of ['match 1', 'match 2']) {
      await browser.button('Receive Matching').click();
      await expect(browser.body).toHaveText(text);
      await expect(browser.row(text).getByRole('img')).toHaveAccessibleName(/Held by Transaction/);
    }

    relay.freeze();
    await browser.button('Commit').click();
    await expect(browser.result).toHaveText(/^Committing Transaction \d+ on Staging: no answer for \d+ s…$/);
    await browser.button('Refresh').click();
    await workbench.screenshot('commit-unanswered');
    await expect(browser.result).toContainText('did not answer within 30 s', { timeout: 45_000 });
    relay.thaw();
    await remote.send([message('hung', 'match 3')]);
    await expect(browser.rows).toHaveText([/match 1/, /match 2/, /match 3/]);
    await expect(browser.button('Connect')).toBeHidden();
  } finally {
    await remote.messaging.close();
    relay.close();
    await broker.stop();
  }
});
