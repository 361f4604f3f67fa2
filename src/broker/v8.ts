import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { MiB } from '../jms/limits';

/** Both halves together. In a smaller one, a prefetch's worth of messages lives long enough to be promoted. */
const YOUNG_GENERATION_BYTES = 32 * MiB;
/** Above this, a full collection comes after 30% more, not after up to four times as much. */
const LARGE_OLD_GENERATION_BYTES = 32 * MiB;

/** Call it only in a process that is the broker's own. */
export function tuneV8(): void {
  // The first thousands of messages would otherwise run in the interpreter.
  setFlagsFromString('--always-sparkplug');
  keepHeapSmall();
}

/**
 * Left alone, V8 sizes its heap for the machine, and garbage takes several times what the broker
 * keeps. Its size limits can be set only on the command line, which is the user's, so this steers
 * its growth instead.
 */
function keepHeapSmall(): void {
  let applied = '';
  new PerformanceObserver(() => {
    const spaces = getHeapSpaceStatistics();
    const sizeOf = (name: string): number => spaces.find((space) => space.space_name === name)?.space_size ?? 0;
    const factor = [4, 2].find((times) => sizeOf('new_space') * times <= YOUNG_GENERATION_BYTES) ?? 1;
    const percent = sizeOf('old_space') < LARGE_OLD_GENERATION_BYTES ? 0 : 30;
    const flags = `--semi-space-growth-factor=${factor} --heap-growing-percent=${percent}`;
    if (flags !== applied) setFlagsFromString((applied = flags));
  }).observe({ entryTypes: ['gc'] });
}
