import * as vscode from 'vscode';
import type { Range } from '../../project/links/place';
import type { CodeIndex, WorkspacePlace } from './code-index';

export function editorRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line - 1, start.column - 1, end.line - 1, end.column - 1);
}

/** The places whose destination is written at this position. */
export async function placesAt(
  index: CodeIndex,
  uri: vscode.Uri,
  position: vscode.Position,
): Promise<WorkspacePlace[]> {
  await index.current();
  return index.placesIn(uri).filter(({ range }) => editorRange(range).contains(position));
}

/** For a command from the palette or the editor's menu: the nearest places at or above the cursor. */
export function placesAtCursor(index: CodeIndex): WorkspacePlace[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const above = index.placesIn(editor.document.uri).filter(({ line }) => line <= editor.selection.active.line + 1);
  const nearest = Math.max(...above.map(({ line }) => line));
  return above.filter(({ line }) => line === nearest);
}
