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

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}
