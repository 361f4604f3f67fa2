import './detail.css';
import type { VNode } from 'preact';
import type { Hop } from '../../../jms/flows';
import type { CodeQuestion } from '../../protocol/message';
import { Button } from '../shared/controls';
import { request } from '../shared/host';

/** For any page whose host calls `handleMessages`. */
export function GoToCodeButton(question: CodeQuestion): VNode {
  const sends = question.role === 'sends';
  return (
    <Button
      label={sends ? 'Go to Sender' : 'Go to Listener'}
      look="quiet"
      icon={sends ? 'arrow-up' : 'arrow-down'}
      onClick={() => void request('goToCode', question)}
    />
  );
}

/** Go to Sender and Go to Listener for a hop of a flow. */
export function CodeButtons({ connectionId, hop }: { connectionId: string; hop: Hop }): VNode {
  const { destination, place, messageId: id, sender, consumer, subscription } = hop;
  const message = place ? ({ kind: 'listed', connectionId, id, ...place } as const) : undefined;
  const common = { connectionId, destination, message, subscription: subscription ?? undefined };
  return (
    <div class="bar-group code-buttons">
      <GoToCodeButton {...common} role="sends" applicationName={sender ?? undefined} />
      <GoToCodeButton {...common} role="listens" applicationName={consumer ?? undefined} listener={hop.listener} />
    </div>
  );
}
