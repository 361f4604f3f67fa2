import path from 'node:path';
import * as vscode from 'vscode';
import { formatMessage, formatProblem, type MessageFields, parseMessageFile, replaceMessage } from '../../../files';
import { mentionsPlaceholder } from '../../../files/to-fields';
import { HEADER_PROPERTIES } from '../../../files/to-message';
import type { Draft } from '../../protocol/draft';
import type { DraftFile } from '../../protocol/requests';
import { defaultFolder } from '../message/requests';
import type { Prompts } from '../services';
import { draftOfFields, EDITABLE_BYTES, EDITABLE_ROWS } from './draft-of';
import { fieldsOf } from './fields-of';

// Files are read and written through VS Code's documents, so a text editor on the same file stays in step.

const FILTERS = { 'Message files': ['yaml', 'yml'] };

export interface OpenedFile {
  draft: Draft;
  file: DraftFile;
}

export async function askForFile(): Promise<vscode.Uri | undefined> {
  const options = { title: 'Open Message File', defaultUri: defaultFolder(), filters: FILTERS };
  return (await vscode.window.showOpenDialog(options))?.[0];
}

/** Asks which message, if the file has several and `index` does not say. Null if the user chose none. */
export async function openMessageFile(
  uri: vscode.Uri,
  index: number | undefined,
  prompts: Prompts,
): Promise<OpenedFile | null> {
  const name = path.posix.basename(uri.path);
  const documents = parseMessageFile((await vscode.workspace.openTextDocument(uri)).getText());
  const choices = documents.map(({ fields, range }) => ({
    label: fields?.headers.to ?? '(no destination)',
    description: `line ${range.start.line + 1}`,
    detail: fields?.body && 'text' in fields.body ? (fields.body.text ?? undefined) : fields?.body?.key,
  }));
  const chosen = index ?? (documents.length > 1 ? await prompts.pickOne(`Message in ${name}`, choices) : 0);
  if (chosen === null) return null;

  const blank: MessageFields = { headers: {}, properties: [], body: { key: 'text', text: '' }, literal: false };
  const { fields, problems } = documents[chosen] ?? { fields: blank, problems: [] };
  if (!fields) throw new Error(problems.map((problem) => formatProblem(name, problem)).join(' '));
  const written = formatMessage(fields);
  const draft = written.length > 2 * EDITABLE_BYTES ? undefined : draftOfFields(fields);
  if (!draft || draft.properties.length + draft.body.entries.length + draft.body.values.length > 2 * EDITABLE_ROWS) {
    throw new Error(`This message is too large for the message editor. Edit ${name} as text.`);
  }
  return { draft, file: fileOf(uri, chosen, draft, documents[chosen] ? written : undefined) };
}

/** Saves to `file`, or asks where. `body` stands in for a body that the draft does not hold. Null if the user declined. */
export async function saveMessageFile(
  { draft, file, body }: { draft: Draft; file: DraftFile | undefined; body: MessageFields['body'] },
  prompts: Prompts,
): Promise<DraftFile | null> {
  const { fields } = fieldsOf(draft);
  fields.body ??= body;
  if (!file) {
    const uri = await prompts.askWhereToSave(draft.destination.replace(/^.*:\/\//, '') || 'message');
    if (!uri) return null;
    const written = formatMessage(withLiteralIfNeeded(fields));
    await vscode.workspace.fs.writeFile(uri, Buffer.from(written));
    return fileOf(uri, 0, draft, written);
  }

  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(file.uri));
  const documents = parseMessageFile(document.getText());
  const writtenAt = (index: number): string | undefined =>
    documents[index]?.fields && formatMessage(documents[index].fields);
  // The message's index may have changed, if messages above it were added or removed.
  let index =
    writtenAt(file.index) === file.written
      ? file.index
      : documents.findIndex((_, at) => writtenAt(at) === file.written);
  if (index < 0) {
    const detail = 'Your version can be added at the end of the file, so that neither is lost.';
    if (
      !(await prompts.confirm(`This message has changed in ${file.name} since you opened it.`, 'Add to File', detail))
    )
      return null;
    index = documents.length;
  }
  const before = documents[index]?.fields;
  const after = before ? withOriginalSpelling(fields, before) : withLiteralIfNeeded(fields);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(0, 0, document.lineCount, 0),
    replaceMessage(document.getText(), index, after),
  );
  const saved = (await vscode.workspace.applyEdit(edit)) && (!document.isDirty || (await document.save()));
  if (!saved) throw new Error(`${file.name} could not be saved.`);
  return fileOf(document.uri, index, draft, formatMessage(after));
}

export function folderOf(file: DraftFile | undefined): string | undefined {
  const uri = file && vscode.Uri.parse(file.uri);
  return uri?.scheme === 'file' ? path.dirname(uri.fsPath) : undefined;
}

function fileOf(uri: vscode.Uri, index: number, saved: Draft, written: string | undefined): DraftFile {
  return { uri: uri.toString(), name: path.posix.basename(uri.path), index, written, saved: JSON.stringify(saved) };
}

function withLiteralIfNeeded(fields: MessageFields): MessageFields {
  const needed = mentionsPlaceholder(fields) || fields.properties.some(([name]) => HEADER_PROPERTIES.has(name));
  return { ...fields, literal: fields.literal && needed };
}

/**
 * Keeps the file's own spelling for each field that the user did not change. The form writes some values differently.
 */
function withOriginalSpelling(fields: MessageFields, before: MessageFields): MessageFields {
  const untouched = fieldsOf(draftOfFields(before)).fields;
  const keys = Object.keys({ ...before.headers, ...fields.headers }) as (keyof MessageFields['headers'])[];
  const headers = keys.map((key) => [
    key,
    (fields.headers[key] === untouched.headers[key] ? before : fields).headers[key],
  ]);
  return {
    ...(before.literal ? fields : withLiteralIfNeeded(fields)),
    headers: Object.fromEntries(headers),
    body: JSON.stringify(fields.body) === JSON.stringify(untouched.body) ? before.body : fields.body,
  };
}
