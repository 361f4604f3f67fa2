import type { BulkAction, ColumnChoice, ListQuery, Picked, Row, RowId } from './listing';
import type { MessageRef } from './message';
import type { Report } from './status';

export interface BrowserRequests {
  /** Starts the list afresh. */
  query(params: ListQuery): void;
  refresh(params: object): void;
  stopScan(params: object): void;
  rows(params: { start: number; count: number }): Row[];
  rowIds(params: { start: number; count: number }): RowId[];
  /** Keeps the ids of the list's first `count` rows, and returns how many there were. See `Picked`. */
  takeSnapshot(params: { query: ListQuery; count: number }): number;
  pauseLive(params: { paused: boolean }): void;
  clearLive(params: object): void;
  /** Receives this row's message, and no other. */
  receiveRow(params: { query: ListQuery; row: RowId; sessionId: string | null }): {
    report: Report;
    message?: MessageRef & { kind: 'kept' };
  };
  /** Null if the user cancelled. Like each request with a `query`, it is refused if the list has moved on to another. */
  bulk(params: { query: ListQuery; action: BulkAction; picked: Picked }): Report | null;
  chooseColumns(params: { columns: ColumnChoice[] }): string[] | null;
  askForRow(params: { rows: number }): number | null;
  groupQueue(params: object): void;
  newMessage(params: { sessionId: string | null }): void;
}
