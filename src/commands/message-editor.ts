import * as vscode from 'vscode';
import type { Handlers } from './command';
import type { messageEditor as feature } from './manifest/message-editor';

export const messageEditorCommands: Handlers<typeof feature> = {
  /** A code lens names the file as text, and the message by its `index` from 0. */
  async 'jms.openInMessageEditor'({ panels, broker }, target) {
    const { uri: given, index } = target as { uri?: vscode.Uri | string; index?: number };
    const active = vscode.window.activeTextEditor?.document.uri;
    const uri = typeof given === 'string' ? vscode.Uri.parse(given) : given;
    const connectionId = (target.connection ?? broker.connection).id;
    await panels.openFile({
      connectionId,
      index,
      uri: uri ?? (/\.jms\.ya?ml$/i.test(active?.path ?? '') ? active : undefined),
    });
  },
};
