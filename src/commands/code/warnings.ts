import * as vscode from 'vscode';
import type { LinkWarning } from '../../project/links/place';
import { warningsFor } from '../../project/links/warnings';
import type { Context } from '../context';
import { type CodeIndex, uriOf, type WorkspacePlace } from './code-index';
import { otherSideOf } from './matching';
import { editorRange } from './positions';

/** A name that is being typed is nearly always a near miss. */
const TYPING_PAUSE_MS = 500;

/** Marks near-miss names, and queues that are topics on the other side, in the open files. */
export function showWarnings(context: Context, index: CodeIndex): void {
  const collection = context.own(vscode.languages.createDiagnosticCollection('jms-code'));
  let timer: NodeJS.Timeout | undefined;

  function check(): void {
    const all = index.places();
    const open = vscode.workspace.textDocuments.flatMap(({ uri }) => index.placesIn(uri));
    // A wildcard or a virtual topic links names that differ.
    const warnings = warningsFor(open, all).filter(({ place }) => otherSideOf(place, all).length === 0);
    collection.forEach((uri) => collection.delete(uri));
    collection.set(warnings.map((warning) => [uriOf(warning.place as WorkspacePlace), [diagnosticOf(warning)]]));
  }

  function checkSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(check, TYPING_PAUSE_MS);
  }

  context.own(index.onDidChange(checkSoon));
  context.own(vscode.workspace.onDidOpenTextDocument(checkSoon));
  context.own(vscode.workspace.onDidCloseTextDocument(checkSoon));
  context.own({ dispose: () => clearTimeout(timer) });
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
