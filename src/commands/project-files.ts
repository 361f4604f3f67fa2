import * as vscode from 'vscode';
import { MiB } from '../jms/limits';

const BUILD_OUTPUT = '**/{node_modules,target,build,out,bin,.git}/**';
const MAX_FILES = 200;

/** The workspace's files that match any of the patterns, by path, without what a build has copied. */
export async function findProjectFiles(globs: string[], signal?: AbortSignal): Promise<vscode.Uri[]> {
  const search = new vscode.CancellationTokenSource();
  signal?.addEventListener('abort', () => search.cancel());
  const searches = globs.map((glob) => vscode.workspace.findFiles(glob, BUILD_OUTPUT, MAX_FILES, search.token));
  return (await Promise.all(searches)).flat().sort((a, b) => a.path.localeCompare(b.path));
}

/** Empty for a file that is huge or cannot be read. */
export async function textOf(uri: vscode.Uri): Promise<string> {
  try {
    if ((await vscode.workspace.fs.stat(uri)).size > MiB) return '';
    return await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
  } catch {
    return '';
  }
}

/** Opens a file at a line and column, which start at 1. Without a column, the cursor goes to the line's first word. */
export async function showPosition(position: { file: string; line: number; column?: number }): Promise<void> {
  const { file, line, column } = position;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
  const { lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(
    Math.min(Math.max(line, 1), document.lineCount) - 1,
  );
  const at = new vscode.Position(lineNumber, column ? column - 1 : firstNonWhitespaceCharacterIndex);
  const { viewColumn } = vscode.window.visibleTextEditors.find((editor) => editor.document === document) ?? {};
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at), viewColumn });
}
