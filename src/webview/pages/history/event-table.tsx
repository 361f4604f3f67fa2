import '../shared/table.css';
import './events.css';
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { fitLanes, type Lane, lanesOf } from '../../protocol/lanes';
import {
  type EventRow,
  eventRowsOf,
  previewsOf,
  type TimelineRow,
  type TimelineRows,
} from '../../protocol/timeline-rows';
import { visible } from '../../protocol/visible-text';
import { classes, Icon } from '../shared/controls';
import { ROW_HEIGHT, useVirtualRows } from '../shared/use-virtual-rows';
import { EventCells } from './event-row';

const LANE_WIDTH = { least: 72, most: 120 };
/** The lanes' share of the table's width. The rest is for the events' text. */
const LANE_SHARE = { usual: 0.36, most: 0.56 };

interface EventTableProps {
  timeline: TimelineRows;
  selected: EventRow | undefined;
  /** The message whose events are highlighted. */
  messageId: string | undefined;
  onSelect(row: EventRow | undefined): void;
  onLane?(lane: Lane): void;
  /** Shown while there are no rows. */
  children?: ComponentChildren;
}

/**
 * Events from top to bottom, as arrows between lanes. The table follows the newest unless the user has scrolled away.
 */
export function EventTable({ timeline, selected, messageId, onSelect, onLane, children }: EventTableProps): VNode {
  const { rows, shift } = timeline;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { items, height, rowsInView, reveal } = useVirtualRows(scroller, rows.length);
  const size = useSize(scroller);
  const active = useMemo(() => rows.findIndex(({ key }) => key === selected?.key), [rows, selected]);
  const allLanes = useMemo(() => lanesOf(eventRowsOf(rows).map(({ event }) => event)), [rows]);
  const previews = useMemo(() => previewsOf(eventRowsOf(rows)), [rows]);
  const inView = eventRowsOf(items.flatMap(({ index }) => rows[index] ?? [])).map(({ event }) => event);
  const lanes = fitLanes(allLanes, inView, Math.max(Math.floor((size.width * LANE_SHARE.most) / LANE_WIDTH.least), 3));
  const share = (size.width * LANE_SHARE.usual) / Math.max(lanes.length, 1);
  // Even, so that a lane's line falls on a whole pixel.
  const laneWidth = 2 * Math.floor(Math.min(Math.max(share, LANE_WIDTH.least), LANE_WIDTH.most) / 2);

  const place = useRef({ atEnd: true, shift, top: 0 }).current;
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    // More rows may have arrived since the scroll that this event reports.
    if (scrollTop !== place.top) place.atEnd = scrollTop + clientHeight > scrollHeight - ROW_HEIGHT;
    place.top = scrollTop;
  };
  useLayoutEffect(() => {
    const element = scroller.current!;
    if (rows.length === 0) place.atEnd = true;
    if (place.atEnd && active < 0) element.scrollTop = element.scrollHeight;
    else element.scrollTop -= (shift - place.shift) * ROW_HEIGHT;
    Object.assign(place, { shift, top: element.scrollTop });
  }, [rows, size.height]);
  useLayoutEffect(() => {
    if (active < 0) return;
    // Reveal the neighbouring events too, since they often show the cause.
    for (const index of [active - 2, active + 2, active]) reveal(Math.min(Math.max(index, 0), rows.length - 1));
  }, [selected?.key, active < 0, size.height]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget) return;
    if (event.key === 'Escape') return onSelect(undefined);
    const from = active < 0 ? rows.length : active;
    const next = rowFor(event.key, rows, from, rowsInView, messageId);
    if (next === null) return;
    event.preventDefault();
    if (next) onSelect(next);
  };

  const style = { '--lanes': `${Math.max(lanes.length, 1) * laneWidth}px`, '--lane': `${laneWidth}px` };
  return (
    <div class="table-frame">
      <div
        ref={scroller}
        class="table events"
        style={style}
        role="grid"
        aria-label="Events"
        aria-rowcount={rows.length + 1}
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={onScroll}
      >
        <Head lanes={lanes} narrow={laneWidth < 90} onLane={onLane} />
        <div class="table-rows" role="rowgroup" style={{ height: `${height}px` }}>
          {items.map(({ index, top }) => {
            const row = rows[index];
            const common = { id: `${id}-${index}`, style: { top: `${top}px` }, 'aria-rowindex': index + 2 };
            if (row?.kind !== 'event') return row && <Break key={row.key} row={row} {...common} />;
            const related = messageId !== undefined && row.event.messageId === messageId;
            return (
              <div
                key={row.key}
                {...common}
                class={classes('table-row', index === active && 'active', related && 'related')}
                role="row"
                aria-selected={index === active}
                onPointerDown={() => onSelect(row)}
              >
                <EventCells event={row.event} lanes={lanes} previews={previews} />
              </div>
            );
          })}
        </div>
      </div>
      {rows.length === 0 && <div class="table-empty">{children}</div>}
    </div>
  );
}

/** The row that a key press moves to, or null for other keys. Left and Right step through one message's events. */
function rowFor(
  key: string,
  rows: TimelineRow[],
  from: number,
  page: number,
  messageId: string | undefined,
): EventRow | undefined | null {
  const [before, after] = [eventRowsOf(rows.slice(0, from)), eventRowsOf(rows.slice(from + 1))];
  const ofMessage = ({ event }: EventRow): boolean => event.messageId === messageId;
  const moves: Record<string, () => EventRow | undefined> = {
    ArrowUp: () => before.at(-1),
    ArrowDown: () => (from === rows.length ? before.at(-1) : after[0]),
    PageUp: () => before.at(-page) ?? before[0],
    PageDown: () => after[page - 1] ?? after.at(-1),
    Home: () => before[0],
    End: () => eventRowsOf(rows).at(-1),
    ArrowLeft: () => before.findLast(ofMessage),
    ArrowRight: () => after.find(ofMessage),
  };
  return moves[key] ? moves[key]() : null;
}

function Head({ lanes, narrow, onLane }: { lanes: Lane[]; narrow: boolean; onLane: EventTableProps['onLane'] }): VNode {
  return (
    <div class="table-row table-head" role="row" aria-rowindex={1}>
      <div class="cell event-time" role="columnheader">
        Time
      </div>
      <div class={classes('lanes', narrow && 'narrow')} role="columnheader" aria-label="Applications and destinations">
        {lanes.map((lane) => (
          <button
            key={lane.key}
            class="lane"
            title={onLane && lane.filter ? `${lane.title}\nClick to show only this` : lane.title}
            disabled={!onLane || !lane.filter}
            onClick={() => onLane?.(lane)}
          >
            <Icon name={lane.icon} />
            <span class="ellipsis">{visible(lane.label)}</span>
          </button>
        ))}
      </div>
      <div class="cell" role="columnheader">
        Message
      </div>
      <div class="cell" role="columnheader">
        What happened
      </div>
    </div>
  );
}

function Break({ row, ...attributes }: { row: Exclude<TimelineRow, EventRow> }): VNode {
  return (
    <div {...attributes} class={`table-row event-break ${row.kind}`} role="row">
      <span role="gridcell">
        {row.kind === 'restart' ? 'The broker restarted' : 'Events are left out here. Filter to see more of them'}
      </span>
    </div>
  );
}

function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: window.innerWidth, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry!.contentRect));
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  return size;
}
