import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { checkInput } from '../operations/catalogue';
import { checkIsWorkspace, links } from '../operations/catalogue/links';
import { pageThatFits } from './answers';

export const LINKS_TOOL: Tool = {
  name: links.name,
  description: `JMS code: ${links.description}`,
  inputSchema: z.toJSONSchema(links.input, { io: 'input', target: 'draft-7' }) as Tool['inputSchema'],
  annotations: { readOnlyHint: true, openWorldHint: false },
};

export async function listLinks(workspace: string, args: unknown): Promise<object> {
  const input = checkInput(links, args);
  checkIsWorkspace(workspace);
  return pageThatFits(input.limit, (limit) => links.run(workspace, { ...input, limit }, {}));
}
