import { isUtf8 } from 'node:buffer';
import type { JSONPathQuery } from 'json-p3';
import { type Body, decodeBody, encodeBody } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import { messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { MessagePart, Patch, PatchChange } from '../../jms/patch';
import { decodeProperties, withProperties } from '../../jms/properties';
import { formatValue, parseValue, string, type TypedValue } from '../../jms/values';
import { lastKeyOf, parsePath, removeJson, selectJson, setJson } from './json-text';

// Reads and patches one property or body field of a message.

/** The headers that a producer sets as it sets properties. */
const HEADERS = new Map<string, 'type' | 'correlationId' | 'groupId'>([
  ['JMSType', 'type'],
  ['JMSCorrelationID', 'correlationId'],
  ['JMSXGroupID', 'groupId'],
]);

export interface Patched {
  message: Message;
  changes: PatchChange[];
}

/** Returns a function that gives the part's value as text, or undefined if a message lacks it. Throws for a bad name. */
export function partReader({ kind, name }: MessagePart): (message: Message) => string | undefined {
  if (kind === 'property') {
    const property = propertyName(name);
    return (message) => describe(propertyOf(message, property));
  }
  const path = parsePath(name);
  return (message) => {
    const body = decodeBody(message);
    if (body.type === 'map') return describe(body.entries.get(entryName(path)));
    return selectJson(textOf(body), path).join(', ') || undefined;
  };
}

/** Returns a function that applies all the patches, or throws why a message cannot be patched. Throws for a bad patch. */
export function compilePatches(patches: Patch[]): (message: Message) => Patched {
  const steps = patches.map((patch) => {
    // A value with a stated type is wrong for all messages or for none.
    if (patch.as === 'json' && !isJson(patch.value)) throw new Error(`This is not JSON: ${patch.value}`);
    if (patch.as !== 'json' && patch.as !== 'keep') typedValue(patch, undefined);
    return patch.kind === 'property' ? propertyPatch(patch) : fieldPatch(patch);
  });
  return (original) => {
    const patched: Patched = { message: original, changes: [] };
    for (const step of steps) {
      const { message, changes } = step(patched.message);
      const real = changes.filter(({ before, after }) => before !== after);
      if (real.length > 0) Object.assign(patched, { message, changes: [...patched.changes, ...real] });
    }
    return patched;
  };
}

function propertyPatch(patch: Patch): (message: Message) => Patched {
  const name = propertyName(patch.name);
  const header = HEADERS.get(name);
  if (!header && /^JMS(?![X_])|^JMSX(DeliveryCount|GroupSeq|UserID)$/.test(name)) {
    throw new Error(`${name} cannot be patched. Of the headers, ${[...HEADERS.keys()].join(', ')} can.`);
  }
  if (header && !['keep', 'string', 'remove'].includes(patch.as)) throw new Error(`${name} is always a string.`);
  return (message) => {
    const before = propertyOf(message, name);
    const after = typedValue(patch, before);
    return {
      message: header
        ? { ...message, [header]: after ? formatValue(after) : null }
        : withProperties(message, { [name]: after }),
      changes: [{ name, before: describe(before), after: describe(after) }],
    };
  };
}

function fieldPatch(patch: Patch): (message: Message) => Patched {
  const path = parsePath(patch.name);
  const name = patch.name.trim();
  return (message) => {
    const body = decodeBody(message);
    if (body.type === 'map') {
      const key = entryName(path);
      const before = body.entries.get(key);
      const after = typedValue(patch, before);
      if (after) body.entries.set(key, after);
      else body.entries.delete(key);
      const changes = [{ name, before: describe(before), after: describe(after) }];
      return { message: { ...message, ...encodeBody(body) }, changes };
    }
    const { text, values } =
      patch.as === 'remove'
        ? removeJson(textOf(body), path)
        : setJson(textOf(body), path, (old) => jsonValue(patch, old));
    if (values.length === 0 && patch.as !== 'remove') throw new Error(`Its body has no place for ${name}.`);
    const patched: Body = body.type === 'text' ? { type: 'text', text } : { type: 'bytes', bytes: Buffer.from(text) };
    return { message: { ...message, ...encodeBody(patched) }, changes: values.map((value) => ({ name, ...value })) };
  };
}

/** The new value of a property or map entry. One that was absent or null becomes a string. */
function typedValue({ name, as, value }: Patch, old: TypedValue | undefined): TypedValue | undefined {
  if (as === 'remove') return undefined;
  const type = as !== 'keep' ? as : old && old.type !== 'null' ? old.type : 'string';
  if (type === 'json') throw new Error(`${name} is not in a JSON body, so it needs a Java type.`);
  if (type === 'map' || type === 'list') throw new Error(`${name} is a ${type}, which cannot be patched.`);
  try {
    return parseValue(type, as === 'keep' && type === 'string' ? unquoted(value) : value);
  } catch (error) {
    throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
  }
}

/** The JSON text of a field's new value. Where the field was absent or null, a value that is not JSON is a string. */
function jsonValue({ name, as, value }: Patch, old: string | undefined): string {
  if (as === 'string') return JSON.stringify(value);
  const word = value.trim();
  const oldType = as === 'keep' && old !== undefined ? jsonTypeOf(old) : 'null';
  if (oldType === 'a string') return JSON.stringify(unquoted(value));
  if (oldType === 'null') return isJson(word) ? word : JSON.stringify(value);
  if (isJson(word) && jsonTypeOf(word) === oldType) return word;
  throw new Error(`${name} is ${oldType}, and ${word || 'an empty value'} is not.`);
}

function jsonTypeOf(json: string): string {
  const types = { '"': 'a string', '{': 'an object', '[': 'an array', t: 'a boolean', f: 'a boolean', n: 'null' };
  return types[json[0] as keyof typeof types] ?? 'a number';
}

/** Strings are shown in quotes, so a user may well type them so. */
function unquoted(value: string): string {
  return value.trim().startsWith('"') && isJson(value) ? (JSON.parse(value) as string) : value;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function describe(value: TypedValue | undefined): string | undefined {
  if (!value) return undefined;
  if (value.type === 'string') return JSON.stringify(value.value);
  return value.type === 'null' ? 'null' : `${formatValue(value)} (${value.type})`;
}

function propertyName(typed: string): string {
  if (!typed.trim()) throw new Error('Name a property.');
  return typed.trim();
}

function propertyOf(message: Message, name: string): TypedValue | undefined {
  const header = HEADERS.get(name);
  if (!header) return decodeProperties(message).get(name);
  return message[header] === null ? undefined : string(message[header]);
}

function entryName(path: JSONPathQuery): string {
  const key = path.segments.length === 1 ? lastKeyOf(path) : undefined;
  if (key === undefined) throw new Error("Its body is a map, whose entries have plain names such as ['a.b'].");
  return key;
}

function textOf(body: Body): string {
  if (body.type === 'text' && body.text !== null) return body.text;
  if (body.type === 'bytes' && isUtf8(body.bytes)) return asBuffer(body.bytes).toString();
  throw new Error('Its body is not JSON.');
}

/** The names to suggest for a message: its properties, and the fields near the top of its body. */
export function partsOf(message: Message): MessagePart[] {
  const parts: MessagePart[] = [];
  const addFields = (value: unknown, path: string, depth: number): void => {
    if (typeof value !== 'object' || value === null || depth === 0) {
      parts.push({ kind: 'field', name: path.replace(/^\./, '') });
    } else if (Array.isArray(value)) {
      addFields(value[0], `${path}[*]`, depth - 1);
    } else {
      for (const [key, member] of Object.entries(value).slice(0, 50)) {
        addFields(member, path + (/^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`), depth - 1);
      }
    }
  };
  try {
    const headers = [...HEADERS.keys()].filter((name) => propertyOf(message, name));
    for (const name of [...decodeProperties(message).keys(), ...headers]) parts.push({ kind: 'property', name });
    const body = decodeBody(message);
    if (body.type === 'map') addFields(Object.fromEntries(body.entries), '', 1);
    else addFields(JSON.parse(textOf(body)), '', 4);
  } catch {
    // A body that is not JSON has no fields to suggest.
  }
  return parts.filter(({ name }) => name !== '');
}
