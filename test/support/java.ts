import { randomInt } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fingerprint, madeOnce, root } from './cache.ts';
import { jarsOf, QUICK_START } from './maven.ts';
import { Program } from './program.ts';

/**
 * A profile of test/java/pom.xml: `jakarta` is the newest 6.x client, `javax` the 5.16 one. `core-jakarta` adds
 * Artemis's newest client to the first, and `core-javax` its 2.19 client to the second.
 */
export type Profile = 'jakarta' | 'javax' | 'core-jakarta' | 'core-javax' | 'camel' | 'joram' | 'server';

export interface JavaOptions {
  profile?: Profile;
  /** System properties. */
  properties?: Record<string, string | number>;
  /** Replaces the flags for a quick start. */
  jvmFlags?: string[];
}

/** The path of a JDK tool, found as Maven finds it. */
export function jdkTool(name: string): string {
  return process.env.JAVA_HOME ? path.join(process.env.JAVA_HOME, 'bin', name) : name;
}

/**
 * Compiles the Java files under a folder, unless they are unchanged, and returns the class path to run them with.
 * Sources are written for jakarta.jms; `toJavax` renames that package for the 5.x client.
 */
export async function compile(sourceFolder: string, jars: string, toJavax = false): Promise<string> {
  const sources = readdirSync(sourceFolder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.java'))
    .map((file) => ({ file, text: readFileSync(path.join(sourceFolder, file), 'utf8') }));
  const name = `${path.basename(sourceFolder)}-${fingerprint(sources, jars)}`;
  const built = await madeOnce(path.join(root, 'test/java/target', name), (draft) => {
    for (const { file, text } of sources) {
      mkdirSync(path.dirname(path.join(draft, file)), { recursive: true });
      writeFileSync(path.join(draft, file), toJavax ? text.replaceAll('jakarta.jms', 'javax.jms') : text);
    }
    const flags = [...QUICK_START.map((flag) => `-J${flag}`), '-encoding', 'UTF-8', '-proc:none', '-parameters'];
    const args = [...flags, '-cp', jars, '-d', 'classes', ...sources.map(({ file }) => file)];
    return new Program('javac', jdkTool('javac'), args, { cwd: draft }).finish();
  });
  return [path.join(built, 'classes'), sourceFolder, jars].join(path.delimiter);
}

/** The class path for one package of test/java/src. Each is compiled by itself, so none may import another, except as below. */
export async function classPathOf(javaPackage: string, profile: Profile = 'jakarta'): Promise<string> {
  // Artemis's own scenarios need JMS 2, so they are apart from the others, whose support they share.
  const jars = await (javaPackage === 'artemis' ? classPathOf('scenarios', profile) : jarsOf('test/java', profile));
  return compile(path.join(root, 'test/java/src', javaPackage), jars, profile.endsWith('javax'));
}

export function startJvm(classPath: string, mainClass: string, args: string[], options: JavaOptions = {}): Program {
  const properties = {
    // Without these, ActiveMQ looks up the host's name and briefly listens on every interface, just to make ids.
    'activemq.idgenerator.hostname': 'localhost',
    'activemq.idgenerator.localport': randomInt(1, 2 ** 31),
    'file.encoding': 'UTF-8',
    'stdout.encoding': 'UTF-8',
    'org.slf4j.simpleLogger.defaultLogLevel': 'warn',
    ...options.properties,
  };
  const definitions = Object.entries(properties).map(([name, value]) => `-D${name}=${value}`);
  const flags = [...(options.jvmFlags ?? QUICK_START), ...definitions];
  return new Program(mainClass, jdkTool('java'), [...flags, '-cp', classPath, mainClass, ...args]);
}

/** Starts a main class of test/java/src, such as `crash.CrashLedger`, to talk with line by line. */
export async function startJava(mainClass: string, args: string[] = [], options: JavaOptions = {}): Promise<Program> {
  return startJvm(await classPathOf(mainClass.split('.')[0]!, options.profile), mainClass, args, options);
}

/** Runs a main class of test/java/src to a successful end and returns the lines it printed. */
export async function runJava(mainClass: string, args: string[] = [], options: JavaOptions = {}): Promise<string[]> {
  return (await startJava(mainClass, args, options)).finish();
}
