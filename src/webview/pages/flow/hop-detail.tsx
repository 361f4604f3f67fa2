import type { VNode } from 'preact';
import { formatDestination } from '../../../jms/destination';
import { formatTime } from '../../../jms/display';
import { describePlace, describeState, describeTimes, type Hop } from '../../../jms/flows';
import { describeListener } from '../../../jms/listeners';
import { withShortIds } from '../../protocol/names';
import { visible } from '../../protocol/visible-text';
import { Stack } from '../history/stack';
import { CodeButtons } from '../message/code-buttons';
import { Detail } from '../message/detail';
import { FollowButton } from '../message/follow-button';
import { Button } from '../shared/controls';
import { request } from '../shared/host';

/** All that is known of one hop, and its message while the broker has that. */
export function HopDetail({ connectionId, hop, onClose }: { connectionId: string; hop: Hop; onClose(): void }): VNode {
  const { link, sender, place, messageId, preview, listener, exception } = hop;
  const facts: [string, string | null][] = [
    ['Sent', `${formatTime(hop.sentAt)}${sender === null ? '' : ` by ${sender}`}`],
    ['Now', [describeState(hop), ...describeTimes(hop)].join(' · ')],
    ['Listener', listener ? describeListener(listener, true) : null],
    [link?.certain ? 'Certain link' : 'Inferred link', link && withShortIds(link.reason)],
    ['Trace id', hop.traceId],
    ['Correlation id', place ? null : hop.correlationId],
    ['Message id', place ? null : messageId],
    ['Body began', place ? null : preview || null],
  ];
  return (
    <aside class="flow-detail" aria-label="Hop">
      <div class="bar detail-title">
        <strong class="ellipsis" title={formatDestination(hop.destination)}>
          {visible(describePlace(hop))}
        </strong>
        <span class="spacer" />
        <CodeButtons connectionId={connectionId} hop={hop} />
        {!place && <FollowButton {...{ connectionId, messageId }} />}
        {!place && (
          <Button
            label="History"
            look="quiet"
            icon="history"
            onClick={() => void request('showHistory', { connectionId, messageId })}
          />
        )}
        <Button label="Close Hop" look="icon" icon="close" onClick={onClose} />
      </div>
      <div class="flow-facts" tabIndex={0}>
        {hop.remarks.map((remark) => (
          <p title={visible(remark)}>{visible(withShortIds(remark))}</p>
        ))}
        <dl>
          {facts.map(([name, value]) => value !== null && [<dt class="muted">{name}</dt>, <dd>{visible(value)}</dd>])}
        </dl>
        {exception && <Stack exception={exception} open />}
        {!place && <p class="muted">The broker no longer has this message.</p>}
      </div>
      {place && <Detail message={{ kind: 'listed', connectionId, id: messageId, ...place }} revision={hop.state} />}
    </aside>
  );
}
