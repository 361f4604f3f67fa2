import type { Message } from '../../jms/message';
import { childrenOf, CONVERT_STRINGS_PREFIX, type Expression, type Selector } from '../../jms/selector';
import { HEADERS } from '../../jms/selector/headers';
import { isNumber } from '../../jms/selector/operators';
import { formatValue, type TypedMap, type TypedValue } from '../../jms/values';
import { shorten } from '../words';
import type { Advice } from './advice';

// Why a selector did not match.

/** A message that a selector did not match. */
export interface Unmatched {
  message: Message;
  properties: TypedMap;
}

function* partsOf(expression: Expression): Generator<Expression> {
  const left = [expression];
  for (let part; (part = left.pop());) {
    yield part;
    for (const child of childrenOf(part).toReversed()) left.push(child);
  }
}

export function identifiersOf({ expression }: Selector): string[] {
  return [...new Set([...partsOf(expression)].flatMap((part) => (part.kind === 'identifier' ? part.name : [])))];
}

function valueOf(name: string, { message, properties }: Unmatched): TypedValue {
  return HEADERS.get(name)?.(message) ?? properties.get(name) ?? { type: 'null' };
}

/** If this part compares an identifier with a string or a number. */
function comparisonIn(part: Expression): { name: string; withNumber: boolean } | undefined {
  if (part.kind === 'in' || part.kind === 'like') {
    return part.operand.kind === 'identifier' ? { name: part.operand.name, withNumber: false } : undefined;
  }
  if (part.kind !== 'comparison' && part.kind !== 'between') return undefined;
  const sides = childrenOf(part).map((side) => (side.kind === 'negate' ? side.operand : side));
  const identifier = sides.find((side) => side.kind === 'identifier');
  const literal = sides.find((side) => side.kind === 'literal')?.value;
  if (!identifier || !literal || !(isNumber(literal) || literal.type === 'string')) return undefined;
  return { name: identifier.name, withNumber: isNumber(literal) };
}

/** What is wrong with a selector, to follow its name, and what to change. */
export interface Mistake {
  happened: string;
  change: string;
}

/** `sender` is the advice for the message's sender. */
export function typeClash(selector: Selector, unmatched: Unmatched, { setProperty }: Advice): Mistake | undefined {
  if (selector.text.startsWith(CONVERT_STRINGS_PREFIX)) return undefined;
  for (const part of partsOf(selector.expression)) {
    const comparison = comparisonIn(part);
    if (!comparison) continue;
    const { name, withNumber } = comparison;
    const value = valueOf(name, unmatched);
    const text = shorten(formatValue(value));
    if (withNumber && value.type === 'string') {
      return {
        happened: `compares ${name} with a number, but ${name} is the string '${text}'`,
        change: `${setProperty ? `Set ${name} as a number, with ${setProperty.number}` : `Its sender can set only strings, so begin the selector with ${CONVERT_STRINGS_PREFIX}`}, or compare it with a quoted string, as in ${name} = '${text}'.`,
      };
    }
    if (!withNumber && isNumber(value)) {
      return {
        happened: `compares ${name} with a string, but ${name} is the ${value.type} ${text}`,
        change: `Leave out the quotes, as in ${name} = ${text}${setProperty ? `, or set ${name} with ${setProperty.string}` : ''}.`,
      };
    }
  }
  return undefined;
}

/** A name that a message shows and a selector cannot use. `headerNames` are those of the clients' protocols. */
export function unusableName(
  selector: Selector,
  unmatched: Unmatched[],
  headerNames: Advice['selectorNames'],
): Mistake | undefined {
  const isProperty = (name: string): boolean => unmatched.some(({ properties }) => properties.has(name));
  const outsideQuotes = selector.text.replace(/'[^']*'/g, ' ');
  for (const name of outsideQuotes.match(/[\p{L}_$][\p{L}\p{N}_$]*(?:-[\p{L}\p{N}_$]+)*/gu) ?? []) {
    const header = headerNames.get(name);
    const minus = name.includes('-') ? `In a selector a hyphen is a minus, so ${name} is a subtraction.` : '';
    if (header && !isProperty(name) && unmatched.some((each) => valueOf(header, each).type !== 'null')) {
      const happened = `${name} is a header, which a selector knows only by its JMS name. ${minus}`.trim();
      return { happened, change: `Write ${header} in place of ${name}.` };
    }
    if (minus && isProperty(name)) {
      const change = `Rename the property on both sides, as in ${name.replaceAll('-', '_')}: no selector can name one with a hyphen.`;
      return { happened: minus, change };
    }
  }
  return undefined;
}

/** A property that the selector asks for and none of the messages has. `nearly` differs from it only in case. */
export function missingProperty(
  selector: Selector,
  unmatched: Unmatched[],
): { text: string; nearly: string | undefined } | undefined {
  const present = [...new Set(unmatched.flatMap(({ properties }) => [...properties.keys()]))];
  const absent = identifiersOf(selector).filter((name) => !HEADERS.has(name) && !present.includes(name));
  const alike = (name: string): string | undefined =>
    [...present, ...HEADERS.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
  const name = absent.find(alike) ?? absent[0];
  if (name === undefined) return undefined;
  const has = present.length > 0 ? `they have ${shorten(present.join(', '))}` : 'they have none';
  return { text: `Those looked at have no property ${name}; ${has}.`, nearly: alike(name) };
}

export function valuesIn(selector: Selector, unmatched: Unmatched): string {
  const values = identifiersOf(selector).map((name) => {
    const value = valueOf(name, unmatched);
    return `${name} = ${value.type === 'null' ? 'NULL' : value.type === 'string' ? `'${value.value}'` : formatValue(value)}`;
  });
  return values.length > 0 ? `One that it passed over has ${shorten(values.join(', '))}.` : 'It names no property.';
}
