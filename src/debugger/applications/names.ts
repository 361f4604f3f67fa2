import { type Evidence, nameFrom, parseApplicationName, unusedName } from '../../jms/application-names';

/** A name that the user gave. It is for every run of an application, which `source` and `instance` recognise. */
export interface SavedName {
  source: string;
  instance: number;
  name: string;
  /** The process that had the name last. */
  pid: number | undefined;
}

export interface Named {
  readonly evidence: Evidence;
  readonly pid: number | undefined;
  name: string;
  /** The evidence that `nameFrom` chose. */
  source: string;
  /** Numbers the processes that run at once with one source, from 1. */
  instance: number;
}

/** What `Names` needs to know of the other applications. */
interface Others<T> {
  all(): Iterable<T>;
  runsBeside(other: T, application: T): boolean;
  /** Whether a process may still come back to the name that it had before the broker restarted. */
  mayReturn(pid: number): boolean;
}

const MOST_SAVED = 500;

/** Names applications. The runs of one application share a name, and no other application has it. */
export class Names<T extends Named> {
  saved: SavedName[] = [];
  private readonly others: Others<T>;
  private readonly save: () => void;
  private readonly renamed = new WeakSet<T>();

  constructor(others: Others<T>, save: () => void) {
    this.others = others;
    this.save = save;
  }

  /** Call it when an application's evidence or process id has changed. */
  update(application: T): void {
    const { source, instance } = application;
    const now = nameFrom(application.evidence).source;
    const inherits = this.inheritSaved(application, now);
    const own = this.lastOf(now, application.pid);
    if (!inherits && now === source && (own === undefined || own.instance === instance))
      return this.notePid(application);
    this.assign(application);
    // Another process may have got a higher number only because this one was briefly known by the same evidence.
    const next = [...this.others.all()].find((other) => other.source === source && other.instance === instance + 1);
    if (next && next !== application && !this.savedFor(next) && this.others.runsBeside(next, application))
      this.assign(next);
  }

  /** A name that the user gave to a program or client id stays when that application begins to report its own name. */
  private inheritSaved({ evidence }: T, source: string): boolean {
    if (evidence.ownName === undefined || (!evidence.program && evidence.clientIds.length === 0)) return false;
    if (this.saved.some((each) => each.source === source)) return false;
    const former = nameFrom({ ...evidence, ownName: undefined }).source;
    const inherited = this.saved.filter((each) => each.source === former);
    for (const each of inherited) each.source = source;
    if (inherited.length > 0) this.save();
    return inherited.length > 0;
  }

  /** The saved name that a process had last. */
  private lastOf(source: string, pid: number | undefined): SavedName | undefined {
    return this.saved.find((each) => each.source === source && pid !== undefined && each.pid === pid);
  }

  private assign(application: T): void {
    const { name, source } = nameFrom(application.evidence);
    const before = this.savedFor(application);
    const own = this.lastOf(source, application.pid);
    const others = [...this.others.all()].filter((other) => other !== application);
    const taken = new Set([
      ...others
        .filter((other) => other.source === source && this.others.runsBeside(other, application))
        .map(({ instance }) => instance),
      ...this.saved
        .filter((each) => each.source === source && each.pid && each !== own && this.others.mayReturn(each.pid))
        .map(({ instance }) => instance),
    ]);
    let instance = own && !taken.has(own.instance) ? own.instance : 1;
    while (taken.has(instance)) instance++;
    const wasRenamed = this.renamed.has(application);
    Object.assign(application, { source, instance });
    // The user's name stays when better evidence comes.
    if (before && wasRenamed && !this.savedFor(application)) {
      Object.assign(before, { source, instance });
      this.save();
    }
    application.name =
      this.savedFor(application)?.name ??
      others.find((other) => isSame(other, application))?.name ??
      unusedName(name, this.namesOfOthers(application));
    this.notePid(application);
  }

  /** An empty name brings back the one that the evidence gives. */
  rename(application: T, text: string): void {
    const all = [...this.others.all()];
    const rivals = all.filter((other) => other.name === text.trim() && !isSame(other, application));
    const running = rivals.filter((other) => this.others.runsBeside(other, application));
    const name = parseApplicationName(
      text,
      running.map((other) => other.name),
    );

    const { source, instance, pid } = application;
    this.saved = this.saved.filter((each) => !isSame(each, application) && each.name !== name).slice(1 - MOST_SAVED);
    if (name) this.saved.push({ source, instance, name, pid });
    this.renamed.add(application);
    const setName = (of: T, to: string): void =>
      all.filter((each) => isSame(each, of)).forEach((each) => (each.name = to));
    const automatic = (of: T): string => unusedName(nameFrom(of.evidence).name, this.namesOfOthers(of));
    setName(application, name || automatic(application));
    // An application that has ended gives the name up.
    for (const rival of rivals) setName(rival, automatic(rival));
    this.save();
  }

  private savedFor(application: T): SavedName | undefined {
    return this.saved.find((each) => isSame(each, application));
  }

  private notePid(application: T): void {
    const saved = this.savedFor(application);
    if (!saved || application.pid === undefined || saved.pid === application.pid) return;
    saved.pid = application.pid;
    this.save();
  }

  private namesOfOthers(application: T): Set<string> {
    const others = [...this.others.all(), ...this.saved].filter((other) => !isSame(other, application));
    return new Set(others.map(({ name }) => name));
  }
}

type Identity = Pick<Named, 'source' | 'instance'>;

const isSame = (a: Identity, b: Identity): boolean => a.source === b.source && a.instance === b.instance;
