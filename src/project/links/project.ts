import { messageOf } from '../../jms/errors';
import { append, emptyFacts, type FileFacts } from './facts';
import { baseName, type FileType, folderOf, isTestFile, typeOfFile } from './files';
import { readJava } from './java';
import { readKotlin } from './kotlin';
import { Memo } from './memo';
import { readXml } from './xml';

/** A file without any of these is parsed only if it builds on a class that has one, or when another refers to it. */
const JMS_WORD =
  /jms|activemq|artemis|camel|amqp:|convertAndSend|Message-?Driven|createProducer|createConsumer|reactive\.messaging/i;

const PACKAGE = /^[ \t]*package\s+([\p{L}\p{N}_.`]+)/mu;
const DECLARED_IN_JAVA = /\b(?:class|interface|enum|record)\s+([\p{L}_$][\p{L}\p{N}_$]*)/gu;
const DECLARED_IN_KOTLIN =
  /(?:\b(?:enum class|class|interface|object)|^(?:[a-z]+ )*?(?:va[lr]|fun)) +(?:<[^(\n]*?> *)?(?:[\w.]+\.)?([\p{L}_][\p{L}\p{N}_]*)/gmu;

/** A superclass may hold the template or the producer, and an annotation may be a composed `@JmsListener`. */
const SUPERCLASS = /\bextends\s+(?:\w+\.)*([A-Z]\w*)|:\s*([A-Z]\w*)(?:<[^(\n]{0,200}>)?\(/g;
const ANNOTATION = /@([A-Z]\w*)/g;
const MAY_SEND_OR_RECEIVE = /\b(?:send|publish|receive|from)\w*\s*\(/;

const CLASS_NAME = /\b[A-Z]\w*/g;
const CALLED_NAME = /\b[a-z]\w*(?=\s*[({<])/g;

const READERS = { java: readJava, kotlin: readKotlin, xml: readXml };

/** The files of a folder. Whatever is computed from them through `memo` is computed again only when they change. */
export class Project {
  readonly memo = new Memo();
  /** By file, why it could not be read. */
  readonly problems = new Map<string, string>();
  private readonly texts = new Map<string, string>();
  /** Sets of files, by keys such as `declares Order`. */
  private readonly groups = new Map<string, Set<string>>();
  /** The words that have been looked for, whose groups are kept up to date from then on. */
  private readonly words = new Set<string>();
  /** The patterns that `filesNaming` has needed, whose words are kept up to date from then on. */
  private readonly namePatterns = new Set<RegExp>();

  constructor(readonly name: string) {}

  /** Undefined removes the file. */
  set(file: string, text: string | undefined): void {
    const old = this.texts.get(file);
    if (old === text) return;
    if (text === undefined) this.texts.delete(file);
    else this.texts.set(file, text);
    this.problems.delete(file);
    this.memo.forget(`text ${file}`);
    const [before, after] = [this.groupsOf(file, old), this.groupsOf(file, text)];
    for (const key of [...before, ...after]) {
      if (before.has(key) && after.has(key)) continue;
      if (after.has(key)) this.join(key, file);
      else if (this.groups.get(key)?.delete(file) && this.groups.get(key)!.size === 0) this.groups.delete(key);
      this.memo.forget(key);
      if (key.startsWith('builds on ')) this.memo.forget('use JMS through another');
    }
  }

  files(): string[] {
    return [...this.texts.keys()];
  }

  textOf(file: string): string {
    this.memo.use(`text ${file}`);
    return this.texts.get(file) ?? '';
  }

  /** A file that cannot be parsed has no facts. */
  factsOf(file: string): FileFacts {
    return this.memo.get(`facts ${file}`, () => {
      const text = this.textOf(file);
      const type = typeOfFile(file);
      try {
        if (isCode(type)) return READERS[type](file, text);
      } catch (error) {
        this.problems.set(file, error instanceof RangeError ? 'It is nested too deeply.' : messageOf(error));
      }
      return emptyFacts(file, text);
    });
  }

  filesThatMayUseJms(): string[] {
    return this.memo.get('all that may use JMS', () =>
      [...this.group('has a JMS word'), ...this.filesUsingJmsThroughAnother()].sort(),
    );
  }

  mayUseJms(file: string): boolean {
    return this.hasJmsWord(file) || this.filesUsingJmsThroughAnother().has(file);
  }

  hasJmsWord(file: string): boolean {
    this.memo.use(`text ${file}`);
    return this.groups.get('has a JMS word')?.has(file) ?? false;
  }

  private filesUsingJmsThroughAnother(): Set<string> {
    return this.memo.get('use JMS through another', () => {
      const names = [...this.groups.keys()]
        .filter((key) => key.startsWith('builds on '))
        .map((key) => key.slice('builds on '.length));
      const usingJms = new Set(this.group('has a JMS word'));
      return new Set(
        names
          .filter((name) => this.filesDeclaring(name).some((file) => usingJms.has(file)))
          .flatMap((name) => this.group(`builds on ${name}`)),
      );
    });
  }

  /** The files that seem to declare a class, or a top-level property or function of Kotlin, with this simple name. */
  filesDeclaring(name: string, packageName?: string): string[] {
    return this.group(packageName === undefined ? `declares ${name}` : `declares ${name} in ${packageName}`);
  }

  isDeclared(name: string): boolean {
    return this.hasGroup(`declares ${name}`);
  }

  nearestDeclaring(name: string, packageName: string, from: string): string[] {
    const files = this.filesDeclaring(name, packageName);
    if (files.length < 2) return files;
    if (files.includes(from)) return [from];
    return this.memo.get(`nearest ${name} in ${packageName} from ${folderOf(from)}`, () =>
      this.nearest(this.filesDeclaring(name, packageName), (file) => file, from, true),
    );
  }

  /** The code files that name this class, or call this function. */
  filesNaming(name: string): string[] {
    if (!/^[a-zA-Z]\w*$/.test(name)) return name ? this.filesMentioning(name) : [];
    const pattern = /^[A-Z]/.test(name) ? CLASS_NAME : CALLED_NAME;
    if (!this.namePatterns.has(pattern)) {
      this.namePatterns.add(pattern);
      for (const [file, text] of this.texts) for (const key of nameKeys(pattern, file, text)) this.join(key, file);
    }
    return this.group(`names ${name}`);
  }

  filesOfType(type: 'settings' | 'build'): string[] {
    return this.group(type);
  }

  /** The code and settings files that contain this text. */
  filesMentioning(word: string): string[] {
    const key = `mentions ${word}`;
    if (!this.words.has(word)) {
      this.words.add(word);
      for (const [file, text] of this.texts) if (text.includes(word)) this.join(key, file);
    }
    return this.group(key);
  }

  /** The folder above `src`, or else the nearest that has a build file or the settings of an application. */
  moduleOf(file: string): string {
    const beforeSources = /^(.*?)(?:^|\/)src\/(?:main|test)\//.exec(file)?.[1];
    if (beforeSources !== undefined) return beforeSources;
    let folder = folderOf(file);
    while (folder && !this.hasGroup(`module ${folder}`) && baseName(folder) !== 'src') folder = folderOf(folder);
    return baseName(folder) === 'src' ? folderOf(folder) : folder;
  }

  /** The modules that a module's build file names, and those that theirs name. */
  dependenciesOf(module: string): string[] {
    return this.memo.get(`dependencies ${module}`, () => {
      const found = new Set([module]);
      for (const each of found) for (const next of this.directDependencies().get(each) ?? []) found.add(next);
      return [...found].slice(1);
    });
  }

  dependentsOf(module: string): string[] {
    const dependents = this.memo.get('dependents', () => {
      const found = new Map<string, string[]>();
      for (const each of this.directDependencies().keys())
        for (const dependency of this.dependenciesOf(each)) append(found, dependency, each);
      return found;
    });
    return dependents.get(module) ?? [];
  }

  /**
   * Of things that might be meant in the file `from`, the nearest: those in that file, its folder, its module, or the
   * modules that it is built with. Only tests see what tests declare. `anywhere` adds the other modules as a last resort.
   */
  nearest<Item>(items: Item[], fileOf: (item: Item) => string, from: string, anywhere = false): Item[] {
    if (items.length === 0) return items;
    const module = this.moduleOf(from);
    const distanceTo = (file: string): number => {
      if (file === from) return 0;
      if (isTestFile(file) && !isTestFile(from)) return Infinity;
      if (folderOf(file) === folderOf(from)) return 1;
      const other = this.moduleOf(file);
      if (other === module) return isTestFile(file) ? 2 : 3;
      if (this.dependenciesOf(module).includes(other)) return 4;
      return this.dependentsOf(module).includes(other) ? 5 : anywhere ? 6 : Infinity;
    };
    const distances = items.map((item) => distanceTo(fileOf(item)));
    const least = distances.reduce((a, b) => Math.min(a, b));
    return least === Infinity ? [] : items.filter((_, index) => distances[index] === least);
  }

  /** The items that `nearest` could choose from. They are kept under `key`, so each module works them out once. */
  inReach<Item extends { file: string }>(key: string, items: () => Item[], from: string): Item[] {
    const module = this.moduleOf(from);
    const inTest = isTestFile(from);
    return this.memo.get(`${key} in reach of ${inTest} ${module}`, () => {
      const byModule = this.memo.get(`${key} by module`, () => Map.groupBy(items(), ({ file }) => this.moduleOf(file)));
      return [...new Set([module, ...this.dependenciesOf(module), ...this.dependentsOf(module)])]
        .flatMap((each) => byModule.get(each) ?? [])
        .filter(({ file }) => inTest || !isTestFile(file));
    });
  }

  private directDependencies(): Map<string, string[]> {
    return this.memo.get('dependencies', () => {
      const builds = this.filesOfType('build').map((file) => {
        const text = this.textOf(file).replace(/<parent>[^]*?<\/parent>/, '');
        const artifacts = [...text.matchAll(/<artifactId>\s*([^<\s]+)/g)].map((match) => match[1]!);
        const projects = [...text.matchAll(/project\s*\(\s*(?:path\s*[:=]\s*)?['"](?:[^'"]*:)?([^'":]+)['"]/g)];
        const folder = folderOf(file);
        const uses = new Set([...artifacts.slice(1), ...projects.map((match) => match[1]!)]);
        return { folder, name: artifacts[0] ?? baseName(folder), uses };
      });
      const byName = Map.groupBy(builds, ({ name }) => name);
      return new Map(
        builds.map(({ folder, uses }) => [
          folder,
          [...uses].flatMap((name) => byName.get(name) ?? []).map((each) => each.folder),
        ]),
      );
    });
  }

  private join(key: string, file: string): void {
    const group = this.groups.get(key);
    if (group) group.add(file);
    else this.groups.set(key, new Set([file]));
  }

  private hasGroup(key: string): boolean {
    this.memo.use(key);
    return this.groups.has(key);
  }

  private group(key: string): string[] {
    return this.memo.get(key, () => [...(this.groups.get(key) ?? [])].sort());
  }

  private groupsOf(file: string, text: string | undefined): Set<string> {
    const keys = new Set<string>();
    const type = typeOfFile(file);
    if (text === undefined || !type) return keys;
    if (!isCode(type)) keys.add(type);
    else if (JMS_WORD.test(text)) keys.add('has a JMS word');
    else if (type !== 'xml') for (const name of namesBuiltOn(text)) keys.add(`builds on ${name}`);
    if (type === 'build') keys.add(`module ${folderOf(file)}`);
    if (type === 'settings' && /^application\./.test(baseName(file)) && !/(^|\/)src\//.test(file))
      keys.add(`module ${folderOf(file).replace(/(^|\/)(resources|config)$/, '')}`);
    if (type === 'java' || type === 'kotlin') {
      const packageName = PACKAGE.exec(text)?.[1]!.replaceAll('`', '') ?? '';
      for (const [, name] of text.matchAll(type === 'java' ? DECLARED_IN_JAVA : DECLARED_IN_KOTLIN))
        keys.add(`declares ${name}`).add(`declares ${name} in ${packageName}`);
    }
    for (const pattern of this.namePatterns) for (const key of nameKeys(pattern, file, text)) keys.add(key);
    for (const word of this.words) if (text.includes(word)) keys.add(`mentions ${word}`);
    return keys;
  }
}

const isCode = (type: FileType | undefined): type is keyof typeof READERS => type !== undefined && type in READERS;

function namesBuiltOn(text: string): string[] {
  const superclasses = MAY_SEND_OR_RECEIVE.test(text) ? text.matchAll(SUPERCLASS) : [];
  return [...superclasses, ...text.matchAll(ANNOTATION)].map((match) => match[1] ?? match[2]!);
}

function nameKeys(pattern: RegExp, file: string, text: string): string[] {
  return isCode(typeOfFile(file)) ? [...new Set(text.match(pattern))].map((name) => `names ${name}`) : [];
}
