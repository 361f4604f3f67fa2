import path from 'node:path';
import * as vscode from 'vscode';
import type { ConfigSource } from '../../broker/config/read';
import { textSetting, textsByNameSetting } from '../settings';

// Which configuration file the settings name, and which files of a workspace are one.

/**
 * Classic's or Artemis's own namespace and its root element. A Spring file that only makes a connection factory has no
 * <broker>, and a part that a broker.xml includes has no <configuration>.
 */
export function isBrokerConfig(text: string): boolean {
  return (
    (text.includes('activemq.apache.org/schema/core') && /<(\w+:)?broker[\s>]/.test(text)) ||
    (text.includes('urn:activemq:core') && /<(\w+:)?configuration[\s>]/.test(text))
  );
}

export const isConfigDocument = (document: vscode.TextDocument): boolean =>
  document.uri.scheme === 'file' && /\.xml$/i.test(document.fileName) && isBrokerConfig(document.getText());

/** The absolute path in `jms.broker.config`, or undefined if that is empty. */
export function configuredFile(): string | undefined {
  const written = textSetting('jms.broker.config').replace(/^\$\{workspaceFolder\}[\\/]/, '');
  if (!written) return undefined;
  if (path.isAbsolute(written)) return path.resolve(written);
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!folder) throw new Error(`The setting jms.broker.config is the relative path ${written}, but no folder is open.`);
  // A team shares its workspace settings across operating systems.
  return path.resolve(folder, written.replaceAll('\\', '/'));
}

/** What a start reads. Throws for a file of a workspace that is not trusted, even if a user setting names it. */
export function configSource(): ConfigSource | undefined {
  const file = configuredFile();
  if (file === undefined) return undefined;
  if (!vscode.workspace.isTrusted && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))) {
    throw new Error(
      `The broker does not read ${file} in Restricted Mode. Trust the workspace, or clear jms.broker.config.`,
    );
  }
  return { file, defines: textsByNameSetting('jms.broker.defines') };
}

/** Windows gives a drive letter in either case. */
export const sameFile = (a: string | undefined, b: string | undefined): boolean =>
  a === undefined || b === undefined ? a === b : path.relative(a, b) === '';
