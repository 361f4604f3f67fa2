import { cutTo } from '../jms/wording';

const ZERO_WIDTH_SPACE = '\u200b';
const CONTROL_PICTURES = 0x2400;

/**
 * Makes text that a user or a broker wrote safe for a notification, quick pick, prompt, tooltip or the status bar.
 * Those read `$(name)` as an icon and `[label](command:…)` as a link; an invisible space breaks up both.
 */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** Fits text on one line: control characters become their visible symbols, and the end is cut. */
export function oneLine(text: string, length = 200): string {
  const cut = cutTo(text, length);
  // eslint-disable-next-line no-control-regex
  return cut.replace(/[\0-\x1f]/g, (control) => String.fromCharCode(CONTROL_PICTURES + control.charCodeAt(0)));
}

/** Breaks text into lines at spaces. A longer word has a line to itself, and what does not fit stays on the last line. */
export function wrap(text: string, width: number, most: number): string[] {
  const wrapped: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = wrapped.at(-1);
    if (last === undefined || (last.length + word.length >= width && wrapped.length < most)) wrapped.push(word);
    else wrapped[wrapped.length - 1] = `${last} ${word}`;
  }
  return wrapped;
}

/** The falsy value of `condition && part` when the part does not apply. */
export type Absent = false | 0 | '' | null | undefined;

export const dotted = (...parts: (string | Absent)[]): string => parts.filter(Boolean).join(' · ');
export const lines = (...parts: (string | Absent)[]): string => parts.filter(Boolean).join('\n');
