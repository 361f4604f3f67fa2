import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type ListStatus, type Picked, queryKey, type Row, type RowId } from '../../protocol/listing';
import { rowIdOf } from '../../protocol/sources';
import { request } from '../shared/host';
import { useTask } from '../shared/task';
import type { RowWindow } from './use-rows';

/** `toggle` adds or removes one row, `extend` reaches from the anchor, and `move` only moves the cursor. */
export type Gesture = 'only' | 'toggle' | 'extend' | 'move';

export interface Selection {
  /** The row with the keyboard's cursor, which the detail pane shows. */
  active: { index: number; row: Row; gone?: boolean } | undefined;
  picked: Picked;
  count: number;
  has(row: Row): boolean;
  /** Where the cursor is, or is about to be once its row has loaded. */
  cursor(): number;
  /** `rowAt` gives the rows that the page holds. */
  go(index: number, gesture: Gesture, rowAt: (index: number) => Row | undefined): Promise<void>;
  /** Selects the rows listed now, and none that arrives or is found later. */
  selectAll(): void;
  clear(): void;
  /** Updates the selection and the cursor after the list has changed. */
  reconcile(window: RowWindow, total: number): void;
}

type Marks = Map<string, RowId>;

interface State {
  active?: Selection['active'];
  marked: Marks;
  /** Set when the host's snapshot is selected too: its size, and those of its rows that were deselected. */
  snapshot?: { size: number; except: Marks };
}

/** Includes the message id, because a restarted broker may give the same key to another message. */
export const identityOf = ({ key, id }: RowId): string => `${key} ${id}`;

const marksOf = (rows: RowId[]): Marks => new Map(rows.map((row) => [identityOf(row), rowIdOf(row)]));
/** The most ids that Select All loads into the page. The host keeps those of a longer list. */
const MOST_IDS_IN_PAGE = 10_000;
const NOTHING: State = { marked: new Map() };

function toggled(marks: Marks, row: RowId): Marks {
  const result = new Map(marks);
  if (!result.delete(identityOf(row))) result.set(identityOf(row), rowIdOf(row));
  return result;
}

/** The selection holds messages, not positions, since a live list moves. It ends when another query's rows arrive. */
export function useSelection(list: ListStatus | undefined): Selection {
  const task = useTask();
  const [{ active, marked, snapshot }, setState] = useState(NOTHING);
  // `turn` numbers the gestures, so that a late answer from the host cannot undo a newer one.
  const place = useRef({ cursor: -1, anchor: 0, turn: 0 }).current;
  useLayoutEffect(clear, [list && queryKey(list.query)]);

  function clear(): void {
    Object.assign(place, { cursor: -1, anchor: 0, turn: place.turn + 1 });
    setState(NOTHING);
  }

  async function go(index: number, gesture: Gesture, rowAt: (index: number) => Row | undefined): Promise<void> {
    const turn = ++place.turn;
    place.cursor = index;
    if (gesture === 'only' || gesture === 'toggle') place.anchor = index;
    const span = { start: Math.min(place.anchor, index), count: Math.abs(place.anchor - index) + 1 };
    const row = rowAt(index) ?? (await request('rows', { start: index, count: 1 }))[0];
    const range = gesture === 'extend' ? await rangeOf(span, rowAt) : undefined;
    if (!row || turn !== place.turn) return;
    setState((old) => {
      const moved = { ...old, active: { index, row } };
      if (gesture === 'move') return moved;
      if (gesture !== 'toggle') return { active: moved.active, marked: marksOf(range ?? [row]) };
      if (!old.snapshot || !row.inSnapshot) return { ...moved, marked: toggled(old.marked, row) };
      return { ...moved, snapshot: { ...old.snapshot, except: toggled(old.snapshot.except, row) } };
    });
  }

  function reconcile({ start, rows }: RowWindow, listed: number): void {
    const offset = active ? rows.findIndex((row) => identityOf(row) === identityOf(active.row)) : -1;
    if (active && offset >= 0 && place.cursor === active.index) {
      place.anchor = Math.max(place.anchor + start + offset - active.index, 0);
      place.cursor = start + offset;
    }
    // A row is known to have gone only when the page holds the whole list.
    const isWhole = start === 0 && rows.length >= listed;
    const row = rows[offset];
    const followed = row ? { index: start + offset, row } : active && { ...active, gone: isWhole };
    setState((old) => ({
      ...(isWhole ? { marked: marksOf(rows.filter((each) => isSelected(old, each))) } : old),
      active: old.active === active ? followed : old.active,
    }));
  }

  function selectAll(): void {
    if (!list) return;
    const { query, rows: count } = list;
    const turn = ++place.turn;
    const select = (chosen: State): void => {
      if (turn === place.turn) setState((old) => ({ ...chosen, active: old.active }));
    };
    if (count <= MOST_IDS_IN_PAGE) {
      request('rowIds', { start: 0, count }).then(
        (rows) => select({ marked: marksOf(rows) }),
        (error: Error) => task.say({ level: 'error', text: error.message }),
      );
      return;
    }
    task.run('Selecting…', async (signal) => {
      // The host is about to replace its snapshot, which the current selection may refer to.
      select(NOTHING);
      const size = await request('takeSnapshot', { query, count }, signal);
      select({ ...NOTHING, snapshot: { size, except: new Map() } });
    });
  }

  return {
    active,
    picked: { rows: [...marked.values()], snapshot: snapshot && { except: [...snapshot.except.values()] } },
    count: marked.size + (snapshot ? snapshot.size - snapshot.except.size : 0),
    has: (row) => isSelected({ marked, snapshot }, row),
    cursor: () => place.cursor,
    go,
    selectAll,
    clear,
    reconcile,
  };
}

function isSelected({ marked, snapshot }: State, row: Row): boolean {
  return snapshot && row.inSnapshot ? !snapshot.except.has(identityOf(row)) : marked.has(identityOf(row));
}

/** The page's own rows come first, because the host's list may have moved since they were drawn. */
async function rangeOf(
  span: { start: number; count: number },
  rowAt: (index: number) => Row | undefined,
): Promise<RowId[]> {
  const { start, count } = span;
  if (!rowAt(start) || !rowAt(start + count - 1)) return request('rowIds', span);
  return Array.from({ length: count }, (_, n) => rowAt(start + n)!);
}
