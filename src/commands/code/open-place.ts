import path from 'node:path';
import * as vscode from 'vscode';
import type { StackFrame } from '../../jms/listeners';
import { dotted } from '../../tree/text';
import type { Context } from '../context';
import { type Choice, pickUnlessOne } from '../ui/prompts';
import { uriOf, type WorkspacePlace } from './code-index';
import { editorRange } from './positions';

/** Asks if the places are on several lines. Tests come last. */
export function pickPlace(places: WorkspacePlace[], title: string): Promise<WorkspacePlace> {
  const distinct = new Map(places.map((place) => [`${uriOf(place).toString()} ${place.line}`, place]));
  const sorted = [...distinct.values()].sort(
    (a, b) => Number(a.inTest ?? false) - Number(b.inTest ?? false) || a.file.localeCompare(b.file) || a.line - b.line,
  );
  return pickUnlessOne(sorted.map(placeChoice), { title, none: 'There is no such place in the code.' });
}

function placeChoice(place: WorkspacePlace): Choice<WorkspacePlace> {
  const { className, method, file, line, role, destination, selector, application, inTest } = place;
  const owner = className?.slice(className.lastIndexOf('.') + 1) ?? path.posix.basename(file);
  return {
    value: place,
    label: method ? `${owner}.${method}` : owner,
    description: dotted(application, destination, selector, inTest && 'test'),
    detail: `${vscode.workspace.asRelativePath(uriOf(place))}:${line}`,
    icon: role === 'sends' ? 'arrow-up' : 'arrow-down',
  };
}

export async function openPlace(place: WorkspacePlace): Promise<void> {
  const { start } = editorRange(place.range);
  await showLine(uriOf(place), place.line, start.line === place.line - 1 ? start.character : undefined);
}

/** `line` counts from 1. Without `character`, the cursor goes to the line's first word. */
export async function showLine(uri: vscode.Uri, line: number, character?: number): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  const { lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(
    Math.min(Math.max(line, 1), document.lineCount) - 1,
  );
  const at = new vscode.Position(lineNumber, character ?? firstNonWhitespaceCharacterIndex);
  const { viewColumn } = vscode.window.visibleTextEditors.find((editor) => editor.document === document) ?? {};
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at), viewColumn });
}

export async function openStackFrame(context: Context, { className, file, line }: StackFrame): Promise<void> {
  const files = await (await context.code()).filesOfClass(className, file ?? undefined);
  if (files.length === 0) return context.report.info(`The source of ${className} is not in this workspace.`);
  const choices = files.map((value) => ({ value, label: vscode.workspace.asRelativePath(value) }));
  await showLine(await pickUnlessOne(choices, { title: `Open ${className}`, none: '' }), line ?? 1);
}
