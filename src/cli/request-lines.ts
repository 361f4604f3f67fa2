import { JsonExtent } from '../files/json-extent';
import { limits, MiB, PAST_LIMIT } from '../jms/limits';

/** Room for the most properties and body entries, each with its type. */
const MAX_VALUES = 4 * limits.entries + 1000;
/** A request's id stands before or after its arguments, within this many characters. */
const ID_CHARS = 200;

interface Line {
  /** Empty once the line is refused. */
  text: string;
  start: string;
  end: string;
  bytes: number;
  extent: JsonExtent;
  refusal: string;
}

interface Listener {
  onLine(line: string): void;
  /** Gets the id of a request that is too large to parse, or null if none was found. */
  onRefused(id: number | string | null, cause: string): void;
}

/** Reads a JSON request from each line of standard input. Node's readline would also end a line at U+2028. */
export function onEachRequest(maxBytes: number, { onLine, onRefused }: Listener): void {
  const newLine = (): Line => ({ text: '', start: '', end: '', bytes: 0, extent: new JsonExtent(), refusal: '' });
  let line = newLine();

  function add(part: string): void {
    line.end = (line.end + part.slice(-ID_CHARS)).slice(-ID_CHARS);
    if (line.start.length < ID_CHARS) line.start += part.slice(0, ID_CHARS);
    if (line.refusal) return;
    line.text += part;
    line.bytes += Buffer.byteLength(part);
    line.extent.endIn(part, 0);
    if (line.bytes > maxBytes) line.refusal = `A request may take at most ${maxBytes / MiB} MiB.`;
    if (line.extent.commas > MAX_VALUES) line.refusal = PAST_LIMIT.entries;
    if (line.extent.deepest > limits.nesting) line.refusal = PAST_LIMIT.nesting;
    if (line.refusal) line.text = '';
  }

  process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
    const parts = chunk.split('\n');
    for (const part of parts.slice(0, -1)) {
      add(part);
      const { text, start, end, refusal } = line;
      line = newLine();
      if (refusal) onRefused(idOf(start, end), refusal);
      else if (text.trim()) onLine(text);
    }
    add(parts.at(-1)!);
  });
}

/** Finds the id only among the outermost fields, since the arguments may have an `id` too. */
function idOf(start: string, end: string): number | string | null {
  const id = String.raw`"id"\s*:\s*(\d+|"[^"\\]*")`;
  const found = new RegExp(`^\\s*\\{[^{[]*?${id}`).exec(start) ?? new RegExp(`${id}[^}\\]]*\\}\\s*$`).exec(end);
  return found ? (found[1]!.startsWith('"') ? found[1]!.slice(1, -1) : Number(found[1])) : null;
}
