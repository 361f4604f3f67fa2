import path from 'node:path';
import * as vscode from 'vscode';
import { Emitter } from '../../bridge/events';
import type { NameSlot, Place, TestMessage } from '../../project/links/place';
import { textSetting } from '../settings';
import type { Report } from '../ui/report';
import { IndexedFolder } from './indexed-folder';

/** A place with the chosen profile applied. `root` is the folder that its files are relative to. */
export type WorkspacePlace = Place & { root: string };

interface Snapshot {
  places: WorkspacePlace[];
  /** By the file's URI. */
  byFile: Map<string, WorkspacePlace[]>;
}

export const uriOf = ({ root, file }: { root: string; file: string }): vscode.Uri =>
  vscode.Uri.file(path.join(root, file));

/** The places that send or listen, in all folders of the workspace. It only reads files, so it needs no trust. */
export class CodeIndex implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly folders = new Map<string, IndexedFolder>();
  private readonly disposables: vscode.Disposable[];
  private snapshot: Snapshot | undefined;
  private profiles: string[] = [];

  constructor(
    private readonly cliPath: string,
    private readonly report: Report,
  ) {
    const { workspace } = vscode;
    const readProfiles = (): void =>
      void report.catching(() => {
        this.profiles = chosenProfiles();
        this.invalidate();
      });
    const reread = (uri: vscode.Uri): void => this.folderOf(uri)?.reread(uri);
    this.disposables = [
      workspace.onDidChangeWorkspaceFolders(() => this.followFolders()),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.folderOf(document.uri)?.edited(document);
      }),
      // An editor that is restored with unsaved text reports no change.
      workspace.onDidOpenTextDocument((document) => document.isDirty && this.folderOf(document.uri)?.edited(document)),
      workspace.onDidCloseTextDocument((document) => this.folderOf(document.uri)?.closed(document)),
      // The watcher reports these too, but later, and not where `files.watcherExclude` applies.
      workspace.onDidCreateFiles(({ files }) => files.forEach(reread)),
      workspace.onDidDeleteFiles(({ files }) => files.forEach(reread)),
      workspace.onDidRenameFiles(({ files }) =>
        files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]).forEach(reread),
      ),
      workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('jms.code.profile') && readProfiles()),
    ];
    readProfiles();
    this.followFolders();
  }

  /** Resolves once every folder has been read, and every edit so far has been taken in. */
  async current(): Promise<this> {
    await Promise.all(Array.from(this.folders.values(), (folder) => folder.current()));
    return this;
  }

  /** The same array until something changes. */
  places(): WorkspacePlace[] {
    return this.read().places;
  }

  placesIn(uri: vscode.Uri): WorkspacePlace[] {
    return this.read().byFile.get(uri.toString()) ?? [];
  }

  async nameSlotAt(uri: vscode.Uri, { line, character }: vscode.Position): Promise<NameSlot | undefined> {
    const folder = this.folderOf(uri);
    await folder?.current();
    return folder?.client.nameSlotAt(folder.fileOf(uri)!, { line: line + 1, column: character + 1 });
  }

  /** The place may come from a lens that was drawn before an edit moved its line. */
  async testMessageFor(place: WorkspacePlace): Promise<TestMessage | undefined> {
    const distance = ({ line }: Place): number => Math.abs(line - place.line);
    const [now = place] = this.placesIn(uriOf(place))
      .filter(
        ({ role, className, method }) =>
          role === place.role && className === place.className && method === place.method,
      )
      .sort((a, b) => distance(a) - distance(b));
    return this.folders.get(place.root)?.client.testMessageFor(now);
  }

  /** Each folder's source file of a class, such as `com.acme.Outer$Inner`. */
  async filesOfClass(className: string, fileName?: string): Promise<vscode.Uri[]> {
    const found = Array.from(this.folders, async ([root, { client }]) => {
      const file = await client.fileOfClass(className, fileName);
      return file === undefined ? [] : [uriOf({ root, file })];
    });
    return (await Promise.all(found)).flat();
  }

  dispose(): void {
    for (const disposable of [...this.disposables, ...this.folders.values()]) disposable.dispose();
  }

  private folderOf(uri: vscode.Uri): IndexedFolder | undefined {
    return [...this.folders.values()].find((folder) => folder.fileOf(uri) !== undefined);
  }

  /** A folder inside another is read as a part of that one, so that no place is found twice. */
  private followFolders(): void {
    const all = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
      uri.scheme === 'file' ? uri.fsPath : [],
    );
    const roots = all.filter(
      (root) => !all.some((outer) => outer !== root && root.startsWith(path.join(outer, path.sep))),
    );
    for (const [root, folder] of this.folders) {
      if (roots.includes(root)) continue;
      folder.dispose();
      this.folders.delete(root);
    }
    for (const root of roots) {
      if (!this.folders.has(root))
        this.folders.set(root, new IndexedFolder(this.cliPath, this.report, root, () => this.invalidate()));
    }
    this.invalidate();
  }

  private invalidate(): void {
    this.snapshot = undefined;
    this.changed.fire();
  }

  private read(): Snapshot {
    if (this.snapshot) return this.snapshot;
    const byFile = new Map<string, WorkspacePlace[]>();
    for (const folder of this.folders.values()) {
      for (const [uri, places] of folder.placesByUri) byFile.set(uri, this.withProfiles(places));
    }
    return (this.snapshot = { byFile, places: [...byFile.values()].flat() });
  }

  /** As in Spring, the last profile that gives a name wins. */
  private withProfiles(places: WorkspacePlace[]): WorkspacePlace[] {
    return places.map((place) => {
      const profile = place.profiles && this.profiles.findLast((name) => Object.hasOwn(place.profiles!, name));
      return profile ? { ...place, destination: place.profiles![profile]! } : place;
    });
  }
}

function chosenProfiles(): string[] {
  return textSetting('jms.code.profile')
    .split(',')
    .map((name) => name.trim());
}
