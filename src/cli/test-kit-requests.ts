import type { ForegroundBroker } from '../broker/foreground';
import { messageOf } from '../jms/errors';
import { operationNamed, perform } from '../operations/catalogue';
import { sessionPool } from '../operations/session-pool';
import { ownConnection } from './own-connection';

interface Request {
  id?: unknown;
  operation?: unknown;
  input?: unknown;
}

/** Returns the function that answers one line of the test kit. It never rejects: a failure is an answer too. */
export function answerRequests(broker: ForegroundBroker): (line: string) => Promise<object> {
  const connect = ownConnection(broker);
  // Connecting now saves the first request the wait. If it fails, that request reports it.
  connect().catch(() => {});
  let pool = { startedAt: broker.startedAt(), withSession: sessionPool() };

  return async (line) => {
    let id: unknown = null;
    try {
      const request = parse(line);
      id = request.id ?? null;
      const { name, usesFiles } = operationNamed(String(request.operation));
      if (usesFiles) throw new Error(`The operation "${name}" uses files, so only the command line offers it.`);
      const connection = await connect();
      // A crash has ended the sessions of the run before, though they may not know it yet.
      if (pool.startedAt !== broker.startedAt()) pool = { startedAt: broker.startedAt(), withSession: sessionPool() };
      const context = { unpaged: true, withSession: pool.withSession };
      return { id, result: await perform(name, request.input ?? {}, connection, context) };
    } catch (error) {
      return { id, error: { name: error instanceof Error ? error.name : 'Error', message: messageOf(error) } };
    }
  };
}

function parse(line: string): Request {
  const request = JSON.parse(line) as Request | null;
  if (typeof request?.operation === 'undefined' && request?.id === undefined) {
    throw new Error('A request is an object with "id", "operation" and "input".');
  }
  return request;
}
