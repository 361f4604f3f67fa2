import { isIP } from 'node:net';
import * as tls from 'node:tls';
import { identityIn } from '../../wire/key-stores/store-contents';
import { ConnectError } from '../endpoint';
import { readKeyStore } from './key-store';
import { systemAuthorities } from './system-authorities';

export interface TlsSettings {
  /** Certificates to trust in place of the system's, as with Java's trust store. */
  trustStore?: string;
  /** The client certificate, usually with its key. */
  keyStore?: string;
  /** The key of a PEM certificate, if it has a file of its own. */
  keyFile?: string;
  /** The name in the server's certificate, where a tunnel makes it differ from the host. */
  serverName?: string;
}

export interface TlsPasswords {
  trustStorePassword?: string;
  keyStorePassword?: string;
}

/** There is no way to turn verification off, not even NODE_TLS_REJECT_UNAUTHORIZED. */
export async function tlsOptions(settings: TlsSettings, passwords: TlsPasswords): Promise<tls.ConnectionOptions> {
  const { trustStore, keyStore, keyFile, serverName } = settings;
  return {
    rejectUnauthorized: true,
    ...(trustStore ? await trustOf(trustStore, passwords.trustStorePassword) : { ca: await systemAuthorities() }),
    ...(keyStore && (await identityOf(keyStore, keyFile, passwords.keyStorePassword))),
    ...(serverName && {
      // The handshake can announce a name only, never an address.
      ...(!isIP(serverName) && { servername: serverName }),
      checkServerIdentity: (_host, certificate) => tls.checkServerIdentity(serverName, certificate),
    }),
  };
}

async function trustOf(file: string, password: string | undefined): Promise<tls.ConnectionOptions> {
  const { certificates } = await readKeyStore(file, password);
  if (certificates.length === 0) throw new ConnectError('certificate', `${file} holds no certificate to trust.`);
  // Java trusts any certificate in the store, not only a root: teams often import just the broker's own.
  return { ca: certificates.map(String), allowPartialTrustChain: true };
}

async function identityOf(
  file: string,
  keyFile: string | undefined,
  password: string | undefined,
): Promise<tls.ConnectionOptions> {
  const store = await readKeyStore(file, password);
  const { keys } = keyFile ? await readKeyStore(keyFile, password) : store;
  if (keys.length === 0) throw new ConnectError('certificate', `${keyFile ?? file} holds no private key.`);
  const identity = identityIn({ keys, certificates: store.certificates });
  if (!identity) throw new ConnectError('certificate', `No certificate in ${file} belongs to the private key.`);
  return identity;
}
