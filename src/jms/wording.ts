/** `1,250`. It avoids Intl, which loads a locale on first use and is several times slower on each later call. */
export function formatNumber(value: number): string {
  if (Math.abs(value) < 1000) return `${value}`;
  return `${value}`.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `1 message`, `1,250 messages`. */
export function counted(count: number, noun = 'message'): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and c`. It avoids Intl too, whose first use would add a tenth to a command's start. */
export function listOf(parts: Iterable<string>): string {
  const all = [...parts];
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} and ${all.at(-1)}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** At most this much of a text, never ending inside a character. */
export function startOf(text: string, length: number): string {
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

/** Cuts a longer text to this length, the ellipsis included. */
export function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;
  // Joining makes a copy. A slice of a string would keep all of it alive.
  return [startOf(text, length - 1), '…'].join('');
}

/** Quotes a user's text for an error message. */
export const quoteForError = (text: string): string => JSON.stringify(cutTo(text, 61));

/** A named subscription, as in `audit (billing)`. A shared one need not have a client id. */
export function formatSubscription({ name, clientId }: { name: string; clientId: string }): string {
  return clientId === '' ? name : `${name} (${clientId})`;
}
