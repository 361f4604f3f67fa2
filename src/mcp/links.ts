import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { checkInput } from '../operations/catalogue';
import { checkIsWorkspace, links } from '../operations/catalogue/links';
import { fits } from './answers';

export const LINKS_TOOL: Tool = {
  name: links.name,
  description: `JMS code: ${links.description}`,
  inputSchema: z.toJSONSchema(links.input, { io: 'input', target: 'draft-7' }) as Tool['inputSchema'],
  annotations: { readOnlyHint: true, openWorldHint: false },
};

/** Asks again for a shorter page while the result is too large, so that its `next` passes over nothing. */
export async function listLinks(workspace: string, args: unknown): Promise<object> {
  const input = checkInput(links, args);
  checkIsWorkspace(workspace);
  for (let { limit } = input; ; limit >>= 1) {
    const result = await links.run(workspace, { ...input, limit }, {});
    if (limit === 1 || fits(result)) return result;
  }
}
