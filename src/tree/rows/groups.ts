import { formatNumber } from '../../jms/wording';
import { noteRow, type Row } from '../row';

/** A heading that says how many rows it has, and how many more the filter hides. */
export function groupRow(group: Row, shown: number, total: number, children: () => Row[]): Row {
  const description = shown === total ? formatNumber(total) : `${formatNumber(shown)} of ${formatNumber(total)}`;
  // Always expandable, so that the first row to arrive is seen and the headings line up.
  return { ...group, description, children };
}

/** A heading for a list that this connection cannot provide, with how to enable it. */
export function unknownGroupRow(group: Row, why: string | undefined, more: Row[] = []): Row {
  const reason = why ?? 'The broker did not answer.';
  return {
    ...group,
    description: 'unknown',
    tooltip: reason,
    expanded: more.length > 0,
    children: () => [noteRow('why', 'Not listed', reason), ...more],
  };
}
