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
import { chosenSession, ConnectButton, SESSION_ENDED, SessionBar } from '../shared/session-bar';
import { useTask } from '../shared/task';
import { Labelled, TextBox } from '../shared/text-box';
import { BodyEditor } from './body';
import { DESTINATIONS, DraftField, Headers } from './headers';
import { Rows } from './rows';

const CHECK_DELAY_MS = 250;

function Editor(): VNode | null {
  const [state, update] = useSavedState<EditorState>();
  const { connectionId, sessionId, draft, original } = state;
  const task = useTask();
  const connections = useLatest('connections');
  const connection = connections?.find(({ id }) => id === connectionId);
  const [attempts, setAttempts] = useState(0);
  const [reply, setReply] = useState<MessageRef>();
  const checked = useAnswer('check', state, [state, attempts], CHECK_DELAY_MS).value;
  const known = useAnswer('destinations', { connectionId }, [connectionId, connection?.problem]).value;
  useEffect(() => {
    const first = draft.destination ? 'textarea' : `input[list]`;
    const focus = (): void => {
      if (document.activeElement === document.body) document.querySelector<HTMLElement>(first)?.focus();
    };
    // A page that is restored in the background must not take the focus.
    if (document.hasFocus()) focus();
    else window.addEventListener('focus', focus, { once: true });
  }, [connections === undefined]);
  if (!connections) return null;

  const errors = { ...checked?.errors };
  // A new draft is not wrong for having no destination yet.
  if (attempts === 0 && draft.destination === '') delete errors.destination;
  const change = (changes: Partial<Draft>): void => update((old) => ({ draft: { ...old.draft, ...changes } }));
  const fields = { draft, errors, onChange: change };
  const session = connection ? chosenSession(connection, sessionId) : null;
  const transaction = session !== 'ended' && session?.mode === 'transacted' ? session : undefined;
  const whyNotSend = whyNotUse(connection, sessionId) ?? checked?.whyNotCarry;

  const ifValid = (progress: string, work: (signal: AbortSignal) => Promise<Report | null>): void =>
    task.run(progress, async (signal) => {
      const { errors: found } = await request('check', state);
      const count = Object.keys(found).length;
      if (count === 0) return work(signal);
      setAttempts(attempts + 1);
      setTimeout(() => document.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), 2 * CHECK_DELAY_MS);
      return {
        level: 'error',
        text: `Correct the ${count === 1 ? 'field that is' : `${count} fields that are`} marked.`,
      };
    });
  const send = (): void => ifValid(`Sending to ${connection?.name}…`, (signal) => request('send', state, signal));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (whyNotSend) task.say({ level: 'warning', text: whyNotSend });
    else send();
  };

  const choices = connections.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <main class="page" onKeyDown={onKeyDown}>
      <div class="editor-form">
        {original && <p class="muted ellipsis">A copy of {original.description}. The original stays where it is.</p>}
        <div class="address">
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
          <DraftField
            {...fields}
            field="destination"
            label="Destination"
            placeholder="queue://orders or topic://prices"
          />
          <datalist id={DESTINATIONS}>
            {known?.map((name) => (
              <option value={name} />
            ))}
          </datalist>
        </div>
        <BodyEditor
          body={draft.body}
          errors={errors}
          originalNote={original?.bodyNote}
          onChange={(changes) => change({ body: { ...draft.body, ...changes } })}
        />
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
        <div class="bar send-bar">
          <Button
            label={`Send to ${connection?.name ?? 'nowhere'}${transaction ? ` in ${transaction.label}` : ''}`}
            title={`${transaction ? 'Joins the transaction: nobody sees it until you commit' : 'Sends at once, outside any transaction'} (Ctrl+Enter)`}
            look="primary"
            icon="send"
            whyNot={whyNotSend}
            onClick={send}
          />
          {connection && <ConnectButton connection={connection} />}
          <label class="copies">
            <span class="muted">Copies</span>
            <TextBox
              label="Copies"
              value={draft.copies}
              error={errors.copies}
              onChange={(copies) => change({ copies })}
            />
          </label>
          <span class="spacer" />
          {connection && (
            <SessionBar connection={connection} sessionId={sessionId} onChange={(id) => update({ sessionId: id })} />
          )}
        </div>
      </footer>
    </main>
  );
}

function whyNotUse(connection: ConnectionView | undefined, sessionId: string | null): string | undefined {
  if (!connection) return 'This connection has been removed. Choose another.';
  return connection.whyNot.send ?? (chosenSession(connection, sessionId) === 'ended' ? SESSION_ENDED : undefined);
}

mount(Editor);
