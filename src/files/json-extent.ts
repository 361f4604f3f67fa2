// Finds where a JSON value ends without building it, so that `JSON.parse` can be given just that part of a text.

/** Where the string that opens at `start` ends, after its closing quote. -1 if the text ends first. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return -1;
}

/** Follows the brackets of one object or array, whose text may arrive in parts. */
export class JsonExtent {
  /** The deepest nesting so far, and the number of commas between values. */
  deepest = 0;
  commas = 0;
  private depth = 0;
  /** What opened the string that the last part ended in: a quote, and a backslash if that came last. */
  private openString = '';

  /** Where the value ends in this part, or -1 if it goes on. */
  endIn(part: string, start: number): number {
    const text = this.openString + part;
    const shift = this.openString.length;
    this.openString = '';
    for (let at = shift > 0 ? 0 : start; at < text.length; at++) {
      const character = text[at];
      if (character === '"') {
        const end = endOfString(text, at);
        if (end < 0) {
          this.openString = endOfString(`${text}"`, at) < 0 ? '"\\' : '"';
          return -1;
        }
        at = end - 1;
      } else if (character === ',') {
        this.commas++;
      } else if (character === '{' || character === '[') {
        this.deepest = Math.max(this.deepest, ++this.depth);
      } else if ((character === '}' || character === ']') && --this.depth === 0) {
        return at + 1 - shift;
      }
    }
    return -1;
  }
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
