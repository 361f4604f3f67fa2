import { MiB } from '../../jms/limits';
import { countOf, replaceEach } from '../../system/text';

/** Room for the largest message in base64, and below the longest string that Node can hold. */
export const MAX_DOCUMENT_CHARS = 300 * MiB;
export const TOO_LONG = `In a file, one message may take at most ${MAX_DOCUMENT_CHARS / MiB} MiB.`;

/** One YAML document, with the comments around it. */
export interface DocumentText {
  index: number;
  /** The line of the file on which `source` starts, from 0. */
  line: number;
  lineCount: number;
  /** Each line ends with LF. */
  source: string;
}

const START = /^---[ \t\n]/;
const END = /^\.\.\.[ \t\n]/;
const NO_CONTENT = /^[ \t]*[#\n]/;
/** The line end before a line that may start or end a document. */
const BEFORE_MARKER = /\n(?:---|\.\.\.|\uFEFF)/g;
/** The line end before a line that is neither empty nor a comment. */
const BEFORE_CONTENT = /\n(?![ \t]*[#\n])/g;

/**
 * Cuts a text into documents as it arrives, so that a file of any size is read one message at a time. YAML allows a
 * line that starts with `---` or `...` nowhere else, not even in a quoted string.
 */
export class DocumentSplitter {
  /** The line being read, from 0. */
  line = 0;
  private source = '';
  private lineCount = 0;
  private partial = '';
  private index = 0;
  private seen: 'nothing' | 'marker' | 'content' = 'nothing';
  private afterReturn = false;

  *push(chunk: string): Generator<DocumentText> {
    const text = replaceEach(chunk.slice(this.afterReturn && chunk.startsWith('\n') ? 1 : 0), /\r\n?/g, '\n');
    if (chunk) this.afterReturn = chunk.endsWith('\r');
    const whole = text.lastIndexOf('\n') + 1;
    for (let at = 0; at < whole;) {
      const lineEnd = text.indexOf('\n', at);
      const ended = this.endLine(text.slice(at, lineEnd + 1));
      if (ended) yield ended;
      at = lineEnd + 1;
      // The lines up to the next one that can change what was seen are taken together.
      const next = this.seen === 'content' ? BEFORE_MARKER : BEFORE_CONTENT;
      next.lastIndex = lineEnd;
      const end = (next.exec(text)?.index ?? whole - 1) + 1;
      this.add(text.slice(at, end));
      at = end;
    }
    this.partial += text.slice(whole);
    if (this.source.length + this.partial.length > MAX_DOCUMENT_CHARS) throw new Error(TOO_LONG);
  }

  *end(): Generator<DocumentText> {
    const documents = [this.partial ? this.endLine('\n') : undefined, this.endDocument()];
    yield* documents.filter((document) => document !== undefined);
  }

  /** Returns the document that this line ends, if it does. */
  private endLine(rest: string): DocumentText | undefined {
    let line = this.partial + rest;
    this.partial = '';
    // Files that were joined have a byte order mark at the start of each.
    if (line.startsWith('\uFEFF')) line = line.slice(1);
    const starts = START.test(line);
    const ends = END.test(line);
    const ended = ends || (starts && this.seen !== 'nothing') ? this.endDocument() : undefined;
    if (starts) this.seen = 'marker';
    const isDirective = this.seen === 'nothing' && line.startsWith('%');
    // What follows an end marker on its line is kept, so that the parser can object to it.
    if (!isDirective && !NO_CONTENT.test(starts || ends ? line.slice(3) : line)) this.seen = 'content';
    if (!ends || this.seen === 'content') this.add(line);
    else this.line++;
    return ended;
  }

  private add(lines: string): void {
    const count = countOf('\n', lines);
    if (this.source.length + lines.length > MAX_DOCUMENT_CHARS) throw new Error(TOO_LONG);
    this.source += lines;
    this.lineCount += count;
    this.line += count;
  }

  private endDocument(): DocumentText | undefined {
    const { source, lineCount, seen } = this;
    this.source = '';
    this.lineCount = 0;
    this.seen = 'nothing';
    return seen === 'content' ? { index: this.index++, line: this.line - lineCount, lineCount, source } : undefined;
  }
}

export function splitDocuments(text: string): DocumentText[] {
  const splitter = new DocumentSplitter();
  return [...splitter.push(text), ...splitter.end()];
}
