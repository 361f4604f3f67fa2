import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../jms/errors';
import { LinksClient } from '../../project/links/client';
import { isIndexed } from '../../project/links/files';
import type { Place } from '../../project/links/place';
import type { Report } from '../ui/report';

/** A branch switch changes many files at once, which are then read together. */
const GATHER_MS = 100;
/** With more changed paths than this, the whole folder is read again. */
const MOST_PATHS = 50;

/** One workspace folder's index, kept in step with the disk and with unsaved edits. */
export class IndexedFolder implements vscode.Disposable {
  readonly client: LinksClient;
  /** Only the files that have places. */
  readonly placesByUri = new Map<string, (Place & { root: string })[]>();
  private readonly watcher: vscode.FileSystemWatcher;
  private readonly pathsToRead = new Set<string>();
  private readonly textsToSend = new Set<vscode.TextDocument>();
  /** The documents whose text in the index came from the editor. */
  private readonly sent = new Set<vscode.TextDocument>();
  /** Updates run one at a time, so fast typing sends only the latest text. */
  private updates: Promise<unknown>;
  private timer: NodeJS.Timeout | undefined;
  private disposed = false;
  private hasFailed = false;

  constructor(
    cliPath: string,
    private readonly report: Report,
    private readonly root: string,
    private readonly onChange: () => void,
  ) {
    this.client = new LinksClient(cliPath, root, (files) => this.take(files));
    this.updates = this.client.ready.catch((error) => this.failed(error));
    // A folder that is deleted or moved is reported alone, so a pattern for source files would miss it.
    this.watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.file(root), '**'));
    this.watcher.onDidCreate((uri) => this.reread(uri));
    this.watcher.onDidDelete((uri) => this.reread(uri));
    this.watcher.onDidChange((uri) => this.isSource(uri) && this.reread(uri));
    for (const document of vscode.workspace.textDocuments) if (document.isDirty) this.edited(document);
  }

  /** The path below this folder, with forward slashes. Undefined for anything outside it. */
  fileOf({ scheme, fsPath }: vscode.Uri): string | undefined {
    const start = path.join(this.root, path.sep);
    return scheme === 'file' && fsPath.startsWith(start)
      ? fsPath.slice(start.length).replaceAll(path.sep, '/')
      : undefined;
  }

  current(): Promise<unknown> {
    return this.updates;
  }

  edited(document: vscode.TextDocument): void {
    if (!this.isSource(document.uri)) return;
    this.textsToSend.add(document);
    this.update();
  }

  /** Unsaved text is forgotten with its editor. */
  closed(document: vscode.TextDocument): void {
    if (this.sent.has(document)) this.reread(document.uri);
  }

  /** For a file or folder that has changed on the disk. */
  reread(uri: vscode.Uri): void {
    const file = this.fileOf(uri);
    // Only the disk knows whether a path is a folder, so any that could hold sources is read. Build output is not.
    if (file === undefined || !(isIndexed(file) || isIndexed(`${file}/A.java`))) return;
    this.pathsToRead.add(file);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.update();
    }, GATHER_MS);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    this.watcher.dispose();
    this.client.dispose();
  }

  private isSource(uri: vscode.Uri): boolean {
    const file = this.fileOf(uri);
    return file !== undefined && isIndexed(file);
  }

  private update(): void {
    this.updates = this.updates.then(() => this.sendChanges()).catch((error) => this.failed(error));
  }

  private async sendChanges(): Promise<void> {
    if (this.disposed) return;
    const paths = new Set(this.pathsToRead.size > MOST_PATHS ? [''] : this.pathsToRead);
    this.pathsToRead.clear();
    // The index keeps an editor's text until that very file is read again. Only unsaved text should win over the disk.
    for (const document of paths.size > 0 ? this.sent : []) {
      const file = this.fileOf(document.uri)!;
      if (document.isDirty && !document.isClosed) paths.delete(file);
      else if (this.sent.delete(document)) paths.add(file);
    }
    await Promise.all(Array.from(paths, (file) => this.client.reread(file)));
    const documents = [...this.textsToSend].filter(({ isClosed }) => !isClosed);
    this.textsToSend.clear();
    for (const document of documents) {
      this.sent.add(document);
      await this.client.setText(this.fileOf(document.uri)!, document.getText());
    }
  }

  private take(files: string[]): void {
    const { root } = this;
    for (const file of files) {
      const places = this.client.placesIn(file).map((place) => ({ ...place, root }));
      const uri = vscode.Uri.file(path.join(root, file)).toString();
      if (places.length > 0) this.placesByUri.set(uri, places);
      else this.placesByUri.delete(uri);
    }
    this.onChange();
  }

  private failed(error: unknown): void {
    // Once the worker has ended, every keystroke fails in the same way.
    if (this.disposed || this.hasFailed) return;
    this.hasFailed = true;
    this.report.error(`The senders and listeners in ${this.root} may be missing or outdated. ${messageOf(error)}`);
  }
}
