import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { MiB } from '../jms/limits';

/** Both halves together. Smaller costs throughput; larger buys none. */
const YOUNG_GENERATION_BYTES = 16 * MiB;

/**
 * Left alone, V8 sizes its heap for the machine, and garbage takes several times what the broker
 * keeps. Its size limits can be set only on the command line, which is the user's, so this steers
 * its growth instead. Call it only in a process that is the broker's own.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
  let growing = true;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    const mayGrow = (young?.space_size ?? 0) < YOUNG_GENERATION_BYTES;
    if (mayGrow !== growing) setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
    growing = mayGrow;
  }).observe({ entryTypes: ['gc'] });
}
