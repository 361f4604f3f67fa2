// The syntax of JAAS's login.config.
import { isUtf8 } from 'node:buffer';
import { decode, positionsIn } from './config-files';
import { ConfigError, type Position } from './report';

const FLAGS = ['required', 'requisite', 'sufficient', 'optional'] as const;

export interface ModuleEntry {
  className: string;
  flag: (typeof FLAGS)[number];
  options: Map<string, string>;
  position: Position;
}

/** Space, a comment, a quoted text, a word, or any other character. */
const TOKEN = /\s+|\/\/.*|\/\*[^]*?(?:\*\/|$)|("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\p{L}\d_$*.-]+|.)/gu;

/** The login modules of each domain. An error never quotes the file, whose options can be passwords. */
export function parseLoginConfig(file: string, bytes: Buffer): Map<string, ModuleEntry[]> {
  const text = decode(file, bytes, isUtf8(bytes) ? 'utf-8' : 'latin1');
  const at = positionsIn(file, text);
  const tokens = [...text.matchAll(TOKEN)].filter((match) => match[1] !== undefined);
  let next = 0;
  const position = (): Position => at(tokens[next]?.index ?? text.length, tokens[next]?.[0].length ?? 0);
  const expected = (what: string): ConfigError => new ConfigError(position(), `${what} is expected here.`);
  const skip = (symbol: string): boolean => tokens[next]?.[0] === symbol && ++next > 0;
  const pass = (symbol: string): void => {
    if (!skip(symbol)) throw expected(`"${symbol}"`);
  };
  const word = (what: string): string => {
    const token = tokens[next]?.[0] ?? '';
    if (!/^(["'].|[\p{L}\d_$*.-])/u.test(token)) throw expected(what);
    next++;
    return /^["']/.test(token) ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token;
  };

  function module(): ModuleEntry {
    const start = position();
    const className = word('The class of a login module');
    const flag = FLAGS.find((each) => each === tokens[next]?.[0].toLowerCase());
    if (!flag) throw expected(`One of ${FLAGS.join(', ')}`);
    next++;
    const options = new Map<string, string>();
    while (!skip(';')) {
      const name = word('An option or ";"');
      pass('=');
      options.set(name, word('A value in quotes'));
    }
    return { className, flag, options, position: start };
  }

  const domains = new Map<string, ModuleEntry[]>();
  while (next < tokens.length) {
    const start = position();
    const name = word('The name of a domain');
    if (domains.has(name)) throw new ConfigError(start, 'The file has this domain twice.');
    const modules: ModuleEntry[] = [];
    pass('{');
    while (!skip('}')) modules.push(module());
    pass(';');
    domains.set(name, modules);
  }
  return domains;
}
