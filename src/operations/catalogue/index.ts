import type * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { listOf } from '../../jms/wording';
import { flow, inspect, whyWaiting } from './debugging';
import { InputError, type Operation, type OperationContext } from './operation';
import { clients, list } from './overview';
import { browse, exportQueue, recent } from './reading';
import { receive, tail } from './receiving';
import { send, sendFile } from './sending';
import { TESTING_OPERATIONS } from './testing';
import { move, purge, retry } from './transfers';

export { type Effect, InputError, type Operation, type OperationContext } from './operation';

/** Every operation. The command line, the MCP tools, the test kit's requests and docs/commands.md derive from it. */
export const OPERATIONS: Operation[] = [
  list,
  clients,
  browse,
  recent,
  tail,
  exportQueue,
  send,
  sendFile,
  receive,
  purge,
  move,
  retry,
  inspect,
  whyWaiting,
  flow,
  ...TESTING_OPERATIONS,
];

export function operationNamed(name: string): Operation {
  const operation = OPERATIONS.find((each) => each.name === name);
  if (operation) return operation;
  throw new Error(`There is no operation "${name}". There are ${listOf(OPERATIONS.map((each) => each.name))}.`);
}

/** Runs an operation on input that nobody has checked, and returns its result as plain JSON. */
export async function perform(
  name: string,
  rawInput: unknown,
  connection: Connection,
  context: OperationContext = {},
): Promise<Record<string, unknown>> {
  const operation = operationNamed(name);
  const input = checkInput(operation, rawInput);
  checkConnection(operation, connection);
  context.signal?.throwIfAborted();
  return JSON.parse(JSON.stringify(await operation.run(connection, input, context))) as Record<string, unknown>;
}

/** Throws if the operation is not allowed or not possible on this connection. */
export function checkConnection(operation: Operation, connection: Connection): void {
  if (operation.effect !== 'none' && connection.readOnly) {
    throw new Error(`${connection.name} is read-only, so nothing was changed.`);
  }
  if (operation.embeddedOnly && !connection.debugging) {
    throw new Error(`Only the embedded broker can do this, and ${connection.name} is not one that you run here.`);
  }
}

/** Throws an `InputError` for the first argument that is wrong. It needs no broker. */
export function checkInput<Input extends z.ZodObject>(
  { input }: Pick<Operation<Input>, 'input'>,
  rawInput: unknown,
): z.output<Input> {
  const parsed = input.safeParse(rawInput ?? {}, { error: describeIssue });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? parsed.error.issues[0]!;
  if (issue.code !== 'unrecognized_keys') throw new InputError(issue.path.join('.') || 'input', issue.message);
  const known = issue.path.length > 0 ? '' : ` The arguments are: ${Object.keys(input.shape).join(', ') || 'none'}.`;
  throw new InputError([...issue.path, issue.keys[0]].join('.'), `There is no such argument.${known}`);
}

const TYPE_NAMES: Record<string, string> = {
  int: 'a whole number',
  boolean: 'true or false',
  object: 'an object',
  record: 'an object',
  array: 'an array',
};

/** Undefined leaves zod's own sentence. */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return 'It is missing.';
  switch (issue.code) {
    case 'invalid_type':
      return `It must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}.`;
    case 'invalid_value':
      return `It must be one of: ${issue.values.join(', ')}.`;
    case 'invalid_union':
      return 'It has the wrong type, or holds a value that has.';
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'It must not be empty.';
      return `It must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unitOf(issue.origin)}.`;
    case 'too_big':
      return `It must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unitOf(issue.origin)}.`;
    default:
      return undefined;
  }
}

const unitOf = (origin: string): string => (origin === 'string' ? ' characters' : origin === 'array' ? ' entries' : '');
