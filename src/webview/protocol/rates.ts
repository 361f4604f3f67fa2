import type { Sample } from './listing';

export const CHART_MS = 5 * 60_000;
const STEP_MS = 2000;
/** A rate is the mean over this long, which is more than the time between an external broker's polls. */
const RATE_MS = 10_000;

/** Undefined where nothing is known. Rates are messages a second. */
export interface Point {
  time: number;
  pending: number | undefined;
  enqueued: number | undefined;
  dequeued: number | undefined;
}

/** Adds a sample, and drops those that the chart no longer needs. */
export function withSample(samples: Sample[], sample: Sample): Sample[] {
  const first = samples.findLastIndex(({ time }) => time < sample.time - CHART_MS - RATE_MS);
  return [...samples.slice(Math.max(first, 0)), sample];
}

/** Evenly spaced points up to `now`. A sample holds until the next, since a broker reports only changes. */
export function pointsOf(samples: Sample[], now: number): Point[] {
  const indexAt = (time: number): number => samples.findLastIndex((sample) => sample.time <= time);
  return Array.from({ length: CHART_MS / STEP_MS + 1 }, (_, step) => {
    const time = now - CHART_MS + step * STEP_MS;
    const last = indexAt(time);
    const span = samples.slice(Math.max(indexAt(time - RATE_MS), 0), last + 1);
    const rate = (counter: 'enqueued' | 'dequeued'): number | undefined => {
      if (span.at(-1)?.[counter] === undefined) return undefined;
      // Nothing is counted across a gap, or where a restart set the counter back.
      const gains = span.slice(1).map((sample, index) => (sample[counter] ?? NaN) - (span[index]![counter] ?? NaN));
      return gains.filter((gain) => gain > 0).reduce((sum, gain) => sum + gain, 0) / (RATE_MS / 1000);
    };
    return { time, pending: samples[last]?.pending, enqueued: rate('enqueued'), dequeued: rate('dequeued') };
  });
}
