import * as vscode from 'vscode';
import { PLACEHOLDERS } from '../../files';
import { BODY_VALUE_TYPES } from '../../jms/values';

// Snippets are offered here and not in a snippets file, which would show them in every YAML file.

type Snippet = [label: string, body: string, detail: string];

export const NEW_MESSAGE = [
  'to: ${1:queue://orders}',
  'correlationId: \\${uuid}',
  'properties:',
  '  ${2:region}: ${3:EU}',
  'text: |-',
  '  ${0:{"order": \\${counter\\}\\}}',
  '',
].join('\n');

const MESSAGES: Snippet[] = [
  ['message', 'to: ${1:queue://orders}\ntext: ${0:hello}', 'The smallest message'],
  ['message with properties', NEW_MESSAGE, 'A text message with an id, a property and placeholders'],
  ['message with a map', 'to: ${1:queue://orders}\nmap:\n  ${2:name}: ${0:value}', 'A MapMessage'],
  ['message from a file', 'to: ${1:queue://orders}\ntextFile: ${0:order.json}', 'A body from this folder'],
];

const KEYS: Snippet[] = [
  ['to', 'to: ${1|queue,topic|}://$0', 'The destination'],
  ['deliveryMode', 'deliveryMode: ${1|non-persistent,persistent|}', 'Persistent unless set'],
  ['priority', 'priority: ${1:4}', 'From 0 to 9'],
  ['timeToLive', 'timeToLive: ${1:30s}', 'Milliseconds, or s, m, h or d'],
  ['correlationId', 'correlationId: ', 'JMSCorrelationID'],
  ['replyTo', 'replyTo: ${1|queue,topic|}://$0', 'JMSReplyTo'],
  ['type', 'type: ', 'JMSType'],
  ['groupId', 'groupId: ', 'JMSXGroupID'],
  ['copies', 'copies: ${1:10}', 'Send it this many times'],
  ['literal', 'literal: true', 'Fill in no placeholders'],
  ['properties', 'properties:\n  ${1:name}: ${0:value}', 'Typed properties'],
  ['text', 'text: |-\n  $0', 'A TextMessage'],
  ['bytes', 'bytes: ${1:00 ff}', 'A BytesMessage, in hex'],
  ['bytesText', 'bytesText: ', 'A BytesMessage of UTF-8 text'],
  ['bytesBase64', 'bytesBase64: ', 'A BytesMessage, in base64'],
  ['map', 'map:\n  ${1:name}: ${0:value}', 'A MapMessage'],
  ['stream', 'stream:\n  - $0', 'A StreamMessage'],
  ['textFile', 'textFile: ', 'A TextMessage from a file in this folder'],
  ['bytesFile', 'bytesFile: ', 'A BytesMessage from a file in this folder'],
];

const TYPES = BODY_VALUE_TYPES.filter((type) => type !== 'null').map((type): Snippet => [
  type,
  `{ ${type}: $1 }`,
  'A typed value',
]);

const ARGUMENTS: Record<string, string> = { random: ' ${1:1} ${2:100}', pick: ' ${1:EU} ${2:US}' };
const FILLED = Object.entries(PLACEHOLDERS).map(([name, detail]): Snippet => [
  `\${${name}}`,
  `\\\${${name}${ARGUMENTS[name] ?? ''}}`,
  detail,
]);

export function completionsAt(document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  const line = document.lineAt(position).text;
  const before = line.slice(Math.max(0, position.character - 200), position.character);
  const offer = (
    snippets: Snippet[],
    kind: vscode.CompletionItemKind,
    typed: string,
    closes = 0,
  ): vscode.CompletionItem[] =>
    snippets.map(([label, body, description]) => ({
      label: { label, description },
      kind,
      // Without its closing brace, a placeholder stops matching once it is typed in full, so Enter starts a new line.
      filterText: label.replace(/\}$/, ''),
      insertText: new vscode.SnippetString(body),
      range: new vscode.Range(position.translate(0, -typed.length), position.translate(0, closes)),
    }));
  const { Snippet, Property, TypeParameter, Variable } = vscode.CompletionItemKind;

  const placeholder = /(?<!\$)\$(\{\w*)?$/.exec(before);
  // The editor may have typed the closing brace already.
  if (placeholder)
    return offer(FILLED, Variable, placeholder[0], placeholder[1] && line[position.character] === '}' ? 1 : 0);
  if (/^\w*$/.test(before))
    return [...offer(KEYS, Property, before), ...offer(messagesAt(document, position), Snippet, before)];
  // Words typed as a value are left alone, since Enter would accept a suggestion in their place.
  return /^\s+([\w$.-]+:|-) $/.test(before) ? offer(TYPES, TypeParameter, '') : [];
}

/** Below another message, a new one needs its line of dashes. */
function messagesAt(document: vscode.TextDocument, { line }: vscode.Position): Snippet[] {
  let above = line - 1;
  while (above >= 0 && /^\s*(#|$)/.test(document.lineAt(above).text)) above--;
  const separator = above < 0 || document.lineAt(above).text.startsWith('---') ? '' : '---\n';
  return MESSAGES.map(([label, body, detail]) => [label, separator + body, detail]);
}
