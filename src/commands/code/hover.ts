import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import { formatTime } from '../../jms/display';
import type { Message } from '../../jms/message';
import type { Overview } from '../../jms/overview';
import { counted, cutTo } from '../../jms/wording';
import { dotted, lines, oneLine } from '../../tree/text';
import { describe, type DisplayLimits } from '../../webview/host/message/describe';
import { syntaxOf } from '../../webview/protocol/format';
import type { BodyView, FieldView } from '../../webview/protocol/message';
import { readable } from '../../webview/protocol/visible-text';
import type { Context } from '../context';
import type { CodeIndex, WorkspacePlace } from './code-index';
import { codeConnection, overviewOf } from './connection';
import { lastMessageOf, selectorOf } from './last-message';
import { describeLiveCounts, destinationsFor, distinctEnds } from './lens-text';
import { otherSideOf } from '../../project/links/matching';
import { editorRange, placesAt } from './positions';

const LIMITS: DisplayLimits = { characters: 1500, hexBytes: 64, fields: 12, fieldCharacters: 120 };
const SHOWN_DESTINATIONS = 5;

/** Names and messages appear only in code blocks, the one part of Markdown in which no text becomes a link. */
export async function hoverAt(
  context: Context,
  index: CodeIndex,
  uri: vscode.Uri,
  position: vscode.Position,
): Promise<vscode.Hover | undefined> {
  const ends = distinctEnds(await placesAt(index, uri, position)).slice(0, SHOWN_DESTINATIONS);
  if (ends.length === 0) return undefined;
  const connection = codeConnection(context);
  const overview = await overviewOf(connection);
  const summary = ends.map((place) => describePlace(place, index, connection, overview));
  const text = new vscode.MarkdownString().appendCodeblock(lines(...summary), 'text');
  if (overview && !connection.browsing.whyNot('recent')) {
    const found = ends.flatMap((place) =>
      destinationsFor(place, overview)
        .slice(0, SHOWN_DESTINATIONS)
        .map(({ destination }) => lastMessageOf(connection, destination, selectorOf(place)).catch(() => undefined)),
    );
    const [last] = (await Promise.all(found))
      .filter((each) => each !== undefined)
      .sort((a, b) => b.timestamp - a.timestamp);
    if (last) appendMessage(text, last);
    else text.appendMarkdown('No message for it has been seen yet.');
  }
  return new vscode.Hover(text, editorRange(ends[0]!.range));
}

function describePlace(
  place: WorkspacePlace,
  index: CodeIndex,
  connection: Connection,
  overview: Overview | undefined,
): string {
  const { destination, kind, role, profiles = {} } = place;
  const others = counted(otherSideOf(place, index.places()).length, role === 'sends' ? 'listener' : 'sender');
  const byProfile = Object.entries(profiles).filter(([, name]) => name !== destination);
  return lines(
    dotted(oneLine(kind === 'unknown' ? destination! : `${kind}://${destination}`), `${others} in this workspace`),
    ...byProfile.map(([profile, name]) => oneLine(`With the profile ${profile}: ${name}`)),
    overview && oneLine(`${connection.name}: ${describeLiveCounts([place], overview)}`),
  );
}

function appendMessage(text: vscode.MarkdownString, message: Message): void {
  const { id, properties, body } = describe(message, LIMITS);
  const heading = dotted(formatDestination(message.destination), id);
  text.appendMarkdown(`**Last message**${message.timestamp > 0 ? `, ${formatTime(message.timestamp)}` : ''}\n`);
  text.appendCodeblock(lines(oneLine(heading), ...properties.map(describeField)), 'text');
  const content = textOf(body);
  text.appendCodeblock(content, syntaxOf(content) ?? 'text');
}

const describeField = ({ name, text }: FieldView): string => oneLine(`${cutTo(name, 60)} = ${text}`);

function textOf(body: BodyView): string {
  switch (body.kind) {
    case 'none':
      return oneLine(body.note);
    case 'fields':
      return lines(...body.fields.map(describeField), body.cut && '…');
    case 'object':
      return 'A serialized Java object';
    case 'text':
      return readable(body.text) + (body.cut ? '…' : '');
    case 'bytes':
      return body.text === undefined
        ? lines(body.hex, body.hexCut && '…')
        : readable(body.text) + (body.cut ? '…' : '');
  }
}
