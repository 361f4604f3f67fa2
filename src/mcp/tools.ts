import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { type Operation, OPERATIONS } from '../operations/catalogue';

/** This tool is not an operation, since it reaches no broker. */
export const CONNECTIONS_TOOL: Tool = {
  name: 'connections',
  description: 'List the saved connections that the other tools take as "connection".',
  inputSchema: { type: 'object', properties: {}, additionalProperties: false },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

/** Agents' hosts expect a tool's name in snake case. */
export function toolNameOf({ name }: Operation): string {
  return name.replaceAll('-', '_');
}

/** The operations that an agent may have at all. Those that name a file would let it read or write any. */
export const AGENT_OPERATIONS = OPERATIONS.filter(({ usesFiles }) => !usesFiles);

export function toolOf(operation: Operation): Tool {
  const { description, effect, embeddedOnly, input } = operation;
  const schema = z.toJSONSchema(input, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
  const connection = { type: 'string', description: 'the name of a saved connection, in place of the usual broker' };
  return {
    name: toolNameOf(operation),
    description: `JMS broker: ${description}${embeddedOnly ? ' It needs the embedded broker.' : ''}`,
    inputSchema: { ...schema, type: 'object', properties: { ...(schema.properties as object), connection } },
    annotations: { readOnlyHint: effect === 'none', destructiveHint: effect === 'destroys' },
  };
}
