import * as z from 'zod';
import { InputError } from '../../operations/catalogue';
import type { CatalogueCommand } from './command';

/** An argument or option, made from one field of an operation's input. */
export interface Parameter {
  field: string;
  /** `DESTINATION` for an argument, and `--selector` for an option. */
  name: string;
  /** What an option's value is called, as in `N`. Undefined for an argument or a switch. */
  valueName: string | undefined;
  positional: boolean;
  required: boolean;
  /** Set for an option that is given once for each NAME=VALUE. */
  repeated: boolean;
  description: string;
  /** Turns what was typed into the field's JSON. The operation's schema then checks it. */
  toJson(typed: unknown): unknown;
}

type Schema = z.core.JSONSchema.JSONSchema;

/** A command prints everything, so it has no use for the fields that bound a result. */
const BOUNDS = ['limit', 'cursor', 'maxChars'];

const WORDS: Record<string, string> = { properties: 'property', ms: 'duration' };
const VALUE_NAMES: Record<string, string> = {
  selector: 'S',
  search: 'TEXT',
  body: 'TEXT',
  pick: 'ID',
  'message-id': 'ID',
  'client-id': 'ID',
  subscription: 'NAME',
  timeout: 'T',
  delay: 'T',
  to: 'DESTINATION',
  'reply-to': 'DESTINATION',
};

/** The arguments in their order, and then the options. */
export function parametersOf({ operation, positional = [] }: CatalogueCommand): Parameter[] {
  const { properties = {}, required = [] } = z.toJSONSchema(operation.input, { io: 'input' });
  const options = Object.keys(properties).filter((field) => !positional.includes(field) && !BOUNDS.includes(field));
  return [...positional, ...options].map((field) =>
    parameterOf(field, properties[field] as Schema, positional.includes(field), required.includes(field)),
  );
}

function parameterOf(field: string, schema: Schema, positional: boolean, required: boolean): Parameter {
  const types = [schema, ...(schema.anyOf ?? [])].flatMap(({ type }) => type ?? []);
  const isSwitch = types.includes('boolean');
  const isNumber = !types.includes('string') && types.some((type) => type === 'number' || type === 'integer');
  const repeated = types.includes('object');
  // A duration is typed with its unit, so `timeoutMs` is --timeout.
  const word = WORDS[field] ?? field.replace(/Ms$/, '').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const turnsOff = isSwitch && schema.default === true;
  const choices = schema.enum ? `; one of ${schema.enum.join(', ')}` : '';
  const byDefault = isSwitch || schema.default === undefined ? '' : ` (default: ${String(schema.default)})`;
  const valueName = repeated ? 'NAME=VALUE' : (VALUE_NAMES[word] ?? (isNumber ? 'N' : word.toUpperCase()));
  return {
    field,
    name: positional ? word.toUpperCase() : `--${turnsOff ? 'no-' : ''}${word}`,
    valueName: positional || isSwitch ? undefined : valueName,
    positional,
    required,
    repeated,
    description: `${turnsOff ? 'turns off the default: ' : ''}${schema.description ?? ''}${choices}${byDefault}${repeated ? '; can be repeated' : ''}`,
    toJson(typed) {
      if (repeated) return Object.fromEntries((typed as string[]).map((pair) => splitPair(field, pair)));
      // Anything else stays text, which the schema refuses. `Number` would read an empty text as 0.
      return isNumber && /^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(typed as string) ? Number(typed) : typed;
    },
  };
}

function splitPair(field: string, pair: string): [string, string] {
  const at = pair.indexOf('=');
  if (at < 1) throw new InputError(field, 'Write it as NAME=VALUE.');
  return [pair.slice(0, at), pair.slice(at + 1)];
}
