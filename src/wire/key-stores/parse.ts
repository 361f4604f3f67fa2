import { isJks, readJks } from './jks';
import { readPem } from './pem';
import { readDer } from './pkcs12';
import type { KeyStore } from './store-contents';

const DER_SEQUENCE = 0x30;

/**
 * Reads a PEM, DER, PKCS#12 or JKS file. Its content tells which, since Java names PKCS#12 files .jks too.
 * `explainFailure` words what it throws.
 */
export function parseKeyStore(bytes: Buffer, password: string | undefined, keyPassword = password): KeyStore {
  if (isJks(bytes)) return readJks(bytes, password, keyPassword);
  if (bytes.includes('-----BEGIN ')) return readPem(bytes.toString(), keyPassword);
  if (bytes[0] === DER_SEQUENCE) return readDer(bytes, password ?? '');
  throw new Error('it is not a PEM, PKCS#12 or JKS file');
}
