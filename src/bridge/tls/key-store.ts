import { readFile, stat } from 'node:fs/promises';
import { MiB } from '../../jms/limits';
import { explainFailure, type KeyStore, StorePasswordError } from '../../wire/key-stores/store-contents';
import { ConnectError } from '../endpoint';

const MAX_STORE_BYTES = 16 * MiB;

/** Reads a PEM, DER, PKCS#12 or JKS file. */
export async function readKeyStore(file: string, password: string | undefined): Promise<KeyStore> {
  try {
    const info = await stat(file);
    if (!info.isFile()) throw new Error('it is not a file');
    if (info.size > MAX_STORE_BYTES) throw new Error(`it is larger than ${MAX_STORE_BYTES / MiB} MiB`);
    return (await import('../../wire/key-stores/parse')).parseKeyStore(await readFile(file), password);
  } catch (cause) {
    throw new ConnectError('certificate', explainFailure(file, cause, password), { cause });
  }
}

export function needsPassword(error: unknown): boolean {
  return error instanceof ConnectError && error.cause instanceof StorePasswordError;
}
