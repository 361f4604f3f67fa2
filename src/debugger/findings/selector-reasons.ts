import type { Message } from '../../jms/message';
import { childrenOf, CONVERT_STRINGS_PREFIX, type Expression, type Selector } from '../../jms/selector';
import { HEADERS } from '../../jms/selector/headers';
import { formatValue, type TypedMap, type TypedValue } from '../../jms/values';
import { shorten } from '../words';

// Why a selector did not match.

/** A message that a selector has passed over. */
export interface Passed {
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

function valueOf(name: string, { message, properties }: Passed): TypedValue {
  return HEADERS.get(name)?.(message) ?? properties.get(name) ?? { type: 'null' };
}

const isNumber = ({ type }: TypedValue): boolean => ['byte', 'short', 'int', 'long', 'float', 'double'].includes(type);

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

export function typeClash(selector: Selector, passed: Passed): { happened: string; change: string } | undefined {
  if (selector.text.startsWith(CONVERT_STRINGS_PREFIX)) return undefined;
  for (const part of partsOf(selector.expression)) {
    const comparison = comparisonIn(part);
    if (!comparison) continue;
    const { name, withNumber } = comparison;
    const value = valueOf(name, passed);
    const text = shorten(formatValue(value));
    if (withNumber && value.type === 'string') {
      return {
        happened: `compares ${name} with a number, but ${name} is the string '${text}'`,
        change: `Set ${name} as a number, with setIntProperty or the like, or compare it with a quoted string, as in ${name} = '${text}'.`,
      };
    }
    if (!withNumber && isNumber(value)) {
      return {
        happened: `compares ${name} with a string, but ${name} is the ${value.type} ${text}`,
        change: `Leave out the quotes, as in ${name} = ${text}, or set ${name} with setStringProperty.`,
      };
    }
  }
  return undefined;
}

/** A property that the selector asks for and none of the messages has. `nearly` differs from it only in case. */
export function missingProperty(
  selector: Selector,
  passed: Passed[],
): { text: string; nearly: string | undefined } | undefined {
  const present = [...new Set(passed.flatMap(({ properties }) => [...properties.keys()]))];
  const absent = identifiersOf(selector).filter((name) => !HEADERS.has(name) && !present.includes(name));
  const alike = (name: string): string | undefined =>
    [...present, ...HEADERS.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
  const name = absent.find(alike) ?? absent[0];
  if (name === undefined) return undefined;
  const has = present.length > 0 ? `they have ${shorten(present.join(', '))}` : 'they have none';
  return { text: `Those looked at have no property ${name}; ${has}.`, nearly: alike(name) };
}

export function valuesIn(selector: Selector, passed: Passed): string {
  const values = identifiersOf(selector).map((name) => {
    const value = valueOf(name, passed);
    return `${name} = ${value.type === 'null' ? 'NULL' : value.type === 'string' ? `'${value.value}'` : formatValue(value)}`;
  });
  return values.length > 0 ? `One that it passed over has ${shorten(values.join(', '))}.` : 'It names no property.';
}
