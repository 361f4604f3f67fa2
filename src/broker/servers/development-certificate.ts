import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../jms/errors';
import { REMOVE_WITH_RETRIES, renameFile } from '../../system/files';
import { writeJksTrustStore } from '../../wire/key-stores/jks';
import { readPem } from '../../wire/key-stores/pem';
import { type Identity, identityIn } from '../../wire/key-stores/store-contents';
import type { ListenerInfo } from '../control/protocol';
import { StartError } from '../start-error';

const [KEY, CERTIFICATE, TRUST_STORE] = ['localhost-key.pem', 'localhost.pem', 'truststore.jks'];
/** Java's customary one. It protects nothing: a trust store holds no secret. */
const PASSWORD = 'changeit';

/** The certificate in `folder`, which is made the first time. Throws a StartError. */
export async function developmentCertificate(
  folder: string,
): Promise<{ identity: Identity; trust: ListenerInfo['trust'] }> {
  const trust = { certificate: join(folder, CERTIFICATE), trustStore: join(folder, TRUST_STORE), password: PASSWORD };
  try {
    if (!existsSync(join(folder, KEY))) await create(folder);
    const pem = [KEY, CERTIFICATE].map((name) => readFileSync(join(folder, name), 'utf8')).join('');
    const identity = identityIn(readPem(pem, undefined));
    if (!identity) throw new Error('it does not belong to its key');
    const certificate = new X509Certificate(identity.cert);
    if (Date.parse(certificate.validTo) < Date.now()) throw new Error('it has expired');
    if (!existsSync(trust.trustStore)) writeFileSync(trust.trustStore, writeJksTrustStore(certificate, PASSWORD));
    return { identity, trust };
  } catch (error) {
    const cause = `The development certificate in ${folder} cannot be used: ${messageOf(error)}.`;
    throw new StartError('other', `${cause} Delete that folder to get a new one.`);
  }
}

/** The folder appears in one step, so of two brokers that start together both use the first one's certificate. */
async function create(folder: string): Promise<void> {
  const { key, cert } = (await import('../../wire/key-stores/self-signed')).selfSignedForLoopback(Date.now());
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-`);
  try {
    writeFileSync(join(draft, KEY), key, { mode: 0o600 });
    writeFileSync(join(draft, CERTIFICATE), cert);
    writeFileSync(join(draft, TRUST_STORE), writeJksTrustStore(new X509Certificate(cert), PASSWORD));
    await renameFile(draft, folder);
  } catch (error) {
    rmSync(draft, REMOVE_WITH_RETRIES);
    if (!existsSync(join(folder, KEY))) throw error;
  }
}
