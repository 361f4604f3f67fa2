import path from 'node:path';
import * as vscode from 'vscode';
import type { ConfigInForce } from '../../broker/config/report';
import { sameFile } from './config-file';

/** Calls back when a file that the broker read, or looked for, is saved, created or deleted. */
export function watchConfigFiles({ files }: ConfigInForce, changed: (file: string) => void): vscode.Disposable {
  const notice = ({ fsPath }: vscode.Uri): unknown => files.some((file) => sameFile(file, fsPath)) && changed(fsPath);
  // Whole folders are watched, since a file's own name could be taken for a pattern.
  const watchers = [...new Set(files.map((file) => path.dirname(file)))].map((folder) => {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.file(folder), '*'));
    for (const on of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) on(notice);
    return watcher;
  });
  return vscode.Disposable.from(...watchers);
}
