import type { TimelineEvent, TimelinePage } from '../../jms/debugging';
import type { Previews } from './names';

export const MOST_ROWS = 10_000;

export type EventRow = { kind: 'event'; key: string; run: string; event: TimelineEvent };

export type TimelineRow =
  | EventRow
  /** Events are missing here: they came too fast, or the broker has forgotten them. */
  | { kind: 'gap'; key: string }
  | { kind: 'restart'; key: string };

/** The rows of a timeline. They include events from before a broker's restart, which the broker itself has lost. */
export interface TimelineRows {
  rows: TimelineRow[];
  /** How far the broker's current run has been read. */
  place: { run: string; last: number } | undefined;
  /** How many rows have been dropped from the top, minus those added there. */
  shift: number;
  /** Whether the broker had events from before the first row. */
  hasEarlier: boolean;
  /** The sequence in the current run after which no event was left out or cleared. */
  completeAfter: number;
}

export const NO_ROWS: TimelineRows = { rows: [], place: undefined, shift: 0, hasEarlier: false, completeAfter: 0 };

export const eventRow = (run: string, event: TimelineEvent): EventRow => ({
  kind: 'event',
  key: `${run} ${event.sequence}`,
  run,
  event,
});

/** Appends a page's events. A page may repeat events that are already listed, as after a pause. */
export function appendPage(before: TimelineRows, page: TimelinePage): TimelineRows {
  const { run, events, last, skipped, forgotten } = page;
  const { place } = before;
  const known = place?.run === run ? place.last : 0;
  const fresh = events.filter(({ sequence }) => sequence > known);
  const joinsOn = fresh.length < events.length || fresh[0]?.sequence === known + 1;
  const rows = [...before.rows];
  if (place && place.run !== run) rows.push({ kind: 'restart', key: run });
  if (place && fresh.length > 0 && !joinsOn && skipped + forgotten > 0)
    rows.push({ kind: 'gap', key: `gap ${run} ${last}` });
  rows.push(...fresh.map((event) => eventRow(run, event)));

  const excess = Math.max(rows.length - MOST_ROWS, 0);
  const dropped = eventRowsOf(rows.slice(0, excess)).findLast((row) => row.run === run)?.event.sequence ?? 0;
  const missed = !joinsOn && skipped + forgotten > 0 ? (fresh[0]?.sequence ?? 1) - 1 : 0;
  return {
    completeAfter: Math.max(place?.run === run ? before.completeAfter : 0, dropped, missed),
    rows: rows.slice(excess),
    place: { run, last: Math.max(last, known) },
    shift: before.shift + excess,
    hasEarlier: place ? before.hasEarlier && place.run === run && excess === 0 : skipped > 0,
  };
}

/** Adds what came before the first row, as far as there is room. */
export function prependPage(before: TimelineRows, { run, events, skipped }: TimelinePage): TimelineRows {
  const [first] = before.rows;
  if (first?.kind !== 'event' || first.run !== run) return { ...before, hasEarlier: false };
  const earlier = events.filter(({ sequence }) => sequence < first.event.sequence);
  const added = earlier.slice(Math.max(earlier.length + before.rows.length - MOST_ROWS, 0));
  const rows = [...added.map((event) => eventRow(run, event)), ...before.rows];
  return { ...before, rows, shift: before.shift - added.length, hasEarlier: skipped > 0 && rows.length < MOST_ROWS };
}

/** Gives the rows the names of events that were read again, and adds those that pass the filter by their new name. */
export function renameRows(before: TimelineRows, run: string, events: TimelineEvent[]): TimelineRows {
  const fresh = new Map(events.map((event) => [eventRow(run, event).key, event]));
  const newNames = new Map<string, string>();
  for (const { key, event } of eventRowsOf(before.rows)) {
    const [old, now] = [event.application, fresh.get(key)?.application];
    if (old && old.id === now?.id && old.name !== now.name) newNames.set(old.name, now.name);
  }
  const rows = before.rows.map((row) => {
    if (row.kind !== 'event' || !row.event.application) return row;
    const { event } = row;
    const { id, name } = row.event.application;
    const again = fresh.get(row.key);
    if (again) return { ...row, event: { ...event, application: again.application, text: again.text } };
    // The broker no longer has this event, so it follows its application's other events.
    const now = newNames.get(name);
    if (now === undefined) return row;
    return {
      ...row,
      event: { ...event, application: { id, name: now }, text: event.text.replace(` ${name}`, () => ` ${now}`) },
    };
  });
  if (before.place?.run !== run) return { ...before, rows };
  const { completeAfter, place } = before;
  const keys = new Set(rows.map(({ key }) => key));
  const added = events
    .map((event) => eventRow(run, event))
    .filter(({ key, event }) => !keys.has(key) && event.sequence > completeAfter);
  const start = rows.findLastIndex((row) => row.kind !== 'event' || row.run !== run) + 1;
  const latest = [...eventRowsOf(rows.slice(start)), ...added].sort((a, b) => a.event.sequence - b.event.sequence);
  const last = Math.max(place.last, latest.at(-1)?.event.sequence ?? 0);
  return { ...before, rows: [...rows.slice(0, start), ...latest], place: { run, last } };
}

/** The broker has a body only for a while, and none from before a restart, so any row of a message may supply it. */
export function previewsOf(rows: EventRow[]): Previews {
  return new Map(
    rows.flatMap(({ event: { messageId, preview } }) =>
      preview ? [[messageId, preview.replace(/\s+/g, ' ').trim()]] : [],
    ),
  );
}

export function eventRowsOf(rows: TimelineRow[]): EventRow[] {
  return rows.filter((row) => row.kind === 'event');
}
