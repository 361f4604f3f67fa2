import * as vscode from 'vscode';
import { formatTime } from '../jms/display';
import { cutTo } from '../jms/wording';
import type { Handlers } from './command';
import { type FileTarget, messageIndexOf } from './files/lens-target';
import type { messageEditor as feature } from './manifest/message-editor';
import { pick } from './ui/prompts';

export const messageEditorCommands: Handlers<typeof feature> = {
  async 'jms.openInMessageEditor'({ panels, broker }, target: FileTarget) {
    // A key binding passes the URI as a string.
    const given = target.uri as vscode.Uri | string | undefined;
    const active = vscode.window.activeTextEditor?.document.uri;
    const uri = typeof given === 'string' ? vscode.Uri.parse(given) : given;
    const connectionId = (target.connection ?? broker.connection).id;
    await panels.openFile({
      connectionId,
      index: messageIndexOf(target),
      uri: uri ?? (/\.jms\.ya?ml$/i.test(active?.path ?? '') ? active : undefined),
    });
  },

  async 'jms.reopenDraft'({ panels, report }) {
    const choices = panels.closedDrafts().map((closed) => {
      const { draft, file } = closed.state;
      return {
        value: closed,
        label: file?.name ?? (draft.destination || '(no destination)'),
        description: formatTime(closed.changedAt).replace(/\.\d+$/, ''),
        detail: draft.body.type === 'text' ? cutTo(draft.body.text, 200) : undefined,
      };
    });
    if (choices.length === 0) return report.info('No unsaved draft has been closed in this workspace.');
    const { id, state } = await pick(choices, { title: 'Reopen Closed Draft' });
    panels.reopenEditor(id, state);
  },
};
