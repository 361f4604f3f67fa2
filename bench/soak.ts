import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker } from '../test/support/broker.ts';
import { classPathOf, compile, startJvm } from '../test/support/java.ts';
import { attach } from './control.ts';
import { folderMiB, format, median, printTable, usageOf } from './measure.ts';

const WARM_UP_LIMIT_MS = 600_000;
const ROWS = 12;
const SAMPLES_PER_ROW = 20;
/** The most that the last quarter of the run may lie above the second. In the first, the heap and caches settle. */
const FLAT_RATIO = 1.1;

interface Sample {
  memoryMiB: number;
  diskMiB: number;
}

/** Runs the jobs of soak/Jobs.java while a window follows the broker, and fails if anything grows, is lost or is left. */
export async function soak(minutes: number, roundsPerSecond: number): Promise<void> {
  const classPath = await compile(path.join(import.meta.dirname, 'soak'), await classPathOf('crash', 'core-jakarta'));
  const broker = await startBroker();
  const load = startJvm(classPath, 'soak.Soak', [broker.url, broker.stompUrl, `${roundsPerSecond}`]);
  try {
    const control = await attach(broker);
    await control.request('followDebugState', { on: true });
    await control.request('followTimeline', { on: true });
    load.send('');
    await load.nextLine(/^/, WARM_UP_LIMIT_MS);

    const samples: Sample[] = [];
    const rows: string[][] = [];
    const rowMs = (minutes * 60_000) / ROWS;
    for (let row = 1; row <= ROWS; row++) {
      const before = [broker, load].map(({ pid }) => ({ pid, cpuMs: usageOf(pid).cpuMs }));
      let counts: number[] = [];
      for (let sample = 0; sample < SAMPLES_PER_ROW; sample++) {
        await sleep(rowMs / SAMPLES_PER_ROW);
        counts = (await load.ask('')).split(' ').map(Number);
        samples.push({ memoryMiB: usageOf(broker.pid).memoryMiB, diskMiB: folderMiB(broker.dataFolder) });
      }
      const { memoryMiB, diskMiB } = medianOf(samples.slice(-SAMPLES_PER_ROW));
      const cpu = before.map(({ pid, cpuMs }) => ((usageOf(pid).cpuMs - cpuMs) / rowMs) * 100);
      rows.push([(row * rowMs) / 60_000, ...counts, memoryMiB, diskMiB, ...cpu].map(format));
      console.error(`Minute ${rows.at(-1)![0]}: ${format(memoryMiB)} MiB resident, ${format(diskMiB)} MiB on disk`);
    }
    printTable([
      ['Minute', 'Rounds', 'Messages', 'Resident (MiB)', 'On disk (MiB)', "Broker's CPU (%)", "Clients' CPU (%)"],
      ...rows,
    ]);

    const quarter = samples.length / 4;
    const [early, late] = [medianOf(samples.slice(quarter, 2 * quarter)), medianOf(samples.slice(-quarter))];
    console.log();
    reportGrowth('Resident memory', early.memoryMiB, late.memoryMiB);
    reportGrowth('Disk use', early.diskMiB, late.diskMiB);

    const received = Number((await load.finish()).at(-1)!.split(' ')[1]);
    console.log(`No message was lost: all ${received.toLocaleString('en')} receives got the one expected.`);
    const { destinations = [] } = await control.request('overview', {});
    const left = destinations.filter(({ destination, pending }) => pending || destination.kind.startsWith('temp'));
    console.log(left.length === 0 ? 'No message or temporary queue was left.' : `LEFT: ${JSON.stringify(left)}`);
    if (left.length > 0) process.exitCode = 1;
  } finally {
    await load.kill();
    await broker.stop();
  }
}

function medianOf(samples: Sample[]): Sample {
  return {
    memoryMiB: median(samples.map((sample) => sample.memoryMiB)),
    diskMiB: median(samples.map((sample) => sample.diskMiB)),
  };
}

function reportGrowth(subject: string, earlyMiB: number, lateMiB: number): void {
  const flat = lateMiB <= earlyMiB * FLAT_RATIO;
  const figures = `${format(earlyMiB)} MiB in the second quarter of the run, ${format(lateMiB)} in the last`;
  console.log(`${subject} is ${flat ? 'flat' : 'NOT FLAT'}: ${figures}.`);
  if (!flat) process.exitCode = 1;
}
