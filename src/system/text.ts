const SHORT_CHARS = 128 * 1024;
const PARTS_PER_JOIN = 4096;

/**
 * As `text.replace`, which keeps about 100 bytes for each match: for a text of short lines, many times its size.
 * The pattern must be global, must not match an empty text, and must have no group if `by` is a string.
 */
export function replaceEach(text: string, pattern: RegExp, by: string | ((match: RegExpExecArray) => string)): string {
  if (typeof by === 'string' && text.length < SHORT_CHARS) return text.split(pattern).join(by);
  let done = '';
  let parts: string[] = [];
  let at = (pattern.lastIndex = 0);
  for (let match; (match = pattern.exec(text)); at = pattern.lastIndex) {
    if (parts.push(text.slice(at, match.index), typeof by === 'string' ? by : by(match)) < PARTS_PER_JOIN) continue;
    done += parts.join('');
    parts = [];
  }
  parts.push(text.slice(at));
  return done + parts.join('');
}

/** Cuts a text into parts of about this length, never inside a character, and never behind a character of `notAfter`. */
export function* partsOf(text: string, length: number, notAfter = ''): Generator<string> {
  const goesOn = (last: string): boolean => last !== '' && (/[\ud800-\udbff]/.test(last) || notAfter.includes(last));
  for (let at = 0, end; at < text.length; at = end) {
    for (end = at + length; goesOn(text.charAt(end - 1));) end++;
    yield text.slice(at, end);
  }
}

/** What `JSON.stringify` makes of plain data, in parts that each hold about this many of its characters. */
export function* jsonParts(value: unknown, length: number): Generator<string> {
  const isShort = (item: unknown): boolean =>
    typeof item === 'string' ? item.length <= length : typeof item !== 'object' || item === null;
  if (isShort(value)) return yield JSON.stringify(value);
  if (typeof value === 'string') {
    yield '"';
    for (const part of partsOf(value, length)) yield JSON.stringify(part).slice(1, -1);
    return yield '"';
  }
  const items = value as Record<string, unknown>;
  const isList = Array.isArray(value);
  let part = isList ? '[' : '{';
  let separator = '';
  for (const name of isList ? value.keys() : Object.keys(items)) {
    const item = isList ? (items[name] ?? null) : items[name];
    if (item === undefined) continue;
    part += isList ? separator : `${separator}${JSON.stringify(name)}:`;
    separator = ',';
    if (isShort(item)) part += JSON.stringify(item);
    if (isShort(item) && part.length < length) continue;
    yield part;
    part = '';
    if (!isShort(item)) yield* jsonParts(item, length);
  }
  yield part + (isList ? ']' : '}');
}

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}
