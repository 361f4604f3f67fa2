import { useEffect, useRef, useState } from 'preact/hooks';
import type { Row } from '../../protocol/listing';
import { request } from '../shared/host';

/** Rows are requested in multiples of this, so that a little scrolling needs no request. */
const STEP = 50;

/** The only rows that the page holds. */
export interface RowWindow {
  version: number;
  start: number;
  rows: Row[];
  problem?: string;
}

/** Keeps rows `first` to `last` loaded, with one request under way at a time, however fast the list or the view moves. */
export function useRows(version: number, first: number, last: number): RowWindow {
  const [loaded, setLoaded] = useState<RowWindow & { count: number }>({ version: 0, start: 0, count: 0, rows: [] });
  const asking = useRef(false);
  const start = Math.max(Math.floor(first / STEP) - 1, 0) * STEP;
  const count = (Math.ceil(last / STEP) + 1) * STEP - start;
  useEffect(() => {
    if (asking.current || (loaded.version === version && loaded.start === start && loaded.count === count)) return;
    asking.current = true;
    const settle = (rows: Row[], problem?: string): void => {
      asking.current = false;
      setLoaded({ version, start, count, rows, problem });
    };
    request('rows', { start, count }).then(settle, (error: Error) => settle([], error.message));
  }, [version, start, count, loaded]);
  return loaded;
}
