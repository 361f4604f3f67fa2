import type { CallOptions } from '../bridge/endpoint';
import { FORMAT_VERSION, formatComment, formatMessageInParts, toFields, writeWholeFile } from '../files';
import { formatDestination, isTemporary, isTopic, sameDestination } from '../jms/destination';
import { messageOf } from '../jms/errors';
import { formatMessageId, type Message } from '../jms/message';
import type { Count } from '../jms/overview';
import { checkAllowed } from './allowed';
import { readMessages, type ReadRequest } from './read-messages';
import { asFirstSent, describeCause, describeOrigin } from './transfers/dead-letters';
import { counted } from '../jms/wording';

/** Small messages share a write. */
const BLOCK_CHARS = 32 * 1024;

export type ExportRequest = ReadRequest;

export interface ExportOptions extends CallOptions {
  /** An existing file may hold the only copy of its messages, so it is kept unless this is set. */
  replace?: boolean;
  onProgress?: (exported: number, total: Count) => void;
}

export interface ExportReport {
  count: number;
  /** A sentence for each thing that is not in the file. The export is complete if there is none. */
  missing: string[];
  /** Set if it is unknown whether the broker showed every message: the reason. */
  unconfirmed: string | undefined;
}

/**
 * Writes messages to a file without consuming them. A failure or a cancellation throws, and leaves the file as it was.
 */
export async function exportMessages(
  request: ExportRequest,
  file: string,
  { replace, signal, onProgress }: ExportOptions = {},
): Promise<ExportReport> {
  checkAllowed(request.connection, 'copy');
  const reading = await readMessages(request, { signal });
  const { missing } = reading;
  let count = 0;

  function documentOf(message: Message, id: string): { comments: string[]; parts: Iterable<string> } | undefined {
    if (message.dataStructure) missing.push(`${id}: A file cannot hold an advisory's data structure.`);
    try {
      const original = asFirstSent(message);
      const isDeadLetter = !sameDestination(original.destination, message.destination);
      if (!isDeadLetter || isTemporary(original.destination))
        return { comments: [id], parts: formatMessageInParts(toFields(message)) };
      // Sending the file retries the dead letter, so what dead-lettering added is kept only as comments.
      const comments = [
        id,
        `A dead letter in ${formatDestination(message.destination)}, from ${describeOrigin(message)}`,
        `Cause: ${describeCause(message)}`,
        ...(isTopic(original.destination) ? ['Sending it reaches every subscriber of the topic.'] : []),
      ];
      return { comments, parts: formatMessageInParts(toFields(original)) };
    } catch (error) {
      return void missing.push(`${id}: ${messageOf(error)}`);
    }
  }

  async function* text(): AsyncGenerator<string> {
    let block = formatComment(`JMS Workbench message file, format version ${FORMAT_VERSION}`);
    for await (const message of reading.messages) {
      const id = formatMessageId(message.id);
      const document = documentOf(message, id);
      if (document === undefined) continue;
      block += `---\n${document.comments.map(formatComment).join('')}`;
      for (const part of document.parts) {
        block += part;
        if (block.length < BLOCK_CHARS) continue;
        yield block;
        block = '';
      }
      count++;
      onProgress?.(count, reading.total);
    }
    yield block;
    // Whoever finds the file later should not take it for the whole queue.
    if (missing.length > 0) yield `---\n${['This export is incomplete.', ...missing].map(formatComment).join('')}`;
  }

  await writeWholeFile(file, text(), { replace, signal });
  return { count, missing, unconfirmed: reading.unconfirmed };
}

export function describeExport({ count, missing, unconfirmed }: ExportReport, fileName: string): string {
  const exported = `Exported ${counted(count)} to ${fileName}`;
  if (missing.length > 0) return `${exported}, but the export is incomplete.`;
  return unconfirmed ? `${exported}. ${unconfirmed}` : `${exported}.`;
}
