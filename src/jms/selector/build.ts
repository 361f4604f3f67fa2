import { JmsError } from '../errors';
import { limits } from '../limits';
import { parseValue, type TypedValue, type ValueType } from '../values';
import { HEADERS } from './headers';
import { CONVERT_STRINGS_PREFIX, parseSelector, SelectorError } from './parse';
import { isIdentifier } from './tokens';

// Writes selectors that mean the same here and on ActiveMQ. Webview pages import this file, so it must not depend on
// Node.js.

/** A value as a message summary holds it. If `cut`, the text is only its start. */
export interface ShownValue {
  type: ValueType;
  text: string;
  cut?: boolean;
}

export function quote(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** The reason why no selector can match on this property, or undefined if one can. */
export function whyNotSelect(name: string, type: ValueType): string | undefined {
  if (!isIdentifier(name)) {
    return `A selector cannot name "${name}": a name takes A to Z, digits, _ and $, and is no keyword such as IN.`;
  }
  if (HEADERS.has(name) && name !== 'JMSXUserID') return `In a selector ${name} means the header, not this property.`;
  if (['char', 'bytes', 'map', 'list'].includes(type)) return `A selector cannot compare a value of type ${type}.`;
  return undefined;
}

/** A condition that holds where the property has this value. Throws if `whyNotSelect` gives a reason. */
export function propertyClause(name: string, value: TypedValue | ShownValue): string {
  const reason = whyNotSelect(name, value.type);
  if (reason) throw new JmsError('InvalidSelectorException', reason);
  if (!('text' in value)) return equals(name, value);
  if (value.cut) return startsWith(name, value.text);
  return equals(name, parseValue(value.type as Exclude<ValueType, 'map' | 'list'>, value.text));
}

/**
 * A condition that holds where a header, such as JMSType, has this value. JMSDeliveryMode takes whether the message is
 * persistent, JMS's number or its name. JMSDestination, like `queue://orders`, is where a message was first sent.
 */
export function headerClause(name: string, value: string | number | bigint | boolean | null): string {
  if (!HEADERS.has(name)) throw new JmsError('InvalidSelectorException', `A selector has no header ${name}.`);
  if (name === 'JMSDeliveryMode') {
    const persistent = value === true || value === 2 || /^persistent$/i.test(String(value));
    return `${name} = ${quote(persistent ? 'PERSISTENT' : 'NON_PERSISTENT')}`;
  }
  if (value === null) return equals(name, { type: 'null' });
  if (typeof value === 'string') return equals(name, { type: 'string', value });
  if (typeof value === 'boolean') return equals(name, { type: 'boolean', value });
  return equals(name, { type: 'long', value: BigInt(value) });
}

function equals(name: string, typed: TypedValue): string {
  switch (typed.type) {
    case 'null':
      return `${name} IS NULL`;
    case 'string':
      return `${name} = ${quote(typed.value)}`;
    case 'boolean':
      return `${name} = ${typed.value ? 'TRUE' : 'FALSE'}`;
    case 'float':
    case 'double':
      return `${name} = ${decimal(typed.value)}`;
    default:
      return `${name} = ${String(typed.value)}`;
  }
}

/** Literals are doubles, so a float needs all its digits: 0.1f is 0.10000000149011612. */
function decimal(value: number): string {
  if (Number.isNaN(value)) return '0.0 / 0.0';
  if (!Number.isFinite(value)) return `${Math.sign(value)}.0 / 0.0`;
  if (Object.is(value, -0)) return '-0.0';
  return /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
}

function startsWith(name: string, start: string): string {
  const pattern = start.replace(/[%_!]/g, '!$&');
  return `${name} LIKE ${quote(`${pattern}%`)} ESCAPE '!'`;
}

/** Narrows a selector by one more condition. A selector that has an error keeps it. */
export function andClause(selector: string, clause: string): string {
  const prefix = selector.startsWith(CONVERT_STRINGS_PREFIX) ? CONVERT_STRINGS_PREFIX : '';
  const existing = selector.slice(prefix.length);
  if (existing.trim() === '') return prefix + clause;
  const conditions = conditionsOf(existing);
  if (conditions?.includes(clause)) return selector;
  return `${prefix}${conditions ? existing : `(${existing})`} AND ${conditionsOf(clause) ? clause : `(${clause})`}`;
}

/** The texts that AND joins in the selector, or undefined if it needs parentheses to stand beside another AND. */
function conditionsOf(text: string): string[] | undefined {
  try {
    const expression = parseSelector(text);
    if (!expression || expression.kind === 'or') return undefined;
    const operands = expression.kind === 'and' ? expression.operands : [expression];
    return operands.map(({ position, length }) => text.slice(position, position + length));
  } catch (error) {
    if (error instanceof SelectorError) return undefined;
    throw error;
  }
}

/** Selects exactly these messages. For more ids than one selector holds, see `messageIdSelectors`. */
export function messageIdSelector(ids: readonly string[]): string {
  return ids.length === 0 ? 'FALSE' : `JMSMessageID IN (${ids.map(quote).join(', ')})`;
}

/** As few selectors as cover all the ids, each short enough for OpenWire. */
export function messageIdSelectors(ids: readonly string[]): string[] {
  const batches: string[][] = [];
  let room = 0;
  for (const id of ids) {
    // No character takes more than three bytes.
    const size = quote(id).replace(/[^ -~]/g, '...').length + 2;
    if (size > room) {
      batches.push([]);
      room = limits.stringBytes - messageIdSelector(['']).length;
    }
    batches.at(-1)!.push(id);
    room -= size;
  }
  return batches.map(messageIdSelector);
}
