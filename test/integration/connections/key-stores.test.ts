import { createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { needsPassword, readKeyStore } from '../../../src/bridge/tls/key-store.ts';
import { tlsOptions } from '../../../src/bridge/tls/options.ts';
import { jdkTool } from '../../support/java.ts';
import { Program } from '../../support/program.ts';
import { type Certificates, certificates } from '../../support/servers.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
const file = (name: string) => path.join(folder, name);
const keytool = (name: string, password: string, ...args: string[]) =>
  new Program('keytool', jdkTool('keytool'), [...args, '-keystore', file(name), '-storepass', password]).finish();
let stores: Certificates;

beforeAll(async () => {
  stores = await certificates();
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['PKCS#12 named .jks', 'new.jks', []],
  ['PKCS#12 as Java 8 encrypts it', 'legacy.p12', ['-J-Dkeystore.pkcs12.legacy']],
  ['JKS', 'old.jks', ['-storetype', 'JKS']],
])('an elliptic-curve identity in %s', async (_format, name, flags) => {
  await keytool(name, 'pass word', '-genkeypair', '-keyalg', 'EC', '-dname', 'CN=ec', ...flags);
  const { cert, key } = await tlsOptions({ keyStore: file(name) }, { keyStorePassword: 'pass word' });
  const certificate = new X509Certificate(cert as string);
  expect(certificate.subject).toBe('CN=ec');
  expect(certificate.checkPrivateKey(createPrivateKey(key as string))).toBe(true);
  for (const wrong of [undefined, 'wrong', 'wröng']) {
    expect(await readKeyStore(file(name), wrong).catch(needsPassword)).toBe(true);
  }
});

test('a certificate is the same in every form', async () => {
  const pem = readFileSync(stores.trust.pem, 'utf8');
  const { raw } = new X509Certificate(pem);
  writeFileSync(file('ca.cer'), raw);
  writeFileSync(file('pasted.pem'), `\ufeffBag Attributes\r\n${pem.replace(/^/gm, '    ').replaceAll('\n', '\r\n')}`);
  const forms = [[file('ca.cer')], [file('pasted.pem')], [stores.trust.jks], [stores.trust.pkcs12, stores.password]];
  for (const [name, password] of forms) {
    expect((await readKeyStore(name!, password)).certificates.map((each) => each.raw)).toEqual([raw]);
  }
});

test('an encrypted PEM key needs its password', async () => {
  const key = createPrivateKey(readFileSync(stores.client.keyPem));
  writeFileSync(file('key.pem'), key.export({ format: 'pem', type: 'pkcs8', cipher: 'aes-256-cbc', passphrase: 'é' }));
  expect(await readKeyStore(file('key.pem'), undefined).catch(needsPassword)).toBe(true);
  expect((await readKeyStore(file('key.pem'), 'é')).keys[0]!.equals(key)).toBe(true);
});

test('what cannot be used is refused by name and cause', async () => {
  writeFileSync(file('notes.txt'), 'notes');
  writeFileSync(file('cut.jks'), readFileSync(stores.trust.jks).subarray(0, 200));
  const cases = [
    [{ trustStore: file('missing.pem') }, /missing\.pem cannot be read: it does not exist/],
    [{ trustStore: folder }, /not a file/],
    [{ trustStore: file('notes.txt') }, /not a PEM, PKCS#12 or JKS file/],
    [{ trustStore: file('cut.jks') }, /cut\.jks cannot be read: The data ends early/],
    [{ trustStore: stores.trust.pkcs12 }, /ca\.p12 cannot be read: it needs a password/],
    [{ trustStore: stores.client.keyPem }, /holds no certificate/],
    [{ keyStore: stores.client.pem }, /holds no private key/],
    [{ keyStore: stores.client.pem, keyFile: stores.server.keyPem }, /belongs to the private key/],
  ] as const;
  for (const [settings, cause] of cases) await expect(tlsOptions(settings, {})).rejects.toThrow(cause);
});
