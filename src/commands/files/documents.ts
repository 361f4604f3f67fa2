import path from 'node:path';
import * as vscode from 'vscode';
import type { Range } from '../../files';

export const nameOf = (uri: vscode.Uri): string => path.posix.basename(uri.path);

/** The folder for a document's body files. Undefined for a document that is not on disk. */
export const folderOf = (uri: vscode.Uri): string | undefined =>
  uri.scheme === 'file' ? path.dirname(uri.fsPath) : undefined;

export function editorRange(range: Range | undefined): vscode.Range {
  const { start, end } = range ?? { start: { line: 0, column: 0 }, end: { line: 0, column: 0 } };
  return new vscode.Range(start.line, start.column, end.line, end.column);
}
