import { useRef, useState } from 'preact/hooks';
import type { MessageSummary } from '../../../jms/summary';
import type { Picked, RowId } from '../../protocol/listing';
import { rowIdOf } from '../../protocol/sources';
import { request } from '../shared/host';
import type { RowWindow } from './use-rows';

/** `toggle` adds or removes one row, `extend` reaches from the anchor, and `move` only moves the cursor. */
export type Gesture = 'only' | 'toggle' | 'extend' | 'move';

export interface Selection {
  /** The row with the keyboard's cursor, which the detail pane shows. */
  active: { index: number; row: MessageSummary; gone?: boolean } | undefined;
  picked: Picked;
  count: number;
  has(row: RowId): boolean;
  /** Where the cursor is, or is about to be once its row has loaded. */
  cursor(): number;
  go(index: number, gesture: Gesture, row?: MessageSummary): Promise<void>;
  selectAll(): void;
  clear(): void;
  /** Follows the rows as the list changes under them. */
  reconcile(window: RowWindow, total: number): void;
}

interface State {
  active?: Selection['active'];
  /** With `all`, the marked rows are the ones left out. */
  all: boolean;
  marked: Map<string, RowId>;
}

/** A restarted broker may give a key to another message. */
export const identityOf = ({ key, id }: RowId): string => `${key} ${id}`;

const marksOf = (rows: RowId[]): State['marked'] => new Map(rows.map((row) => [identityOf(row), rowIdOf(row)]));
/** Up to here Select All picks the rows that are there now, and not those that arrive later. */
const LISTED_AT_MOST = 10_000;
const NOTHING: State = { all: false, marked: new Map() };

/** Holds messages, not positions, since a live list moves. */
export function useSelection(total: number): Selection {
  const [{ active, all, marked }, setState] = useState(NOTHING);
  const place = useRef({ cursor: -1, anchor: 0, turn: 0 }).current;

  async function go(index: number, gesture: Gesture, known?: MessageSummary): Promise<void> {
    const turn = ++place.turn;
    place.cursor = index;
    if (gesture === 'only' || gesture === 'toggle') place.anchor = index;
    const span = { start: Math.min(place.anchor, index), count: Math.abs(place.anchor - index) + 1 };
    const row = known ?? (await request('rows', { start: index, count: 1 }))[0];
    const range = gesture === 'extend' ? await request('rowIds', span) : undefined;
    if (!row || turn !== place.turn) return;
    setState((old) => {
      const moved = { ...old, active: { index, row } };
      if (gesture === 'move') return moved;
      if (gesture !== 'toggle') return { ...moved, all: false, marked: marksOf(range ?? [row]) };
      const toggled = new Map(old.marked);
      if (!toggled.delete(identityOf(row))) toggled.set(identityOf(row), rowIdOf(row));
      return { ...moved, marked: toggled };
    });
  }

  function reconcile({ start, rows }: RowWindow, listed: number): void {
    const offset = active ? rows.findIndex((row) => identityOf(row) === identityOf(active.row)) : -1;
    if (active && offset >= 0 && place.cursor === active.index) {
      place.anchor = Math.max(place.anchor + start + offset - active.index, 0);
      place.cursor = start + offset;
    }
    // Only with the whole list at hand is it sure that a row has gone.
    const present = start === 0 && rows.length >= listed ? marksOf(rows) : undefined;
    const row = rows[offset];
    const followed = row ? { index: start + offset, row } : active && { ...active, gone: present !== undefined };
    setState((old) => ({
      all: old.all && listed > 0,
      active: old.active === active ? followed : old.active,
      marked: present ? new Map([...old.marked].filter(([identity]) => present.has(identity))) : old.marked,
    }));
  }

  async function selectAll(): Promise<void> {
    if (total > LISTED_AT_MOST) return setState((old) => ({ ...old, all: true, marked: new Map() }));
    const rows = await request('rowIds', { start: 0, count: total });
    setState((old) => ({ ...old, all: false, marked: marksOf(rows) }));
  }

  return {
    active,
    picked: all ? { all, except: [...marked.values()] } : { all, rows: [...marked.values()] },
    count: all ? total - marked.size : marked.size,
    has: (row) => marked.has(identityOf(row)) !== all,
    cursor: () => place.cursor,
    go,
    selectAll: () => void selectAll(),
    clear() {
      Object.assign(place, { cursor: -1, anchor: 0, turn: place.turn + 1 });
      setState(NOTHING);
    },
    reconcile,
  };
}
