import './detail.css';
import type { ComponentChildren, VNode } from 'preact';
import type { MessageRef } from '../../protocol/message';
import { visible } from '../../protocol/visible-text';
import { Button, Notice, Placeholder } from '../shared/controls';
import { request, useAnswer } from '../shared/host';
import { useTask } from '../shared/task';
import { BodySection } from './body';
import { GoToCodeButton } from './code-buttons';
import { type FieldActions, Fields } from './fields';
import { FollowButton } from './follow-button';
import { StackTrace } from './stack-trace';

interface DetailProps extends FieldActions {
  message: MessageRef;
  /** Changes when the message has changed, as after a redelivery. */
  revision?: unknown;
  /** The message's status, shown beside its id. */
  children?: ComponentChildren;
}

/** Holding an arrow key in a table should not load every body on the way. */
const SETTLE_MS = 60;

/** One message in full: headers, properties and body. */
export function Detail({ message, revision, children, onClause, onColumn }: DetailProps): VNode {
  const task = useTask();
  const {
    value: view,
    error,
    pending,
  } = useAnswer('describe', { message }, [JSON.stringify(message), revision], SETTLE_MS);
  // The previous message stays visible but inert for a moment, so that moving through a list does not flicker.
  const outdated = pending && !(message.kind === 'listed' && view?.id === message.id);
  if (outdated && !view) return <Placeholder>Loading the message…</Placeholder>;
  if (error) return <Placeholder icon="error">{error}</Placeholder>;
  if (!view) return <Placeholder icon="circle-slash">This message is no longer there.</Placeholder>;

  const { id, caveat, deadLetter, headers, properties, propertiesProblem } = view;
  return (
    <section class="detail" aria-label="Message" aria-busy={outdated} inert={outdated}>
      {outdated && <Placeholder>Loading the message…</Placeholder>}
      <div class="bar detail-title">
        <span class="code ellipsis" title={id}>
          {visible(id)}
        </span>
        <Button
          label="Copy Message ID"
          look="icon"
          icon="copy"
          onClick={() => void request('copyText', { text: id })}
        />
        {children}
        <span class="spacer" />
        {view.hasHistory && message.kind === 'listed' && message.source.kind !== 'recent' && (
          <Button
            label="Why is it waiting?"
            look="quiet"
            icon="question"
            onClick={() => void request('explainWaiting', { message })}
          />
        )}
        {view.hasHistory && (
          <FollowButton
            connectionId={message.connectionId}
            messageId={id}
            stored={message.kind === 'listed' ? { source: message.source, key: message.key } : undefined}
          />
        )}
        {view.hasHistory && (
          <Button
            label="History"
            title="What has happened to this message"
            look="quiet"
            icon="history"
            onClick={() => void request('showHistory', { connectionId: message.connectionId, messageId: id })}
          />
        )}
        {deadLetter && <GoToCodeButton connectionId={message.connectionId} role="listens" message={message} />}
        <Button
          label="Debug This Message"
          title="Put a Java breakpoint on its listener, and deliver it again"
          look="quiet"
          icon="debug-alt"
          onClick={() => task.run('Debug This Message…', (signal) => request('debugMessage', { message }, signal))}
        />
        <Button
          label="Edit and Resend"
          look="quiet"
          icon="edit"
          whyNot={caveat}
          onClick={() => task.run('Opening the editor…', (signal) => request('editAndResend', { message }, signal))}
        />
      </div>
      {deadLetter && (
        <Notice level="warning">
          <strong>Dead letter{deadLetter.from && ` from ${visible(deadLetter.from)}`}.</strong>{' '}
          {visible(deadLetter.cause)}
        </Notice>
      )}
      {deadLetter?.stackTrace && <StackTrace text={deadLetter.stackTrace} />}

      <div class="detail-parts">
        <BodySection message={message} view={view} />
        <div class="detail-fields">
          <h2>Properties</h2>
          {propertiesProblem && <Notice level="warning">{propertiesProblem}</Notice>}
          {properties.length === 0 && !propertiesProblem && <p class="muted">None</p>}
          <Fields label="Properties" fields={properties} onClause={onClause} onColumn={onColumn} />
          {caveat && <p class="muted caveat">{caveat}</p>}
          <h2>Headers</h2>
          <Fields label="Headers" fields={headers} onClause={onClause} />
        </div>
      </div>
    </section>
  );
}
