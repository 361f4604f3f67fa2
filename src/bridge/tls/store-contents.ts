import type { KeyObject, X509Certificate } from 'node:crypto';

/** What a trust store or key store holds, whatever its format. */
export interface KeyStore {
  certificates: X509Certificate[];
  keys: KeyObject[];
}

/** The password is missing or wrong. */
export class StorePasswordError extends Error {}
