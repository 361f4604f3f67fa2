import { PassThrough } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { MiB } from '../jms/limits';
import { Brokers } from '../mcp/brokers';
import { createServer } from '../mcp/server';
import { findSources } from '../mcp/sources';
import type { Target } from '../operations/connections/open';
import { onEachRequest } from './request-lines';

const MAX_REQUEST_BYTES = 10 * MiB;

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
  // The library's transport closes for good at a request that is too large, so it is given only those that fit.
  const requests = new PassThrough();
  await server.connect(new StdioServerTransport(requests, process.stdout, { maxBufferSize: Infinity }));
  onEachRequest(MAX_REQUEST_BYTES, {
    onLine: (line) => requests.write(`${line}\n`),
    onRefused: (id, message) =>
      process.stdout.write(
        `${JSON.stringify({ jsonrpc: '2.0', id, error: { code: ErrorCode.InvalidRequest, message } })}\n`,
      ),
  });
}
