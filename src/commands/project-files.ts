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

/** Opens a file with the cursor at a line and column, which start at 1. */
export async function showPosition({
  file,
  line,
  column,
}: {
  file: string;
  line: number;
  column: number;
}): Promise<void> {
  const at = new vscode.Position(line - 1, column - 1);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(at, at) });
}
