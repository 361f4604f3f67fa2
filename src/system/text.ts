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

/** What `JSON.stringify` makes of plain data, in parts of about this length or less. */
export function* jsonParts(value: unknown, length: number): Generator<string> {
  if (typeof value === 'string' && value.length > length) {
    yield '"';
    for (const part of partsOf(value, length)) yield JSON.stringify(part).slice(1, -1);
    return yield '"';
  }
  if (typeof value !== 'object' || value === null) return yield JSON.stringify(value);
  const isList = Array.isArray(value);
  let separator = '';
  yield isList ? '[' : '{';
  for (const name in value) {
    const item = (value as Record<string, unknown>)[name];
    if (item === undefined) continue;
    yield isList ? separator : `${separator}${JSON.stringify(name)}:`;
    yield* jsonParts(item, length);
    separator = ',';
  }
  yield isList ? ']' : '}';
}

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}
