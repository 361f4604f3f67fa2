import type { BacklogId, ConsumerInfo, Inspection, MessageRef } from '../../jms/broker-state';
import { formatDestination, membersOf } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { shorten } from '../words';
import type { Candidate, Detector } from './findings';
import { type Context, onDestination, isCoreClient } from './context';

// What works here and would not on an ActiveMQ with its default settings. A configuration file says what the
// real broker does, so with one these are silent.

/** ActiveMQ's `maxPageSize`. */
const PAGE = 200;
/** A look at what waits ahead reads the store, and many consumers on one queue would each ask for it all the time. */
const LOOKS_A_SECOND = 20;

export function needsScheduler({ findings, features, nameOf }: Context): Detector {
  if (features.file !== undefined) return {};
  return {
    on: {
      scheduled(event) {
        // Without a connection it is a repeating job, which the broker puts back itself.
        if (!event.connection || isCoreClient(event.connection)) return;
        const { connection } = event;
        const { destination } = event.message;
        const messageId = formatMessageId(event.message.id);
        const name = formatDestination(destination);
        const id = `needs-scheduler ${name}`;
        findings.remember('needs-scheduler', id, () => ({
          id,
          kind: 'needs-scheduler',
          subjects: membersOf(destination).map(onDestination),
          title: 'Scheduled delivery is off on a stock ActiveMQ',
          happened: `${nameOf(connection)} scheduled a message for ${name}. This broker has a scheduler, but an ActiveMQ with its default settings ignores the schedule and delivers at once.`,
          change: 'Set schedulerSupport="true" on the broker element of the activemq.xml that you deploy to.',
          messageId,
          clients: [connection],
        }));
      },
    },
  };
}

export function deepSelectors({ clock, inspect, findings, features, nameOf }: Context): Detector {
  /** Keys only rise, so the gaps between a consumer's say how many messages it can at most have passed over. */
  const gaps = new WeakMap<ConsumerInfo, { key: number; passed: number }>();
  const looks = new WeakMap<BacklogId, { second: number; count: number }>();
  const mayLook = (backlog: BacklogId): boolean => {
    const second = Math.floor(clock.now() / 1000);
    if (looks.get(backlog)?.second !== second) looks.set(backlog, { second, count: 0 });
    return looks.get(backlog)!.count++ < LOOKS_A_SECOND;
  };

  if (features.file !== undefined) return {};
  return {
    on: {
      dispatched({ delivery }) {
        const { consumer, backlog, key, destination, messageId } = delivery;
        if (!consumer?.selector || backlog.kind !== 'queue' || isCoreClient(consumer.connection)) return;
        // Move and Retry take their messages by selector, which says nothing about the application.
        if (consumer.connection.own) return;
        const gap = gaps.get(consumer) ?? { key: 0, passed: 0 };
        gaps.set(consumer, gap);
        gap.passed += Math.max(0, key - gap.key - 1);
        gap.key = key;
        if (gap.passed < PAGE || !mayLook(backlog)) return;
        const ahead = unwantedAhead(inspect, delivery);
        gap.passed = ahead % PAGE;
        if (ahead < PAGE) return;

        const name = formatDestination(destination);
        const finding: Candidate = {
          id: `deep-selector ${name}`,
          kind: 'deep-selector',
          subjects: [onDestination(destination)],
          clients: [consumer.connection],
          title: 'Selector would stall on a stock ActiveMQ',
          happened: `The selector ${shorten(consumer.selector)} of ${nameOf(consumer.connection)} matched a message on ${name} behind ${PAGE} or more that nobody takes. That works here, but an ActiveMQ with its default settings looks only at the first ${PAGE}, and would not deliver it.`,
          change:
            "Consume or expire the other messages, give each kind a queue of its own, or raise maxPageSize in ActiveMQ's policy for this queue.",
          messageId: formatMessageId(messageId),
        };
        findings.remember(finding.kind, finding.id, () =>
          (inspect.backlog(backlog)?.size ?? 0) >= PAGE ? finding : undefined,
        );
      },
    },
  };
}

/** How many messages wait before this one, up to a page. None if another consumer will take the first of them. */
function unwantedAhead(inspect: Inspection, { backlog, key: own }: MessageRef): number {
  const { size, inFlight } = inspect.backlog(backlog)!;
  if (size - inFlight < PAGE) return 0;
  let ahead = 0;
  for (const { key, head } of inspect.waiting(backlog)) {
    if (key > own || ahead === PAGE) break;
    if (ahead++ === 0 && inspect.isWanted(backlog, head)) return 0;
  }
  return ahead;
}
