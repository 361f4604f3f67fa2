import { createHash, createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { ByteReader, ByteWriter } from '../../jms/bytes';
import { type KeyStore, StorePasswordError } from './store-contents';

// Java's own key store format, as sun.security.provider.JavaKeyStore and KeyProtector write it.

const MAGIC = Buffer.from('feedfeed', 'hex');
const KEY_ENTRY = 1;
const CERTIFICATE_ENTRY = 2;
const SHA1_BYTES = 20;
/** The object id of Sun's key protection, in DER. */
const PROTECTION = Buffer.from('060a2b060104012a02110101', 'hex');

export function isJks(bytes: Buffer): boolean {
  return bytes.subarray(0, MAGIC.length).equals(MAGIC);
}

/** As in Java, certificates can be read without the password; with one, the file's integrity is checked. */
export function readJks(bytes: Buffer, password: string | undefined, keyPassword = password): KeyStore {
  const reader = new ByteReader(bytes, MAGIC.length);
  const version = reader.int();
  const store: KeyStore = { certificates: [], keys: [] };
  const protectedKeys: Buffer[] = [];
  for (let entries = reader.int(); entries > 0; entries--) {
    const hasKey = reader.int() === KEY_ENTRY;
    reader.shortUtf(); // The alias.
    reader.long(); // When it was added.
    if (hasKey) protectedKeys.push(reader.bytes(reader.int()));
    for (let chain = hasKey ? reader.int() : 1; chain > 0; chain--) {
      if (version > 1) reader.shortUtf(); // "X.509".
      store.certificates.push(new X509Certificate(reader.bytes(reader.int())));
    }
  }
  const digest = digestOf(bytes.subarray(0, reader.offset), password);
  if ((password || protectedKeys.length > 0) && !digest.equals(reader.bytes(SHA1_BYTES))) {
    throw new StorePasswordError();
  }
  store.keys = protectedKeys.map((key) => recoverKey(key, secretOf(keyPassword)));
  return store;
}

/** Every Java reads this format, even as its default store type and without the password. */
export function writeJksTrustStore({ raw, validFrom }: X509Certificate, password: string): Buffer {
  const writer = new ByteWriter();
  writer.bytes(MAGIC);
  writer.int(2); // The version.
  writer.int(1); // The number of entries.
  writer.int(CERTIFICATE_ENTRY);
  writer.shortUtf('jms-workbench');
  writer.long(Date.parse(validFrom));
  writer.shortUtf('X.509');
  writer.int(raw.length);
  writer.bytes(raw);
  const content = writer.finish();
  return Buffer.concat([content, digestOf(content, password)]);
}

function secretOf(password = ''): Buffer {
  return Buffer.from(password, 'utf16le').swap16();
}

function digestOf(content: Buffer, password: string | undefined): Buffer {
  return sha1(secretOf(password), Buffer.from('Mighty Aphrodite'), content);
}

/** Decrypts a key. The entry ends in an octet string of a salt, the key masked by a chain of hashes, and a checksum. */
function recoverKey(entry: Buffer, secret: Buffer): KeyObject {
  const tag = entry.indexOf(0x04, entry.indexOf(PROTECTION) + PROTECTION.length);
  const lengthByte = entry[tag + 1]!;
  const sealed = entry.subarray(tag + 2 + (lengthByte > 0x80 ? lengthByte - 0x80 : 0));
  const key = Buffer.from(sealed.subarray(SHA1_BYTES, -SHA1_BYTES));
  let mask = sealed.subarray(0, SHA1_BYTES);
  for (let at = 0; at < key.length; at++) {
    if (at % SHA1_BYTES === 0) mask = sha1(secret, mask);
    key[at]! ^= mask[at % SHA1_BYTES]!;
  }
  if (!sha1(secret, key).equals(sealed.subarray(-SHA1_BYTES))) {
    throw new Error('its key has a password of its own; give it that of the store with keytool -keypasswd');
  }
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

function sha1(...parts: Buffer[]): Buffer {
  return createHash('sha1').update(Buffer.concat(parts)).digest();
}
