import type { MessageSummary } from '../../jms/summary';
import type { BulkAction, ColumnChoice, ListQuery, Picked, RowId } from './listing';
import type { Report } from './status';

export interface BrowserRequests {
  /** Starts the list afresh. */
  query(params: ListQuery): void;
  refresh(params: object): void;
  stopScan(params: object): void;
  rows(params: { start: number; count: number }): MessageSummary[];
  rowIds(params: { start: number; count: number }): RowId[];
  pauseLive(params: { paused: boolean }): void;
  clearLive(params: object): void;
  /** Null if the user thought better of it. */
  bulk(params: { action: BulkAction; picked: Picked }): Report | null;
  chooseColumns(params: { columns: ColumnChoice[] }): string[] | null;
  askForRow(params: { rows: number }): number | null;
  newMessage(params: { sessionId: string | null }): void;
}
