import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { fileInput, formatProblem, type MessageInput, textInput } from '../../files';
import type { Destination } from '../../jms/destination';
import { describeDestinations, importMessages, type ImportPlan, planImport } from '../../operations/import';
import { counted, formatNumber } from '../../jms/wording';
import type { Context } from '../context';
import { pickDestination } from '../ui/pickers';
import { editorRange, folderOf, nameOf } from './documents';
import { isMessageFile } from './message-files';

export interface SendFileOptions {
  uri: vscode.Uri;
  input: MessageInput;
  to?: Destination;
  /** Set to ask for confirmation, as for a file that the user cannot see. */
  askFirst?: boolean;
}

const SHOWN_LOSSES = 5;

export async function sendFile(context: Context, connection: Connection, options: SendFileOptions): Promise<void> {
  const { report } = context;
  const { input } = options;
  const check = (to: Destination | undefined): Promise<ImportPlan> =>
    report.progress(`Checking ${input.name}`, (signal, tell) =>
      planImport(input, { to, connection, signal, onProgress: (count) => tell(counted(count)) }),
    );
  let plan = await check(options.to);
  // Ask for a destination only if no message names one, since the answer would override those that do.
  if (plan.needsDestination && plan.count === 0) {
    plan = await check(await pickDestination(connection, {}, { title: `Send ${input.name}` }));
  }

  const { errors, losses, notes, count } = plan;
  for (const problem of [...errors.slice(1), ...losses, ...notes]) report.log.warn(formatProblem(input.name, problem));
  const [error] = errors;
  if (error) {
    const more = errors.length > 1 ? ` The log lists ${counted(errors.length - 1, 'more error')}.` : '';
    return report.error(`Nothing was sent. ${formatProblem(input.name, error)}${more}`, {
      'Show in File': () => vscode.window.showTextDocument(options.uri, { selection: editorRange(error.range) }),
    });
  }
  const remarks = [...losses.slice(0, SHOWN_LOSSES), ...notes].map(({ message }) => message);
  if (losses.length > SHOWN_LOSSES)
    remarks.push(`The log lists ${losses.length - SHOWN_LOSSES} more that cannot be carried over.`);
  if (count === 0) return report.warn([`${input.name} holds no message to send.`, ...remarks].join(' '));
  if (options.askFirst || losses.length > 0) {
    const question = `Send ${counted(count)} to ${describeDestinations(plan)} on ${connection.name}?`;
    await report.confirm(question, 'Send', remarks.splice(0).join('\n'));
  }

  const { stopped, text } = await report.progress(`Sending ${input.name} to ${connection.name}`, (signal, tell) =>
    importMessages(connection, plan, {
      signal,
      onProgress: (sent) => tell(`${formatNumber(sent)} of ${counted(count)}`),
    }),
  );
  if (context.sessions.all(connection.id).some(({ mode }) => mode === 'transacted')) {
    remarks.push('This was not part of the open transaction.');
  }
  if (stopped) report.warn(text);
  else report.info([text, ...remarks].join(' '));
}

/** What the user sees is what is sent, saved or not. A file that is neither in view nor edited is streamed from disk. */
export async function inputOf(uri: vscode.Uri, index?: number): Promise<MessageInput> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  // A document that is not dirty may still differ from the disk, because an automatic save may be under way.
  const isInView = vscode.window.visibleTextEditors.some(({ document }) => document === open);
  const fromEditor = open && isMessageFile(open) && (isInView || open.isDirty);
  if (uri.scheme === 'file' && index === undefined && !fromEditor) return fileInput(uri.fsPath, nameOf(uri));
  const document = open ?? (await vscode.workspace.openTextDocument(uri));
  return textInput(document.getText(), { name: nameOf(uri), folder: folderOf(uri) }, index);
}
