import { useEffect, useRef, useState } from 'preact/hooks';
import { type MapLayout, type MapOutline, outlineOf } from '../../../operations/map/outline';
import type { SystemMap } from '../../../operations/map/system-map';
import type { MapAnswer } from '../../protocol/map';
import { request } from '../shared/host';

const REFRESH_MS = 1000;

/** Reads the map every second. The last answer stays if a later request fails. */
export function useLiveMap(includeTests: boolean): { answer?: MapAnswer; error?: string } {
  const [live, setLive] = useState<{ answer?: MapAnswer; error?: string }>({});
  useEffect(() => {
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout>;
    const refresh = async (): Promise<void> => {
      const outcome = await request('systemMap', { includeTests }).then(
        (answer) => ({ answer }),
        (error: Error) => ({ error: error.message }),
      );
      if (controller.signal.aborted) return;
      setLive(({ answer }) => ({ answer, ...outcome }));
      timer = setTimeout(() => void refresh(), REFRESH_MS);
    };
    void refresh();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [includeTests]);
  return live;
}

export interface LaidOut {
  /** The JSON of the outline that was laid out. */
  key: string;
  /** The filter under which that was. */
  view: string;
  layout?: MapLayout;
  error?: string;
}

/**
 * Has the map laid out whenever a node or link comes or goes, and keeps the last layout until then. A change of `view`
 * cancels the layout that is under way. A change of the system waits for it, or a growing system would never get one.
 */
export function useLayout(map: SystemMap | undefined, view: string): { laidOut?: LaidOut; pending: boolean } {
  const [laidOut, setLaidOut] = useState<LaidOut>();
  const running = useRef<{ view: string; controller: AbortController }>(undefined);
  const key = map && JSON.stringify(outlineOf(map));
  useEffect(() => {
    if (running.current?.view === view) return;
    running.current?.controller.abort();
    running.current = undefined;
    if (key === undefined) return;
    if (key === laidOut?.key) return setLaidOut(view === laidOut.view ? laidOut : { ...laidOut, view });
    const controller = new AbortController();
    running.current = { view, controller };
    const finish = (outcome: Pick<LaidOut, 'layout' | 'error'>): void => {
      if (controller.signal.aborted) return;
      running.current = undefined;
      setLaidOut({ key, view, ...outcome });
    };
    request('layOutMap', JSON.parse(key) as MapOutline, controller.signal).then(
      (layout) => finish({ layout }),
      (error: Error) => finish({ error: error.message }),
    );
  }, [key, view, laidOut]);
  return { laidOut, pending: key !== laidOut?.key };
}
