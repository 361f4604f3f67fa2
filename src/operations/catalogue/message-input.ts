import * as z from 'zod';
import type { FieldBody, FieldEntry, FieldPath, FieldValue } from '../../files/fields';
import { readBase64 } from '../../files/scalars';
import { toMessage } from '../../files/to-message';
import type { Destination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { limits, PAST_LIMIT } from '../../jms/limits';
import type { Message } from '../../jms/message';
import { BODY_VALUE_TYPES, PROPERTY_TYPES, type ScalarType } from '../../jms/values';
import { InputError } from './operation';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
type Scalar = z.infer<typeof scalar>;
const bodyValueType = z.enum(BODY_VALUE_TYPES);

/** The fields of one message to send. They have the names and forms of `messageJson`. */
export const messageInput = {
  body: z
    .union([z.string(), z.record(z.string(), scalar), z.array(scalar), z.null()])
    .optional()
    .describe('text, base64 for bytes or an object message, an object for a map, or an array for a stream'),
  bodyType: z
    .enum(['none', 'text', 'bytes', 'map', 'stream', 'object'])
    .optional()
    .describe('by default text for a string, map for an object, stream for an array, and else none'),
  bodyTypes: z
    .union([z.record(z.string(), bodyValueType), z.array(bodyValueType)])
    .optional()
    .describe('the Java types of the values of a map or stream'),
  properties: z.record(z.string(), scalar).optional().describe('the properties by name'),
  propertyTypes: z
    .record(z.string(), z.enum([...PROPERTY_TYPES, 'null']))
    .optional()
    .describe('their Java types by name; by default a number is an int, else a long, else a double'),
  correlationId: z.string().nullish().describe('JMSCorrelationID'),
  replyTo: z.string().nullish().describe('JMSReplyTo, as in replies or topic://replies'),
  type: z.string().nullish().describe('JMSType'),
  persistent: z.boolean().optional().describe('the delivery mode; true by default'),
  priority: z.int().min(0).max(9).optional().describe('JMSPriority'),
  groupId: z.string().nullish().describe('JMSXGroupID'),
  groupSequence: z.int32().optional().describe('JMSXGroupSeq'),
};
export type MessageInput = z.output<z.ZodObject<typeof messageInput>>;

/** Makes the message by the rules of message files, but fills in no placeholder. Throws an `InputError`. */
export function fromJson(input: MessageInput, destination: Destination): Message {
  const { correlationId, replyTo, type, priority, groupId, groupSequence, persistent } = input;
  const deliveryMode = persistent === undefined ? undefined : persistent ? 'persistent' : 'non-persistent';
  const headers = Object.entries({ correlationId, replyTo, type, priority, groupId, groupSequence, deliveryMode })
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => [key, String(value)]);
  const properties = entriesOf(input.properties ?? {}, input.propertyTypes ?? {}, 'propertyTypes');
  let body: FieldBody | undefined;
  try {
    body = bodyOf(input);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError('body', messageOf(error));
  }
  let failure: InputError | undefined;
  const onError = (path: FieldPath, problem: string): void => {
    const [field, row] = path.split('.') as [string, string?];
    const names = field === 'properties' ? input.properties : input.body;
    failure ??= new InputError(row === undefined ? field : `${field}.${Object.keys(names!)[Number(row)]}`, problem);
  };
  const made = toMessage(
    { headers: Object.fromEntries(headers), properties, body, literal: false },
    { placeholders: { fill: (text) => text }, to: destination, fileBody: undefined, onError },
  );
  if (failure) throw failure;
  return made!.message;
}

function bodyOf({ body = null, bodyType, bodyTypes }: MessageInput): FieldBody | undefined {
  const given = body === null ? 'none' : typeof body === 'string' ? 'text' : Array.isArray(body) ? 'stream' : 'map';
  const wanted = bodyType ?? given;
  if (bodyTypes && wanted !== (Array.isArray(bodyTypes) ? 'stream' : 'map')) {
    throw new InputError('bodyTypes', 'It must be an object for a map body, or an array for a stream body.');
  }
  if (body === null && wanted === 'none') return undefined;
  if ((body === null || typeof body === 'string') && wanted === 'text') return { key: 'text', text: body };
  if (typeof body === 'string' && wanted === 'bytes') return { key: 'bytesBase64', text: body };
  if (typeof body === 'string' && wanted === 'object') return { key: 'object', text: body };
  if (given !== wanted) throw new Error(`It does not fit the bodyType ${wanted}.`);
  const entries = entriesOf(body as object, bodyTypes ?? {}, 'bodyTypes');
  return wanted === 'map' ? { key: 'map', entries } : { key: 'stream', values: entries.map(([, value]) => value) };
}

function entriesOf(values: object, types: object, typesArgument: string): FieldEntry[] {
  // Refused here already, since each entry takes several times its size on the way.
  const count = Array.isArray(values) ? values.length : Object.keys(values).length;
  if (count > limits.entries)
    throw new InputError(typesArgument === 'bodyTypes' ? 'body' : 'properties', PAST_LIMIT.entries);
  const typeOf = new Map<string, ScalarType>(Object.entries(types));
  const stray = [...typeOf.keys()].find((name) => !Object.hasOwn(values, name));
  if (stray !== undefined) throw new InputError(`${typesArgument}.${stray}`, 'There is no such value.');
  return Object.entries(values).map(([name, value]: [string, Scalar]) => {
    const type = typeOf.get(name) ?? defaultTypeOf(value);
    const argument = `${typesArgument}.${name}`;
    if (type === 'null' && value !== null) throw new InputError(argument, 'The value is not null.');
    // JSON has rounded such a number already.
    if (type === 'long' && typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw new InputError(argument, 'Give a long of this size as a string.');
    }
    return [name, fieldValueOf(value, type)];
  });
}

function fieldValueOf(value: Scalar, type: ScalarType): FieldValue {
  if (value === null) return { type: 'null', text: '' };
  return { type, text: type === 'bytes' ? readBase64(String(value)).toString('hex') : String(value) };
}

function defaultTypeOf(value: Scalar): ScalarType {
  if (value === null) return 'null';
  if (typeof value !== 'number') return typeof value === 'string' ? 'string' : 'boolean';
  return (value | 0) === value ? 'int' : Number.isSafeInteger(value) ? 'long' : 'double';
}
