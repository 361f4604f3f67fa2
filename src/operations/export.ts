import type { Connection } from '../bridge/connection';
import type { CallOptions } from '../bridge/endpoint';
import { FORMAT_VERSION, formatComment, formatMessage, toFields, writeWholeFile } from '../files';
import type { BrowsePage, MessageSource } from '../jms/browsing';
import { checkSingleDestination, type Destination, formatDestination, sameDestination } from '../jms/destination';
import { JmsError, messageOf } from '../jms/errors';
import type { Message } from '../jms/message';
import type { Count } from '../jms/overview';
import { compileSelector } from '../jms/selector';
import type { MessageSummary } from '../jms/summary';
import { checkAllowed } from './allowed';
import { counted } from './wording';

type Row = Pick<MessageSummary, 'key' | 'id'>;

export interface ExportRequest {
  connection: Connection;
  source: MessageSource;
  /** Rows picked in a list. Without them, all that the selector and the search match. */
  messages?: Row[];
  selector?: string;
  search?: string;
}

export interface ExportOptions extends CallOptions {
  /** An existing file may hold the only copy of its messages, so it is kept unless this is set. */
  replace?: boolean;
  onProgress?: (exported: number, total: Count) => void;
}

export interface ExportReport {
  count: number;
  /** A sentence for each thing that is not in the file. The export is complete if there is none. */
  missing: string[];
}

const PAGE_ROWS = 200;

/** Only looks: nothing is consumed. A failure or a cancellation throws, and leaves the file as it was. */
export async function exportMessages(
  request: ExportRequest,
  file: string,
  { replace, signal, onProgress }: ExportOptions = {},
): Promise<ExportReport> {
  const { connection, source, selector, search } = request;
  checkAllowed(connection, 'copy');
  // A broker merely echoes a bad selector.
  compileSelector(selector ?? '');
  if (source.kind === 'queue') await checkQueue(connection, source.destination, signal);
  const report: ExportReport = { count: 0, missing: [] };
  let total = request.messages?.length;

  async function* listed(): AsyncGenerator<Row> {
    let cursor: string | undefined;
    let first: BrowsePage | undefined;
    let scanned = 0;
    do {
      const page = await connection.browsing.page({ source, selector, search, cursor, limit: PAGE_ROWS }, { signal });
      if (!selector && !search) total = page.total;
      yield* page.messages;
      if (page.incomplete) report.missing.push(page.incomplete);
      first ??= page;
      scanned += page.scanned;
      // All that was there at the start has been seen. Following a busy producer could go on for ever.
      if (page.total !== first.total && scanned >= (first.total ?? Infinity)) return;
      cursor = page.next;
    } while (cursor !== undefined);
  }

  /** One message that cannot be had does not cost the others. A broker that fails ends the export. */
  async function documentOf({ key, id }: Row): Promise<string | undefined> {
    const miss = (cause: unknown): undefined => void report.missing.push(`${id}: ${messageOf(cause)}`);
    let message: Message | undefined;
    try {
      message = await connection.browsing.load(source, key, { signal });
    } catch (error) {
      // Jolokia shows only a part of some bodies.
      if (error instanceof JmsError && error.type === 'MessageFormatException') return miss(error);
      throw error;
    }
    if (!message) return miss('It left before it could be read.');
    if (message.dataStructure) miss("A file cannot hold an advisory's data structure.");
    try {
      return formatMessage(toFields(message));
    } catch (error) {
      return miss(error);
    }
  }

  async function* text(): AsyncGenerator<string> {
    yield formatComment(`JMS Workbench message file, format version ${FORMAT_VERSION}`);
    for await (const { key, id } of request.messages ?? listed()) {
      signal?.throwIfAborted();
      const document = await documentOf({ key, id });
      if (document === undefined) continue;
      yield `---\n${formatComment(id)}${document}`;
      report.count++;
      onProgress?.(report.count, total);
    }
    // Whoever finds the file later should not take it for the whole queue.
    if (report.missing.length > 0)
      yield `---\n${['This export is incomplete.', ...report.missing].map(formatComment).join('')}`;
  }

  await writeWholeFile(file, text(), { replace, signal });
  return report;
}

/** A mistyped name must not pass for an empty queue. */
async function checkQueue({ management, name }: Connection, queue: Destination, signal?: AbortSignal): Promise<void> {
  checkSingleDestination(queue);
  const { destinations } = await management.overview({ signal });
  if (destinations?.every(({ destination }) => !sameDestination(destination, queue))) {
    throw new Error(`${formatDestination(queue)} does not exist on ${name}.`);
  }
}

export function describeExport({ count, missing }: ExportReport, fileName: string): string {
  return `Exported ${counted(count)} to ${fileName}${missing.length > 0 ? ', but the export is incomplete' : ''}.`;
}
