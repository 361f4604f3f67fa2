import * as vscode from 'vscode';
import { parseMessageFile } from '../../files';
import type { Target } from '../command';
import { nameOf } from './documents';

// VS Code asks for new lenses only some time after an edit. Until then it moves the old ones along with their lines.

/** Where a lens was drawn: the first line of its message, in that version of the document. */
export interface LensPlace {
  line: number;
  version: number;
}

/** A message file, or with `index` (from 0) one message of it. `lens` is set if a lens was clicked. */
export type FileTarget = Target & { index?: number; lens?: LensPlace };

/** Lines `from` to `to` were replaced, which moved the lines below by `shift`. */
interface LineEdit {
  version: number;
  from: number;
  to: number;
  shift: number;
}

/** Far more edits than can happen before the lenses are drawn again. */
const KEPT_EDITS = 10_000;
const edits = new WeakMap<vscode.TextDocument, LineEdit[]>();

export function recordEdits({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
  const added = contentChanges.map(({ range: { start, end }, text }): LineEdit => {
    const shift = text.split('\n').length - 1 - (end.line - start.line);
    // Deleting whole lines leaves the line below them as it is.
    const deletesLines = text === '' && start.character === 0 && end.character === 0;
    return { version: document.version, from: start.line, to: deletesLines ? end.line - 1 : end.line, shift };
  });
  edits.set(document, [...(edits.get(document) ?? []), ...added].slice(-KEPT_EDITS));
}

/** The index that the target's message has now. Throws if an edit has left it unclear which message a lens is on. */
export function messageIndexOf({ uri, index, lens }: FileTarget): number | undefined {
  if (!lens || !uri || index === undefined) return index;
  const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  if (document?.version === lens.version) return index;
  const line = document && currentLine(lens, edits.get(document) ?? []);
  const found = document && parseMessageFile(document.getText()).find(({ range }) => range.start.line === line);
  if (found) return found.index;
  throw new Error(`Nothing was done: ${nameOf(uri)} has just changed where you clicked. Click again.`);
}

function currentLine({ line, version }: LensPlace, all: LineEdit[]): number | undefined {
  if (all.length === KEPT_EDITS && all[0]!.version > version) return undefined;
  for (const { from, to, shift } of all.filter((edit) => edit.version > version)) {
    if (to < line) line += shift;
    else if (from <= line && (from !== to || shift !== 0)) return undefined;
  }
  return line;
}
