import { useEffect, useState } from 'preact/hooks';
import type { MessageSource } from '../../../jms/browsing';
import type { MessageSummary } from '../../../jms/summary';
import type { BrowserState } from '../../protocol/requests';
import { request, type Update } from '../shared/host';
import { BUILT_IN, causeOf, type Column, columnsOf, propertyColumn } from './columns';

const OFFERED_PROPERTIES = 1000;
const NARROW = matchMedia('(max-width: 700px)');

export interface Columns {
  shown: Column[];
  /** Whether any row seen so far is a dead letter. */
  deadLetters: boolean;
  /** Records which columns these rows have values for. */
  notice(rows: MessageSummary[]): void;
  addProperty(name: string): void;
  choose(): Promise<void>;
}

/** Until the user chooses columns, they are those that the messages have values for and the tab has room for. */
export function useColumns({ source, columns: chosen }: BrowserState, update: Update<BrowserState>): Columns {
  const [filled, setFilled] = useState(new Set<string>());
  const [propertyNames] = useState(new Set<string>());
  const [narrow, setNarrow] = useState(NARROW.matches);
  useEffect(() => NARROW.addEventListener('change', ({ matches }) => setNarrow(matches)), []);
  const ids = chosen ?? usualColumns(source, filled, narrow);
  const shown = columnsOf(ids);
  return {
    shown,
    deadLetters: filled.has('cause'),

    notice(rows) {
      const now = new Set(filled);
      for (const row of rows) {
        if (row.type) now.add('type');
        if (row.correlationId) now.add('correlationId');
        if (causeOf(row) !== undefined) now.add('cause');
        for (const { name } of row.properties) if (propertyNames.size < OFFERED_PROPERTIES) propertyNames.add(name);
      }
      if (now.size > filled.size) setFilled(now);
    },

    addProperty: (name) => update({ columns: [...new Set([...ids, propertyColumn(name).id])] }),

    async choose() {
      const all = [...BUILT_IN, ...shown, ...[...propertyNames].sort().map(propertyColumn)];
      const columns = [...new Map(all.map((column) => [column.id, column])).values()].map((column) => ({
        id: column.id,
        label: column.label,
        isProperty: !BUILT_IN.includes(column),
        shown: ids.includes(column.id),
      }));
      const answer = await request('chooseColumns', { columns });
      if (answer) update({ columns: answer.length > 0 ? answer : undefined });
    },
  };
}

function usualColumns({ kind }: MessageSource, filled: Set<string>, narrow: boolean): string[] {
  if (filled.has('cause')) return narrow ? ['origin', 'cause'] : ['timestamp', 'origin', 'cause', 'body'];
  const time = kind === 'scheduled' ? 'due' : 'timestamp';
  if (narrow) return [time, 'body'];
  const mixed = kind === 'scheduled' || kind === 'transaction';
  return [time, ...filled, ...(mixed ? ['destination'] : ['priority', 'deliveries']), 'size', 'body'];
}
