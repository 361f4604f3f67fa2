import { readFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, fingerprint, madeOnce, root } from '../cache.ts';
import { jdkTool, runJava } from '../java.ts';
import { Program } from '../program.ts';

const password = 'changeit';
/** The server's certificate is valid for localhost, 127.0.0.1 and this name, which resolves nowhere. */
const serverName = 'broker.test';

const keyPairs = [
  ['-alias', 'ca', '-dname', 'CN=Test CA', '-ext', 'bc:c'],
  [
    '-alias',
    'server',
    '-dname',
    'CN=server',
    '-signer',
    'ca',
    '-ext',
    `san=dns:localhost,ip:127.0.0.1,dns:${serverName}`,
  ],
  ['-alias', 'client', '-dname', 'CN=client', '-signer', 'ca'],
];

export type Certificates = Awaited<ReturnType<typeof certificates>>;

/** The files of a test CA and of a server and a client it has signed. One password opens every store. */
export async function certificates() {
  const splitter = readFileSync(path.join(root, 'test/java/src/servers/SplitKeyStore.java'), 'utf8');
  const name = `certificates-${fingerprint(keyPairs, splitter)}`;
  const folder = await madeOnce(path.join(cacheFolder, name), async (draft) => {
    const store = path.join(draft, 'all.p12');
    const common = ['-genkeypair', '-keyalg', 'RSA', '-keysize', '2048', '-startdate', '-1d', '-validity', '36500'];
    for (const pair of keyPairs) {
      const args = [...common, '-keystore', store, '-storepass', password, ...pair];
      await new Program('keytool', jdkTool('keytool'), args).finish();
    }
    await runJava('servers.SplitKeyStore', [store, password], { profile: 'server' });
  });
  const formats = (stem: string) => ({
    pem: path.join(folder, `${stem}.pem`),
    pkcs12: path.join(folder, `${stem}.p12`),
    jks: path.join(folder, `${stem}.jks`),
  });
  const identity = (stem: string) => ({ ...formats(stem), keyPem: path.join(folder, `${stem}-key.pem`) });
  return { password, serverName, trust: formats('ca'), server: identity('server'), client: identity('client') };
}
