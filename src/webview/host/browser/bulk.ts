import type { Connection } from '../../../bridge/connection';
import type { MessageSource } from '../../../jms/browsing';
import { counted } from '../../../operations/wording';
import type { BrowserOffers, BulkAction, Picked, RowId } from '../../protocol/listing';
import { rowIdOf, titleOf } from '../../protocol/sources';
import type { Report } from '../../protocol/status';
import type { Page } from '../page';
import type { Services } from '../services';
import type { Listing } from './listing';

export interface Bulk {
  page: Page;
  services: Services;
  connection: Connection;
  listing: Listing;
  action: BulkAction;
  picked: Picked;
  signal: AbortSignal;
}

export function bulkOffers({ management }: Connection, source: MessageSource): BrowserOffers['actions'] {
  return source.kind === 'recent' || source.kind === 'transaction'
    ? {}
    : { delete: management.whyNot('removeMessages') ?? null };
}

export async function runBulk(bulk: Bulk): Promise<Report | null> {
  const { services, connection, listing, signal } = bulk;
  const { source } = listing.status;
  const rows = await rowsOf(bulk);
  const where = `${titleOf(source)} on ${connection.name}`;
  if (!(await services.prompts.confirm(`Delete ${counted(rows.length)} from ${where}?`, 'Delete'))) return null;
  const removed = await connection.management.removeMessages(source, rows, { signal });
  return { level: 'info', text: `Deleted ${counted(removed.length)} from ${where}.` };
}

async function rowsOf({ page, listing, picked, signal }: Bulk): Promise<RowId[]> {
  if (!picked.all) return picked.rows;
  const except = new Set(picked.except.map(({ key }) => key));
  const rows: RowId[] = [];
  for await (const batch of listing.all(signal)) {
    rows.push(...batch.filter(({ key }) => !except.has(key)).map(rowIdOf));
    page.progress(`Listing ${counted(rows.length)}…`);
  }
  return rows;
}
