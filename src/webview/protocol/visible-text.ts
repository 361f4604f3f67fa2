// Browsers hide control characters, and their text boxes turn CR into LF. So each is shown as its Unicode picture,
// such as ␀ or ␍, which keeps every character at its position.

const PICTURES = 0x2400;
/* eslint-disable no-control-regex */
const IN_LINES = /[\0-\x08\x0b-\x1f\x7f]/g;
const IN_A_LINE = /[\0-\x08\x0a-\x1f\x7f]/g;
/* eslint-enable no-control-regex */

const pictureOf = (char: string): string =>
  char === '\x7f' ? '␡' : String.fromCharCode(PICTURES + char.charCodeAt(0));

export function visible(text: string, multiline = false): string {
  return text.replace(multiline ? IN_LINES : IN_A_LINE, pictureOf);
}

/** Like `visible`, for read-only text: a bare CR also ends its line. */
export function readable(text: string): string {
  return visible(text.replace(/\r(?!\n)/g, '\r\n'), true);
}

/** The control characters in the text, by their pictures. */
export function picturesIn(text: string, multiline: boolean): [picture: string, char: string][] {
  return [...new Set(text.match(multiline ? IN_LINES : IN_A_LINE))].map((char) => [pictureOf(char), char]);
}

/**
 * Carries an edit of `visible(text)` over to the text itself. `pictures` are those that stand for control characters
 * in what was inserted, as after an undo.
 */
export function applyEdit(text: string, edited: string, multiline: boolean, pictures: Map<string, string>): string {
  const { start, end } = commonEnds(visible(text, multiline), edited);
  const inserted = edited.slice(start, edited.length - end).replace(/[␀-␡]/g, (char) => pictures.get(char) ?? char);
  return text.slice(0, start) + inserted + text.slice(text.length - end);
}

/** How many characters two texts share at their start and, of the rest, at their end. */
export function commonEnds(one: string, other: string): { start: number; end: number } {
  const most = Math.min(one.length, other.length);
  let start = 0;
  while (start < most && one[start] === other[start]) start++;
  let end = 0;
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++;
  return { start, end };
}
