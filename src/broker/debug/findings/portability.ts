import { formatDestination, membersOf } from '../../../jms/destination';
import { formatMessageId } from '../../../jms/message';
import { isOwn } from '../../core/clients';
import type { Consumer, Delivery } from '../../core/model';
import { shorten } from '../words';
import type { Detector, Suspicion } from './board';
import { type Context, isWanted, onDestination, waitingKeys } from './context';

// What works here and would not on an ActiveMQ with its default settings.

/** ActiveMQ's `maxPageSize`. */
const PAGE = 200;

export function needsScheduler({ board }: Context): Detector {
  return {
    hears: ['scheduled'],
    onEvent(event) {
      // Without a client it is a repeating job, which the broker puts back itself.
      if (event.type !== 'scheduled' || !event.client) return;
      const { destination } = event.message;
      const name = formatDestination(destination);
      const finding: Suspicion = {
        id: `needs-scheduler ${name}`,
        kind: 'needs-scheduler',
        subjects: membersOf(destination).map(onDestination),
        title: 'Scheduled delivery is off on a stock ActiveMQ',
        happened: `${event.client.clientId} scheduled a message for ${name}. That works here, but an ActiveMQ with its default settings ignores the schedule and delivers at once.`,
        change: 'Set schedulerSupport="true" on the broker element of the activemq.xml that you deploy to.',
        messageId: formatMessageId(event.message.id),
      };
      board.remember(finding.kind, finding.id, () => finding);
    },
  };
}

export function deepSelectors({ board }: Context): Detector {
  /** Keys only rise, so the gaps between a consumer's say how many messages it can at most have passed over. */
  const walks = new WeakMap<Consumer, { key: number; passed: number }>();

  return {
    hears: ['dispatched'],
    onEvent(event) {
      if (event.type !== 'dispatched') return;
      const { delivery } = event;
      const { consumer, backlog, key, destination, messageId } = delivery;
      if (!consumer?.selector || consumer.subscription || backlog.size - backlog.held.size < PAGE) return;
      // Move and Retry take their messages by selector, which says nothing about the application.
      if (isOwn(consumer.client)) return;
      const walk = walks.get(consumer) ?? { key: 0, passed: 0 };
      walks.set(consumer, walk);
      walk.passed += Math.max(0, key - walk.key - 1);
      walk.key = key;
      if (walk.passed < PAGE) return;
      const ahead = strandedAhead(delivery);
      walk.passed = ahead % PAGE;
      if (ahead < PAGE) return;

      const name = formatDestination(destination);
      const finding: Suspicion = {
        id: `deep-selector ${name}`,
        kind: 'deep-selector',
        subjects: [onDestination(destination)],
        title: 'Selector would stall on a stock ActiveMQ',
        happened: `The selector ${shorten(consumer.selector.text)} of ${consumer.client.clientId} matched a message on ${name} behind ${PAGE} or more that nobody takes. That works here, but an ActiveMQ with its default settings looks only at the first ${PAGE}, and would not deliver it.`,
        change:
          "Consume or expire the other messages, give each kind a queue of its own, or raise maxPageSize in ActiveMQ's policy for this queue.",
        messageId: formatMessageId(messageId),
      };
      board.remember(finding.kind, finding.id, () => (backlog.size >= PAGE ? finding : undefined));
    },
  };
}

/** How many wait before this message, up to a page. None if another consumer will take the first of them. */
function strandedAhead({ backlog, key: own }: Delivery): number {
  let ahead = 0;
  for (const key of waitingKeys(backlog)) {
    if (key > own || ahead === PAGE) break;
    const first = ahead++ === 0 ? backlog.loadHead(key)?.message : undefined;
    if (first && isWanted(backlog, first)) return 0;
  }
  return ahead;
}
