import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { messageFileName } from '../../files';
import type { Context } from '../context';
import { answered } from '../ui/prompts';
import { nameOf } from './documents';

export function startFolder(): vscode.Uri {
  return vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
}

/** Asks where to write a message file, offering `name`. If that file exists, the user has agreed to replace it. */
export async function askWhereToSave({ report }: Context, title: string, name: string): Promise<vscode.Uri> {
  // A destination's name may hold characters that no file name can.
  const offered = name.replace(/[^\p{L}\p{N}._-]+|^\./gu, '_').slice(0, 60);
  const defaultUri = vscode.Uri.joinPath(startFolder(), `${offered}.jms.yaml`);
  // A filter cannot name an ending with two dots. With "yaml", the dialog would ask about replacing the wrong file.
  const chosen = answered(await vscode.window.showSaveDialog({ title, defaultUri }));
  const uri = chosen.with({ path: messageFileName(chosen.path) });
  if (uri.path !== chosen.path && (await exists(uri))) {
    const detail = "A message file's name ends in .jms.yaml, so that ending was added.";
    await report.confirm(`${nameOf(uri)} exists already. Replace it?`, 'Replace', detail);
  }
  return uri;
}

async function exists(uri: vscode.Uri): Promise<boolean> {
  try {
    await vscode.workspace.fs.stat(uri);
    return true;
  } catch (error) {
    if (error instanceof vscode.FileSystemError && error.code === 'FileNotFound') return false;
    throw error;
  }
}
