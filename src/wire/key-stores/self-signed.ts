import { generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import type { Identity } from './store-contents';

// forge's own certificates are RSA only, and an RSA key can take a second to make. So this uses only its ASN.1.

type Asn1 = forge.asn1.Asn1;
const { asn1 } = forge;
const { Class, Type } = asn1;
const DAY_MS = 86_400_000;
const VALID_DAYS = 3650;

const value = (type: number, content: string): Asn1 => asn1.create(Class.UNIVERSAL, type, false, content);
const sequence = (...parts: Asn1[]): Asn1 => asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, parts);
const tagged = (tag: number, content: string | Asn1[]): Asn1 =>
  asn1.create(Class.CONTEXT_SPECIFIC, tag, Array.isArray(content), content);
const oid = (id: string): Asn1 => value(Type.OID, asn1.oidToDer(id).getBytes());
const der = (part: Asn1): Buffer => Buffer.from(asn1.toDer(part).getBytes(), 'latin1');
const extension = (id: string, content: Asn1): Asn1 =>
  sequence(oid(id), value(Type.OCTETSTRING, asn1.toDer(content).getBytes()));

/** RFC 5280 wants the short form of a date until 2049. */
function time(ms: number): Asn1 {
  const date = new Date(ms);
  return date.getUTCFullYear() < 2050
    ? value(Type.UTCTIME, asn1.dateToUtcTime(date))
    : value(Type.GENERALIZEDTIME, asn1.dateToGeneralizedTime(date));
}

/** A server certificate for localhost, 127.0.0.1 and ::1. It is not a CA, so trusting it trusts nothing else. */
export function selfSignedForLoopback(now: number): Identity {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(oid('1.2.840.10045.4.3.2'));
  const namePart = (id: string, text: string): Asn1 =>
    asn1.create(Class.UNIVERSAL, Type.SET, true, [sequence(oid(id), value(Type.UTF8, text))]);
  const name = sequence(namePart('2.5.4.10', 'JMS Workbench development'), namePart('2.5.4.3', 'localhost'));
  const hosts = sequence(tagged(2, 'localhost'), tagged(7, '\x7f\0\0\x01'), tagged(7, '\x01'.padStart(16, '\0')));
  const extensions = sequence(
    extension('2.5.29.19', sequence()), // Basic constraints: not a CA.
    extension('2.5.29.37', sequence(oid('1.3.6.1.5.5.7.3.1'))), // Extended key usage: servers only.
    extension('2.5.29.17', hosts),
  );
  const signed = sequence(
    tagged(0, [value(Type.INTEGER, '\x02')]), // Version 3.
    value(Type.INTEGER, `\x01${randomBytes(15).toString('latin1')}`), // The serial number.
    ecdsaWithSha256,
    name,
    sequence(time(now - DAY_MS), time(now + VALID_DAYS * DAY_MS)),
    name,
    asn1.fromDer(publicKey.export({ format: 'der', type: 'spki' }).toString('latin1')),
    tagged(3, [extensions]),
  );
  const signature = value(Type.BITSTRING, `\0${sign('sha256', der(signed), privateKey).toString('latin1')}`);
  return {
    key: String(privateKey.export({ format: 'pem', type: 'pkcs8' })),
    cert: new X509Certificate(der(sequence(signed, ecdsaWithSha256, signature))).toString(),
  };
}
