import type { RawValue } from './element';
import { ConfigError, type Position } from './report';

export class UnsetPlaceholder extends ConfigError {
  readonly placeholder: string;

  constructor(position: Position, name: string) {
    super(position, `\${${name}} has no value. Give it one with --define, the environment or a property file.`);
    this.placeholder = name;
  }
}

/** Bounds the work for values that each name several others. */
const MAX_REPLACEMENTS = 100;
const MAX_LENGTH = 65_536;

/** Replaces `${name}` and `${name:default}` as Spring does: names, defaults and values may hold placeholders too. */
export function replacePlaceholders(value: RawValue, lookUp: (name: string) => string | undefined): string {
  let replacements = 0;
  const fail = (cause: string): never => {
    throw new ConfigError(value.position, cause);
  };

  function replaceIn(text: string, within: string[]): string {
    let result = '';
    let done = 0;
    for (let start = text.indexOf('${'); start >= 0; start = text.indexOf('${', done)) {
      const end = findOutsideBraces(text, '}', start + 2);
      if (end < 0) break;
      if (++replacements > MAX_REPLACEMENTS || result.length + text.length > MAX_LENGTH)
        fail('Its placeholders expand too far.');
      result += text.slice(done, start) + valueOf(text.slice(start + 2, end), within);
      done = end + 1;
    }
    return result + text.slice(done);
  }

  function valueOf(placeholder: string, within: string[]): string {
    const colon = findOutsideBraces(placeholder, ':', 0);
    const name = replaceIn(colon < 0 ? placeholder : placeholder.slice(0, colon), within);
    if (within.includes(name)) fail(`\${${name}} refers to itself.`);
    const found = lookUp(name);
    if (found !== undefined) return replaceIn(found, [...within, name]);
    if (colon >= 0) return replaceIn(placeholder.slice(colon + 1), within);
    // A name inside another value is not quoted, because that value may be a password with these characters in it.
    if (within.length > 0) fail(`The value of \${${within[0]}} has a placeholder that has no value.`);
    throw new UnsetPlaceholder(value.position, name);
  }

  return replaceIn(value.text, []);
}

function findOutsideBraces(text: string, wanted: string, from: number): number {
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    if (depth === 0 && text[at] === wanted) return at;
    if (text[at] === '{') depth++;
    else if (text[at] === '}') depth--;
  }
  return -1;
}
