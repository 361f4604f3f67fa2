import { randomInt, randomUUID } from 'node:crypto';
import { replaceEach } from '../system/text';
import { limits, PAST_LIMIT } from './limits';
import { quoteForError } from './wording';

export const PLACEHOLDERS = {
  uuid: 'A new UUID. With a name, as in ${uuid order}, the same one throughout a message.',
  now: 'The time in UTC, as in 2030-01-31T12:00:00.000Z.',
  timestamp: 'The time in milliseconds since 1970.',
  counter: 'Counts the messages of one send from 1, or from the number given, as in ${counter 1000}.',
  random: 'A whole number, both ends included, as in ${random 1 100}.',
  pick: 'One of the words given, as in ${pick EU US APAC}. Put quotes around one with spaces, as in ${pick "New York" London}.',
} as const;

const PLACEHOLDER = /\$\$\{|\$\{([^{}\n]*)(\}?)/g;

export const hasPlaceholders = (text: string): boolean => text.includes('${');

/** The type of a value that consists of one numeric placeholder. Undefined for any other value. */
export function numberTypeOf(text: string): 'int' | 'long' | undefined {
  const [, name, rest = ''] = /^\$\{\s*(timestamp|counter|random)\b([^{}]*)\}$/i.exec(text) ?? [];
  if (!name) return undefined;
  return /timestamp/i.test(name) || /\d{10}/.test(rest) ? 'long' : 'int';
}

/** The choices of a `${pick}`. It throws where quotes or commas could be meant either as syntax or as text. */
function choicesOf(placeholder: string, list: string): string[] {
  const refuse = (cause: string): never => {
    throw new Error(`${quoteForError(placeholder)} is ambiguous. ${cause}`);
  };
  const matches = [...list.matchAll(/(["'])((?:(?!\1).)*)\1(?!\S)|\S+/g)];
  const quoted = matches.flatMap(([, , text]) => text ?? []);
  const bare = matches.flatMap(([word, quote]) => (quote ? [] : word));
  if (bare.some((word) => /,$|^,|^\|$/.test(word) || (matches.length === 1 && /[,|]/.test(word)))) {
    refuse('Separate the choices by spaces alone, and put quotes around one that holds a comma or a bar.');
  }
  if (bare.some((word) => /(^|[=:(])\\?["'`“”„‘’«»]/.test(word))) {
    refuse('Put a pair of plain quotes around a whole choice, as in ${pick "New York" London}.');
  }
  if (quoted.length > 0 && quoted.every((text) => /^[^\s,|"'“”„‘’]+$/.test(text))) {
    refuse('No choice needs quotes, so remove them. To send quotes, put them around the placeholder.');
  }
  return matches.map(([word, , text]) => text ?? word);
}

/** Fills in the placeholders of one send. The same seed gives the same random values, so a check can run ahead. */
export class Placeholders {
  private state: number;
  private count = 0;
  private now = Date.now();
  private readonly uuids = new Map<string, string>();

  constructor(seed = randomInt(2 ** 32)) {
    this.state = seed;
  }

  /** Call before each message. */
  next(): this {
    this.count++;
    this.now = Date.now();
    this.uuids.clear();
    return this;
  }

  /** Throws if a placeholder is unknown or malformed. */
  fill(text: string): string {
    if (!hasPlaceholders(text)) return text;
    let filled = 0;
    return replaceEach(text, PLACEHOLDER, ([whole, inside, close]) => {
      if (inside === undefined) return '${';
      const [name = '', ...words] = inside.trim().split(/\s+/);
      const known = name.toLowerCase() as keyof typeof PLACEHOLDERS;
      if (!close || !Object.hasOwn(PLACEHOLDERS, known)) {
        const names = Object.keys(PLACEHOLDERS).join(', ');
        throw new Error(
          `${quoteForError(whole)} is no placeholder; there are ${names}. ` +
            'To send it as it is, write $${ for ${, or add "literal: true".',
        );
      }
      const value = this.valueOf(known, known === 'pick' ? choicesOf(whole, inside.trim().slice(name.length)) : words);
      if (value === undefined)
        throw new Error(`${quoteForError(whole)} does not fit \${${known}}. ${PLACEHOLDERS[known]}`);
      if ((filled += String(value).length) > limits.frameBytes) throw new Error(PAST_LIMIT.frameBytes);
      return String(value);
    });
  }

  private valueOf(name: keyof typeof PLACEHOLDERS, words: string[]): string | number | undefined {
    const numbers = words.every((word) => /^-?\d{1,15}$/.test(word)) ? words.map(Number) : undefined;
    switch (name) {
      case 'uuid': {
        const label = words.join(' ');
        const uuid = this.uuids.get(label) ?? randomUUID();
        if (label) this.uuids.set(label, uuid);
        return uuid;
      }
      case 'now':
        return words.length === 0 ? new Date(this.now).toISOString() : undefined;
      case 'timestamp':
        return words.length === 0 ? this.now : undefined;
      case 'counter':
        return numbers && numbers.length <= 1 ? (numbers[0] ?? 1) + this.count - 1 : undefined;
      case 'random': {
        const [least = 0, most = 999_999_999] = numbers ?? [];
        const fits = (numbers?.length === 0 || numbers?.length === 2) && least <= most;
        return fits ? least + this.below(most - least + 1) : undefined;
      }
      case 'pick':
        return words[this.below(words.length)];
    }
  }

  private below(bound: number): number {
    return Math.floor(((this.bits() >>> 11) * 2 ** 32 + this.bits()) * 2 ** -53 * bound);
  }

  /** SplitMix32. */
  private bits(): number {
    let z = (this.state = (this.state + 0x9e3779b9) | 0);
    z = Math.imul(z ^ (z >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return (z ^ (z >>> 15)) >>> 0;
  }
}
