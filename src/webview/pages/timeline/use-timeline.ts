import { useEffect, useRef, useState } from 'preact/hooks';
import type { TimelineEvent, TimelineFilter } from '../../../jms/debugging';
import {
  appendPage,
  eventRowsOf,
  MOST_ROWS,
  NO_ROWS,
  prependPage,
  renameRows,
  type TimelineRows,
} from '../../protocol/timeline-rows';
import { request, useEvent } from '../shared/host';

/** The wait before events are read again under new names, so that applications that start together cost one reading. */
const RENAME_AFTER_MS = 300;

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

  const latest = useRef({ timeline, filter, follows });
  latest.current = { timeline, filter, follows };
  const renaming = useRef<number | undefined>(undefined);
  const readAgain = async (): Promise<void> => {
    renaming.current = undefined;
    const { timeline, filter, follows } = latest.current;
    const { rows, place, completeAfter } = timeline;
    const asked = ticket.current;
    if (!place) return;
    const first = Math.min(
      eventRowsOf(rows).find(({ run }) => run === place.run)?.event.sequence ?? Infinity,
      completeAfter + 1,
    );
    const events: TimelineEvent[] = [];
    for (
      let before = follows ? Number.MAX_SAFE_INTEGER : place.last + 1;
      before > first && events.length < MOST_ROWS;
    ) {
      const page = await request('earlierEvents', { filter, before });
      if (page.run !== place.run || asked !== ticket.current) return;
      events.push(...page.events);
      before = page.skipped > 0 ? page.events[0]!.sequence : 0;
    }
    setTimeline((before) => renameRows(before, place.run, events));
  };
  // A failure is ignored: the broker has stopped, and the rows keep their names.
  useEvent(
    'renamed',
    () => (renaming.current ??= window.setTimeout(() => readAgain().catch(() => {}), RENAME_AFTER_MS)),
  );

  return {
    timeline,
    async loadEarlier() {
      const [first] = timeline.rows;
      const asked = ticket.current;
      if (first?.kind !== 'event') return;
      const page = await request('earlierEvents', { filter, before: first.event.sequence });
      if (asked === ticket.current) setTimeline((before) => prependPage(before, page));
    },
    clear: () => setTimeline(({ place }) => ({ ...NO_ROWS, place, completeAfter: place?.last ?? 0 })),
  };
}
