import { randomUUID } from 'node:crypto';
import { toFields } from '../../../files';
import { formatDestination, isTemporary } from '../../../jms/destination';
import { formatMessageId, type Message } from '../../../jms/message';
import { describeDestinations } from '../../../operations/import';
import { request } from '../../../operations/request';
import { send } from '../../../operations/sessions';
import { counted, formatNumber } from '../../../jms/wording';
import type { DraftFile, EditorRequests, EditorState } from '../../protocol/requests';
import { handleMessages } from '../message/requests';
import type { Page } from '../page';
import { connectionOf, type Services, sessionOf } from '../services';
import { afterClose } from './closing';
import { compose, type Composed } from './compose';
import { folderOf, saveMessageFile } from './message-file';
import { isUnsaved } from './unsaved-drafts';

export function hostEditor(page: Page, services: Services, initial: EditorState): void {
  const { connections, sessions, messages, prompts, drafts } = services;
  const replies = messages.keeper({ onDisk: false });
  page.own({ dispose: replies.release });

  const originalOf = async ({ original }: EditorState): Promise<Message | undefined> =>
    original && messages.findKept(original.keptId);
  const composeState = async (state: EditorState): ReturnType<typeof compose> =>
    compose(state.draft, { original: await originalOf(state), folder: folderOf(state.file) });
  const composeValid = async (state: EditorState): Promise<Composed> => {
    const { errors, composed } = await composeState(state);
    if (!composed) throw new Error(Object.values(errors).join(' '));
    return composed;
  };

  const save = async (state: EditorState, asNew: boolean): Promise<DraftFile | null> => {
    const { draft } = state;
    await composeValid(state);
    const original = draft.body.type === 'original' ? await originalOf(state) : undefined;
    const body = original && toFields(original).body;
    return saveMessageFile({ draft, file: asNew ? undefined : state.file, body }, prompts);
  };

  let latest = initial;
  const draftId = initial.draftId ?? randomUUID();
  const track = (state: EditorState): void => {
    latest = state;
    if (state.file) page.setTitle(state.file.name + (isUnsaved(state) ? ' ●' : ''));
    // A held message stays at its breakpoint, and a draft of it could not be applied once it has been released.
    if (!state.heldId) drafts.update(draftId, state);
  };
  track(initial);
  page.onDidClose(() => {
    if (latest.heldId) return;
    prompts.catching(() => afterClose(draftId, latest, services, async () => (await save(latest, false)) !== null));
  });

  handleMessages(page, services);
  page.handle<EditorRequests>({
    stateChanged: track,

    async check(state) {
      const { errors, composed } = await composeState(state);
      const { file, heldId, connectionId } = state;
      if (composed && !file && !heldId) page.setTitle(`Send to ${composed.message.destination.name}`);
      return {
        errors,
        whyNotCarry: composed && connections.get(connectionId)?.messaging.whyNotCarry(composed.message),
      };
    },

    async destinations({ connectionId }, signal) {
      const { management } = connectionOf(connections, connectionId);
      if (management.whyNot('destinations')) return [];
      const { destinations = [] } = await management.overview({ signal });
      const lasting = destinations.map(({ destination }) => destination).filter((each) => !isTemporary(each));
      return lasting.map(formatDestination).sort();
    },

    async send(state, signal) {
      const { message, copy, copies, timeToLive } = await composeValid(state);
      // With a placeholder in the destination, the copies go to different ones.
      const destinations = new Set([formatDestination(message.destination)]);
      const next = (index: number): Message => {
        const made = copy(index);
        destinations.add(formatDestination(made.destination));
        return made;
      };
      const session = state.sessionId === null ? undefined : sessionOf(sessions, state.sessionId);
      const connection = session?.connection ?? connectionOf(connections, state.connectionId);
      const onProgress = (sent: number): void =>
        page.progress(`Sent ${formatNumber(sent)} of ${formatNumber(copies)} to ${connection.name}…`);
      const options = { copies, timeToLive, signal, onProgress };
      const { count, last } = await (session ? session.send(next, options) : send(connection, next, options));

      if (count === 0) return { level: 'info', text: 'Cancelled. Nothing was sent.' };
      const where = `${describeDestinations({ destinations: [...destinations] })} on ${connection.name}`;
      const held = session?.mode === 'transacted' ? ` in ${session.label}. Nobody sees it until you commit` : '';
      const sent = `${counted(count)} to ${where}${held}.`;
      if (count < copies) return { level: 'warning', text: `Cancelled after sending ${sent}` };
      const knowsId = count === 1 && last && !connection.messaging.whyNot('learnSentId');
      return { level: 'info', text: `Sent ${sent}`, details: knowsId ? [formatMessageId(last.id)] : [] };
    },

    async sendRequest(state, signal) {
      const { message, timeToLive } = await composeValid(state);
      const { connectionId } = state;
      const connection = connectionOf(connections, connectionId);
      const { reply, elapsedMs } = await request(connection, message, { timeToLive, signal });
      const where = `${formatDestination(message.destination)} on ${connection.name}`;
      const time = elapsedMs < 1000 ? `${Math.round(elapsedMs)} ms` : `${(elapsedMs / 1000).toFixed(1)} s`;
      if (!reply) {
        const end = signal.aborted ? `Stopped waiting for a reply after ${time}.` : `No reply came in ${time}.`;
        return { report: { level: 'warning', text: `Sent the request to ${where}. ${end}` } };
      }
      return {
        report: { level: 'info', text: `Sent the request to ${where}. The reply came in ${time}.` },
        reply: { kind: 'kept', connectionId, id: replies.keep(reply) },
      };
    },

    openFile: ({ connectionId }) => services.openFile({ connectionId }),

    async saveFile({ state, asNew }) {
      const file = await save(state, asNew);
      // The tab may close before the page has taken in this answer.
      if (file && page.isOpen) track({ ...latest, file });
      return file;
    },
  });
}
