import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../jms/errors';
import { ConnectError } from '../endpoint';

// Node.js has getCACertificates from 22.15 on. Without it, a connection falls back to Node's own list.
const READ_AUTHORITIES = `
  const { getCACertificates } = process.getBuiltinModule('node:tls');
  const authorities = getCACertificates && [...new Set([...getCACertificates('default'), ...getCACertificates('system')])];
  process.getBuiltinModule('node:worker_threads').parentPort.postMessage(authorities);`;

let reading: Promise<string[] | undefined> | undefined;

/** The CAs of Node.js and of the operating system. They are read once, in a thread: macOS can take seconds over it. */
export function systemAuthorities(): Promise<string[] | undefined> {
  return (reading ??= once(new Worker(READ_AUTHORITIES, { eval: true }), 'message').then(
    ([authorities]) => authorities as string[] | undefined,
    (cause: unknown) => {
      reading = undefined;
      const text = `The system's certificates cannot be read (${messageOf(cause)}). Give the connection a trust store.`;
      throw new ConnectError('certificate', text, { cause });
    },
  ));
}
