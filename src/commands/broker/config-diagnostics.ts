import * as vscode from 'vscode';
import { reportOn } from '../../broker/config/read';
import { type ConfigReport, type Position, subjectOf, type Verdict } from '../../broker/config/report';
import { parseKeyStore } from '../../wire/key-stores/parse';
import type { Context } from '../context';
import { textsByNameSetting } from '../settings';
import { isConfigDocument, sameFile } from './config-file';

const TYPING_PAUSE_MS = 300;

const { Error: ERROR, Warning, Hint } = vscode.DiagnosticSeverity;
/** A hint stays out of the Problems view, so a file that we can run as it is shows no problem. */
const VERDICTS: Record<Verdict, { severity: vscode.DiagnosticSeverity; words: string }> = {
  applied: { severity: Hint, words: 'is applied' },
  'no-effect': { severity: Hint, words: 'has no effect here' },
  missing: { severity: Warning, words: 'is not applied, so the real broker behaves differently' },
  refused: { severity: ERROR, words: 'keeps the broker from starting' },
};

/** Marks each element of the open broker configurations with what the embedded broker makes of it. */
export function diagnoseConfigFiles(context: Context): void {
  const collection = context.own(vscode.languages.createDiagnosticCollection('jms-configuration'));
  let timer: NodeJS.Timeout | undefined;
  let files: string[] = [];

  const check = (): void => {
    const open = vscode.workspace.textDocuments;
    const unsaved = new Map(open.filter(({ isDirty }) => isDirty).map((each) => [each.fileName, each.getText()]));
    const defines = textsByNameSetting('jms.broker.defines');
    const reports = open
      .filter(isConfigDocument)
      .map(({ fileName: file }) => reportOn({ file, defines, unsaved, parseKeyStore }));
    files = reports.flatMap((report) => report.files);
    collection.clear();
    collection.set(reports.flatMap(diagnosticsOf).map(([file, each]) => [vscode.Uri.file(file), [each]]));
  };
  const checkSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => void context.report.catching(check), TYPING_PAUSE_MS);
  };
  const notice = (document: vscode.TextDocument): void => {
    if (files.some((file) => sameFile(file, document.fileName)) || isConfigDocument(document)) checkSoon();
  };

  context.own({ dispose: () => clearTimeout(timer) });
  context.own(vscode.workspace.onDidOpenTextDocument(notice));
  context.own(vscode.workspace.onDidCloseTextDocument(notice));
  context.own(vscode.workspace.onDidChangeTextDocument(({ document }) => notice(document)));
  context.own(
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('jms.broker.defines') && checkSoon(),
    ),
  );
  check();
}

function diagnosticsOf({ entries, error }: ConfigReport): [file: string, vscode.Diagnostic][] {
  if (error) return [[error.file, diagnostic(error, error.cause, ERROR)]];
  // An applied attribute gets a diagnostic only if it has a note.
  const shown = entries.filter(({ verdict, attribute, reason }) => verdict !== 'applied' || !attribute || reason);
  return shown.map((entry) => {
    const { severity, words } = VERDICTS[entry.verdict];
    const made = diagnostic(entry, `${subjectOf(entry)} ${words}. ${entry.reason ?? ''}`.trim(), severity);
    if (entry.verdict === 'no-effect') made.tags = [vscode.DiagnosticTag.Unnecessary];
    return [entry.file, made];
  });
}

function diagnostic(at: Position, text: string, severity: vscode.DiagnosticSeverity): vscode.Diagnostic {
  const start = new vscode.Position(at.line - 1, at.column - 1);
  const range = new vscode.Range(start, start.translate(0, at.length));
  return Object.assign(new vscode.Diagnostic(range, text, severity), { source: 'JMS Workbench' });
}
