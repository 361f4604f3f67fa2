import type { VNode } from 'preact';
import type { TimelineEvent } from '../../../jms/debugging';
import { formatTime } from '../../../jms/display';
import { applicationLane, destinationLane, type Lane } from '../../protocol/lanes';
import { type Previews, withShortIds } from '../../protocol/names';
import { visible } from '../../protocol/visible-text';
import { classes, Icon } from '../shared/controls';
import { EVENT_STYLES } from './kinds';

export const timeOf = ({ time }: TimelineEvent): string => formatTime(time).slice(11);

/** Shortens the text of common events, whose ending would repeat on every row. The history shows the whole text. */
function headlineOf({ kind, text }: TimelineEvent): string {
  return kind === 'sent' || kind === 'committed' || kind === 'dispatched' ? text.split(/; |, which /)[0]! : text;
}

export function EventCells({
  event,
  lanes,
  previews,
}: {
  event: TimelineEvent;
  lanes: Lane[];
  previews: Previews;
}): VNode {
  const preview = previews.get(event.messageId);
  const { icon, tone } = EVENT_STYLES[event.kind];
  return (
    <>
      <div class="cell event-time" role="gridcell">
        {timeOf(event)}
      </div>
      <Track event={event} lanes={lanes} />
      <div class="cell" role="gridcell" title={event.messageId ?? undefined}>
        <span class={classes('ellipsis', !preview && 'muted')}>
          {visible(preview || withShortIds(event.messageId ?? ''))}
        </span>
      </div>
      <div class={`cell event-text tone-${tone}`} role="gridcell" title={event.text}>
        <Icon name={icon} />
        <span class="ellipsis">{visible(withShortIds(headlineOf(event), previews))}</span>
      </div>
    </>
  );
}

/** An arrow between the lanes of the event's application and its destination, or a dot on the one it has. */
function Track({ event, lanes }: { event: TimelineEvent; lanes: Lane[] }): VNode {
  const { kind, application, destination, transactionId } = event;
  const { tone, to } = EVENT_STYLES[kind];
  const ends = [application && applicationLane(application), destination && destinationLane(destination)].filter(
    (lane) => !!lane,
  );
  if (to === 'client') ends.reverse();
  // An exception happens inside the application.
  if (kind === 'threw') ends.length = 1;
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
