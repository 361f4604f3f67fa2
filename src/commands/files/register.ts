import * as vscode from 'vscode';
import type { Context } from '../context';
import { isMessageFile } from './message-files';

/** Loads the editor's support for message files when the first one is opened. */
export function registerMessageFiles(context: Context): void {
  let started = false;
  const start = (document: vscode.TextDocument): void => {
    if (started || !isMessageFile(document)) return;
    started = true;
    void context.report.catching(async () => {
      // The lenses name connections, which are known only after the first use.
      const [{ supportMessageFiles }] = await Promise.all([import('./language'), context.use()]);
      supportMessageFiles(context);
    });
  };
  context.own(vscode.workspace.onDidOpenTextDocument(start));
  vscode.workspace.textDocuments.forEach(start);
}
