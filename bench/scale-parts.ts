import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlSocket } from '../src/bridge/embedded/control-socket.ts';
import type { Server } from '../test/support/broker.ts';
import { attach } from './control.ts';
import { folderMiB, millisecondsOf, startClient, type Target, usageOf } from './measure.ts';

export interface Reading {
  label: string;
  value: number;
  target?: Target;
  /** For the value at full size divided by that at a tenth. */
  growthTarget?: Target;
}

interface Bench {
  broker: Server;
  size: number;
  /** Runs a job of java/Load.java, for `size` messages unless told otherwise, and returns its milliseconds. */
  load(job: string, count?: number): Promise<number>;
  report(reading: Reading): void;
}

const source = { kind: 'queue', destination: { kind: 'queue', name: 'load' } } as const;
const PAGE = 100;
const LONGEST_MS: Record<string, Target> = { Search: { atMost: 5000 }, 'Browse with a selector': { atMost: 5000 } };

export const parts: Record<string, (bench: Bench) => Promise<void>> = {
  /** Persistent messages in one queue: store them, kill the broker, browse them and drain them. */
  async backlog(bench) {
    const { broker, size, load, report } = bench;
    await attach(broker);
    report({ label: 'Fill (µs a message)', value: ((await load('fill')) * 1000) / size });
    reportPeak(bench, 'Peak memory, filling');
    await broker.kill();
    report({ label: 'Ready after SIGKILL (ms)', value: await millisecondsOf(broker.restart), target: { atMost: 500 } });
    const slowest = await slowestPage(await attach(broker), size);
    report({ label: 'Slowest page of the browser (ms)', value: slowest, target: { atMost: 200 } });
    const drain = ((await load('drain')) * 1000) / size;
    report({ label: 'Drain (µs a message)', value: drain, growthTarget: { atMost: 1.5 } });
    reportPeak(bench, 'Peak memory, browsing and draining');
  },

  /** Work that goes through the whole queue, and how long it keeps another client waiting. */
  async scans(bench) {
    const { broker, size, load, report } = bench;
    const control = await attach(broker);
    await load('fill');
    const fullMiB = folderMiB(broker.dataFolder);
    report({ label: 'On disk (MiB)', value: fullMiB });
    let busyDiskMiB = NaN;
    await reportStalls(bench, {
      'Nothing, for comparison': () => sleep(2000),
      Search: () => scan(control, size, { search: 'nowhere to be found' }),
      'Browse with a selector': () => scan(control, size, { selector: 'n < 0' }),
      'Consumer with a selector': () => load('select-last'),
      async Purge() {
        assert.equal(await control.request('purge', { source }, { timeoutMs: 600_000 }), size);
      },
      'Returning disk space': async () => (busyDiskMiB = await settledDiskMiB(broker, fullMiB)),
    });
    report({ label: 'On disk after the purge, another client busy (MiB)', value: busyDiskMiB });
    reportPeak(bench, 'Peak memory, scanning and purging');
  },

  async subscriber(bench) {
    await bench.load('outrun-subscriber');
    reportBoundedPeak(bench, 'Peak memory, stalled subscriber');
  },

  /** At full size each transaction is at a limit: 100,000 messages, or 500 of its 512 MiB. */
  async transaction(bench) {
    const messages = Math.min(Math.ceil(bench.size / 10), 100_000);
    const jobs: [label: string, job: string, count: number][] = [
      ['Send 1 KiB messages', 'fill-in-one-transaction', messages],
      ['Receive them and roll back', 'abandon-one-transaction', messages],
      ['Receive them and commit', 'drain-in-one-transaction', messages],
      ['Send 5 KiB messages', 'fill-5-kib-in-one-transaction', messages],
      ['Receive those', 'drain-in-one-transaction', messages],
      ['Send a thousandth as many of 5 MiB', 'fill-5-mib-in-one-transaction', Math.ceil(messages / 1000)],
      ['Receive the large ones', 'drain-in-one-transaction', Math.ceil(messages / 1000)],
    ];
    for (const [label, job, count] of jobs) {
      await reportStalls(bench, { [label]: () => bench.load(job, count) }, null);
      reportPeak(bench, `${label}: peak memory`);
      await bench.broker.restart();
    }
  },

  /** At full size, 10 MiB for 50 durable subscribers that are offline. */
  async durables({ broker, size, load, report }) {
    await load('publish-10-mib-to-durables', Math.ceil(size / 20_000));
    report({ label: 'Offline durables: on disk (MiB)', value: folderMiB(broker.dataFolder), target: { atMost: 60 } });
  },

  async 'non-persistent'(bench) {
    await bench.load('fill-non-persistent');
    await bench.load('drain');
    reportBoundedPeak(bench, 'Peak memory, non-persistent backlog');
  },

  /** At full size 500 connections and 5,000 queues, with a window following the counts. */
  async crowd(bench) {
    const connections = Math.ceil(bench.size / 2000);
    const control = await attach(bench.broker);
    await bench.load('crowd', connections);
    const overview = await millisecondsOf(async () => {
      assert.equal((await control.request('overview', {})).destinations?.length, connections * 10);
    });
    bench.report({ label: 'Crowd: overview (ms)', value: overview });
    await reportIdleCpu(bench, 'Crowd: idle CPU');
    await reportStalls(bench, { 'Crowd: following the counts': () => sleep(3000) });
    reportPeak(bench, 'Peak memory, crowd');
  },

  /** A backlog that nobody reads, one connected client and one window. */
  async idle(bench) {
    await attach(bench.broker);
    await bench.load('fill');
    await bench.load('crowd', 1);
    await reportIdleCpu(bench, 'Idle CPU');
  },
};

function reportPeak({ broker, report }: Bench, label: string): void {
  report({ label: `${label} (MiB)`, value: usageOf(broker.pid).peakMiB, target: { atMost: 300 } });
}

/** Ten times the messages must not take much more memory. */
function reportBoundedPeak({ broker, report }: Bench, label: string): void {
  report({ label: `${label} (MiB)`, value: usageOf(broker.pid).peakMiB, growthTarget: { atMost: 1.5 } });
}

async function reportIdleCpu({ broker, report }: Bench, label: string): Promise<void> {
  // V8 shrinks its heap once, at some time in the first half minute without work. That takes 0.15 s of CPU.
  await sleep(30_000);
  const before = usageOf(broker.pid).cpuMs;
  const elapsed = await millisecondsOf(() => sleep(20_000));
  const value = ((usageOf(broker.pid).cpuMs - before) / elapsed) * 100;
  report({ label: `${label} (% of a core)`, value, target: { atMost: 1 } });
}

async function reportStalls(
  { broker, report }: Bench,
  jobs: Record<string, () => Promise<unknown>>,
  target: Target | null = { atMost: 100 },
): Promise<void> {
  const bystander = await startClient('Bystander', [broker.url]);
  try {
    for (const [label, job] of Object.entries(jobs)) {
      await bystander.ask('');
      const took = await millisecondsOf(job);
      const stall = Number(await bystander.ask(''));
      report({ label: `${label}: takes (ms)`, value: took, target: LONGEST_MS[label] });
      report({ label: `${label}: another client's longest wait (ms)`, value: stall, target: target ?? undefined });
    }
  } finally {
    await bystander.kill();
  }
}

/** The last page comes first, while nothing is warm. */
async function slowestPage(control: ControlSocket, size: number): Promise<number> {
  const times = [];
  for (const share of [1, 0, 0.5, 0.9, 0.25, 0.75, 0.1]) {
    const skip = Math.floor(Math.max(0, size - PAGE) * share);
    times.push(
      await millisecondsOf(async () => {
        // The broker ends a page early when its time is up, and the browser then asks for the rest.
        let page = await control.request('browse', { source, skip, limit: PAGE });
        for (let left = Math.min(PAGE, size); (left -= page.messages.length) > 0;) {
          assert.ok(page.next);
          page = await control.request('browse', { source, cursor: page.next, limit: left });
        }
      }),
    );
  }
  return Math.max(...times);
}

async function scan(control: ControlSocket, size: number, filter: { search?: string; selector?: string }) {
  let scanned = 0;
  let cursor: string | undefined;
  do {
    const page = await control.request('browse', { source, ...filter, cursor, limit: PAGE });
    assert.deepEqual(page.messages, []);
    scanned += page.scanned;
    cursor = page.next;
  } while (cursor !== undefined);
  assert.equal(scanned, size);
}

/** The size of the data folder once it has begun to shrink, or a minute has passed, and then stood for five seconds. */
async function settledDiskMiB(broker: Server, fullMiB: number): Promise<number> {
  for (let second = 0; second < 60 && folderMiB(broker.dataFolder) > 0.9 * fullMiB; second++) await sleep(1000);
  for (;;) {
    const before = folderMiB(broker.dataFolder);
    await sleep(5000);
    const now = folderMiB(broker.dataFolder);
    if (now >= before) return now;
  }
}
