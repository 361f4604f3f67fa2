import { readdirSync, readFileSync, statSync } from 'node:fs';
import { cpus, loadavg, totalmem, type } from 'node:os';
import path from 'node:path';
import { compile, startJvm } from '../test/support/java.ts';
import { jarsOf } from '../test/support/maven.ts';
import type { Program } from '../test/support/program.ts';

const MIB = 2 ** 20;

export function describeMachine(): string {
  const hardware = `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / MIB / 1024)} GiB`;
  return `${hardware}, ${type()}, Node ${process.versions.node}; load average ${loadavg()[0]!.toFixed(1)} at the start`;
}

/** Starts a class of bench/java on Classic's 6.x client and Artemis's newest, with the JVM's own defaults. */
export async function startClient(name: string, args: string[], properties?: Record<string, string>): Promise<Program> {
  const classPath = await compile(path.join(import.meta.dirname, 'java'), await jarsOf('test/java', 'core-jakarta'));
  return startJvm(classPath, `bench.${name}`, args, { jvmFlags: [], properties });
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Resident memory now and at its peak, and processor time so far. Only Linux tells them; elsewhere they are NaN. */
export function usageOf(pid: number): { memoryMiB: number; peakMiB: number; cpuMs: number } {
  if (process.platform !== 'linux') return { memoryMiB: NaN, peakMiB: NaN, cpuMs: NaN };
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const mebibytes = (field: string) => Number(status.match(new RegExp(`${field}:\\s*(\\d+) kB`))![1]) / 1024;
  // After the name in brackets, the 12th and 13th fields are user and system time in hundredths of a second.
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').map(Number);
  return { memoryMiB: mebibytes('VmRSS'), peakMiB: mebibytes('VmHWM'), cpuMs: (fields[11]! + fields[12]!) * 10 };
}

export function folderMiB(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const sizes = files.map((file) => statSync(path.join(folder, file), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0) / MIB;
}

export function format(value: number): string {
  return Number.isNaN(value) ? 'n/a' : value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export type Target = { atMost: number } | { atLeast: number };

export function verdict(value: number, target: Target | undefined): string {
  if (!target) return '';
  const [text, met] =
    'atMost' in target
      ? [`at most ${target.atMost}`, value <= target.atMost]
      : [`at least ${target.atLeast}`, value >= target.atLeast];
  return Number.isNaN(value) ? text : `${text}: ${met ? 'met' : 'MISSED'}`;
}

/** As Markdown, ready for the docs. */
export function printTable([header, ...rows]: [string[], ...string[][]]): void {
  const widths = header.map((_, column) => Math.max(3, ...[header, ...rows].map((row) => row[column]!.length)));
  for (const row of [header, widths.map((width) => '-'.repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`);
  }
}
