/** A pattern that matches just this text, also with the `u` flag. `RegExp.escape` needs Node.js 24. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
