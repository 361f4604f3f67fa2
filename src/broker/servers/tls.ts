import type { X509Certificate } from 'node:crypto';
import { createServer, type TLSSocket } from 'node:tls';
import { MiB } from '../../jms/limits';
import type { Identity } from '../../wire/key-stores/store-contents';
import { type Accept, HANDSHAKE_MS, HANDSHAKE_TOO_SLOW, type Refuse } from './channel';
import type { ConnectorTls } from './connector';

/** OpenSSL's trust settings, in DER, for "trusted to vouch for clients". */
const TRUSTED_FOR_CLIENTS = Buffer.from('300c300a06082b06010505070302', 'hex');

/** Gives `accept` each connection once its TLS handshake is done. */
export function overTls(tls: ConnectorTls, identity: Identity, accept: Accept, refuse: Refuse): Accept {
  const { clients, minVersion, maxVersion } = tls;
  const server = createServer({
    ...identity,
    minVersion,
    maxVersion,
    handshakeTimeout: HANDSHAKE_MS,
    requestCert: clients !== undefined,
    ca: clients?.trusted.map(asTrustAnchor),
    // `certificateProblem` judges the client, since Node's own rule differs from Java's and gives no reason.
    rejectUnauthorized: false,
  });
  server.on('tlsClientError', (error: NodeJS.ErrnoException & { reason?: string }, socket) => {
    // A client that only looks whether the port is open is not worth a warning.
    if (error.code !== 'ECONNRESET') refuse(socket, handshakeProblem(error));
    socket.destroy();
  });
  server.on('secureConnection', (socket) => {
    socket.on('error', () => {}).disableRenegotiation();
    const certificate = clients && socket.getPeerX509Certificate();
    const problem = clients && certificateProblem(socket, certificate, clients);
    if (problem) return refuse(socket, problem);
    encryptInSlices(socket);
    accept(Object.assign(socket, { certificateSubject: certificate && subjectAsInJava(certificate) }));
  });
  return (channel) => server.emit('connection', channel);
}

/** Node.js joins all that waits to be written and encrypts it at once, which makes two more copies of a large message. */
function encryptInSlices(socket: TLSSocket): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  const writeSlices = (chunks: (Buffer | string)[], done: (error?: Error | null) => void): void => {
    const slices = chunks.flatMap((chunk) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      return Array.from({ length: Math.ceil(bytes.length / MiB) }, (_, i) => bytes.subarray(i * MiB, (i + 1) * MiB));
    });
    let at = 0;
    const next = (error?: Error | null): void =>
      error || at === slices.length ? done(error) : write(slices[at++], 'buffer' as BufferEncoding, next);
    next();
  };
  const isLarge = (chunk: Buffer | string): boolean => chunk.length > 2 * MiB;
  socket._write = (chunk: Buffer, encoding, done) =>
    isLarge(chunk) ? writeSlices([chunk], done) : write(chunk, encoding, done);
  socket._writev = (entries, done) => {
    const chunks = entries.map(({ chunk }) => chunk as Buffer);
    if (chunks.some(isLarge)) writeSlices(chunks, done);
    else writev(entries, done);
  };
}

/** Java trusts whatever a trust store holds. OpenSSL trusts a CA that is not a root only if it is marked so. */
function asTrustAnchor({ raw }: X509Certificate): string {
  const lines = Buffer.concat([raw, TRUSTED_FOR_CLIENTS])
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN TRUSTED CERTIFICATE-----\n${lines}-----END TRUSTED CERTIFICATE-----\n`;
}

function certificateProblem(
  socket: TLSSocket,
  certificate: X509Certificate | undefined,
  { required, trusted }: NonNullable<ConnectorTls['clients']>,
): string | undefined {
  if (!certificate) return required ? 'it gave no client certificate, and this port needs one' : undefined;
  // Teams often import just the client's own certificate.
  if (socket.authorized || trusted.some(({ raw }) => raw.equals(certificate.raw))) return undefined;
  return `its certificate, ${subjectAsInJava(certificate)}, is not trusted (${String(socket.authorizationError)})`;
}

/** As in `CN=app, OU=Orders, O="Example, Inc."`. Node gives the parts in the opposite order, and escapes with `\`. */
function subjectAsInJava({ subject = '' }: X509Certificate): string {
  const parts = subject.split('\n').map((part) => {
    const [, name = '', escaped = ''] = /^([^=]*)=(.*)$/s.exec(part) ?? [];
    const value = escaped.replace(/\\([^\dA-F])/g, '$1');
    const needsQuotes = /[,+=<>#;"\\]|^ | $| {2}/.test(value);
    return `${name.toUpperCase()}=${needsQuotes ? `"${value.replace(/["\\]/g, '\\$&')}"` : value}`;
  });
  return parts.reverse().join(', ');
}

function handshakeProblem({ code, reason, message }: NodeJS.ErrnoException & { reason?: string }): string {
  if (code === 'ERR_TLS_HANDSHAKE_TIMEOUT') return HANDSHAKE_TOO_SLOW;
  if (/WRONG_VERSION_NUMBER|HTTP_REQUEST|PROXY_REQUEST/.test(code ?? ''))
    return 'it does not speak TLS, as this port does';
  if (/CERTIFICATE_UNKNOWN|UNKNOWN_CA|BAD_CERTIFICATE/.test(code ?? ''))
    return "it does not trust the broker's certificate";
  return `its TLS handshake failed (${reason ?? message})`;
}
