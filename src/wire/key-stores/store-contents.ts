import type { KeyObject, X509Certificate } from 'node:crypto';
import { messageOf } from '../../jms/errors';

/** What a trust store or key store holds, whatever its format. */
export interface KeyStore {
  certificates: X509Certificate[];
  keys: KeyObject[];
}

/** A private key and its chain of certificates, in PEM. */
export interface Identity {
  key: string;
  cert: string;
}

/** The password is missing or wrong. */
export class StorePasswordError extends Error {}

export function explainFailure(file: string, cause: unknown, password: string | undefined): string {
  const missing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
  const wrongPassword = password ? 'its password is wrong' : 'it needs a password';
  const why = cause instanceof StorePasswordError ? wrongPassword : missing ? 'it does not exist' : messageOf(cause);
  return `${file} cannot be read: ${why.replace(/\.$/, '')}.`;
}

/** The first key that has a certificate. */
export function identityIn({ keys, certificates }: KeyStore): Identity | undefined {
  for (const key of keys) {
    const own = certificates.find((certificate) => certificate.checkPrivateKey(key));
    if (own)
      return { key: String(key.export({ format: 'pem', type: 'pkcs8' })), cert: chainOf(own, certificates).join('') };
  }
  return undefined;
}

function chainOf(own: X509Certificate, certificates: X509Certificate[]): X509Certificate[] {
  const chain = [own];
  for (const link of chain) {
    const issuer = certificates.find((other) => link.checkIssued(other));
    if (issuer && !chain.some(({ raw }) => raw.equals(issuer.raw))) chain.push(issuer);
  }
  return chain;
}
