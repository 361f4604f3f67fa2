import { readFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, exclusively, fingerprint, madeOnce, root } from './cache.ts';
import { Program } from './program.ts';

/** Tests are short, so the optimising compiler and a parallel collector only cost them time. */
export const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];
export const DEPENDENCY_PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1';

/** Runs Maven, one at a time: its local repository is not safe for concurrent downloads. */
export function maven(folder: string, args: string[]): Promise<string[]> {
  return exclusively(path.join(cacheFolder, 'maven.lock'), () => startMaven(folder, args).finish());
}

/** Starts Maven without waiting for other runs, for a project whose downloads are done. */
export function startMaven(folder: string, args: string[], variables: NodeJS.ProcessEnv = {}): Program {
  // On Windows mvn is a batch file, which only a shell can start.
  const shell = process.platform === 'win32';
  const words = ['--batch-mode', '--quiet', ...args].map((word) => (shell ? `"${word}"` : word));
  const env = { ...process.env, ...variables, MAVEN_OPTS: [...QUICK_START, process.env.MAVEN_OPTS ?? ''].join(' ') };
  return new Program('Maven (mvn)', 'mvn', words, { cwd: folder, env, shell });
}

/** The class path of a Maven project, given relative to the repository. Its jars are copied to the cache once. */
export async function jarsOf(project: string, profile?: string): Promise<string> {
  const folder = path.join(root, project);
  const pom = readFileSync(path.join(folder, 'pom.xml'), 'utf8');
  const jars = path.join(cacheFolder, `jars-${profile ?? path.basename(project)}-${fingerprint(pom)}`);
  await madeOnce(jars, (draft) => {
    console.log(`Fetching the jars of ${project}${profile ? ` (${profile})` : ''} with Maven into ${jars}`);
    const profiles = profile ? [`-P${profile}`] : [];
    return maven(folder, [...profiles, `${DEPENDENCY_PLUGIN}:copy-dependencies`, `-DoutputDirectory=${draft}`]);
  });
  return path.join(jars, '*');
}
