import { unescaped } from './facts';

export interface Token {
  kind: 'word' | 'literal' | 'string' | 'symbol' | 'end';
  /** For a string, empty. */
  text: string;
  from: number;
  to: number;
  startsLine: boolean;
  /** A string's text and templates. */
  parts?: (string | Token[])[];
}

const TOKEN =
  /([\p{L}_][\p{L}\p{N}_]*)|`([^`\n]+)`|(\d\w*(?:\.\d\w*)?)|'((?:[^'\\\n]|\\.\w*))'|(\$*"(?:"")?)|(\?\.|\?:|::|->|!!|\.\.<?|&&|\|\||[=!]==?|\+\+|--|[-+*/%]=|[^])/uy;
const SPACE = /(?:\s+|\/\/.*)*/y;
const WORD = /[\p{L}_][\p{L}\p{N}_]*/uy;

/** Splits Kotlin into tokens. In a string's template, it stops at the brace that closes it. */
export function tokenize(text: string, start = 0, inTemplate = false): Token[] {
  const tokens: Token[] = [];
  for (let at = start, depth = 0; ; at = tokens.at(-1)!.to) {
    const from = skipSpace(text, at);
    const startsLine = text.slice(at, from).includes('\n');
    TOKEN.lastIndex = from;
    const [whole, word, quoted, number, char, quote] = TOKEN.exec(text) ?? [];
    if (whole === undefined || (inTemplate && whole === '}' && depth === 0)) {
      return [...tokens, { kind: 'end', text: '', from, to: from + 1, startsLine: true }];
    }
    depth += whole === '{' ? 1 : whole === '}' ? -1 : 0;
    const to = from + whole.length;
    if (quote) tokens.push({ kind: 'string', text: '', from, startsLine, ...readString(text, to, quote) });
    else if (word ?? quoted) tokens.push({ kind: 'word', text: word ?? quoted!, from, to, startsLine });
    else if (number ?? char)
      tokens.push({ kind: 'literal', text: number ?? `'${unescaped(char!)}`, from, to, startsLine });
    else tokens.push({ kind: 'symbol', text: whole, from, to, startsLine });
  }
}

/** Kotlin's block comments nest. */
function skipSpace(text: string, start: number): number {
  let at = Math.min(start, text.length);
  for (;;) {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)![0].length;
    if (!text.startsWith('/*', at)) return at;
    let depth = 0;
    do {
      const step = text.startsWith('/*', at) ? 1 : text.startsWith('*/', at) ? -1 : 0;
      depth += step;
      at += step === 0 ? 1 : 2;
    } while (depth > 0 && at < text.length);
  }
}

/** `opening` is the quotes, after the dollar signs that say how many of them start a template. */
function readString(text: string, start: number, opening: string): Pick<Token, 'parts' | 'to'> {
  const quote = opening.replaceAll('$', '');
  const marker = opening.slice(0, -quote.length) || '$';
  const isRaw = quote.length > 1;
  const parts: (string | Token[])[] = [];
  let [at, plainFrom] = [start, start];
  const endPlain = (): unknown => parts.push(isRaw ? text.slice(plainFrom, at) : unescaped(text.slice(plainFrom, at)));
  while (at < text.length && (isRaw || text[at] !== '\n')) {
    if (text.startsWith(quote, at) && !(isRaw && text[at + 3] === '"')) {
      endPlain();
      return { parts, to: at + quote.length };
    }
    const from = (WORD.lastIndex = at + marker.length);
    const word = text.startsWith(marker, at) ? (text[from] === '{' ? '{' : WORD.exec(text)?.[0]) : undefined;
    if (word === undefined) {
      at += !isRaw && text[at] === '\\' ? 2 : 1;
      continue;
    }
    endPlain();
    const to = from + word.length;
    const end: Token = { kind: 'end', text: '', from: to, to, startsLine: true };
    const template: Token[] =
      word === '{' ? tokenize(text, to, true) : [{ kind: 'word', text: word, from, to, startsLine: false }, end];
    parts.push(template);
    plainFrom = at = template.at(-1)!.to;
  }
  endPlain();
  return { parts, to: at };
}

/** A place in a list of tokens. */
export class Tokens {
  index = 0;

  constructor(private readonly tokens: Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]!;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.index++;
    return token;
  }

  is(...texts: string[]): boolean {
    return texts.includes(this.peek().text);
  }

  /** Whether the next token is this one, on the line of the last. */
  continuesWith(text: string): boolean {
    return this.is(text) && !this.peek().startsLine;
  }

  /** Passes the next token if it is one of these. */
  take(...texts: string[]): boolean {
    return this.is(...texts) && this.next().kind !== 'end';
  }

  get atEnd(): boolean {
    return this.peek().kind === 'end';
  }

  /** Where the last token that was passed ends. */
  get lastEnd(): number {
    return this.tokens[this.index - 1]?.to ?? 0;
  }
}
