import { MiB } from '../../jms/limits';

/** Room for the largest message in base64, and below the longest string that Node can hold. */
export const MAX_DOCUMENT_CHARS = 300 * MiB;
export const TOO_LONG = `In a file, one message may take at most ${MAX_DOCUMENT_CHARS / MiB} MiB.`;

/** One YAML document, with the comments around it. */
export interface DocumentText {
  index: number;
  /** The line of the file on which `lines` start, from 0. */
  line: number;
  lines: string[];
}

const START = /^---(?=[ \t]|$)/;
const END = /^\.\.\.([ \t]|$)/;
const NO_CONTENT = /^[ \t]*(#|$)/;

/**
 * Cuts a text into documents as it arrives, so that a file of any size is read one message at a time. YAML allows a
 * line that starts with `---` or `...` nowhere else, not even in a quoted string.
 */
export class DocumentSplitter {
  /** The line being read, from 0. */
  line = 0;
  private lines: string[] = [];
  private partial = '';
  private size = 0;
  private index = 0;
  private seen: 'nothing' | 'marker' | 'content' = 'nothing';
  private afterReturn = false;

  *push(chunk: string): Generator<DocumentText> {
    const pieces = chunk.slice(this.afterReturn && chunk.startsWith('\n') ? 1 : 0).split(/\r\n?|\n/);
    if (chunk) this.afterReturn = chunk.endsWith('\r');
    for (const [at, piece] of pieces.entries()) {
      this.size += piece.length + 1;
      if (this.size > MAX_DOCUMENT_CHARS) throw new Error(TOO_LONG);
      this.partial += piece;
      if (at < pieces.length - 1) yield* this.endLine();
    }
  }

  *end(): Generator<DocumentText> {
    if (this.partial) yield* this.endLine();
    yield* this.endDocument();
  }

  private *endLine(): Generator<DocumentText> {
    // Files that were joined have a byte order mark at the start of each.
    const line = this.partial.replace(/^\uFEFF/, '');
    this.partial = '';
    const starts = START.test(line);
    const ends = END.test(line);
    if (ends || (starts && this.seen !== 'nothing')) yield* this.endDocument();
    if (starts) this.seen = 'marker';
    // What follows an end marker on its line is kept, so that the parser can object to it.
    const rest = starts || ends ? line.slice(3) : line;
    const isDirective = this.seen === 'nothing' && line.startsWith('%');
    if (!isDirective && !NO_CONTENT.test(rest)) this.seen = 'content';
    if (!ends || this.seen === 'content') this.lines.push(line);
    this.line++;
  }

  private *endDocument(): Generator<DocumentText> {
    const { lines } = this;
    if (this.seen === 'content') yield { index: this.index++, line: this.line - lines.length, lines };
    this.lines = [];
    this.size = 0;
    this.seen = 'nothing';
  }
}

export function splitDocuments(text: string): DocumentText[] {
  const splitter = new DocumentSplitter();
  return [...splitter.push(text), ...splitter.end()];
}
