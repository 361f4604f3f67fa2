import { readFile, stat } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Program } from '../../jms/application-names';
import type { CommandLine } from './processes';

// Finds the main class, jar or script in a command line. Any other argument may be a password, so a word is taken only
// from the place where the launcher itself reads the program, and only if it looks like one.

/** These pass on other programs' connections, so they say nothing about the client. */
const FORWARDERS =
  /^(docker-proxy|com\.docker\..*|vpnkit.*|rootless.*|slirp4netns|pasta.*|gvproxy|wsl(relay|host)|sshd?(-session)?|socat|stunnel\d*|haproxy|nginx|kubectl|toxiproxy.*)$/i;

const JAVA_OPTIONS_WITH_VALUE =
  /^(-cp|-classpath|-p|--(class-path|module-path|upgrade-module-path|add-(modules|opens|exports|reads)|limit-modules|patch-module|enable-native-access|source))$/;
const JAVA_NAME = /^[\p{L}_$][\p{L}\d_$]*(\.[\p{L}_$][\p{L}\d_$]*)*$/u;
const CLASS_IN_PACKAGE = /^(\p{Ll}[\p{L}\d_]*\.)+\p{Lu}[\p{L}\d_$]*$/u;
const MAVEN = /^org\.(codehaus\.plexus\.classworlds\.launcher\.Launcher|apache\.maven\.wrapper\.MavenWrapperMain)$/;
const TEST_RUNNER =
  /surefirebooter[^/\\]*\.jar$|\.(ForkedBooter|GradleWorkerMain|JUnitStarter|RemoteTestRunner|ConsoleLauncher|JUnitCore|TestNG|RemoteTestNGStarter)$/;
const LAUNCHER =
  /^org\.springframework\.boot\.loader\.|\.(CommandLineWrapper|AppMainV2|GradleDaemon)$|quarkus-run\.jar$/;
const LARGEST_FILE = 1 << 20;

/** Undefined if the process only forwards the connection. */
export async function programOf(line: CommandLine): Promise<Program | undefined> {
  const runtime = baseName(line.executable).replace(/\.exe$/i, '');
  if (runtime === '' || FORWARDERS.test(runtime)) return undefined;
  let program: Program | undefined;
  if (/^javaw?$/i.test(runtime)) program = await javaProgram(line);
  else if (/^(python|pypy)[\d.]*[wt]?$/i.test(runtime)) program = pythonProgram(line);
  else if (/^(node(js)?|bun|deno|ruby|php|perl|dotnet)[\d.]*$/i.test(runtime)) program = scriptProgram(line);
  return program ?? { name: runtime, fullName: line.folder ? `${runtime} in ${line.folder}` : line.executable };
}

async function javaProgram(line: CommandLine): Promise<Program | undefined> {
  const main = await javaMain(line);
  if (main === undefined) return undefined;
  if (MAVEN.test(main)) return mavenProgram(line);
  if (TEST_RUNNER.test(main) || LAUNCHER.test(main)) {
    // Surefire and Gradle name the project's build folder, which helps where the working folder is unknown.
    const hint = main.endsWith('.jar') ? main : property(line, 'org.gradle.internal.worker.tmpdir');
    const folder = line.folder ?? /^(.+)[/\\](target|build)[/\\]/.exec(hint ?? '')?.[1];
    return project(folder, TEST_RUNNER.test(main) ? ' tests' : '');
  }
  if (main.endsWith('.java')) return file(main, line);
  // Without its version, a jar keeps its name from one release to the next.
  return main.match(/\.[jw]ar$/) ? file(main.replace(/-\d+\.\d[^/\\]*(?=\.[jw]ar$)/, ''), line) : mainClass(main);
}

/** The argument that the `java` launcher runs: a class, a jar or a source file. */
async function javaMain({ args, exact, folder }: CommandLine): Promise<string | undefined> {
  const rest = [...args];
  let option = '';
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word.startsWith('@')) {
      // An argument file may hold the main class, and then what follows it belongs to the application.
      const text = await readSmallFile(resolve(word.slice(1), folder));
      if (text === undefined) return undefined;
      const words = text.match(/#.*|(?:"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|[^\s"'#])+/g) ?? [];
      rest.unshift(...words.filter((each) => !/^[#@]/.test(each)).map((each) => each.replace(/["']/g, '')));
    } else if (word === '-jar') {
      return (exact ? rest.slice(0, 1) : rest).find((each) => /\.[jw]ar$/.test(each));
    } else if (/^(-m|--module(=.*)?)$/.test(word)) {
      return (word.split('=')[1] ?? rest[0])?.split('/').at(-1);
    } else if (word.startsWith('-')) {
      option = word;
      if (JAVA_OPTIONS_WITH_VALUE.test(word)) rest.shift();
    } else if (exact) {
      return word.endsWith('.java') || JAVA_NAME.test(word) ? word : undefined;
    } else if (word.endsWith('.java') || CLASS_IN_PACKAGE.test(word)) {
      return word;
    } else if (/^\p{Lu}[\p{L}\d_$]*$/u.test(word)) {
      // This may be a class without a package, or the second word of an option's value.
      return option.includes('=') ? undefined : word;
    }
  }
  return undefined;
}

/** `exec:java` runs the application inside Maven. `spring-boot:run` and `exec:exec` start a process of their own. */
async function mavenProgram(line: CommandLine): Promise<Program | undefined> {
  const { args } = line;
  const given = args.findIndex((word) => word === '-f' || word === '--file');
  const here = line.folder ?? property(line, 'maven.multiModuleProjectDirectory');
  const chosen = given < 0 ? here : resolve(args[given + 1] ?? '', here);
  const folder = chosen?.replace(/[/\\][^/\\]*\.xml$/, '');
  const goal = args.find((word) => /^(exec|.*exec-maven-plugin.*):java(@|$)/.test(word));
  if (!goal) return project(folder, args.some((word) => /^(test|verify)$/.test(word)) ? ' tests' : '');
  const pom = (folder && (await readSmallFile(`${folder}/pom.xml`))) ?? '';
  const id = goal.split('@')[1] ?? 'default-cli';
  const execution = pom.split(/<\/?execution>/).find((part) => part.includes(`<id>${id}</id>`));
  const main = onlyMainClassIn(execution ?? '') ?? property(line, 'exec.mainClass') ?? onlyMainClassIn(pom);
  return main && JAVA_NAME.test(main) ? mainClass(main) : project(folder, '');
}

function onlyMainClassIn(xml: string): string | undefined {
  const names = new Set(Array.from(xml.matchAll(/<(?:exec\.)?mainClass>\s*([\w.]+)\s*</g), (match) => match[1]));
  return names.size === 1 ? [...names][0] : undefined;
}

function pythonProgram(line: CommandLine): Program | undefined {
  const rest = [...line.args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // Short options can be joined, as in -um. The first that takes a value takes the remainder or the next word.
    const [, option, joined] = /^-[bBdEiIOPqRsSuvx]*([cmWX])(.*)$/s.exec(word) ?? [];
    const value = option && (joined || rest.shift());
    if (option === 'c' || word === '-') return undefined;
    if (word === '--check-hash-based-pycs') rest.shift();
    if (option !== 'm' && word.startsWith('-')) continue;
    const main = value ?? word;
    const isDebugger = /^(debugpy|pydevd\.py|pdb|cProfile|coverage)$/.test(baseName(main));
    const mayBeCut = !line.exact && !option && !main.endsWith('.py');
    const script = isDebugger || mayBeCut ? rest.find((each) => each.endsWith('.py')) : undefined;
    if (script) return file(script, line);
    if (/^(pytest|unittest)$/.test(baseName(main))) return project(line.folder, ' tests');
    return option ? { name: main, fullName: line.folder ? `${main} in ${line.folder}` : main } : file(main, line);
  }
  return undefined;
}

function scriptProgram(line: CommandLine): Program | undefined {
  const { args } = line;
  for (const [index, word] of args.entries()) {
    if (/^(-e|-p|--eval|--print)$/.test(word)) return undefined;
    const isPreloaded = /^(-r|--require|--import|--loader)$/.test(args[index - 1] ?? '');
    if (!isPreloaded && /^[^-].*\.([cm]?[jt]s|rb|php|pl|dll)$/.test(word)) return file(word, line);
  }
  return undefined;
}

function property({ args }: CommandLine, name: string): string | undefined {
  return args.findLast((word) => word.startsWith(`-D${name}=`))?.slice(`-D${name}=`.length);
}

const mainClass = (name: string): Program => ({ name: name.slice(name.lastIndexOf('.') + 1), fullName: name });

function file(path: string, { folder }: CommandLine): Program {
  const fullName = resolve(path, folder);
  // Many programs have a file of such a name, so its folder tells more.
  const parts = /^(main|__main__|index|app)\.\w+$/.test(baseName(path)) ? 2 : 1;
  return { name: fullName.split(/[/\\]/).slice(-parts).join('/'), fullName };
}

function project(folder: string | undefined, suffix: string): Program | undefined {
  return folder ? { name: baseName(folder) + suffix, fullName: folder + suffix } : undefined;
}

const baseName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? '';

function resolve(path: string, folder: string | undefined): string {
  return !folder || /^([a-z]:)?[/\\]/i.test(path) ? path : posix.join(folder, path);
}

async function readSmallFile(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() && found.size <= LARGEST_FILE ? readFile(path, 'utf8').catch(() => undefined) : undefined;
}
