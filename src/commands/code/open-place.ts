import path from 'node:path';
import * as vscode from 'vscode';
import type { StackFrame } from '../../jms/listeners';
import { dotted } from '../../tree/text';
import type { Context } from '../context';
import { showPosition } from '../project-files';
import { type Choice, pickUnlessOne } from '../ui/prompts';
import { uriOf, type WorkspacePlace } from './code-index';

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
  const { line, range } = place;
  const column = range.start.line === line ? range.start.column : undefined;
  await showPosition({ file: uriOf(place).fsPath, line, column });
}

export async function openStackFrame(context: Context, { className, file, line }: StackFrame): Promise<void> {
  const files = await (await context.code()).filesOfClass(className, file ?? undefined);
  if (files.length === 0) return context.report.info(`The source of ${className} is not in this workspace.`);
  const choices = files.map((value) => ({ value, label: vscode.workspace.asRelativePath(value) }));
  const { fsPath } = await pickUnlessOne(choices, { title: `Open ${className}`, none: '' });
  await showPosition({ file: fsPath, line: line ?? 1 });
}
