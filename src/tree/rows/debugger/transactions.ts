import type { Connection } from '../../../bridge/connection';
import type { OpenTransaction } from '../../../jms/debugging';
import { formatDestination } from '../../../jms/destination';
import type { MessageSummary } from '../../../jms/summary';
import { counted, formatNumber } from '../../../jms/wording';
import { sendCountOf } from '../../debug-states';
import { noteRow, type Row } from '../../row';
import { SETTLE_MS } from '../../steady-clients';
import { dotted, lines } from '../../text';
import { groupRow } from '../groups';
import { messageRow } from '../sessions';

/** How many open transactions the tree lists, oldest first. */
const SHOWN_TRANSACTIONS = 100;

type FirstSends = (transaction: OpenTransaction) => MessageSummary[];

/** The transactions old enough to list. Most commit within moments, and listing those would make the tree flicker. */
export function lastingTransactions(transactions: OpenTransaction[], now: number): OpenTransaction[] {
  return transactions.filter(({ begunAt }) => now - begunAt >= SETTLE_MS).sort((a, b) => a.begunAt - b.begunAt);
}

export function transactionGroupRow(
  connection: Connection,
  transactions: OpenTransaction[],
  firstSends: FirstSends,
  now: number,
): Row {
  const shown = transactions.slice(0, SHOWN_TRANSACTIONS);
  const group: Row = {
    key: 'transactions',
    label: 'Open Transactions',
    icon: 'git-pull-request-draft',
    tooltip: 'Transactions of any client that have been open for at least a second.',
    expanded: true,
    target: { connection },
  };
  return groupRow(group, shown.length, transactions.length, () =>
    shown.map((transaction) => transactionRow(connection, transaction, firstSends, now)),
  );
}

export function ownerOf({ client }: OpenTransaction): string {
  return client ? client.application.name : 'recovered XA branch';
}

export function describeTransaction(transaction: OpenTransaction, now: number): string {
  const { begunAt, xa, prepared, doomed, holds, acknowledged } = transaction;
  const sent = sendCountOf(transaction);
  const held = holds.reduce((sum, { count }) => sum + count, 0);
  return dotted(
    doomed && 'commit will fail',
    `open ${formatAge(now - begunAt)}`,
    sent && `${formatNumber(sent)} uncommitted`,
    held && `holds ${formatNumber(held)}`,
    acknowledged && `${formatNumber(acknowledged)} acknowledged`,
    xa && (prepared ? 'XA, prepared' : 'XA'),
  );
}

/** The age is coarse, since each change of text redraws the row, even under the pointer. */
function formatAge(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return seconds < 5 ? '<5 s' : `${seconds - (seconds % 5)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function transactionRow(
  connection: Connection,
  transaction: OpenTransaction,
  firstSends: FirstSends,
  now: number,
): Row {
  const { id, client, begunAt, lastActiveAt, sends, holds, doomed } = transaction;
  const source = { kind: 'transaction', id } as const;
  const sent = sendCountOf(transaction);
  const sendRows = (): Row[] => {
    const messages = firstSends(transaction);
    const rows = messages.map((summary) => messageRow(summary, 'arrow-up', { connection, source }));
    const more = sent - messages.length;
    if (more <= 0) return rows;
    const label = counted(more, messages.length > 0 ? 'more uncommitted send' : 'uncommitted send');
    return [...rows, { key: 'more', label, icon: 'ellipsis', target: { connection, source }, click: 'jms.browse' }];
  };
  return {
    key: id,
    label: ownerOf(transaction),
    description: describeTransaction(transaction, now),
    tooltip: lines(
      `Transaction ${id}`,
      client && `Client id: ${client.clientId}`,
      `Begun at ${new Date(begunAt).toLocaleTimeString()}, last used at ${new Date(lastActiveAt).toLocaleTimeString()}`,
      ...sends.map(({ destination, count }) => `${counted(count)} for ${formatDestination(destination)}`),
      doomed ?? 'No consumer sees its sends until it commits.',
    ),
    icon: doomed ? 'error' : 'git-commit',
    color: doomed ? 'list.errorForeground' : undefined,
    target: { connection, transaction, source },
    tags: ['timeline', !doomed && 'clientTransaction', sent > 0 && 'browse'],
    expanded: true,
    children: () => [
      ...(doomed ? [noteRow('doomed', 'Its commit will fail', doomed)] : []),
      ...sendRows(),
      ...holds.map(({ consumerId, destination, count }) => ({
        key: `holds ${consumerId}`,
        label: `Holds ${counted(count)}`,
        description: `of ${destination.name}`,
        tooltip: `Dispatched from ${formatDestination(destination)} to a consumer of this connection, and not yet acknowledged. The broker cannot tell a prefetched message from one that is being processed, nor which session it belongs to.`,
        icon: 'arrow-down',
        target: { connection, destination },
        click: destination.kind === 'queue' ? 'jms.browse' : 'jms.showTimeline',
      })),
    ],
  };
}
