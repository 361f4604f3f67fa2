import type { VNode } from 'preact';
import type { TimelineEvent } from '../../../jms/debugging';
import { formatTime } from '../../protocol/format';
import { clientLane, destinationLane, type Lane } from '../../protocol/lanes';
import { withShortIds } from '../../protocol/names';
import { visible } from '../../protocol/visible-text';
import { classes, Icon } from '../shared/controls';
import { LOOKS } from './kinds';

export const timeOf = ({ time }: TimelineEvent): string => formatTime(time).slice(11);
export const sentenceOf = ({ text }: TimelineEvent): string => visible(withShortIds(text));

/** What follows the semicolon of an arrival would be the same on row after row. The history has it. */
function headlineOf(event: TimelineEvent): string {
  const sentence = sentenceOf(event);
  return event.kind === 'sent' || event.kind === 'committed' ? sentence.split('; ')[0]! : sentence;
}

export function labelOf({ preview, messageId }: Pick<TimelineEvent, 'preview' | 'messageId'>): string {
  return visible(preview?.replace(/\s+/g, ' ').trim() || withShortIds(messageId ?? ''));
}

export function EventCells({ event, lanes }: { event: TimelineEvent; lanes: Lane[] }): VNode {
  const { icon, tone } = LOOKS[event.kind];
  return (
    <>
      <div class="cell event-time" role="gridcell">
        {timeOf(event)}
      </div>
      <Track event={event} lanes={lanes} />
      <div class="cell" role="gridcell" title={event.messageId ?? undefined}>
        <span class={classes('ellipsis', !event.preview && 'muted')}>{labelOf(event)}</span>
      </div>
      <div class={`cell event-text tone-${tone}`} role="gridcell" title={event.text}>
        <Icon name={icon} />
        <span class="ellipsis">{headlineOf(event)}</span>
      </div>
    </>
  );
}

/** An arrow between the lanes of the event's client and its destination, or a dot on the one it has. */
function Track({ event, lanes }: { event: TimelineEvent; lanes: Lane[] }): VNode {
  const { kind, clientId, destination, transactionId } = event;
  const { tone, to } = LOOKS[kind];
  const ends = [clientId !== null && clientLane(clientId), destination && destinationLane(destination)].filter(
    (lane) => !!lane,
  );
  if (to === 'client') ends.reverse();
  const [from, end = from] = ends.map(({ key }) => {
    const index = lanes.findIndex((lane) => lane.key === key);
    return (100 * ((index < 0 ? lanes.length - 1 : index) + 0.5)) / lanes.length;
  });
  // What a transaction sends has not arrived until the commit.
  const tentative = kind === 'connection' || (kind === 'sent' && transactionId !== null);
  return (
    <div class={`track tone-${tone}`} role="gridcell" aria-label={ends.map(({ label }) => label).join(' to ')}>
      {from !== undefined && end !== undefined && (
        <>
          {from !== end && (
            <span
              class={classes('arrow', end < from && 'leftwards', tentative && 'tentative')}
              style={{ left: `${Math.min(from, end)}%`, width: `${Math.abs(end - from)}%` }}
            />
          )}
          <span class="dot" style={{ left: `${from}%` }} />
        </>
      )}
    </div>
  );
}
