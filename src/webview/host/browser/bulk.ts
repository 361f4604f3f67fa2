import type { Connection } from '../../../bridge/connection';
import type { MessageSource } from '../../../jms/browsing';
import { isWildcard } from '../../../jms/destination';
import {
  copyMessages,
  deleteMessages,
  describeRetry,
  moveMessages,
  planRetry,
  resendMessages,
  retryMessages,
  type Selected,
  type Selection,
  type TransferOptions,
  type TransferReport,
  whyNotRemove,
  whyNotTransfer,
} from '../../../operations/transfers';
import { counted, formatNumber } from '../../../jms/wording';
import type { BrowserOffers, BulkAction } from '../../protocol/listing';
import { titleOf } from '../../protocol/sources';
import type { Report } from '../../protocol/status';
import type { Page } from '../page';
import type { Prompts } from '../services';
import type { Listing } from './listing';

export interface Bulk {
  page: Page;
  prompts: Prompts;
  connection: Connection;
  listing: Listing;
  signal: AbortSignal;
}

/**
 * The bulk actions to offer. One that makes no sense for the source is left out, and one that this connection cannot do
 * comes with the reason.
 */
export function bulkOffers(connection: Connection, source: MessageSource): BrowserOffers['actions'] {
  const { kind } = source;
  const transfer = (action: 'copy' | 'resend' | 'move' | 'retry'): string | null =>
    whyNotTransfer(connection, kind, action) ?? null;
  const reading = { copy: transfer('copy'), export: connection.messaging.whyNot('copy') ?? null };
  if (kind === 'transaction') return reading;
  if (kind === 'recent') return isWildcard(source.destination) ? {} : { ...reading, resend: transfer('resend') };
  const removing = { ...reading, delete: whyNotRemove(connection, kind, 'removeMessages') ?? null };
  return kind === 'queue' ? { ...removing, move: transfer('move'), retry: transfer('retry') } : removing;
}

/** Returns null if the user cancelled, or if the action ran a command that shows its own report. */
export async function runBulk(bulk: Bulk, action: BulkAction, messages: Selected[]): Promise<Report | null> {
  const { page, connection, listing, signal } = bulk;
  const { source, rows, incomplete } = listing.status;
  const wholeList = messages.length >= rows;
  const shortfall = wholeList && incomplete ? `That covers only the messages listed. ${incomplete}` : undefined;
  const work = await prepare(bulk, action, { connection, source, messages });
  if (!work) return action === 'export' && shortfall ? { level: 'warning', text: shortfall } : null;

  const doing = {
    delete: 'Deleting',
    copy: 'Copying',
    move: 'Moving',
    retry: 'Retrying',
    resend: 'Resending',
    export: 'Exporting',
  };
  const onProgress = (done: number, total: number): void =>
    page.progress(`${doing[action]}: ${formatNumber(done)} of ${counted(total)} done…`);
  page.emit('progress', { text: `${doing[action]} ${counted(messages.length)}…` });
  const { complete, text } = await work({ signal, onProgress }).finally(() => listing.refresh());
  if (!page.isOpen && !complete) bulk.prompts.catching(() => Promise.reject(new Error(`The tab was closed. ${text}`)));
  return { level: complete && !shortfall ? 'info' : 'warning', text, details: shortfall ? [shortfall] : [] };
}

/** Asks for the action's target or confirmation, and returns the work to run. */
async function prepare(
  { page, prompts, signal }: Bulk,
  action: BulkAction,
  selection: Selection,
): Promise<((options: TransferOptions) => Promise<TransferReport>) | null> {
  const { connection, source, messages } = selection;
  const what = counted(messages.length);
  const where = `${titleOf(source)} on ${connection.name}`;
  switch (action) {
    case 'export':
      await prompts.exportMessages(selection);
      return null;
    case 'copy':
    case 'move': {
      const target = await prompts.pickTarget(`${action === 'copy' ? 'Copy' : 'Move'} ${what} to a destination`);
      return target && ((options) => (action === 'copy' ? copyMessages : moveMessages)(selection, target, options));
    }
    case 'delete': {
      const agreed = await prompts.confirm(`Delete ${what} from ${where}?`, 'Delete', 'This cannot be undone.');
      return agreed ? (options) => deleteMessages(selection, options) : null;
    }
    case 'retry': {
      const onProgress = (done: number): void => page.progress(`Checking ${formatNumber(done)} of ${what}…`);
      const plan = await planRetry(selection, { signal, onProgress });
      const { question, detail } = describeRetry(plan, where);
      page.emit('progress', { text: 'Waiting for your answer…' });
      const agreed = plan.retriable.length === 0 || (await prompts.confirm(question, 'Retry', detail));
      return agreed ? (options) => retryMessages(selection, { ...options, leftAlone: plan.leftAlone }) : null;
    }
    case 'resend': {
      const agreed = await prompts.confirm(
        `Resend ${what} to ${where}?`,
        'Resend',
        'They are sent at once, outside any transaction.',
      );
      return agreed ? (options) => resendMessages(selection, options) : null;
    }
  }
}
