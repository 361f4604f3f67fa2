import type { VNode } from 'preact';
import type { EditorState } from '../../protocol/requests';
import type { ConnectionView } from '../../protocol/status';
import { Button } from '../shared/controls';
import { chosenSession, ConnectButton, SessionBar } from '../shared/session-bar';
import { TextBox } from '../shared/text-box';

interface SendBarProps {
  state: EditorState;
  connection: ConnectionView;
  whyNotSend: string | undefined;
  copiesError: string | undefined;
  onSend(): void;
  onRequest(): void;
  onCopies(copies: string): void;
  onSession(sessionId: string | null): void;
}

/** The button itself names the connection, and the transaction that a send would join. */
export function SendBar(props: SendBarProps): VNode {
  const { state, connection, whyNotSend, copiesError, onSend, onRequest, onCopies, onSession } = props;
  const { sessionId, draft } = state;
  const session = chosenSession(connection, sessionId);
  const transaction = session !== 'ended' && session?.mode === 'transacted' ? session.label : undefined;
  const effect = transaction ? 'Nobody sees it until you commit' : 'Sends at once, outside any transaction';
  const whyNotRequest = transaction
    ? `A request in ${transaction} would not leave until the commit, so no reply could come. Choose No transaction.`
    : draft.copies.trim() !== '1'
      ? 'A request is one message. Set Copies to 1.'
      : undefined;
  return (
    <div class="bar">
      <Button
        label={`Send to ${connection.name}${transaction ? ` in ${transaction}` : ''}`}
        title={`${effect} (Ctrl+Enter)`}
        look="primary"
        icon="send"
        whyNot={whyNotSend}
        onClick={onSend}
      />
      {!transaction && (
        <Button
          label="Request Reply"
          title={`Send to ${connection.name} and wait for a reply, on a temporary queue unless Reply to is set`}
          icon="reply"
          whyNot={whyNotSend ?? whyNotRequest}
          onClick={onRequest}
        />
      )}
      <ConnectButton connection={connection} />
      <label class="copies">
        <span class="muted">Copies</span>
        <TextBox label="Copies" value={draft.copies} error={copiesError} onChange={onCopies} />
      </label>
      <span class="spacer" />
      <SessionBar connection={connection} sessionId={sessionId} onChange={onSession} />
    </div>
  );
}
