import { messageOf } from '../../jms/errors';

// Turning content into text to read. The pages and the host's read-only documents share it.

export type Syntax = 'json' | 'xml';

/** Guesses the syntax from the first and last characters, which is enough to offer formatting. */
export function syntaxOf(text: string): Syntax | undefined {
  const trimmed = text.trim();
  const ends = `${trimmed.at(0)}${trimmed.at(-1)}`;
  if (ends === '{}' || ends === '[]') return 'json';
  return ends === '<>' ? 'xml' : undefined;
}

/** Changes nothing but white space between tokens: parsing would round long numbers and drop repeated keys. */
export function prettyPrint(text: string): string {
  const syntax = syntaxOf(text);
  if (syntax === 'json') return jsonProblem(text) ? text : indentJson(text);
  return syntax === 'xml' ? indentXml(text.trim()) : text;
}

/** The text's JSON syntax error, if it has one. A placeholder may stand in a string or in place of a value. */
export function jsonProblem(text: string): string | undefined {
  return parseProblem(text) && parseProblem(maskPlaceholders(text));
}

function parseProblem(text: string): string | undefined {
  try {
    JSON.parse(text.trim());
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Replaces placeholders with digits, which are valid in a string and as a value. Lengths and positions stay the same.
 */
const maskPlaceholders = (text: string): string =>
  text.replace(/\$\{[^{}\n]*\}/g, (placeholder) => '1'.repeat(placeholder.length));

/** The indent is capped, or the output for deep nesting would grow with the square of the input. */
const newLine = (depth: number): string => `\n${'  '.repeat(Math.min(Math.max(depth, 0), 40))}`;

function indentJson(text: string): string {
  let depth = 0;
  const masked = parseProblem(text) ? maskPlaceholders(text) : text;
  const tokens = /("[^"\\]*(?:\\.[^"\\]*)*"|[^\s{}[\],:"]+)|[{[]\s*[}\]]|[{}[\],:]|\s+/g;
  return masked.replace(tokens, (token, value: string | undefined, at: number) => {
    if (value) return text.slice(at, at + value.length);
    if (token === '{' || token === '[') return token + newLine(++depth);
    if (token === '}' || token === ']') return newLine(--depth) + token;
    if (token === ',') return token + newLine(depth);
    return token === ':' ? ': ' : token.replace(/\s/g, '');
  });
}

/** Breaks lines only between two tags, so that text keeps its own white space. */
function indentXml(text: string): string {
  const pattern = /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<(?:"[^"<]*"|'[^'<]*'|[^<>"'])*>?|[^<]+/gs;
  const tokens = text.match(pattern) ?? [];
  const isText = (token: string): boolean => !token.startsWith('<') || token.startsWith('<![');
  const opens = (token: string): boolean => /^<[^/!?]/.test(token) && !token.endsWith('/>');
  let result = '';
  let depth = 0;
  let previous = '';
  for (const [index, token] of tokens.entries()) {
    const isWholeContent = opens(previous) && tokens[index + 1]?.startsWith('</');
    if (token.trim() === '' && !isWholeContent) continue;
    const closes = token.startsWith('</');
    if (closes) depth--;
    if (!isText(token) && !isText(previous) && !(closes && opens(previous))) result += newLine(depth);
    if (opens(token)) depth++;
    result += previous = token;
  }
  return result;
}

/** Undefined unless the bytes are UTF-8. With `cut`, they may end inside a character. */
export function utf8Of(bytes: Uint8Array, cut = false): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
  } catch {
    return undefined;
  }
}

const hexOf = (byte: number): string => byte.toString(16).padStart(2, '0');

function linesOf(bytes: Uint8Array, format: (line: number[], offset: number) => string): string {
  const lines: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += 16) {
    lines.push(format([...bytes.subarray(offset, offset + 16)], offset));
  }
  return lines.join('\n');
}

/** Pairs of digits, to edit. */
export function hexPairs(bytes: Uint8Array): string {
  return linesOf(bytes, (line) => line.map(hexOf).join(' '));
}

/** Offsets, pairs of digits and ASCII, to read. */
export function hexDump(bytes: Uint8Array): string {
  return linesOf(bytes, (line, offset) => {
    const ascii = line.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.')).join('');
    return `${offset.toString(16).padStart(8, '0')}  ${line.map(hexOf).join(' ').padEnd(47)}  ${ascii}`;
  });
}
