import * as vscode from 'vscode';
import type { JavaNode } from '../../../jms/java';
import type { Message } from '../../../jms/message';
import { prettyPrint, syntaxOf } from '../../protocol/format';
import type { BodyView, FieldView, MessageRef } from '../../protocol/message';
import { describe, describeBody, EDITOR_LIMITS } from './describe';
import type { MessageLoader } from './loader';

const SCHEME = 'jms-message';

/** What a document shows. All of this is encoded in its URI, so no text need be kept for a tab. */
interface Subject {
  ref: MessageRef;
  part: 'body' | 'formatted body' | 'whole';
}

/** Shows messages in VS Code's own text and diff editors, read-only. */
export class MessageDocuments implements vscode.Disposable {
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.contentOf(JSON.parse(uri.query) as Subject),
  });

  constructor(private readonly messages: MessageLoader) {}

  async openBody(ref: MessageRef, formatted: boolean): Promise<void> {
    const message = await this.messages.load(ref);
    const suffix = syntaxOf(plainTextOf(describeBody(message, EDITOR_LIMITS)) ?? '') ?? 'txt';
    const uri = uriOf(ref, message, formatted ? 'formatted body' : 'body', suffix);
    await vscode.commands.executeCommand('vscode.open', uri, { preview: false });
  }

  async compare(left: MessageRef, right: MessageRef): Promise<void> {
    const uris = [left, right].map(async (ref) => uriOf(ref, await this.messages.load(ref), 'whole', 'txt'));
    await vscode.commands.executeCommand('vscode.diff', ...(await Promise.all(uris)), 'Compare Messages');
  }

  dispose(): void {
    this.registration.dispose();
  }

  private async contentOf({ ref, part }: Subject): Promise<string> {
    const message = await this.messages.load(ref);
    if (part !== 'whole') return textOf(describeBody(message, EDITOR_LIMITS), part === 'formatted body');
    const { headers, properties, bodyType, body } = describe(message, EDITOR_LIMITS);
    const sorted = properties.toSorted((a, b) => a.name.localeCompare(b.name));
    const sections = [`Headers\n${linesOf(headers)}`, `Properties\n${linesOf(sorted)}`];
    return [...sections, `Body (${bodyType})\n${textOf(body, true)}\n`].join('\n\n');
  }
}

/** A safe file name that distinguishes the messages of one queue. */
export function fileNameOf({ destination, id }: Message): string {
  return `${destination.name.slice(0, 60)}-${id.sequence}`.replace(/[^\p{L}\p{N}._-]+/gu, '_');
}

function plainTextOf(body: BodyView): string | undefined {
  return 'text' in body ? body.text : undefined;
}

export function textOf(body: BodyView, formatted: boolean): string {
  const text = plainTextOf(body);
  if (text !== undefined) return formatted ? prettyPrint(text) : text;
  if (body.kind === 'fields') return linesOf(body.fields);
  if (body.kind === 'object' && body.root) return outline(body.root, '');
  return 'hex' in body ? body.hex + (body.hexCut ? '\n… Save the body to a file for the rest.' : '') : '';
}

function uriOf(ref: MessageRef, message: Message, part: Subject['part'], suffix: string): vscode.Uri {
  const subject: Subject = { ref, part };
  return vscode.Uri.from({ scheme: SCHEME, path: `/${fileNameOf(message)}.${suffix}`, query: JSON.stringify(subject) });
}

function linesOf(fields: FieldView[]): string {
  return fields
    .map(({ name, type, text, note }) => `${name}${type ? ` (${type})` : ''}: ${text}${note ? ` (${note})` : ''}`)
    .join('\n');
}

function outline({ name, type, text, children = [] }: JavaNode, indent: string): string {
  const line = indent + [name && `${name}:`, type, text].filter(Boolean).join(' ');
  return [line, ...children.map((child) => outline(child, `${indent}  `))].join('\n');
}
