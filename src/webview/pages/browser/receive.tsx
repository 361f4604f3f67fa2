import type { VNode } from 'preact';
import type { Destination } from '../../../jms/destination';
import type { Result } from '../../protocol/channel';
import { isFiltered, type ListQuery, type ListStatus, type Row } from '../../protocol/listing';
import type { MessageRef } from '../../protocol/message';
import type { ConnectionView } from '../../protocol/status';
import { Button } from '../shared/controls';
import { request } from '../shared/host';
import { whyNotReceive } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { identityOf, type Selection } from './use-selection';

/** How many rows are looked through for one that no consumer holds. */
const FIRST_ROWS = 2000;
const ROWS_AT_A_TIME = 200;

interface ReceiveProps {
  connection: ConnectionView;
  sessionId: string | null;
  queue: Destination;
  list: ListStatus;
  selection: Selection;
  whyOutdated: string | undefined;
  onReceived(message: MessageRef | undefined): void;
}

/** Receives the selected row or, with none selected, the first in the list that no consumer holds. */
export function ReceiveButton(props: ReceiveProps): VNode {
  const { connection, sessionId, queue, list, selection, whyOutdated, onReceived } = props;
  const task = useTask();
  const { query } = list;
  const [selected] = selection.picked.rows;

  async function receive(signal: AbortSignal): Promise<Result<'receive'>> {
    const first = query.view === 'stored' && (selected || query.search) ? await firstWaiting(list, signal) : undefined;
    const row = selected ?? first;
    // A message group stays with the consumer that got its first message, so a new consumer for the id would get none.
    const isNextInGroup = selected && first?.groupId && !list.stale && identityOf(first) === identityOf(selected);
    if (!query.search && (!selected || isNextInGroup)) {
      const selector = query.selector.trim() || undefined;
      return request('receive', { connectionId: connection.id, sessionId, destination: queue, selector }, signal);
    }
    if (row) return request('receiveRow', { query, row, sessionId }, signal);
    return { report: { level: 'info', text: 'Received nothing. Consumers hold the first matches.' } };
  }

  const isLaterRow = selected && (query.view !== 'stored' || selection.active?.index !== 0);
  return (
    <Button
      label={isLaterRow ? 'Receive Selected' : isFiltered(query) ? 'Receive Matching' : 'Receive'}
      title={`Take ${whichMessage(query, selected !== undefined)} from ${queue.name} on ${connection.name}`}
      icon="arrow-down"
      whyNot={whyNotReceive(connection, sessionId) ?? whyOutdated ?? whyNotFromList(list, selection)}
      onClick={() =>
        task.run(`Receiving from ${connection.name}…`, async (signal) => {
          const { report, message } = await receive(signal);
          onReceived(message);
          return report;
        })
      }
    />
  );
}

function whichMessage(query: ListQuery, hasSelection: boolean): string {
  if (hasSelection) return 'the selected message';
  return isFiltered(query) ? 'the first matching message' : 'the next message';
}

function whyNotFromList({ query, rows, scanning }: ListStatus, { count, picked }: Selection): string | undefined {
  if (count > 1 || picked.snapshot) return 'Receive takes one message. Select one row, or none for the first.';
  if (count === 1) return undefined;
  if (query.view !== 'stored') return 'The next message may not be in this view. Select a row, or switch to Pending.';
  if (rows > 0) return undefined;
  if (scanning !== undefined) return 'The list has no message yet.';
  return isFiltered(query) ? 'No matching message is listed.' : undefined;
}

async function firstWaiting({ rows }: ListStatus, signal: AbortSignal): Promise<Row | undefined> {
  for (let start = 0; start < Math.min(rows, FIRST_ROWS); start += ROWS_AT_A_TIME) {
    const some = await request('rows', { start, count: Math.min(ROWS_AT_A_TIME, rows - start) }, signal);
    const waiting = some.find(({ heldBy }) => heldBy === undefined);
    if (waiting) return waiting;
  }
  return undefined;
}
