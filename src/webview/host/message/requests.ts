import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { decodeBody } from '../../../jms/body';
import { formatSize } from '../../../jms/display';
import type { MessagePlace } from '../../../jms/flows';
import { stackLines } from '../../../jms/listeners';
import type { Message } from '../../../jms/message';
import { lastFailureOf } from '../../../operations/last-failure';
import { syntaxOf } from '../../protocol/format';
import type { MessageRequests } from '../../protocol/requests';
import type { Page } from '../page';
import { connectionOf, type Services } from '../services';
import { describe, describeBody, PAGE_LIMITS, EDITOR_LIMITS } from './describe';
import { fileNameOf, textOf } from './documents';

/** Handles the requests of the message detail pane, on any page that has one. */
export function handleMessages(page: Page, services: Services): void {
  const { connections, messages, documents } = services;
  page.handle<MessageRequests>({
    async describe({ message: ref }, signal) {
      const message = await messages.find(ref, signal);
      const connection = connections.get(ref.connectionId);
      const caveat = connection?.state.status === 'connected' ? connection.messaging.whyNot('copy') : undefined;
      if (!message) return null;
      const view = { ...describe(message, PAGE_LIMITS), caveat, hasHistory: Boolean(connection?.debugging) };
      const exception = view.deadLetter && connection && (await lastFailureOf(connection, message))?.exception;
      if (exception) view.deadLetter!.stackTrace = stackLines(exception).join('\n');
      return view;
    },

    async editAndResend({ message: ref }, signal) {
      const whyNot = connectionOf(connections, ref.connectionId).messaging.whyNot('copy');
      if (whyNot) throw new Error(whyNot);
      services.openEditor({ connectionId: ref.connectionId, message: await messages.load(ref, signal) });
    },

    async saveBody({ message: ref }, signal) {
      const message = await messages.load(ref, signal);
      const [bytes, suffix] = fileOf(message);
      const defaultUri = vscode.Uri.joinPath(defaultFolder(), `${fileNameOf(message)}.${suffix}`);
      const uri = await vscode.window.showSaveDialog({ defaultUri, title: 'Save Body' });
      if (!uri) return null;
      await vscode.workspace.fs.writeFile(uri, bytes);
      return { level: 'info', text: `Saved ${formatSize(bytes.length)} to ${vscode.workspace.asRelativePath(uri)}.` };
    },

    openBody: ({ message, formatted }) => documents.openBody(message, formatted),
    compare: ({ left, right }) => documents.compare(left, right),
    showHistory: (message) => services.openTimeline({ ...message, filter: {} }),
    follow: ({ connectionId, messageId, stored }) => runOnMessage('jms.followMessage', connectionId, messageId, stored),
    explainWaiting: ({ message }) => runOnMessage('jms.whyWaiting', message.connectionId, message.id, message),
    openStackFrame: async (frame) => void (await vscode.commands.executeCommand('jms.goToCode', { frame })),

    async goToCode({ connectionId: connection, role, message: ref, ...known }, signal) {
      const message = ref && (await (known.destination ? messages.find(ref, signal) : messages.load(ref, signal)));
      const command = role === 'sends' ? 'jms.goToSender' : 'jms.goToListener';
      await vscode.commands.executeCommand(command, { ...known, connection, message });
    },

    async debugMessage({ message: ref }, signal) {
      const listed = ref.kind === 'listed' && { source: ref.source, messageKey: ref.key };
      const message = await messages.load(ref, signal);
      await vscode.commands.executeCommand('jms.debugMessage', { connection: ref.connectionId, message, ...listed });
    },

    copyText: async ({ text }) => vscode.env.clipboard.writeText(text),
  });
}

/** Runs a command as if on the message's row in the tree. */
async function runOnMessage(
  command: string,
  connection: string,
  messageId: string,
  place?: MessagePlace,
): Promise<void> {
  await vscode.commands.executeCommand(command, {
    connection,
    messageId,
    source: place?.source,
    messageKey: place?.key,
  });
}

export function defaultFolder(): vscode.Uri {
  return vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
}

function fileOf(message: Message): [bytes: Uint8Array, suffix: string] {
  const body = decodeBody(message);
  if ('bytes' in body) return [body.bytes, body.type === 'object' ? 'ser' : 'bin'];
  const text = textOf(describeBody(message, EDITOR_LIMITS), false);
  return [Buffer.from(text), syntaxOf(text) ?? 'txt'];
}
