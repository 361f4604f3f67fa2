import { createReadStream } from 'node:fs';
import { messageOf } from '../jms/errors';
import { MiB } from '../jms/limits';
import type { FormatReader, MessageDocument } from './fields';
import { ADumpReader } from './tools/a-dump';
import { templateReader } from './tools/jms-toolbox';
import { parseMessage } from './yaml/parse';
import { DocumentSplitter } from './yaml/split';

/** A message file has no such limit. */
const MAX_OTHER_FILE_BYTES = 256 * MiB;

/**
 * Other tools' formats, by a file's first character, since the tool `a` gives its dumps no particular ending. A message
 * file starts with neither character.
 */
const OTHER_TOOLS: Record<string, () => FormatReader> = { '[': () => new ADumpReader(), '<': templateReader };

/** The messages of a message file, a JMSToolBox template or an `a` dump. Errors are reported in `problems`. */
export async function* readMessageFile(file: string, size: number): AsyncGenerator<MessageDocument> {
  const splitter = new DocumentSplitter();
  let first: string | undefined;
  let other: FormatReader | undefined;
  try {
    for await (const chunk of textOf(file)) {
      first ??= /\S/.exec(chunk)?.[0];
      other ??= OTHER_TOOLS[first ?? '']?.();
      if (!other) {
        for (const document of splitter.push(chunk)) yield parseMessage(document);
      } else if (size <= MAX_OTHER_FILE_BYTES) {
        yield* other.push(chunk);
      } else {
        throw new Error(`Another tool's file may take at most ${MAX_OTHER_FILE_BYTES / MiB} MiB.`);
      }
    }
    // An empty file points to a failed download or copy: even the export of an empty queue has a comment.
    if (first === undefined) throw new Error('The file is empty.');
    yield* other ? other.end() : [...splitter.end()].map(parseMessage);
  } catch (error) {
    const start = { line: splitter.line + (error instanceof NotUtf8 ? error.linesAhead : 0), column: 0 };
    const range = other ? undefined : { start, end: start };
    yield { index: 0, fields: undefined, problems: [{ severity: 'error', message: messageOf(error), range }] };
  }
}

class NotUtf8 extends Error {
  /** The number of whole lines between the last text that was read and the invalid bytes. */
  readonly linesAhead: number;

  constructor(chunk: Buffer) {
    super('The file is not in UTF-8. Save it with that encoding.');
    this.linesAhead = chunk.toString().split('\uFFFD', 1).join().split('\n').length - 1;
  }
}

async function* textOf(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk: Buffer, stream: boolean): string => {
    try {
      return decoder.decode(chunk, { stream });
    } catch {
      throw new NotUtf8(chunk);
    }
  };
  for await (const chunk of createReadStream(file, { highWaterMark: MiB })) yield decode(chunk as Buffer, true);
  yield decode(Buffer.alloc(0), false);
}
