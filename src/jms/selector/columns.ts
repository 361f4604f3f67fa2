import type { Message } from '../message';
import type { TypedValue } from '../values';
import { type Column, readerOf, type Scope } from './evaluate';
import { Properties, SMALL_BYTES } from './properties';

/** A longer text is left out of its column. */
const MOST_CHARS = 1024;
const CELL_BYTES = 10;
const VALUE_BYTES = 64;

/** Adds a row for each message to the columns of headers and properties. Returns roughly how many bytes that took. */
export function addRows(columns: Map<string, Column>, messages: Message[]): number {
  const scopes = messages.map(scopeOf);
  let bytes = 0;
  for (const [name, column] of columns) {
    const read = readerOf(name);
    /** Rows with equal values share one object. */
    const known = new Map<unknown, TypedValue>();
    for (const scope of scopes) {
      let typed = scope && smallValue(read, scope);
      bytes += CELL_BYTES;
      if (typed && typed.type !== 'null') {
        const same = known.get(typed.value);
        if (same?.type === typed.type && Object.is(same.value, typed.value)) {
          typed = same;
        } else {
          known.set(typed.value, typed);
          bytes += VALUE_BYTES + (typed.type === 'string' ? 2 * typed.value.length : 0);
        }
      }
      column.push(typed);
    }
  }
  return bytes;
}

/** Undefined if the properties are so large that reading them counts against a selector's steps. */
function scopeOf(message: Message): Scope | undefined {
  if ((message.properties?.length ?? 0) > SMALL_BYTES) return undefined;
  const properties = new Properties(message);
  return { message, columns: undefined, row: 0, convertStrings: false, properties, steps: Infinity };
}

function smallValue(read: (scope: Scope) => TypedValue, scope: Scope): TypedValue | undefined {
  try {
    const typed = read(scope);
    if (typed.type === 'null') return typed;
    return typeof typed.value === 'object' || (typed.type === 'string' && typed.value.length > MOST_CHARS)
      ? undefined
      : typed;
  } catch {
    // The properties are damaged.
    return undefined;
  }
}
