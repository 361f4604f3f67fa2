import { formatDestination, isTemporary } from '../../../jms/destination';
import { formatMessageId } from '../../../jms/message';
import { send } from '../../../operations/sessions';
import { counted } from '../../../operations/wording';
import { formatCount } from '../../protocol/format';
import type { EditorRequests, EditorState } from '../../protocol/requests';
import type { Page } from '../page';
import { connectionOf, type Services, sessionOf } from '../services';
import { compose, type Composed } from './compose';

export function hostEditor(page: Page, { connections, sessions, messages }: Services): void {
  const composeState = async ({ draft, original }: EditorState): Promise<ReturnType<typeof compose>> =>
    compose(draft, original && (await messages.findKept(original.keptId)));

  const composeValid = async (state: EditorState): Promise<Composed> => {
    const { errors, composed } = await composeState(state);
    if (!composed) throw new Error(Object.values(errors).join(' '));
    return composed;
  };

  page.handle<EditorRequests>({
    async check(state) {
      const { errors, composed } = await composeState(state);
      if (composed) page.setTitle(`Send to ${composed.message.destination.name}`);
      const messaging = connections.get(state.connectionId)?.messaging;
      return { errors, whyNotCarry: composed && messaging?.whyNotCarry(composed.message) };
    },

    async destinations({ connectionId }, signal) {
      const { management } = connectionOf(connections, connectionId);
      if (management.whyNot('destinations')) return [];
      const { destinations = [] } = await management.overview({ signal });
      const lasting = destinations.map(({ destination }) => destination).filter((each) => !isTemporary(each));
      return lasting.map(formatDestination).sort();
    },

    async send(state, signal) {
      const { message, copies, timeToLive } = await composeValid(state);
      const connection = connectionOf(connections, state.connectionId);
      const session = state.sessionId === null ? undefined : sessionOf(sessions, state.sessionId);
      const onProgress = (sent: number): void =>
        page.progress(`Sent ${formatCount(sent)} of ${formatCount(copies)} to ${connection.name}…`);
      const options = { copies, timeToLive, signal, onProgress };
      const { count, last } = await (session ? session.send(message, options) : send(connection, message, options));

      const what = count === 1 && last ? formatMessageId(last.id) : counted(count);
      const where = `${formatDestination(message.destination)} on ${(session?.connection ?? connection).name}`;
      const held = session?.mode === 'transacted' ? ` in ${session.label}. Nobody sees it until you commit` : '';
      if (count < copies) return { level: 'warning', text: `Cancelled after sending ${what} to ${where}${held}.` };
      return { level: 'info', text: `Sent ${what} to ${where}${held}.` };
    },
  });
}
