import { startBroker } from '../test/support/broker.ts';
import { format, printTable, startClient, verdict } from './measure.ts';
import { parts, type Reading } from './scale-parts.ts';

export const partNames = Object.keys(parts);

export async function measureScale(names: string[], messages: number): Promise<void> {
  const sizes = [Math.ceil(messages / 10), messages] as const;
  const lines: string[][] = [];
  for (const name of names) {
    const tenth = await runPart(name, sizes[0]);
    const full = await runPart(name, sizes[1]);
    for (const [index, { label, value, target, growthTarget }] of full.entries()) {
      const small = tenth[index]!.value;
      const growth = small > 0 ? value / small : NaN;
      const judged = growthTarget ? `growth ${verdict(growth, growthTarget)}` : verdict(value, target);
      lines.push([label, format(small), format(value), format(growth), judged]);
    }
  }
  console.log();
  printTable([['Figure', ...sizes.map((size) => size.toLocaleString('en')), 'Growth', 'Target'], ...lines]);
}

/** Each part and size has a broker of its own, so that a memory peak belongs to it alone. */
async function runPart(name: string, size: number): Promise<Reading[]> {
  const broker = await startBroker();
  const client = await startClient('Load', [broker.url]);
  const readings: Reading[] = [];
  try {
    await parts[name]!({
      broker,
      size,
      async load(job, count = size) {
        client.send(`${job} ${count}`);
        return Number(await client.nextLine(/^/, 3_600_000));
      },
      report(reading) {
        readings.push(reading);
        console.error(`${name} at ${size}: ${reading.label} ${format(reading.value)}`);
      },
    });
  } catch (error) {
    console.error(broker.output.slice(-3000));
    throw error;
  } finally {
    await client.kill();
    await broker.stop();
  }
  return readings;
}
