import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { type KeyStore, StorePasswordError } from './store-contents';

export function readPem(text: string, password: string | undefined): KeyStore {
  const store: KeyStore = { certificates: [], keys: [] };
  // A block copied out of a YAML file comes indented.
  const unindented = text.replace(/^[ \t]+/gm, '');
  for (const [block, label = ''] of unindented.matchAll(/-----BEGIN ([A-Z\d ]+)-----[^]*?-----END \1-----/g)) {
    if (label.endsWith('CERTIFICATE')) store.certificates.push(new X509Certificate(block));
    if (label.endsWith('PRIVATE KEY')) store.keys.push(readKey(block, password));
  }
  return store;
}

function readKey(block: string, password: string | undefined): KeyObject {
  try {
    return createPrivateKey({ key: block, passphrase: password ?? '' });
  } catch (error) {
    throw block.includes('ENCRYPTED') ? new StorePasswordError() : error;
  }
}
