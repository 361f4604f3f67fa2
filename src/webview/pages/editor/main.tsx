import { mount } from '../shared/mount';
import './editor.css';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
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

const CHECK_DELAY_MS = 250;

function Editor(): VNode | null {
  const [state, update] = useSavedState<EditorState>();
  const { connectionId, sessionId, draft, original, heldId } = state;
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
  // Until the usual check has caught up, a refusal's own errors are the latest.
  const { errors: found, whyNotCarry } = (checked.pending && refused) || checked.value || {};
  useEffect(() => setRefused(undefined), [checked.value]);
  const errors = { ...found };
  // A new draft is not wrong for having no destination yet.
  if (refusals === 0 && draft.destination === '') delete errors.destination;
  const whyNotSend = whyNotUse(connection, sessionId) ?? whyNotCarry;

  const ifValid = (progress: string, work: (signal: AbortSignal) => Promise<Report | null>): void =>
    task.run(progress, async (signal) => {
      const result = await request('check', state);
      const count = Object.keys(result.errors).length;
      if (count === 0) return work(signal);
      setRefused(result);
      setRefusals(refusals + 1);
      return {
        level: 'error',
        text: `Correct the ${count === 1 ? 'field that is' : `${count} fields that are`} marked.`,
      };
    });
  const send = (): void =>
    whyNotSend
      ? task.say({ level: 'warning', text: whyNotSend })
      : ifValid(`Sending to ${connection?.name}…`, (signal) => request('send', state, signal));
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
  useControlKeys({ Enter: heldId ? () => replaceHeld(true) : send, s: () => save(false) });
  if (!connections) return null;

  const change = (changes: Partial<Draft>): void => update((old) => ({ draft: { ...old.draft, ...changes } }));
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
                onChange={(chosen) => update({ connectionId: chosen, sessionId: null })}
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
        <TaskLine />
        {heldId && <HeldBar onApply={replaceHeld} />}
        {connection && !heldId && (
          <SendBar
            state={state}
            connection={connection}
            whyNotSend={whyNotSend}
            copiesError={errors.copies}
            onSend={send}
            onRequest={sendRequest}
            onCopies={(copies) => change({ copies })}
            onSession={(id) => update({ sessionId: id })}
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
