import { useEffect, useRef, useState } from 'preact/hooks';
import type { TimelineFilter } from '../../../jms/debugging';
import { appendPage, NO_ROWS, prependPage, type TimelineRows } from '../../protocol/timeline-rows';
import { request, useEvent } from '../shared/host';

export interface LiveTimeline {
  timeline: TimelineRows;
  loadEarlier(): Promise<void>;
  /** Empties the view, and leaves the broker's history as it is. */
  clear(): void;
}

/** Follows the broker's events. While paused, it fetches one page when the filter changes, and nothing else. */
export function useTimeline(filter: TimelineFilter, paused: boolean): LiveTimeline {
  const [timeline, setTimeline] = useState(NO_ROWS);
  const ticket = useRef(0);
  const filterKey = JSON.stringify(filter);
  const [loadedKey, setLoadedKey] = useState<string>();
  const stale = loadedKey !== filterKey;
  const follows = !paused || stale;

  useEffect(() => {
    void request('followTimeline', { filter: follows ? filter : null, ticket: ++ticket.current });
  }, [filterKey, follows]);
  useEvent('timeline', ({ ticket: answered, page }) => {
    if (answered !== ticket.current || !follows) return;
    setTimeline((before) => appendPage(stale ? NO_ROWS : before, page));
    setLoadedKey(filterKey);
  });

  return {
    timeline,
    async loadEarlier() {
      const [first] = timeline.rows;
      const asked = ticket.current;
      if (first?.kind !== 'event') return;
      const page = await request('earlierEvents', { filter, before: first.event.sequence });
      if (asked === ticket.current) setTimeline((before) => prependPage(before, page));
    },
    clear: () => setTimeline(({ place }) => ({ ...NO_ROWS, place })),
  };
}
