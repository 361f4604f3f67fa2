import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { type MessageDocument, problemsOf, textInput } from '../../files';
import { MiB } from '../../jms/limits';
import { counted } from '../../jms/wording';
import { oneLine, plain } from '../../tree/text';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { connectionFor, onDidChooseConnection } from './chosen-connection';
import { completionsAt } from './completions';
import { editorRange, folderOf, nameOf } from './documents';
import { recordEdits } from './lens-target';
import { isMessageFile, MESSAGE_FILES } from './message-files';

/** A larger text, or more messages, would slow typing. Sending still checks all of it. */
const SUPPORTED = { characters: 2 * MiB, messages: 1000 };
const TYPING_PAUSE_MS = 300;

/** Code lenses, diagnostics and snippets. */
export function supportMessageFiles(context: Context): void {
  const lensesChanged = context.own(new vscode.EventEmitter<void>());
  context.own(context.connections.onDidChange(() => lensesChanged.fire()));
  context.own(onDidChooseConnection(() => lensesChanged.fire()));
  context.own(
    vscode.languages.registerCodeLensProvider(MESSAGE_FILES, {
      onDidChangeCodeLenses: lensesChanged.event,
      provideCodeLenses: (document) => lensesOf(context, document),
    }),
  );
  context.own(
    vscode.languages.registerCompletionItemProvider(MESSAGE_FILES, { provideCompletionItems: completionsAt }, '{'),
  );
  context.own(vscode.workspace.onDidChangeTextDocument((event) => isMessageFile(event.document) && recordEdits(event)));
  showDiagnostics(context);
}

interface Parsed {
  messages: MessageDocument[];
  /** False if only the first messages were read. */
  whole: boolean;
}

const cache = new WeakMap<vscode.TextDocument, { version: number; parsed: Promise<Parsed> }>();

function parsedOf(document: vscode.TextDocument): Promise<Parsed> {
  if (cache.get(document)?.version !== document.version) {
    cache.set(document, { version: document.version, parsed: parse(document) });
  }
  return cache.get(document)!.parsed;
}

async function parse(document: vscode.TextDocument): Promise<Parsed> {
  const text = document.getText();
  const messages: MessageDocument[] = [];
  if (text.length > SUPPORTED.characters) return { messages, whole: false };
  for await (const message of textInput(text, { name: nameOf(document.uri), folder: undefined }).documents()) {
    if (messages.length === SUPPORTED.messages) return { messages, whole: false };
    if (messages.push(message) % 50 === 0) await setImmediate();
  }
  return { messages, whole: true };
}

async function lensesOf(context: Context, document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  const { uri, version } = document;
  const { messages, whole } = await parsedOf(document);
  if (whole && messages.length === 0) return [];
  const connection = connectionFor(context, uri);
  const name = plain(oneLine(connection.name, 60));
  // A click sends to the connection that the lens names, even if the choice has changed since it was drawn.
  const lens = (
    message: MessageDocument | undefined,
    title: string,
    command: CommandId,
    index?: number,
  ): vscode.CodeLens =>
    new vscode.CodeLens(editorRange(message?.range && { start: message.range.start, end: message.range.start }), {
      title,
      command,
      arguments: [{ uri, connection: connection.id, index, lens: { line: message?.range?.start.line ?? 0, version } }],
    });
  const each = messages.flatMap((message) => {
    const copies = Number(message.fields?.headers.copies);
    const send = `$(send)\u00a0Send${copies > 1 ? ` ${counted(copies)}` : ''} to ${name}`;
    return [
      lens(message, send, 'jms.sendFile', message.index),
      lens(message, 'Open in Message Editor', 'jms.openInMessageEditor', message.index),
    ];
  });
  const [first] = messages;
  const all = messages.length > 1 || !whole ? [lens(first, `Send All to ${name}`, 'jms.sendFile')] : [];
  return [...each, ...all, lens(first, 'Change Connection', 'jms.chooseFileConnection')];
}

function showDiagnostics(context: Context): void {
  const collection = context.own(vscode.languages.createDiagnosticCollection('jms'));
  const waiting = new Set<vscode.TextDocument>();
  let timer: NodeJS.Timeout | undefined;

  async function check(document: vscode.TextDocument): Promise<void> {
    const { uri, version } = document;
    const diagnostics: vscode.Diagnostic[] = [];
    for (const message of (await parsedOf(document)).messages) {
      for (const problem of await problemsOf(message, folderOf(uri))) {
        diagnostics.push(
          Object.assign(new vscode.Diagnostic(editorRange(problem.range), problem.message), { source: 'JMS' }),
        );
      }
    }
    if (document.version === version && !document.isClosed) collection.set(uri, diagnostics);
  }

  function checkSoon(...documents: vscode.TextDocument[]): void {
    for (const document of documents.filter(isMessageFile)) {
      waiting.add(document);
      clearTimeout(timer);
      timer = setTimeout(() => {
        for (const each of waiting) void context.report.catching(() => check(each));
        waiting.clear();
      }, TYPING_PAUSE_MS);
    }
  }

  const { workspace, window } = vscode;
  context.own(workspace.onDidOpenTextDocument((document) => checkSoon(document)));
  context.own(workspace.onDidChangeTextDocument(({ document }) => checkSoon(document)));
  context.own(workspace.onDidCloseTextDocument(({ uri }) => collection.delete(uri)));
  // A body file may have been made while another editor was in front.
  context.own(window.onDidChangeActiveTextEditor((editor) => editor && checkSoon(editor.document)));
  context.own({ dispose: () => clearTimeout(timer) });
  checkSoon(...workspace.textDocuments);
}
