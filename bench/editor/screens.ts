// From a command or a key in a real VS Code until its result is on the screen, on a small system and on a large one.
import { fork } from 'node:child_process';
import path from 'node:path';
import type { Locator } from '@playwright/test';
import { Timeline } from '../../test/support/debugger.ts';
import { FlowPage } from '../../test/support/flow-page.ts';
import { MapPage } from '../../test/support/map-page.ts';
import { Browser, chooseDestination, prepare } from '../../test/support/pages.ts';
import { expect, test, type Workbench } from '../../test/support/vscode/index.ts';
import { format, median, millisecondsOf, printTable } from '../measure.ts';
import { deadLetter, order, sendAll, stompClient, writeServices } from '../system.ts';

const SIZES = [
  { messages: 1000, bodyMiB: 2, deadLetters: 3000, queues: 200, hops: 10 },
  { messages: 1_000_000, bodyMiB: 20, deadLetters: 30_000, queues: 2000, hops: 100 },
];

const headings: string[] = [];
/** By step: the milliseconds of each size. */
const figures = new Map<string, string[]>();

/** Playwright's own waits look less and less often, which would round the times up. */
async function until(result: Locator): Promise<void> {
  await expect.poll(() => result.count(), { intervals: [20], timeout: 90_000 }).toBeGreaterThan(0);
}

async function time(step: string, action: () => Promise<unknown>, result: Locator): Promise<void> {
  const took = await millisecondsOf(() => action().then(() => until(result)));
  figures.set(step, [...(figures.get(step) ?? []), format(took)]);
}

const saying = (part: Locator, hasText: string | RegExp): Locator => part.filter({ hasText });

for (const { messages, bodyMiB, deadLetters, queues, hops } of SIZES) {
  test(`the screens with ${format(messages)} messages`, async ({ workbench }) => {
    const { stomp } = workbench.ports;
    const counts = `${format(deadLetters)} dead letters, ${format(queues)} queues, ${hops} hops`;
    headings.push(`${format(messages)} messages, a body of ${bodyMiB} MiB, ${counts}`);
    writeServices(workbench.workspace, queues);
    await prepare(workbench);
    await sendAll(stomp, 1, () => `destination:/queue/large\n\n${'a line of text.\n'.repeat(bodyMiB * 2 ** 16)}`);
    await sendAll(stomp, deadLetters, deadLetter);
    await sendAll(stomp, queues, (n) => order(`step.${n}`, n));
    await sendAll(stomp, messages, (n) => order('orders', n));
    // A window's first page also installs VS Code's service worker.
    await Browser.open(workbench, 'step.0');

    for (const screen of [timeTree, timeBrowser, timeDebugger, timeDeadLetters, timeMap]) {
      await workbench.runCommand('View: Close All Editors');
      await expect(workbench.tab(/./)).toHaveCount(0);
      await screen(workbench);
    }
  });

  async function timeTree(workbench: Workbench): Promise<void> {
    const { tree, quickInput } = workbench;
    // The finding about the dead letters would push the queues out of sight.
    await tree.row('Findings').locator('.monaco-tl-twistie').click();
    await time(
      'For comparison: a command of the palette',
      () => workbench.runCommand('JMS: Filter Destinations'),
      quickInput.title,
    );
    await time('Tree: a filter', () => quickInput.enter('step.199'), tree.row('step.199'));
    const send = (): Promise<void> => sendAll(workbench.ports.stomp, 1, (n) => order('step.199', n));
    await time("… a send, until it is in the row's count", send, saying(tree.row('step.199'), '2 pending'));
    await workbench.runCommand('JMS: Clear Filter');
  }

  async function timeBrowser(workbench: Workbench): Promise<void> {
    const browser = new Browser(workbench);
    const open = async (queue: string, firstRow: string, step: string): Promise<void> => {
      await workbench.runCommand('JMS: Browse Messages');
      await time(step, () => chooseDestination(workbench, queue), browser.row(firstRow));
    };
    await open('orders', 'order-0.', 'Browser: the first rows');
    const last = `order-${messages - 1}.`;
    await time('… the last message', () => browser.grid.press('End'), saying(browser.body, last));
    const found = saying(browser.count, /^1 of [\d,]+ matches/);
    await time('… a search that finds only the last', () => browser.filter('Search', last), found);
    await workbench.runCommand('View: Close All Editors');
    await open('large', 'a line', '… a queue with the large body');
    await time('… that body', () => browser.select('a line'), saying(browser.body, 'a line'));
    const line = workbench.page.locator('.part.editor .view-line', { hasText: /line.of.text/ });
    await time('… all of it in an editor', () => browser.button('Open Body in Editor').click(), line);
  }

  async function timeDebugger(workbench: Workbench): Promise<void> {
    const timeline = new Timeline(workbench);
    await time('Timeline: the latest events', () => workbench.runCommand('JMS: Show Timeline'), timeline.rows);
    const filter = async (): Promise<void> => {
      await timeline.field('Filter').fill('step.199');
      await timeline.field('Filter').press('Enter');
    };
    await time('… a filter', filter, saying(timeline.count, /^\d\d? events?/));
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('JMS: Follow a Message');
    const flow = new FlowPage(workbench);
    await flow.search.waitFor();
    const subscriptions = Array.from(
      { length: hops - 1 },
      (_, id) => `SUBSCRIBE\nid:${id}\ndestination:/topic/news\n\n\0`,
    );
    const news = 'SEND\ndestination:/topic/news\n\nparcel 77\0';
    const subscriber = await stompClient(workbench.ports.stomp, subscriptions.join('') + news);
    await time('Flow: found by a text in its body', () => flow.follow('parcel 77'), flow.hops.nth(hops - 1));
    subscriber.destroy();
  }

  async function timeDeadLetters(workbench: Workbench): Promise<void> {
    const page = new Browser(workbench);
    const groups = saying(page.frame.locator('.group > button'), 'RateException');
    await time('Dead letters: read and grouped', () => workbench.runCommand('JMS: Group Dead Letters'), groups);
    await groups.click();
    await page.button('Add Patch').click();
    await page.field('Name').fill('currency');
    const preview = saying(page.frame.getByRole('region', { name: 'Preview' }), '"EURO" → "EUR"');
    await time("… a patch's preview", () => page.field('Value').fill('EUR'), preview);
    await page.field('Messages a second').fill('');
    await expect(page.frame.locator('vscode-button.primary')).toHaveAttribute('aria-disabled', 'false');
    const retry = async (): Promise<void> => {
      await page.button(/Retry [\d,]+ message/).click();
      await workbench.dialog.choose('Retry');
    };
    await time('… all patched and retried', retry, saying(page.result, /^Retried [\d,]+ messages on/));
  }

  async function timeMap(workbench: Workbench): Promise<void> {
    const map = new MapPage(workbench);
    const boxes = map.frame.locator('.map-node');
    const shown = boxes.or(map.frame.getByText('too much for one picture'));
    await time(
      'Map: the code read, and a picture or a request for a filter',
      () => workbench.runCommand('JMS: Show System Map'),
      shown,
    );
    const filter = async (): Promise<void> => {
      await map.filter.fill('service1');
      await map.filter.press('Enter');
    };
    const filtered = map.frame.locator('main:not(:has(vscode-progress-ring))', {
      has: boxes,
      hasText: /\d of [\d,]+ destinations/,
    });
    await time('… a fifth of it, by a filter', filter, filtered);
    const lens = saying(workbench.page.locator('.codelens-decoration'), 'pending');
    await time('Lenses: a file opened, with its counts', () => workbench.openFile('Listener199.java'), lens);
  }
}

test('the tree with 5,000 busy queues and 500 connections', async ({ workbench }) => {
  const { tree, ports } = workbench;
  const send = (): Promise<void> => sendAll(ports.stomp, 1, (n) => order('probe', n));
  await prepare(workbench);
  await send();
  const crowd = fork(path.join(import.meta.dirname, 'crowd.mjs'), [String(ports.stomp)]);
  try {
    await expect(tree.row('Queues')).toContainText('5,001', { timeout: 120_000 });
    await tree.expand('probe – q498');
    const lags: number[] = [];
    for (let count = 2; count <= 22; count++) {
      await send();
      lags.push(await millisecondsOf(() => until(saying(tree.row('probe'), `${count} pending`))));
    }
    console.log(
      `From a confirmed send to its count on the screen: median ${format(median(lags))} ms, longest ${format(Math.max(...lags))} ms`,
    );
  } finally {
    crowd.kill();
  }
});

test.afterAll(() =>
  printTable([
    ['Step (ms)', ...headings],
    ...Array.from(figures, ([step, times]) => [step, ...headings.map((_, size) => times[size] ?? '')]),
  ]),
);
