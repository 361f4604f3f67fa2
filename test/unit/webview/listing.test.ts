import { afterEach, describe, expect, test, vi } from 'vitest';
import type { Browsing, Traffic } from '../../../src/bridge/browsing/browsing.ts';
import { ConnectError } from '../../../src/bridge/endpoint.ts';
import type { BrowseRequest } from '../../../src/jms/browsing.ts';
import { queue } from '../../../src/jms/destination.ts';
import { LIVE_CAPACITY, LiveListing } from '../../../src/webview/host/browser/live-listing.ts';
import { whyNotReceiveById } from '../../../src/webview/host/browser/receive-row.ts';
import { messagesOf, takeSnapshot } from '../../../src/webview/host/browser/snapshot.ts';
import { StoredListing } from '../../../src/webview/host/browser/stored-listing.ts';

const source = { kind: 'queue', destination: queue('q') } as const;
const rowsOf = (start: number, count: number) => Array.from({ length: count }, (_, n) => ({ key: `${start + n}` }));
const keys = (rows: { key: string }[]) => rows.map(({ key }) => Number(key));

/** Rows numbered from 0. A search finds every seventh, and a page looks at no more than 1,000. */
function numbered(size: { total: number; shown?: number; told?: boolean }) {
  const requests: BrowseRequest[] = [];
  async function page(request: BrowseRequest) {
    requests.push(request);
    const end = size.shown ?? size.total;
    const start = Number(request.cursor ?? request.skip ?? 0);
    const messages = [];
    let at = start;
    for (; at < Math.min(end, start + 1000) && messages.length < request.limit; at++) {
      if (!request.search || at % 7 === 0) messages.push({ key: `${at}` });
    }
    await new Promise(setImmediate);
    const incomplete = at >= end && end < size.total ? 'Cut short.' : undefined;
    const total = size.told === false ? undefined : size.total;
    return { messages, next: at < end ? `${at}` : undefined, scanned: at - start, total, incomplete };
  }
  return { browsing: { page } as unknown as Browsing, requests };
}

const open: StoredListing[] = [];
afterEach(() => open.splice(0).forEach((listing) => listing.dispose()));

async function list(browsing: Browsing, search?: string) {
  const { promise, resolve } = Promise.withResolvers<void>();
  const listing: StoredListing = new StoredListing(
    browsing,
    { source, search },
    () => listing.status.scanning === undefined && resolve(),
  );
  open.push(listing);
  listing.refresh();
  await promise;
  return listing;
}

describe('a stored list', () => {
  test('reaches any of a million rows in a few requests, and forgets those far away', async () => {
    const { browsing, requests } = numbered({ total: 1_000_000 });
    const listing = await list(browsing);
    expect(listing.status.rows).toBe(1_000_000);
    expect(keys(await listing.rows(999_998, 50))).toEqual([999_998, 999_999]);
    expect(keys(await listing.rows(500_199, 2))).toEqual([500_199, 500_200]);
    expect(requests.length).toBeLessThan(10);

    for (let start = 0; start < 4000; start += 200) await listing.rows(start, 1);
    const before = requests.length;
    await listing.rows(3800, 1);
    expect(requests).toHaveLength(before);
    await listing.rows(999_998, 1);
    expect(requests).toHaveLength(before + 1);
  });

  test('searches the whole source, and finds any match again by its cursor', async () => {
    const listing = await list(numbered({ total: 70_000 }).browsing, 'x');
    expect(listing.status).toMatchObject({ rows: 10_000, total: 70_000 });
    expect(keys(await listing.rows(5000, 400))).toEqual(keys(rowsOf(5000, 400)).map((n) => 7 * n));
  });

  test('counts by reading where the broker tells no total', async () => {
    const listing = await list(numbered({ total: 1234, told: false }).browsing);
    expect(listing.status.rows).toBe(1234);
    expect(keys(await listing.rows(1233, 5))).toEqual([1233]);
  });

  test("says at once that ActiveMQ's usual cap cut it short, and of another cap when it is reached", async () => {
    const usual = await list(numbered({ total: 1250, shown: 400 }).browsing);
    expect(usual.status).toMatchObject({ rows: 400, total: 1250, incomplete: 'Cut short.' });
    const other = await list(numbered({ total: 5000, shown: 1050 }).browsing);
    await other.rows(1000, 100);
    expect(other.status).toMatchObject({ rows: 1050, total: 5000, incomplete: 'Cut short.' });
  });

  test('a stopped search keeps what it found, and says that it is not complete', async () => {
    const listing = new StoredListing(numbered({ total: 1e9 }).browsing, { source, search: 'x' }, () => {});
    open.push(listing);
    listing.refresh();
    await vi.waitUntil(() => listing.status.rows > 0, 20_000);
    listing.stop();
    expect(listing.status).toMatchObject({ scanning: undefined, incomplete: expect.stringContaining('Stopped after') });
    expect(keys(await listing.rows(0, 2))).toEqual([0, 7]);
  });

  test('Select All takes what a search has shown, and not what it would find later', async () => {
    const listing = new StoredListing(numbered({ total: 1e9 }).browsing, { source, search: 'x' }, () => {});
    open.push(listing);
    listing.refresh();
    await vi.waitUntil(() => listing.status.rows > 10_000, 20_000);
    const shown = listing.status.rows;
    const snapshot = await takeSnapshot(listing, shown, () => {});
    const picked = messagesOf({ rows: rowsOf(1, 1), snapshot: { except: rowsOf(0, 1) } }, snapshot);
    expect(keys(picked)).toEqual([...keys(rowsOf(1, shown - 1)).map((n) => 7 * n), 1]);
  });

  test('loads again soon after a long wait for a broker that then returns', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const page = vi.fn().mockResolvedValue({ messages: rowsOf(0, 2), next: undefined, scanned: 2, total: 2 });
    const timeOut = new ConnectError('timeout', 'No answer.');
    page.mockImplementationOnce(() => new Promise((_, reject) => setTimeout(reject, 30_000, timeOut)));
    const listing = new StoredListing({ page } as unknown as Browsing, { source }, () => {});
    open.push(listing);
    listing.refresh();
    await vi.advanceTimersByTimeAsync(30_000);
    expect(listing.status.problem).toBe('No answer.');
    await vi.advanceTimersByTimeAsync(2000);
    expect([listing.status.rows, listing.status.problem]).toEqual([2, undefined]);
  });

  test('a burst of changes costs one more look, which sees the last of them', async () => {
    const size = { total: 1 };
    const { browsing, requests } = numbered(size);
    const listing = await list(browsing);
    for (; size.total < 100; size.total++) listing.invalidate();
    await vi.waitUntil(() => listing.status.rows === 100, 20_000);
    expect(requests).toHaveLength(2);
  });
});

test.each([
  [[{ key: 'wanted' }, { key: 'twin' }], undefined],
  [[{ key: 'twin', heldBy: 'billing' }, { key: 'wanted' }], undefined],
  [[{ key: 'twin' }, { key: 'wanted' }], 'A message ahead of this one has the same id, and would come in its place.'],
  [[{ key: 'wanted', heldBy: 'billing' }, { key: 'twin' }], 'This message is held by billing.'],
  [[{ key: 'twin' }], 'This message is no longer waiting in q.'],
])('a row is received by its id only if no other message would come (%#)', async (messages, reason) => {
  const browsing = { page: async () => ({ messages, next: undefined }) } as unknown as Browsing;
  expect(await whyNotReceiveById(browsing, source.destination, { id: 'ID:1', key: 'wanted' })).toBe(reason);
});

test('a live list keeps the latest, stands still while paused, and counts all that it lost', async () => {
  let report!: (traffic: Partial<Traffic>) => void;
  const watch = async (_destination, listener) => {
    report = (traffic) => listener({ messages: [], dropped: 0, ...traffic });
    return { dispose() {} };
  };
  const listing = new LiveListing({ watch } as unknown as Browsing, source.destination, {}, () => {});
  listing.refresh();
  report({ messages: rowsOf(0, 2) });
  listing.pause(true);
  report({ messages: rowsOf(2, LIVE_CAPACITY), dropped: 5 });
  expect(keys(await listing.rows(0, 10))).toEqual([1, 0]);
  listing.pause(false);
  expect(listing.status).toMatchObject({ rows: LIVE_CAPACITY, live: { dropped: 7 } });
  expect(keys(await listing.rows(0, 1))).toEqual([LIVE_CAPACITY + 1]);
  report({ ended: 'The broker stopped.' });
  expect(listing.status).toMatchObject({ rows: LIVE_CAPACITY, problem: 'The broker stopped.' });
});
