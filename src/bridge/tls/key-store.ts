import { readFile, stat } from 'node:fs/promises';
import { messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import { ConnectError } from '../endpoint';
import { isJks, readJks } from './jks';
import { readPem } from './pem';
import { type KeyStore, StorePasswordError } from './store-contents';

const MAX_STORE_BYTES = 16 * MiB;
const DER_SEQUENCE = 0x30;

/** Reads a PEM, DER, PKCS#12 or JKS file. Its content tells which, since Java names PKCS#12 files .jks too. */
export async function readKeyStore(file: string, password: string | undefined): Promise<KeyStore> {
  try {
    const info = await stat(file);
    if (!info.isFile()) throw new Error('it is not a file');
    if (info.size > MAX_STORE_BYTES) throw new Error(`it is larger than ${MAX_STORE_BYTES / MiB} MiB`);
    const bytes = await readFile(file);
    if (isJks(bytes)) return readJks(bytes, password);
    if (bytes.includes('-----BEGIN ')) return readPem(bytes.toString(), password);
    if (bytes[0] === DER_SEQUENCE) return (await import('./pkcs12')).readDer(bytes, password ?? '');
    throw new Error('it is not a PEM, PKCS#12 or JKS file');
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const wrongPassword = password ? 'its password is wrong' : 'it needs a password';
    const why = cause instanceof StorePasswordError ? wrongPassword : missing ? 'it does not exist' : messageOf(cause);
    throw new ConnectError('certificate', `${file} cannot be read: ${why.replace(/\.$/, '')}.`, { cause });
  }
}

export function needsPassword(error: unknown): boolean {
  return error instanceof ConnectError && error.cause instanceof StorePasswordError;
}
