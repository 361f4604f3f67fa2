import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { LinkWarning } from '../../project/links/place';
import { warningsFor } from '../../project/links/warnings';
import type { Context } from '../context';
import { type CodeIndex, uriOf, type WorkspacePlace } from './code-index';
import { otherSideOf } from '../../project/links/matching';
import { editorRange } from './positions';

/** A name that is being typed is nearly always a near miss. */
const TYPING_PAUSE_MS = 500;
/** Each name is compared with all others, which for a large file would block the extension host. */
const COMPARISONS_AT_ONCE = 2000;

/** Marks near-miss names, and queues that are topics on the other side, in the open files. */
export function showWarnings(context: Context, index: CodeIndex): void {
  const collection = context.own(vscode.languages.createDiagnosticCollection('jms-code'));
  let timer: NodeJS.Timeout | undefined;

  /** Stops if a later change has asked for another check. */
  async function check(): Promise<void> {
    const started = timer;
    const all = index.places();
    const open = vscode.workspace.textDocuments.flatMap(({ uri }) => index.placesIn(uri));
    const step = Math.ceil(COMPARISONS_AT_ONCE / (all.length + 1));
    const warnings: LinkWarning[] = [];
    for (let start = 0; start < open.length; start += step) {
      // A wildcard or a virtual topic links names that differ.
      const found = warningsFor(open.slice(start, start + step), all);
      warnings.push(...found.filter(({ place }) => otherSideOf(place, all).length === 0));
      await setImmediate();
      if (timer !== started) return;
    }
    const cleared = Array.from(collection, ([uri]): [vscode.Uri, undefined] => [uri, undefined]);
    const added = warnings.map((each): [vscode.Uri, vscode.Diagnostic[]] => [
      uriOf(each.place as WorkspacePlace),
      [diagnosticOf(each)],
    ]);
    // One call replaces them all, so that a warning that stays does not flicker.
    collection.set([...cleared, ...added]);
  }

  function checkSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void context.report.catching(check), TYPING_PAUSE_MS);
  }

  context.own(index.onDidChange(checkSoon));
  context.own(vscode.workspace.onDidOpenTextDocument(checkSoon));
  context.own(vscode.workspace.onDidCloseTextDocument(checkSoon));
  context.own({ dispose: () => (timer = void clearTimeout(timer)) });
  checkSoon();
}

function diagnosticOf({ place, other, text, problem }: LinkWarning): vscode.Diagnostic {
  const location = new vscode.Location(uriOf(other as WorkspacePlace), editorRange(other.range));
  const label = other.role === 'sends' ? 'The sender' : 'The listener';
  return Object.assign(new vscode.Diagnostic(editorRange(place.range), text, vscode.DiagnosticSeverity.Warning), {
    source: 'JMS',
    code: problem,
    relatedInformation: [new vscode.DiagnosticRelatedInformation(location, label)],
  });
}
