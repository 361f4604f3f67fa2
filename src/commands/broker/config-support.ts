import path from 'node:path';
import * as vscode from 'vscode';
import type { Context } from '../context';
import { watchConfigFiles } from './config-watch';
import { configuredFile, isConfigDocument, sameFile } from './config-file';

/** Loads the diagnostics when the first broker configuration is open in a trusted workspace. */
export function registerConfigFiles(context: Context): void {
  let started = false;
  const start = (document: vscode.TextDocument): void => {
    if (started || !vscode.workspace.isTrusted || !isConfigDocument(document)) return;
    started = true;
    void context.report.catching(async () => (await import('./config-diagnostics')).diagnoseConfigFiles(context));
  };
  context.own(vscode.workspace.onDidOpenTextDocument(start));
  context.own(vscode.workspace.onDidSaveTextDocument(start));
  context.own(vscode.workspace.onDidGrantWorkspaceTrust(() => vscode.workspace.textDocuments.forEach(start)));
  vscode.workspace.textDocuments.forEach(start);
  context.onFirstUse(() => followConfigInForce(context));
}

/** Offers a file of the workspace to a broker that has none, and a restart when the file in force changes. */
function followConfigInForce(context: Context): void {
  const { broker, report, extension } = context;
  let pid: number | undefined;
  let watching: vscode.Disposable | undefined;
  let offered = false;

  const changed = (file: string): void => {
    const name = path.basename(file);
    // A restart from here takes this window's settings, which may name another file or none.
    if (!sameFile(configuredFile(), broker.connection.config?.file)) {
      return report.info(`${name} has changed. The broker takes that when it is started again.`);
    }
    report.info(`${name} has changed. The broker takes that when it restarts.`, {
      'Restart Broker': () => broker.restart(),
    });
  };
  const follow = (): void => {
    const { identity, config } = broker.connection;
    if (identity?.pid === pid) return;
    pid = identity?.pid;
    watching?.dispose();
    watching = config && watchConfigFiles(config, (file) => report.catching(() => changed(file)));
    if (!identity?.managed || config || offered) return;
    void report.catching(async () => {
      const { offerConfigFile } = await import('./config-choice');
      if (await offerConfigFile(report, extension.workspaceState)) offered = true;
    });
  };
  context.own({ dispose: () => watching?.dispose() });
  context.own(broker.connection.onDidChange(follow));
  follow();
}
