import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatNumber } from '../../../jms/wording';
import type { Sample } from '../../protocol/listing';
import { CHART_MS, type Point, pointsOf } from '../../protocol/rates';

interface Series {
  key: Exclude<keyof Point, 'time'>;
  label: string;
  unit: string;
}

const DEPTH: Series[] = [{ key: 'pending', label: 'Pending', unit: '' }];
const RATES: Series[] = [
  { key: 'enqueued', label: 'In', unit: '/s' },
  { key: 'dequeued', label: 'Out', unit: '/s' },
];

/** Depth and rates, each on a scale of its own. */
export function Chart({ samples, hasDepth }: { samples: Sample[]; hasDepth: boolean }): VNode {
  const [tick, setTick] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const points = pointsOf(samples, Math.max(tick, samples.at(-1)?.time ?? 0));
  return (
    <div class="charts">
      {hasDepth && <Plot label="Depth" series={DEPTH} points={points} />}
      <Plot label="Rates" series={RATES} points={points} />
    </div>
  );
}

function Plot({ label, series, points }: { label: string; series: Series[]; points: Point[] }): VNode {
  const peak = Math.max(0, ...series.flatMap(({ key }) => points.map((point) => point[key] ?? 0)));
  const pathOf = ({ key }: Series): string =>
    points
      .map(({ [key]: value }, x) => {
        const pen = points[x - 1]?.[key] === undefined ? 'M' : 'L';
        return value === undefined ? '' : `${pen}${x},${98 - (94 * value) / (peak || 1)}h0`;
      })
      .join('');
  const shown = (value: number | undefined, unit: string): string =>
    value === undefined ? 'unknown' : formatNumber(Math.round(value * 10) / 10) + unit;
  return (
    <figure class="plot" aria-label={label}>
      <figcaption>
        {series.map(({ key, label: name, unit }) => (
          <span class={`series ${key}`}>
            {name} <strong>{shown(points.at(-1)?.[key], unit)}</strong>
          </span>
        ))}
        <span class="spacer" />
        <span class="muted">
          peak {shown(peak, series[0]!.unit)} in the last {CHART_MS / 60_000} min
        </span>
      </figcaption>
      <svg viewBox={`0 0 ${points.length - 1} 100`} preserveAspectRatio="none" aria-hidden="true">
        {series.map((each) => (
          <path class={each.key} d={pathOf(each)} />
        ))}
      </svg>
    </figure>
  );
}
