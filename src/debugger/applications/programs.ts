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
const SECRET_OPTION = /^[^=]*(pass|pwd|secret|token|key|credential)[^=]*=/i;
const LARGEST_FILE = 1 << 20;
const MOST_WORDS_IN_PATH = 8;

/** What may stand before a script: words that stand alone, and options that take the next word as their value. */
interface Syntax {
  alone: RegExp;
  withValue: RegExp;
}

const INTERPRETERS: Record<string, Syntax> = {
  node: {
    alone:
      /^--(inspect(-brk|-wait)?|watch|enable-source-maps|expose-gc|preserve-symlinks|(no|trace)-[a-z-]+(?<!categories|pattern|module)|experimental-(strip-types|transform-types|(vm-)?modules))$/,
    withValue: /^(-r|-C|--(require|import|(experimental-)?loader|conditions|env-file|title|watch-path))$/,
  },
  bun: { alone: /^(run|--(watch|hot|bun|smol|inspect))$/, withValue: /^(-r|--(preload|env-file))$/ },
  deno: { alone: /^(run|-[Aq]|--(allow-[a-z]+|unstable[a-z-]*|watch|inspect))$/, withValue: /^(-c|--config)$/ },
  ruby: { alone: /^(-[wd]|-W\d?|-[Ir].+|--y?jit)$/, withValue: /^-[Ir]$/ },
  php: { alone: /^(-[fnq]|-d.+)$/, withValue: /^-[cd]$/ },
  perl: { alone: /^(-[wWtT]+|-[IM].+)$/, withValue: /^-I$/ },
  dotnet: { alone: /^exec$/, withValue: /^--(depsfile|runtimeconfig|roll-forward)$/ },
};

/** debugpy, pdb, cProfile and coverage. */
const PYTHON_TOOLS: Syntax = {
  alone: /^(run|-[map]|--(wait-for-client|log-to-stderr|branch))$/,
  withValue: /^(-[cos]|--(listen|connect|configure-\w+|adapter-access-token|log-to|parent-session-pid|source|rcfile))$/,
};

/** Undefined if the process only forwards the connection. */
export async function programOf(line: CommandLine): Promise<Program | undefined> {
  const runtime = baseName(line.executable).replace(/\.exe$/i, '');
  if (runtime === '' || FORWARDERS.test(runtime)) return undefined;
  let program: Program | undefined;
  if (/^javaw?$/i.test(runtime)) program = await javaProgram(line);
  else if (/^(python|pypy)[\d.]*[wt]?$/i.test(runtime)) program = await pythonProgram(line);
  else program = await scriptProgram(runtime.toLowerCase().replace(/(js)?[\d.]*$/, ''), line);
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
async function javaMain(line: CommandLine): Promise<string | undefined> {
  const { args, exact, folder } = line;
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
      const jar = await pathAtStart(rest, line);
      return jar?.match(/\.[jw]ar$/) ? jar : undefined;
    } else if (/^(-m|--module(=.*)?)$/.test(word)) {
      return (word.split('=')[1] ?? rest[0])?.split('/').at(-1);
    } else if (word.startsWith('-')) {
      option = word;
      if (JAVA_OPTIONS_WITH_VALUE.test(word)) rest.shift();
    } else if (exact) {
      return word.endsWith('.java') || JAVA_NAME.test(word) ? word : undefined;
    } else if (word.endsWith('.java') || CLASS_IN_PACKAGE.test(word)) {
      return SECRET_OPTION.test(option) ? undefined : word;
    } else if (JAVA_NAME.test(word)) {
      // This may be the main class, so the search must end here. It may also be the second word of an option's value.
      return /^\p{Lu}[\p{L}\d_$]*$/u.test(word) && !option.includes('=') ? word : undefined;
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

async function pythonProgram(line: CommandLine): Promise<Program | undefined> {
  const rest = [...line.args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // Short options can be joined, as in -um. The first that takes a value takes the remainder or the next word.
    const [, option, joined] = /^-[bBdEiIOPqRsSuvx]*([cmWX])(.*)$/s.exec(word) ?? [];
    const value = option && (joined || rest.shift());
    if (option === 'c' || word === '-') return undefined;
    if (word === '--check-hash-based-pycs') rest.shift();
    if (option !== 'm' && word.startsWith('-')) continue;
    const main = value ?? word;
    if (/^(debugpy|pydevd\.py|pdb|cProfile|coverage)$/.test(baseName(main))) {
      const afterFile = rest.includes('--file') ? rest.slice(rest.indexOf('--file') + 1) : [];
      const words = baseName(main) === 'pydevd.py' ? afterFile : skipOptions(rest, PYTHON_TOOLS);
      const script = await pathAtStart(words, line);
      return script ? file(script, line) : undefined;
    }
    if (/^(pytest|unittest)$/.test(baseName(main))) return project(line.folder, ' tests');
    if (option) return { name: main, fullName: line.folder ? `${main} in ${line.folder}` : main };
    const script = await pathAtStart([main, ...rest], line);
    return script ? file(script, line) : undefined;
  }
  return undefined;
}

async function scriptProgram(runtime: string, line: CommandLine): Promise<Program | undefined> {
  if (!Object.hasOwn(INTERPRETERS, runtime)) return undefined;
  const script = await pathAtStart(skipOptions(line.args, INTERPRETERS[runtime]!), line);
  // For these runtimes a word without an extension is a subcommand.
  const isSubcommand = /^(bun|deno|dotnet)$/.test(runtime) && !/\.\w+$/.test(script ?? '');
  return script && !isSubcommand ? file(script, line) : undefined;
}

/** The words from the script on. There are none after an unknown option, since the next word may be its value. */
function skipOptions(words: string[], { alone, withValue }: Syntax): string[] {
  for (const [at, word] of words.entries()) {
    if (withValue.test(word)) return skipOptions(words.slice(at + 2), { alone, withValue });
    if (alone.test(word) || /^--(?!eval=|print=|run=)[\w-]+=/.test(word)) continue;
    return word.startsWith('-') ? [] : words.slice(at);
  }
  return [];
}

/** The path that `words` begin with. They are the end of the command line. */
async function pathAtStart(words: string[], { args, exact, folder }: CommandLine): Promise<string | undefined> {
  const [first] = words;
  if (first === undefined || first.includes('://')) return undefined;
  if (exact) return first;
  // Where quotes are lost, a word may be a part of a path or of an option's value. Only the disk can tell.
  for (let count = 1; count <= Math.min(words.length, MOST_WORDS_IN_PATH); count++) {
    const path = words.slice(0, count).join(' ');
    if ((await stat(resolve(path, folder)).catch(() => undefined))?.isFile()) return path;
  }
  return words.length === args.length && /\.\w+$/.test(first) ? first : undefined;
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
