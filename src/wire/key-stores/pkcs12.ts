import { createPrivateKey, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import { messageOf } from '../../jms/errors';
import { type KeyStore, StorePasswordError } from './store-contents';

// Node.js cannot replace forge here: it reads a PKCS#12 file only if that holds a key, which a trust store does not,
// and it cannot read the RC2 encryption of Java 8.

const { asn1, pki, pkcs12, util } = forge;
/** The object id of PBES2, in DER. */
const PBES2 = Buffer.from('06092a864886f70d01050d', 'hex');

/** A PKCS#12 store, or a single certificate. */
export function readDer(bytes: Buffer, password: string): KeyStore {
  const root = asn1.fromDer(bytes.toString('latin1'));
  const parts = root.value as forge.asn1.Asn1[];
  if (parts[0]?.type !== asn1.Type.INTEGER) return { certificates: [new X509Certificate(bytes)], keys: [] };

  // The checksum takes the password as UTF-16 and PBES2 as UTF-8, but forge hands both the same characters.
  const encodingsDiffer = bytes.includes(PBES2) && util.encodeUtf8(password) !== password;
  if (encodingsDiffer) parts.length = 2;
  let bags: forge.pkcs12.Bag[];
  try {
    const store = pkcs12.pkcs12FromAsn1(root, encodingsDiffer ? util.encodeUtf8(password) : password);
    bags = store.safeContents.flatMap(({ safeBags }) => safeBags);
  } catch (error) {
    throw encodingsDiffer || /password|decrypt/i.test(messageOf(error)) ? new StorePasswordError() : error;
  }

  // forge parses what is RSA, and leaves the rest as ASN.1.
  const store: KeyStore = { certificates: [], keys: [] };
  for (const bag of bags) {
    if (bag.type === pki.oids.certBag) {
      store.certificates.push(new X509Certificate(derOf(bag.cert ? pki.certificateToAsn1(bag.cert) : bag.asn1)));
    } else {
      const key = derOf(bag.key ? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(bag.key)) : bag.asn1);
      store.keys.push(createPrivateKey({ key, format: 'der', type: 'pkcs8' }));
    }
  }
  return store;
}

function derOf(value: forge.asn1.Asn1): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), 'latin1');
}
