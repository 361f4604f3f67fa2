import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { maven } from '../../test/support/maven.ts';
import { readJson, root } from '../root.ts';
import { nodeJar, packCommandLine } from './jars.ts';
import type { Platform } from './platforms.ts';
import { installerPom, nodePom, runtimePom } from './poms.ts';

/** Installs every Java artifact, in Maven's own local repository unless another is given, and returns their version. */
export async function installKit(platforms: Platform[], repository?: string): Promise<string> {
  const { version } = readJson<{ version: string }>(path.join(root, 'package.json'));
  const java = path.join(root, 'java');
  if (!readFileSync(path.join(java, 'pom.xml'), 'utf8').includes(`<version>${version}</version>`))
    throw new Error(`The poms in java/ must have the version of package.json, ${version}.`);

  const flags = repository ? [`-Dmaven.repo.local=${path.resolve(repository)}`] : [];
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-kit-build-'));
  try {
    for (const platform of platforms) {
      copyFileSync(await nodeJar(platform), path.join(folder, `${platform.name}.jar`));
      writeFileSync(path.join(folder, `${platform.name}.pom`), nodePom(platform));
    }
    await packCommandLine(path.join(folder, 'runtime.jar'));
    writeFileSync(path.join(folder, 'runtime.pom'), runtimePom(version, platforms));
    writeFileSync(path.join(folder, 'pom.xml'), installerPom([...platforms.map(({ name }) => name), 'runtime']));
    await maven(folder, [...flags, 'validate']);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  await maven(java, [...flags, 'install']);
  return version;
}
