import { type Destination, formatDestination, isWildcard } from '../../jms/destination';
import { formatTime } from '../../jms/display';
import type { Message } from '../../jms/message';
import { summarize } from '../../jms/summary';
import type { TestMessage } from '../../project/links/place';
import { type Draft, type DraftRow, EMPTY_BODY, emptyDraft } from '../../webview/protocol/draft';
import type { Context } from '../context';
import { sendOncePerClick } from '../files/double-click';
import { pick } from '../ui/prompts';
import type { WorkspacePlace } from './code-index';
import type { CodeTarget } from './code-of';
import { codeConnection } from './connection';
import { lastMessageOf, selectorOf } from './last-message';
import { pickDestinationOf } from './lens-actions';
import { distinctEnds } from './lens-text';
import { placesFor } from '../../project/links/matching';
import { placesAtCursor } from './positions';

const TITLE = 'Send Test Message';

/** Opens the message editor with a message that the listener can read. Nothing is sent until the user does so. */
export async function sendTestMessage(context: Context, target: CodeTarget): Promise<void> {
  const index = await context.code();
  const places = target.places ?? placesAtCursor(index);
  const [first] = places;
  if (!first) throw new Error('Put the cursor in a listener, or on a line that sends.');
  await sendOncePerClick(context, `test message ${first.file} ${first.line}`, async () => {
    const connection = target.connection ?? codeConnection(context);
    // The editor itself offers to connect, so a message can be written while the broker is down.
    const whyNot = connection.readOnly ? connection.messaging.whyNot('send') : undefined;
    if (whyNot) throw new Error(whyNot);
    const known = distinctEnds(places).length > 0;
    const destination = known ? await pickDestinationOf(connection, places, { title: TITLE, single: true }) : undefined;
    const listener =
      first.role === 'listens' ? first : destination && placesFor(index.places(), 'listens', destination)[0];
    const wanted = listener && (await index.testMessageFor(listener));
    const canAsk = destination && !isWildcard(destination) && connection.state.status === 'connected';
    const last = canAsk ? await lastMessageOf(connection, destination, selectorOf(first)) : undefined;

    const connectionId = connection.id;
    if (last && (wanted?.json === undefined || wanted.bodyType === 'object' || (await prefersLast(last, listener!)))) {
      return context.panels.openEditor({ connectionId, destination, message: last });
    }
    context.panels.openEditor({ connectionId, draft: draftFor(destination, wanted) });
    if (wanted?.bodyType === 'object') {
      context.report.info(
        'This listener takes a serialized Java object, which the editor cannot write. Once your application has sent one, Send opens that.',
      );
    }
  });
}

function prefersLast(last: Message, { parameterType }: WorkspacePlace): Promise<boolean> {
  const choices = [
    { value: false, label: `A new ${parameterType ?? 'message'}`, description: 'JSON with its fields', icon: 'json' },
    {
      value: true,
      label: 'The last real message',
      description: last.timestamp > 0 ? formatTime(last.timestamp) : undefined,
      detail: summarize(last, '').preview,
      icon: 'history',
    },
  ];
  return pick(choices, { title: TITLE, placeholder: 'Start from' });
}

function draftFor(destination: Destination | undefined, wanted: TestMessage | undefined): Draft {
  const { json = '', typeProperty, bodyType } = wanted ?? {};
  const properties: DraftRow[] = typeProperty
    ? [{ name: typeProperty.name, type: 'string', text: typeProperty.value }]
    : [];
  const type = bodyType === 'bytes' || bodyType === 'map' ? bodyType : 'text';
  return {
    ...emptyDraft(destination ? formatDestination(destination) : ''),
    properties,
    body: { ...EMPTY_BODY, type, text: json, bytes: json },
  };
}
