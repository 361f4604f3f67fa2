import { mount } from '../shared/mount';
import './editor.css';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Draft } from '../../protocol/draft';
import type { MessageRef } from '../../protocol/message';
import type { EditorState } from '../../protocol/requests';
import type { ConnectionView, Report } from '../../protocol/status';
import { Detail } from '../message/detail';
import { Button, Notice, Select, TaskLine } from '../shared/controls';
import { request, useAnswer, useLatest, useSavedState } from '../shared/host';
import { chosenSession, SESSION_ENDED } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { useControlKeys, useFirstFocus } from '../shared/keyboard';
import { Labelled } from '../shared/text-box';
import { BodyEditor } from './body';
import { FileButtons } from './file-buttons';
import { DESTINATIONS, HeaderField, Headers } from './headers';
import { HeldBar } from './held-bar';
import { Rows } from './rows';
import { SendBar } from './send-bar';
import { useQueuedAction } from './use-queued-action';
import { useUndo } from './use-undo';

const CHECK_DELAY_MS = 250;

function Editor(): VNode | null {
  const [state, update] = useSavedState<EditorState>();
  const { connectionId, sessionId, draft, original, heldId } = state;
  useLayoutEffect(() => void request('stateChanged', state), [state]);
  const task = useTask();
  const connections = useLatest('connections');
  const connection = connections?.find(({ id }) => id === connectionId);
  const [refusals, setRefusals] = useState(0);
  const [reply, setReply] = useState<MessageRef>();
  const checked = useAnswer('check', state, [state, refusals], CHECK_DELAY_MS);
  const known = useAnswer('destinations', { connectionId }, [connectionId, connection?.problem]).value;
  useFirstFocus(connections !== undefined, draft.destination ? 'textarea' : 'input[list]');
  useEffect(() => document.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [refusals]);

  const [refused, setRefused] = useState<typeof checked.value>();
  // Until the background check has caught up, the errors from a refused send are the latest.
  const { errors: found, whyNotCarry } = (checked.pending && refused) || checked.value || {};
  useEffect(() => setRefused(undefined), [checked.value]);
  const errors = { ...found };
  // A new draft is not wrong for having no destination yet.
  if (refusals === 0 && draft.destination === '') delete errors.destination;
  const whyNotSend = whyNotUse(connection, sessionId) ?? whyNotCarry;

  const ifValid = (
    progress: string,
    work: (signal: AbortSignal, whyNotCarry: string | undefined) => Promise<Report | null>,
    checking: EditorState = state,
  ): void =>
    task.run(progress, async (signal) => {
      const result = await request('check', checking);
      signal.throwIfAborted();
      const count = Object.keys(result.errors).length;
      if (count === 0) return work(signal, result.whyNotCarry);
      setRefused(result);
      setRefusals(refusals + 1);
      return {
        level: 'error',
        text: `Correct the ${count === 1 ? 'field that is' : `${count} fields that are`} marked.`,
      };
    });
  // The page's view of the session and of what the protocol can carry lags behind, so the host decides on those.
  const send = (sent: Draft): void => {
    const whyNot = connection?.whyNot.send;
    if (whyNot) return task.say({ level: 'warning', text: whyNot });
    const sending = { ...state, draft: sent };
    ifValid(
      `Sending to ${connection?.name ?? 'the broker'}…`,
      async (signal, loss) => (loss ? { level: 'warning', text: loss } : request('send', sending, signal)),
      sending,
    );
  };
  const sendRequest = (): void =>
    ifValid(`Waiting for a reply on ${connection?.name}…`, async (signal) => {
      setReply(undefined);
      const exchange = await request('sendRequest', state, signal);
      setReply(exchange.reply);
      return exchange.report;
    });
  const save = (asNew: boolean): void =>
    ifValid('Saving…', async () => {
      const file = await request('saveFile', { state, asNew });
      if (file) update({ file });
      return file && { level: 'info', text: `Saved ${file.name}.` };
    });
  const replaceHeld = (release: boolean): void =>
    ifValid('Applying…', () => request('replaceHeld', { draft, release }));
  const { change, undo, redo } = useUndo(draft, (changed) => update({ draft: changed, edited: true }));
  const queued = useQueuedAction({ send, save: () => save(false), release: () => replaceHeld(true) });
  useControlKeys(
    {
      Enter: () => queued.run(heldId ? 'release' : 'send', draft),
      s: () => queued.run('save', draft),
      z: undo,
      y: redo,
      'Shift+z': redo,
    },
    ['z', 'y', 'Shift+z'],
  );
  if (!connections) return null;

  const sendOutsideSession = (chosen: string): void => {
    // A queued send was meant for the earlier choice, so it is cancelled.
    queued.cancel();
    update({ connectionId: chosen, sessionId: null });
  };
  const fields = { draft, errors, onChange: change };
  const choices = connections.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <main class="page">
      <div class="editor-form">
        {heldId && (
          <p class="muted ellipsis">
            {original?.id} is held at a breakpoint in {draft.destination}.
          </p>
        )}
        {original && !heldId && <p class="muted ellipsis">A copy of {original.id}. The original stays where it is.</p>}
        <div class="address" hidden={Boolean(heldId)}>
          <Labelled label="Connection">
            {(id) => (
              <Select
                id={id}
                label="Connection"
                value={connectionId}
                choices={connection ? choices : [...choices, { value: connectionId, label: 'Removed connection' }]}
                onChange={sendOutsideSession}
              />
            )}
          </Labelled>
          <HeaderField
            {...fields}
            field="destination"
            label="Destination"
            placeholder="queue://orders or topic://prices"
          />
          <FileButtons state={state} onSave={save} />
          <datalist id={DESTINATIONS}>
            {known?.map((name) => (
              <option value={name} />
            ))}
          </datalist>
        </div>
        <BodyEditor {...fields} />
        <Headers {...fields} />
        <section aria-label="Properties">
          <div class="bar-group section-title">
            <h2>Properties</h2>
          </div>
          <Rows
            list="properties"
            rows={draft.properties}
            errors={errors}
            onChange={(properties) => change({ properties })}
          />
        </section>
      </div>
      {reply && (
        <div class="reply">
          <Detail message={reply}>
            <span class="badge">Reply</span>
            <Button label="Close Reply" look="icon" icon="close" onClick={() => setReply(undefined)} />
          </Detail>
        </div>
      )}
      <footer class="footer">
        {whyNotSend && <Notice level="warning">{whyNotSend}</Notice>}
        {queued.notice && <Notice level="info">{queued.notice}</Notice>}
        <TaskLine onCancel={queued.cancel} />
        {heldId && <HeldBar onApply={replaceHeld} />}
        {connection && !heldId && (
          <SendBar
            state={state}
            connection={connection}
            whyNotSend={whyNotSend}
            copiesError={errors.copies}
            onSend={() => queued.run('send', draft)}
            onRequest={sendRequest}
            onCopies={(copies) => change({ copies })}
            onSession={(id) => (id === null ? sendOutsideSession(connectionId) : update({ sessionId: id }))}
          />
        )}
      </footer>
    </main>
  );
}

function whyNotUse(connection: ConnectionView | undefined, sessionId: string | null): string | undefined {
  if (!connection) return 'This connection has been removed. Choose another.';
  return connection.whyNot.send ?? (chosenSession(connection, sessionId) === 'ended' ? SESSION_ENDED : undefined);
}

mount(Editor);
