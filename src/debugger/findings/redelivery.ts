import type { BacklogId, DeliveryInfo } from '../../jms/broker-state';
import { formatDestination } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { decodeProperties } from '../../jms/properties';
import { formatValue } from '../../jms/values';
import { counted } from '../../jms/wording';
import { plainCause } from '../words';
import type { Candidate, Detector } from './findings';
import { type Context, firstWaiting, onDestination } from './context';

/** A retry or two is what redelivery is for. */
const LOOPING_AFTER = 3;
const SAMPLE = 20;
const MOST_ORIGINS = 100;

const LOOK_AT_CONSUMER =
  'Look for the exception or rollback in its consumer, and handle or acknowledge a message that can never succeed.';

export function redeliveryLoops({ inspect, findings }: Context): Detector {
  /** What a client has redelivered by itself, which the broker's own count leaves out. One failure can show both ways. */
  const local = new WeakMap<DeliveryInfo, { rollbacks: number; announced: number }>();

  const count = (delivery: DeliveryInfo, sign: 'rollbacks' | 'announced'): void => {
    const signs = local.get(delivery) ?? { rollbacks: 0, announced: 0 };
    local.set(delivery, signs);
    signs[sign]++;
    check(delivery, Math.max(signs.rollbacks, signs.announced));
  };
  const check = (
    { backlog, key, destination, messageId, requeues, consumer }: DeliveryInfo,
    failuresNow: number,
  ): void => {
    const failures = requeues + failuresNow;
    if (failures < LOOPING_AFTER) return;
    const name = formatDestination(destination);
    const finding: Candidate = {
      id: `redelivery-loop ${name}`,
      kind: 'redelivery-loop',
      subjects: [onDestination(destination)],
      title: 'Message keeps coming back',
      happened: `${formatMessageId(messageId)} on ${name} has gone unacknowledged at least ${counted(failures, 'time')}, last at ${consumer?.connection.clientId}. By default a Java client gives up after 7 deliveries, and a persistent message then goes to the dead-letter queue.`,
      change: LOOK_AT_CONSUMER,
      messageId: formatMessageId(messageId),
    };
    findings.remember(finding.kind, finding.id, () => (inspect.peek({ backlog, key }) ? finding : undefined));
  };

  return {
    events: ['rolled-back', 'redelivering', 'requeued'],
    onEvent(event) {
      if (event.type === 'rolled-back') for (const delivery of event.deliveries) count(delivery, 'rollbacks');
      else if (event.type === 'redelivering') for (const delivery of event.deliveries) count(delivery, 'announced');
      else if (event.type === 'requeued' && event.seen) check(event.delivery, 1);
    },
  };
}

/** Read from the dead letters themselves, so the finding lasts as long as they do, across restarts too. */
export function deadLetters({ inspect, findings }: Context): Detector {
  /** In each dead-letter queue, the key of the latest dead letter from each destination. It may lie far behind the sample. */
  const latest = new WeakMap<BacklogId, Map<string, number>>();

  const describe = (message: Message, cause: string, outcome: string): Candidate => {
    const origin = message.originalDestination ?? message.destination;
    const expired = cause.includes('Message Expired');
    const messageId = formatMessageId(message.id);
    return {
      id: `dead-letter ${formatDestination(origin)}`,
      kind: 'dead-letter',
      subjects: [...new Set([origin, message.destination])].map(onDestination),
      title: expired ? 'Message expired unconsumed' : 'Consumer gave up on a message',
      happened: `${messageId} from ${formatDestination(origin)} ${outcome}: ${plainCause(cause)}.`,
      change: expired ? 'Give it a longer time to live, or have a consumer take it sooner.' : LOOK_AT_CONSUMER,
      messageId,
    };
  };

  return {
    events: ['enqueued', 'undeliverable'],
    onEvent(event) {
      if (event.type === 'enqueued' && event.origin === 'dead-letter') {
        const keys = latest.get(event.backlogs[0]!) ?? new Map<string, number>();
        if (keys.size >= MOST_ORIGINS) keys.clear();
        latest.set(event.backlogs[0]!, keys.set(formatDestination(event.message.originalDestination!), event.key));
      } else if (event.type === 'undeliverable' && event.outcome === 'rejected' && !event.movedTo) {
        const message = { ...event.message, originalDestination: null };
        const finding = describe(message, event.cause, 'was dropped, with no dead letter to keep it');
        findings.remember(finding.kind, finding.id, () => finding);
      }
    },
    *look({ destinations }) {
      for (const { destination, backlog, takesDeadLetters } of destinations) {
        if (!backlog?.size || !takesDeadLetters) continue;
        const keys = [...(latest.get(backlog.id)?.values() ?? [])];
        const newest = keys.flatMap((key) => inspect.peek({ backlog: backlog.id, key })?.head ?? []);
        for (const message of [...newest, ...firstWaiting(inspect, backlog.id, SAMPLE)]) {
          const cause = decodeProperties(message).get('dlqDeliveryFailureCause');
          if (cause) yield describe(message, formatValue(cause), `is in ${formatDestination(destination)}`);
        }
      }
    },
  };
}
