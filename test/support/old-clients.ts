import { readdirSync } from 'node:fs';
import path from 'node:path';
import { root } from './cache.ts';
import { compile } from './java.ts';
import { jarsOf } from './maven.ts';

/** The folders of the Java clients that speak OpenWire 9 to 12, and the class path of `versions.Exchange`. */
export async function oldClients(): Promise<{ folders: string[]; classPath: string }> {
  const old = [9, 10, 11].map((version) => jarsOf('test/java/old-clients', `openwire-${version}`));
  const folders = (await Promise.all([...old, jarsOf('test/java', 'javax')])).map((jars) => path.dirname(jars));
  // The clients share the JMS interfaces and nothing else.
  const jms = readdirSync(folders[0]!).find((jar) => jar.includes('jms_1.1_spec'))!;
  const classPath = await compile(path.join(root, 'test/java/old-clients/versions'), path.join(folders[0]!, jms));
  return { folders, classPath };
}
