import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { Brokers } from '../mcp/brokers';
import { createServer } from '../mcp/server';
import { findSources } from '../mcp/sources';
import type { Target } from '../operations/connections/open';

export interface McpFlags extends Target {
  allowChanges?: boolean;
}

/** Serves an agent's host until it closes standard input. */
export async function mcp({ allowChanges = false, ...target }: McpFlags): Promise<void> {
  const brokers = new Brokers(findSources(target, process.env));
  const server = createServer(brokers, allowChanges);
  // Closing the server cancels the calls that are under way, so that a move stops between two messages.
  const end = (): void => void server.close().finally(() => brokers.close());
  process.stdin.once('end', end);
  process.stdout.on('error', end);
  await server.connect(new StdioServerTransport());
}
