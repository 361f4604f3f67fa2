import path from 'node:path';
import * as vscode from 'vscode';
import { findProjectFiles, textOf } from '../project-files';
import { changeSetting } from '../settings';
import { answered, type Choice, pick } from '../ui/prompts';
import type { Report } from '../ui/report';
import { configuredFile, isBrokerConfig, sameFile } from './config-file';

const CANDIDATES = '**/*{activemq,ActiveMQ,amq,broker,Broker}*.xml';
const DECLINED = 'jms.broker.declinedConfigs';

async function findConfigFiles(signal?: AbortSignal): Promise<vscode.Uri[]> {
  if (!vscode.workspace.isTrusted) return [];
  const uris = (await findProjectFiles([CANDIDATES], signal)).filter(({ scheme }) => scheme === 'file');
  const texts = await Promise.all(uris.map(textOf));
  return uris.filter((_, index) => isBrokerConfig(texts[index]!));
}

/** Asks which file the broker is to run with, and saves the answer. */
export async function chooseConfigFile(report: Report): Promise<void> {
  const current = configuredFile();
  const found = await report.progress('Looking for broker configurations', findConfigFiles);
  const choices: Choice<vscode.Uri | 'browse' | 'none'>[] = [
    ...found.map((uri) => ({
      value: uri,
      label: vscode.workspace.asRelativePath(uri),
      description: sameFile(uri.fsPath, current) ? 'current' : undefined,
      icon: 'file-code',
    })),
    { value: 'browse', label: 'Another File…', icon: 'folder-opened' },
    { value: 'none', label: 'No File', description: current ? undefined : 'current', icon: 'circle-slash' },
  ];
  const chosen = await pick(choices, { title: 'Broker Configuration' });
  if (chosen !== 'browse') return useConfigFile(chosen === 'none' ? undefined : chosen);
  const [file] = answered(await vscode.window.showOpenDialog({ filters: { 'Broker configuration': ['xml'] } }));
  await useConfigFile(file);
}

/** Offers the workspace's configuration files that were not declined, and returns whether it had any to offer. */
export async function offerConfigFile(report: Report, state: vscode.Memento): Promise<boolean> {
  const declined = state.get<string[]>(DECLINED, []);
  const found = (await findConfigFiles()).filter(({ fsPath }) => !declined.includes(fsPath));
  const [first] = found;
  if (!first || configuredFile()) return false;
  const decline = (): Thenable<void> => state.update(DECLINED, [...declined, ...found.map(({ fsPath }) => fsPath)]);
  const what = found.length === 1 ? vscode.workspace.asRelativePath(first) : `${found.length} broker configurations`;
  report.info(`This workspace has ${what}. The embedded broker can behave as that says.`, {
    ...(found.length === 1 ? { 'Use It': () => useConfigFile(first) } : { 'Choose…': () => chooseConfigFile(report) }),
    "Don't Ask Again": decline,
  });
  return true;
}

/** A file of the workspace is saved as a relative path in the workspace's settings, so that the team can share it. */
async function useConfigFile(uri: vscode.Uri | undefined): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const inWorkspace = uri && folder && vscode.workspace.getWorkspaceFolder(uri);
  const value = inWorkspace ? path.relative(folder, uri.fsPath).replaceAll(path.sep, '/') : (uri?.fsPath ?? '');
  await changeSetting('jms.broker.config', value, folder !== undefined && uri !== undefined);
}
