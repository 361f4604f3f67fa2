import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import { JmsError, messageOf } from '../../../jms/errors';
import { limits, MiB } from '../../../jms/limits';
import { type CallOptions, ConnectError } from '../../endpoint';
import { withTimeout } from '../source';

export interface JolokiaEndpoint {
  url: string;
  /** Without a password no request is made, since trying an empty one could count towards a lockout. */
  login?: { userName: string; password: string | undefined };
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

interface HttpResponse {
  status: number | undefined;
  location: string | undefined;
  /** Undefined if the body is not JSON. */
  json: unknown;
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
  private url: URL;
  /** ActiveMQ's policy refuses a request without an Origin header. */
  private origin: string;

  constructor(endpoint: JolokiaEndpoint) {
    this.endpoint = endpoint;
    this.url = new URL(endpoint.url);
    this.origin = this.url.origin;
  }

  /** Reads the beans that match each pattern, all in one round trip. */
  async read<T extends unknown[]>(
    patterns: { [I in keyof T]: [pattern: string, attributes: readonly string[]] },
    options?: CallOptions,
  ): Promise<{ [I in keyof T]: Beans<T[I]> }> {
    const requests = patterns.map(([mbean, attribute]): Request => ({ type: 'read', mbean, attribute }));
    let replies = await this.post(requests, READ_TIMEOUT_MS, options);
    // Clients come and go all the time, and a bean that goes during the read can fail it.
    if (!replies.every((reply) => reply.status === 200 || matchedNoBean(reply))) {
      replies = await this.post(requests, READ_TIMEOUT_MS, options);
    }
    const beans = replies.map((reply) => (matchedNoBean(reply) || lostEveryBean(reply) ? {} : valueOf(reply)));
    return beans as { [I in keyof T]: Beans<T[I]> };
  }

  /** Calls one operation once for each list of arguments. `operation` has its signature, since many are overloaded. */
  async exec<T>(mbean: string, operation: string, calls: unknown[][], options?: CallOptions): Promise<T[]> {
    const requests = calls.map((values): Request => ({ type: 'exec', mbean, operation, arguments: values }));
    return (await this.post(requests, EXEC_TIMEOUT_MS, options)).map(valueOf) as T[];
  }

  private async post(requests: Request[], timeoutMs: number, { signal }: CallOptions = {}): Promise<Reply[]> {
    const { url, origin } = this;
    const { login } = this.endpoint;
    if (login && login.password === undefined) {
      throw new ConnectError('login', `Jolokia at ${url} needs the password of ${login.userName}, and none was given.`);
    }
    const limit = withTimeout(signal, timeoutMs);
    const response = await this.exchange(JSON.stringify(requests), limit).catch((cause: unknown) => {
      signal?.throwIfAborted();
      throw limit.aborted
        ? new ConnectError('timeout', `Jolokia at ${url} did not answer within ${timeoutMs / 1000} s.`)
        : new ConnectError('refused', `Jolokia at ${url} cannot be reached: ${whyUnreachable(cause)}`, { cause });
    });
    const { status, location, json } = response;
    if (Array.isArray(json) && json.length === requests.length) return json as Reply[];

    // Jolokia has run nothing so far, so the requests can be repeated.
    const refusal = isJolokiaError(json) ? json : undefined;
    if (refusal?.error?.includes('should not be processed over HTTP') && origin.startsWith('https:')) {
      // Behind a proxy that ends TLS, Jolokia is reached over HTTP and refuses any https origin.
      this.origin = origin.replace('https:', 'http:');
      return this.post(requests, timeoutMs, { signal });
    }
    if ((location !== undefined || status === 404) && !refusal && !url.pathname.endsWith('/')) {
      // A servlet container or a proxy may serve the path only with a trailing slash.
      this.url = new URL(`${url.origin}${url.pathname}/`);
      return this.post(requests, timeoutMs, { signal });
    }
    if (refusal) valueOf(refusal);
    throw httpError(this.endpoint.url, response);
  }

  private exchange(body: string, signal: AbortSignal): Promise<HttpResponse> {
    const { url, origin } = this;
    const { login, tls } = this.endpoint;
    // In VS Code the request gets another agent, for the user's proxy. Only plain options like these reach the socket.
    const options = {
      ...tls,
      method: 'POST',
      signal,
      auth: login && `${login.userName}:${login.password}`,
      headers: { 'Content-Type': 'application/json; charset=utf-8', Origin: origin },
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
        response.on('end', () => {
          const json = parseJson(Buffer.concat(chunks).toString());
          resolve({ status: response.statusCode, location: response.headers.location, json });
        });
      });
      request.on('error', reject).end(body);
    });
  }
}

const matchedNoBean = ({ error = '' }: Reply): boolean => error.includes('No MBean with pattern');

/** Jolokia skips a bean that vanishes during a read, but fails if none is left: 2.4 with 400, and 2.6 with 404. */
const lostEveryBean = ({ status, error = '' }: Reply): boolean =>
  status === 404 || error.includes('No matching attributes');

/** A refusal of the whole request is a single reply. Other servers' JSON errors have no `error_type`. */
function isJolokiaError(json: unknown): json is Reply {
  return typeof json === 'object' && json !== null && 'error_type' in json;
}

function httpError(url: string, { status, location }: HttpResponse): ConnectError {
  if (status === 401) {
    const remedy = "Check its user and password, which are the web console's, not the broker's.";
    return new ConnectError('login', `Jolokia at ${url} refused the login (HTTP 401). ${remedy}`);
  }
  if (status === 403) {
    return new ConnectError(
      'refused',
      `The web console at ${url} does not admit this machine or this user (HTTP 403). Newer ActiveMQ releases admit ` +
        'only loopback addresses and the admins role: use a tunnel, or change the Jetty configuration in its conf folder.',
    );
  }
  if (location !== undefined) {
    return new ConnectError(
      'protocol',
      `${url} redirects to ${location}. Enter the URL at which Jolokia itself answers.`,
    );
  }
  return new ConnectError('protocol', `${url} is not Jolokia (HTTP ${status}). ActiveMQ serves it at /api/jolokia.`);
}

function whyUnreachable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return "nothing listens there. ActiveMQ's web console listens on loopback by default.";
  if (code === 'ENOTFOUND') return 'its host is unknown.';
  return `${messageOf(error).trim()}.`;
}

/** A long that no double holds becomes a bigint. */
function parseJson(text: string): unknown {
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
