import { messageOf } from '../../jms/errors';
import { baseName, isIndexed, isTestFile, LARGEST_FILE } from './files';
import { positionAt } from './lines';
import { nameSlotAt } from './name-slot';
import type { NameSlot, Place, Position, SkippedFile, TestMessage } from './place';
import { placesOf } from './places';
import { Project } from './project';
import { sitesIn } from './sites';
import { testMessageFor } from './test-message';

/** The places in a folder's files. After a change, only what depends on the changed file is resolved again. */
export class LinkIndex {
  private readonly project: Project;

  /** The folder's name is that of an application that has no other. */
  constructor(folderName: string) {
    this.project = new Project(folderName);
  }

  /** `file` is relative to the folder, with forward slashes. One that is not of a kind that matters is ignored. */
  set(file: string, text: string): void {
    if (!isIndexed(file)) return;
    if (text.length > LARGEST_FILE) return this.skip(file, 'It is larger than 1 MB.');
    this.project.set(file, text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
  }

  /** Removes a file, or all that is in a folder. */
  remove(fileOrFolder: string, except?: Set<string>): void {
    for (const file of [...this.project.files(), ...this.project.problems.keys()]) {
      if (except?.has(file)) continue;
      if (file !== fileOrFolder && !file.startsWith(fileOrFolder && `${fileOrFolder}/`)) continue;
      this.project.set(file, undefined);
      this.project.problems.delete(file);
    }
  }

  skip(file: string, reason: string): void {
    this.project.set(file, undefined);
    this.project.problems.set(file, reason);
  }

  /** What could not be read, of the files that have been needed so far. */
  skipped(): SkippedFile[] {
    return [...this.project.problems]
      .map(([file, reason]) => ({ file, reason }))
      .sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** By file and then by line. */
  places(): Place[] {
    return [...this.placesByFile().values()].flat();
  }

  /** A file's list stays the same object until something that it depends on changes. */
  placesByFile(): Map<string, Place[]> {
    return new Map(this.project.filesThatMayUseJms().map((file) => [file, this.placesIn(file)]));
  }

  placesIn(file: string): Place[] {
    const { project } = this;
    return project.memo.get(`places ${file}`, () => {
      try {
        return project.mayUseJms(file) ? sitesIn(project, file).flatMap((site) => placesOf(project, site)) : [];
      } catch (error) {
        project.problems.set(file, error instanceof RangeError ? 'It is nested too deeply.' : messageOf(error));
        return [];
      }
    });
  }

  nameSlotAt(file: string, position: Position): NameSlot | undefined {
    return this.placesIn(file).length > 0 ? nameSlotAt(this.project, file, position) : undefined;
  }

  testMessageFor({ file, line }: Pick<Place, 'file' | 'line'>): TestMessage {
    const sites = this.placesIn(file).length > 0 ? sitesIn(this.project, file) : [];
    const site = sites.find(({ role, scope, at }) => role === 'listens' && positionAt(scope.facts, at).line === line);
    return site ? testMessageFor(this.project, site) : { bodyType: 'text' };
  }

  /** The file of a class in a stack trace. The frame's `fileName` finds Kotlin's top-level functions too. */
  fileOfClass(className: string, fileName?: string): string | undefined {
    const { project } = this;
    const outer = className.split('$')[0]!;
    const dot = outer.lastIndexOf('.');
    const packageName = outer.slice(0, Math.max(dot, 0));
    const declaring = project.filesDeclaring(outer.slice(dot + 1), packageName);
    const named = (files: string[]): string[] => files.filter((file) => baseName(file) === fileName);
    const inPackage = (file: string): boolean => project.factsOf(file).packageName === packageName;
    const files = declaring.length > 0 ? [...named(declaring), ...declaring] : named(project.files()).filter(inPackage);
    return files.find((file) => !isTestFile(file)) ?? files[0];
  }
}
