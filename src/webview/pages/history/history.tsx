import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { MessageHistory, TimelineEvent } from '../../../jms/debugging';
import { type Previews, withShortIds } from '../../protocol/names';
import { type EventRow, eventRowsOf, previewsOf, type TimelineRows } from '../../protocol/timeline-rows';
import { visible } from '../../protocol/visible-text';
import { FollowButton } from '../message/follow-button';
import { Button, classes, Icon, Notice } from '../shared/controls';
import { request } from '../shared/host';
import { timeOf } from './event-row';
import { EVENT_STYLES } from './kinds';
import { Stack } from './stack';

interface HistoryProps {
  /** Given where the message can be followed, which an experiment's cannot. */
  connectionId?: string;
  /** Undefined for an event that is about no one message. */
  messageId: string | undefined;
  history: MessageHistory | undefined;
  problem?: string;
  timeline: TimelineRows;
  selected: EventRow | undefined;
  onClose(): void;
}

/** One message's history in plain words, or else the selected event in full. */
export function History(props: HistoryProps): VNode {
  const { connectionId, messageId, history, problem, timeline, selected, onClose } = props;
  const previews = useMemo(() => previewsOf(eventRowsOf(timeline.rows)), [timeline]);
  const seen = eventRowsOf(timeline.rows).filter(({ event }) => event.messageId === messageId);
  // A broker has no events from before its last start, but the page may still have them.
  const earlier = seen.filter(({ run }) => run !== timeline.place?.run).map(({ event }) => event);
  const known = history?.steps.filter((step) => !earlier.some((event) => isSame(event, step))) ?? [];
  const steps = messageId === undefined ? (selected ? [selected.event] : []) : [...earlier, ...known];
  const preview = previews.get(messageId ?? null) ?? steps.find((step) => step.preview)?.preview;
  // The state that the broker reported before it restarted is out of date.
  const now = earlier.length > 0 && known.length === 0 ? 'The broker has restarted since.' : history?.now;

  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(
    () => list.current?.querySelector('.current')?.scrollIntoView({ block: 'nearest' }),
    [selected, steps.length],
  );
  return (
    <section class="history" aria-label="History">
      <div class="bar history-title">
        <h2>{messageId === undefined ? 'Event' : 'History'}</h2>
        {messageId !== undefined && (
          <>
            {preview && <strong class="ellipsis">{visible(preview)}</strong>}
            <span class="code muted ellipsis" title={messageId}>
              {visible(messageId)}
            </span>
            <Button
              label="Copy Message ID"
              look="icon"
              icon="copy"
              onClick={() => void request('copyText', { text: messageId })}
            />
          </>
        )}
        <span class="spacer" />
        {messageId !== undefined && connectionId !== undefined && <FollowButton {...{ connectionId, messageId }} />}
        <Button label="Close History" look="icon" icon="close" onClick={onClose} />
      </div>
      <div class="history-body" tabIndex={0}>
        {problem && <Notice level="warning">{problem}</Notice>}
        {history?.incomplete && earlier.length === 0 && <p class="muted">{history.incomplete}</p>}
        <ol ref={list}>
          {steps.map((step) => (
            <Step step={step} previews={previews} current={selected !== undefined && isSame(step, selected.event)} />
          ))}
        </ol>
      </div>
      {messageId !== undefined && now && <p class="history-now">{visible(withShortIds(now, previews))}</p>}
    </section>
  );
}

const isSame = (a: TimelineEvent, b: TimelineEvent): boolean => a.sequence === b.sequence && a.time === b.time;

function Step({ step, previews, current }: { step: TimelineEvent; previews: Previews; current: boolean }): VNode {
  const { icon, tone } = EVENT_STYLES[step.kind];
  const sentence = visible(withShortIds(step.text, previews));
  const names = [step.application?.name, step.destination?.name];
  const unnamed = names.filter((name) => name && !sentence.includes(name));
  return (
    <li class={classes(`tone-${tone}`, current && 'current')} title={step.text}>
      <span class="event-time">{timeOf(step)}</span>
      <Icon name={icon} />
      <span>
        {sentence.replace(/^./, (first) => first.toUpperCase())}
        <span class="muted history-names">{visible(unnamed.join(' · '))}</span>
        {step.exception && <Stack exception={step.exception} open={current} />}
      </span>
    </li>
  );
}
