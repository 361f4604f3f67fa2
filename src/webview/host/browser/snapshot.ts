import { counted, formatNumber } from '../../../jms/wording';
import type { Selected } from '../../../operations/transfers';
import type { Picked } from '../../protocol/listing';
import { type Listing, nextVersion } from './listing';

/** The rows of a long list as they were at Select All. A message that arrives later is not among them. */
export interface Snapshot {
  /** Message ids by their keys, in the list's order. */
  ids: Map<string, string>;
  /** A new version of the list makes the page load its rows again, each with `inSnapshot`. */
  version: number;
}

/** Takes the first `count` rows, so a search that is stopped or still running gives only what it has shown. */
export async function takeSnapshot(
  listing: Listing,
  count: number,
  onProgress: (text: string) => void,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const ids = new Map<string, string>();
  for await (const rows of listing.all(signal)) {
    for (const { key, id } of rows.slice(0, count - ids.size)) ids.set(key, id);
    if (ids.size === count) break;
    onProgress(`Selecting: ${formatNumber(ids.size)} of ${counted(count)}…`);
  }
  return { ids, version: nextVersion() };
}

export function messagesOf(picked: Picked, snapshot: Snapshot | undefined): Selected[] {
  const rows = picked.rows.map(({ key, id }) => ({ key, id }));
  if (!picked.snapshot) return rows;
  if (!snapshot) throw new Error('The list was loaded anew, so nothing was done. Select the messages again.');
  const except = new Set(picked.snapshot.except.map(({ key }) => key));
  const all = Array.from(snapshot.ids, ([key, id]) => ({ key, id }));
  return all.filter(({ key }) => !except.has(key)).concat(rows.filter(({ key }) => !snapshot.ids.has(key)));
}
