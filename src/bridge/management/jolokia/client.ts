import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import { JmsError, messageOf } from '../../../jms/errors';
import { limits, MiB } from '../../../jms/limits';
import { type CallOptions, ConnectError } from '../../endpoint';
import { withTimeout } from '../source';

export interface JolokiaEndpoint {
  url: string;
  login?: { userName: string; password: string };
  tls?: ConnectionOptions;
}

type Request =
  | { type: 'read'; mbean: string; attribute: readonly string[] }
  | { type: 'exec'; mbean: string; operation: string; arguments: unknown[] };

interface Reply {
  status: number;
  value?: unknown;
  error?: string;
}

/** Attributes by the name of the bean that has them. */
export type Beans<Attributes> = Record<string, Attributes>;

/** Jolokia's access policy forbids the request. */
export class PolicyError extends JmsError {}

const READ_TIMEOUT_MS = 15_000;
/** A purge answers when it is done. */
const EXEC_TIMEOUT_MS = 300_000;

/** Jolokia's protocol, by POST only, which is all that newer brokers accept. It follows no redirect. */
export class JolokiaClient {
  private readonly endpoint: JolokiaEndpoint;

  constructor(endpoint: JolokiaEndpoint) {
    this.endpoint = endpoint;
  }

  /** Reads the beans that match each pattern, all in one round trip. */
  async read<T extends unknown[]>(
    patterns: { [I in keyof T]: [pattern: string, attributes: readonly string[]] },
    options?: CallOptions,
  ): Promise<{ [I in keyof T]: Beans<T[I]> }> {
    const requests = patterns.map(([mbean, attribute]): Request => ({ type: 'read', mbean, attribute }));
    const replies = await this.post(requests, READ_TIMEOUT_MS, options);
    // A pattern that matches no bean is "not found".
    return replies.map((reply) => (reply.status === 404 ? {} : valueOf(reply))) as { [I in keyof T]: Beans<T[I]> };
  }

  /** Calls one operation once for each list of arguments. `operation` has its signature, since many are overloaded. */
  async exec<T>(mbean: string, operation: string, calls: unknown[][], options?: CallOptions): Promise<T[]> {
    const requests = calls.map((values): Request => ({ type: 'exec', mbean, operation, arguments: values }));
    return (await this.post(requests, EXEC_TIMEOUT_MS, options)).map(valueOf) as T[];
  }

  private async post(requests: Request[], timeoutMs: number, { signal }: CallOptions = {}): Promise<Reply[]> {
    const { url } = this.endpoint;
    const limit = withTimeout(signal, timeoutMs);
    const { status, text } = await this.exchange(JSON.stringify(requests), limit).catch((cause: unknown) => {
      signal?.throwIfAborted();
      throw limit.aborted
        ? new ConnectError('timeout', `Jolokia at ${url} did not answer within ${timeoutMs / 1000} s.`)
        : new ConnectError('refused', `Jolokia at ${url} cannot be reached: ${whyUnreachable(cause)}`, { cause });
    });
    if (status === 401 || status === 403) {
      const remedy = "Check its user and password, which are the web console's, not the broker's.";
      throw new ConnectError('login', `Jolokia at ${url} refused the login (HTTP ${status}). ${remedy}`);
    }
    const answer = parseAnswer(text);
    if (Array.isArray(answer) && answer.length === requests.length) return answer as Reply[];
    // A refusal of the whole request, such as of its origin, is a single reply.
    if (answer && typeof answer === 'object' && 'error' in answer) valueOf(answer as Reply);
    throw new ConnectError('protocol', `${url} is not Jolokia (HTTP ${status}). ActiveMQ serves it at /api/jolokia.`);
  }

  private exchange(body: string, signal: AbortSignal): Promise<{ status: number | undefined; text: string }> {
    const { login, tls } = this.endpoint;
    const url = new URL(this.endpoint.url);
    const options = {
      ...tls,
      method: 'POST',
      signal,
      auth: login && `${login.userName}:${login.password}`,
      // ActiveMQ's policy refuses a request without an origin.
      headers: { 'Content-Type': 'application/json; charset=utf-8', Origin: url.origin },
    };
    return new Promise((resolve, reject) => {
      const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('data', (chunk: Buffer) => {
          size += chunk.length;
          if (size <= limits.frameBytes) chunks.push(chunk);
          else request.destroy(new Error(`its answer is larger than ${limits.frameBytes / MiB} MiB`));
        });
        response.on('error', reject);
        response.on('end', () => resolve({ status: response.statusCode, text: Buffer.concat(chunks).toString() }));
      });
      request.on('error', reject).end(body);
    });
  }
}

function whyUnreachable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return "nothing listens there. ActiveMQ's web console listens on loopback unless told.";
  if (code === 'ENOTFOUND') return 'its host is unknown.';
  return `${messageOf(error).trim()}.`;
}

/** A long that no double holds becomes a bigint. */
function parseAnswer(text: string): unknown {
  const exact = (_key: string, value: unknown, { source = '' }: { source?: string } = {}): unknown =>
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  try {
    return JSON.parse(text, exact);
  } catch {
    return undefined;
  }
}

function valueOf({ status, value, error = `status ${status}` }: Reply): unknown {
  if (status === 200) return value;
  const cause = error.replace(/^([\w$]+\.)+[\w$]+\s*:\s*/, '');
  if (status === 403) throw new PolicyError('SecurityException', `Jolokia's access policy refuses this: ${cause}`);
  throw new JmsError('JMSException', `The broker refused: ${cause}`);
}
