import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { JmsError, messageOf } from '../../jms/errors';
import { type Address, ConnectError, type Endpoint } from '../endpoint';
import { TIMED_OUT, timeouts, within } from './waiting';

export function formatAddress({ host, port }: Address): string {
  return `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/**
 * Connects to the first of the endpoint's addresses that works. `handshake` greets and logs in over the open
 * socket, which is destroyed if that fails, takes too long or is cancelled.
 */
export async function dial<T>(
  endpoint: Endpoint,
  signal: AbortSignal | undefined,
  handshake: (socket: net.Socket, address: Address) => Promise<T>,
): Promise<T> {
  const failures: ConnectError[] = [];
  for (const address of endpoint.addresses) {
    try {
      return await dialOne(endpoint, address, signal, handshake);
    } catch (error) {
      // A refused login is not tried at the other addresses, since that could lock the account.
      if (!(error instanceof ConnectError) || error.step === 'login') throw error;
      failures.push(error);
    }
  }
  if (failures.length === 1) throw failures[0];
  // A standby broker refuses connections, so any other failure is more informative.
  const step = failures.find((failure) => failure.step !== 'refused')?.step ?? 'refused';
  throw new ConnectError(step, `No address worked. ${failures.map(messageOf).join(' ')}`);
}

async function dialOne<T>(
  endpoint: Endpoint,
  address: Address,
  signal: AbortSignal | undefined,
  handshake: (socket: net.Socket, address: Address) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  let socket: net.Socket | undefined;
  let stage: Stage = 'connect';
  let firstBytes: Buffer | undefined;
  const attempt = async (): Promise<T> => {
    const { host, port, secure } = address;
    stage = secure ? 'credentials' : 'connect';
    socket = secure
      ? tls.connect({ servername: net.isIP(host) ? undefined : host, ...endpoint.tls, host, port, ...ALWAYS_VERIFY })
      : net.connect({ host, port });
    stage = 'connect';
    socket.setNoDelay(true).on('error', () => {});
    await once(socket, 'connect');
    stage = 'tls';
    if (secure) await once(socket, 'secureConnect');
    stage = 'greeting';
    socket.prependOnceListener('data', (chunk: Buffer) => (firstBytes = chunk));
    return handshake(socket, address);
  };
  try {
    const result = await within(attempt(), timeouts.connect, signal);
    if (result === TIMED_OUT) throw Object.assign(new Error('no answer'), { code: 'ETIMEDOUT' });
    return result;
  } catch (error) {
    const hungUp = socket?.destroyed || socket?.readableEnded;
    socket?.destroy();
    if (hungUp && (stage as Stage) === 'greeting' && endpoint.protocol === 'stomp' && !address.secure) {
      firstBytes ??= await readGreeting(address, signal);
    }
    signal?.throwIfAborted();
    throw explain(error, stage, endpoint, address, firstBytes);
  }
}

const OVERHEAR_MS = 3000;

/**
 * Reads a port's greeting without sending anything. An OpenWire port may close on our first bytes before it has
 * greeted, but always greets a silent client.
 */
async function readGreeting({ host, port }: Address, signal: AbortSignal | undefined): Promise<Buffer | undefined> {
  const socket = net.connect({ host, port }).on('error', () => {});
  const heard = await within(once(socket, 'data'), OVERHEAR_MS, signal).catch(() => TIMED_OUT);
  socket.destroy();
  return Array.isArray(heard) ? (heard[0] as Buffer) : undefined;
}

/** Set explicitly, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off. */
const ALWAYS_VERIFY = { rejectUnauthorized: true };

type Stage = 'credentials' | 'connect' | 'tls' | 'greeting';

function explain(error: unknown, stage: Stage, endpoint: Endpoint, address: Address, firstBytes?: Buffer): Error {
  const at = formatAddress(address);
  const cause = error instanceof ConnectError && error.cause ? error.cause : error;
  const { code = '', reason = messageOf(cause) } = cause as { code?: string; reason?: string };
  const fail = (step: ConnectError['step'], text: string): Error => new ConnectError(step, text, { cause });

  if (error instanceof JmsError && error.type === 'SecurityException') {
    const remedy = endpoint.login ? 'Check the user name and password.' : 'It needs a user name and password.';
    return fail('login', `${at} refused the login. ${remedy} ${error.message}`);
  }
  if (error instanceof JmsError && error.type !== 'MessageFormatException') return error;
  if (error instanceof ConnectError && error.step !== 'lost') return error;
  if (stage === 'credentials') {
    return fail('certificate', `The certificates for ${at} cannot be used (${reason}). Check the files and passwords.`);
  }
  if (stage === 'connect') {
    if (code === 'ENOTFOUND' || code.startsWith('EAI_')) {
      return fail('host', `The host ${address.host} is unknown. Check its spelling, and your network or VPN.`);
    }
    if (code === 'ECONNREFUSED') {
      return fail('refused', `${at} refused the connection. Check that the broker is running and uses this port.`);
    }
    return fail('timeout', `${at} cannot be reached (${reason || code}). Check the address, your VPN and firewalls.`);
  }
  if (/ALERT_(BAD_CERTIFICATE|CERTIFICATE_|UNKNOWN_CA)/.test(code)) {
    return fail('certificate', `${at} wants a client certificate that it trusts. Give the connection one.`);
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const remedy = 'Use a name that it lists or, through a tunnel, set the expected server name.';
    return fail('certificate', `The certificate of ${at} is for another name (${reason}). ${remedy}`);
  }
  if (stage === 'tls' && /CERT|SIGNATURE|ISSUER|INVALID_(CA|PURPOSE)/.test(code)) {
    const remedy = /EXPIRED|NOT_YET/.test(code)
      ? "Have it renewed, or check this computer's clock."
      : 'Give the connection a trust store that holds it or its CA.';
    return fail('certificate', `The certificate of ${at} is not trusted (${reason}). ${remedy}`);
  }
  if (stage === 'tls') {
    return fail('protocol', `${at} did not agree on TLS (${reason}). Check the port, or use a URL without TLS.`);
  }
  return fail('protocol', wrongProtocol(endpoint, address, firstBytes));
}

function wrongProtocol({ protocol }: Endpoint, address: Address, firstBytes: Buffer | undefined): string {
  const { secure, webSocketPath } = address;
  const stomp = webSocketPath === undefined ? 'STOMP' : 'STOMP over a WebSocket';
  const start = `${formatAddress(address)} does not speak ${protocol === 'openwire' ? 'OpenWire' : stomp}`;
  const text = firstBytes?.toString('latin1', 0, 16) ?? '';
  if (text.slice(5, 13) === 'ActiveMQ' && protocol !== 'openwire') {
    return `${start}, but OpenWire. Use ${secure ? 'ssl' : 'tcp'}:// for this port.`;
  }
  if (text.startsWith('ERROR')) return `${start}, but STOMP. Use ${secure ? 'stomp+ssl' : 'stomp'}:// for this port.`;
  if (text.startsWith('HTTP/')) return `${start}, but HTTP. Check the port: this may be the web console.`;
  if (text.startsWith('AMQP')) return `${start}, but AMQP. Use the broker's OpenWire or STOMP port.`;
  if (text.startsWith('\x15\x03')) return `${start} without TLS. Use ssl://, stomp+ssl:// or wss:// for this port.`;
  const also = secure ? 'whether it wants a client certificate' : 'whether it wants TLS';
  return `${start}, or did not answer. Check the port, the URL's scheme, and ${also}.`;
}
