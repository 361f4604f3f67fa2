import '../shared/table.css';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { MessageSummary } from '../../../jms/summary';
import { formatNumber } from '../../../jms/wording';
import type { ListStatus, Row } from '../../protocol/listing';
import { visible } from '../../protocol/visible-text';
import { classes, Icon, Notice } from '../shared/controls';
import { followDrag } from '../shared/drag';
import { useTask } from '../shared/task';
import { useVirtualRows } from '../shared/use-virtual-rows';
import type { Column } from './columns';
import { useRows } from './use-rows';
import { type Gesture, identityOf, type Selection } from './use-selection';

interface TableProps {
  list: ListStatus;
  columns: Column[];
  widths: Record<string, number>;
  selection: Selection;
  /** Set when the rows are not those of the selector and search in the boxes. */
  outdated: boolean;
  /** The number, from 1, of a row to scroll to. Pass a new object to scroll to the same row again. */
  goTo: { row: number } | undefined;
  onRows(rows: MessageSummary[]): void;
  onResize(id: string, width: number): void;
  onClause(clause: string): void;
  onSelectAll(): void;
  onDelete(): void;
  /** Shown in place of rows when there are none. */
  children: ComponentChildren;
}

export function Table(props: TableProps): VNode {
  const {
    list,
    columns,
    widths,
    selection,
    outdated,
    goTo,
    onRows,
    onResize,
    onClause,
    onSelectAll,
    onDelete,
    children,
  } = props;
  const task = useTask();
  const scroller = useRef<HTMLDivElement>(null);
  const { items, height, rowsInView, reveal } = useVirtualRows(scroller, list.rows);
  const loaded = useRows(list.version, items[0]?.index ?? 0, items.at(-1)?.index ?? 0);
  const rowAt = (index: number): Row | undefined => loaded.rows[index - loaded.start];
  useLayoutEffect(() => {
    onRows(loaded.rows);
    if (loaded.version === list.version && !loaded.problem) selection.reconcile(loaded, list.rows);
  }, [loaded]);

  const go = (wanted: number, gesture: Gesture): void => {
    if (list.rows === 0) return;
    const index = Math.min(Math.max(wanted, 0), list.rows - 1);
    reveal(index);
    selection.go(index, gesture, rowAt).catch((error: Error) => task.say({ level: 'error', text: error.message }));
  };
  // The detail pane takes room from the table when it opens.
  useEffect(() => selection.active && reveal(selection.active.index), [selection.active === undefined]);
  // Each query gets a new table, which must not repeat the jump that was asked of the previous one.
  const earlierGoTo = useRef(goTo).current;
  useEffect(() => {
    if (!goTo || goTo === earlierGoTo) return;
    go(goTo.row - 1, 'only');
    scroller.current?.focus();
  }, [goTo]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey } = event;
    const control = event.ctrlKey || event.metaKey;
    const at = selection.cursor();
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: rowsInView,
      PageUp: -rowsInView,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[key as keyof typeof steps] as number | undefined;
    if (event.altKey || (control && key.startsWith('Page'))) return;
    if (step) go(at + step, shiftKey ? 'extend' : control && key.startsWith('Arrow') ? 'move' : 'only');
    else if (key === ' ') go(at, 'toggle');
    else if (control && !shiftKey && key.toLowerCase() === 'a') onSelectAll();
    else if (key === 'Escape') selection.clear();
    else if (key === 'Delete' || (event.metaKey && key === 'Backspace')) onDelete();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const widthOf = ({ id, width }: Column): number => widths[id] ?? width;
  const gutter = 64 + 8 * formatNumber(list.rows).length;
  const tracks = columns.map((column) =>
    column.grows && !widths[column.id] ? `minmax(${column.width}px, 1fr)` : `${widthOf(column)}px`,
  );
  const layout = {
    '--columns': `${gutter}px ${tracks.join(' ')}`,
    '--least-width': `${columns.reduce((sum, column) => sum + widthOf(column), gutter)}px`,
  };
  const active = selection.active && identityOf(selection.active.row);
  return (
    <div class={classes('table-frame', outdated && 'outdated')}>
      <div
        class="table"
        ref={scroller}
        style={layout}
        role="grid"
        tabIndex={0}
        aria-label="Messages"
        aria-multiselectable
        aria-rowcount={list.rows + 1}
        aria-activedescendant={active && 'active-row'}
        onKeyDown={onKeyDown}
      >
        <div class="table-row table-head" role="row" aria-rowindex={1}>
          <div class="cell gutter" role="columnheader">
            <span class="row-number">#</span>
          </div>
          {columns.map((column) => (
            <HeaderCell key={column.id} column={column} onResize={(width) => onResize(column.id, width)} />
          ))}
        </div>
        <div class="table-rows" role="rowgroup" style={{ height: `${height}px` }}>
          {items.map(({ index, top }) => {
            const row = rowAt(index);
            const isActive = row !== undefined && identityOf(row) === active;
            return (
              <div
                key={index}
                id={isActive ? 'active-row' : undefined}
                class={classes('table-row', isActive && 'active', row?.heldBy !== undefined && 'held')}
                style={{ top: `${top}px` }}
                role="row"
                aria-rowindex={index + 2}
                aria-selected={row !== undefined && selection.has(row)}
                onClick={(event) =>
                  go(index, event.shiftKey ? 'extend' : event.ctrlKey || event.metaKey ? 'toggle' : 'only')
                }
              >
                <div class="cell gutter" role="gridcell">
                  <span class="row-number">{formatNumber(index + 1)}</span>
                  {row && <Marks row={row} />}
                </div>
                {row && columns.map((column) => <Cell column={column} row={row} onClause={onClause} />)}
              </div>
            );
          })}
        </div>
      </div>
      {list.rows === 0 && <div class="table-empty">{children}</div>}
      {list.rows > 0 && loaded.problem && (
        <div class="table-empty">
          <Notice level="error">{loaded.problem}</Notice>
        </div>
      )}
    </div>
  );
}

function HeaderCell({ column, onResize }: { column: Column; onResize(width: number): void }): VNode {
  const onPointerDown = (event: PointerEvent): void => {
    const { left } = (event.currentTarget as HTMLElement).parentElement!.getBoundingClientRect();
    followDrag(event, ({ clientX }) => onResize(Math.max(Math.round(clientX - left), 40)));
  };
  return (
    <div class={classes('cell', column.look === 'number' && 'number')} role="columnheader">
      <span class="ellipsis">{visible(column.label)}</span>
      <span class="column-sash" onPointerDown={onPointerDown} />
    </div>
  );
}

function Marks({ row: { onDisk, heldBy } }: { row: MessageSummary }): VNode {
  return (
    <span class="marks">
      {onDisk === true && <Icon name="database" label="On disk: survives a restart" />}
      {onDisk === false && <Icon name="chip" label="In memory only: lost in a restart" />}
      {heldBy !== undefined && <Icon name="lock" label={`Held by ${heldBy}, not yet acknowledged`} />}
    </span>
  );
}

function Cell({
  column,
  row,
  onClause,
}: {
  column: Column;
  row: MessageSummary;
  onClause(clause: string): void;
}): VNode {
  const text = visible(column.text(row));
  const clause = column.clause?.(row);
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    if (clause) onClause(clause);
  };
  return (
    <div class={classes('cell', column.look)} role="gridcell">
      <span class="ellipsis" title={text.length > 12 ? text : undefined}>
        {text}
      </span>
      {/* The keyboard reaches the same values in the detail pane. */}
      {clause && (
        <span
          class="codicon codicon-filter cell-filter"
          aria-hidden
          title={`Add to the selector: ${clause}`}
          onClick={onClick}
        />
      )}
    </div>
  );
}
