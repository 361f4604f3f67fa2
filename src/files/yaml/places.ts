import { countOf } from '../../system/text';
import type { FieldPath, Position, Range } from '../fields';
import type { Span } from './nodes';
import type { DocumentText } from './split';

/** Where the fields of one document are. It keeps offsets, and works out lines and columns only for an error. */
export class Places {
  private readonly document: DocumentText;
  private readonly fields = new Map<string, Span>();
  /** The start and the end of each row in turn, since there may be a million. */
  private readonly rows = { properties: [] as number[], body: [] as number[] };
  /** The last offset whose line was counted. */
  private counted = { offset: 0, line: 0 };

  constructor(document: DocumentText) {
    this.document = document;
  }

  set(path: FieldPath, span: Span): void {
    this.fields.set(path, { start: span.start, end: span.end });
  }

  addRow(list: 'properties' | 'body', { start, end }: Span): void {
    this.rows[list].push(start, end);
  }

  get(path: FieldPath): Range | undefined {
    const [name, row] = path.split('.') as ['properties' | 'body', string?];
    const [start, end] = row ? this.rows[name].slice(2 * Number(row), 2 * Number(row) + 2) : [];
    const span = start === undefined ? this.fields.get(path) : { start, end: end! };
    return span && this.rangeOf(span);
  }

  rangeOf({ start, end }: Span): Range {
    return { start: this.positionOf(start), end: this.positionOf(end) };
  }

  columnOf(offset: number): number {
    return offset === 0 ? 0 : offset - this.document.source.lastIndexOf('\n', offset - 1) - 1;
  }

  private positionOf(wanted: number): Position {
    const { source, lineCount, line: firstLine } = this.document;
    const offset = Math.min(wanted, source.length - 1);
    const isNearEnd = source.length - offset < Math.abs(offset - this.counted.offset);
    const from = isNearEnd ? { offset: source.length, line: lineCount } : this.counted;
    const line = from.line + Math.sign(offset - from.offset) * countOf('\n', source.substring(from.offset, offset));
    this.counted = { offset, line };
    return { line: firstLine + line, column: this.columnOf(offset) };
  }
}
