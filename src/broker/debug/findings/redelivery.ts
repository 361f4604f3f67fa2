import { DEAD_LETTER_QUEUE, formatDestination } from '../../../jms/destination';
import { formatMessageId, type Message } from '../../../jms/message';
import { decodeProperties } from '../../../jms/properties';
import { formatValue } from '../../../jms/values';
import type { Backlog } from '../../core/backlog';
import { findDestination } from '../../core/destinations';
import type { Delivery } from '../../core/model';
import { counted } from '../../../jms/wording';
import { plainCause } from '../words';
import type { Detector, Suspicion } from './board';
import { type Context, firstWaiting, onDestination } from './context';

/** A retry or two is what redelivery is for. */
const LOOPING_AFTER = 3;
const SAMPLE = 20;
const MOST_ORIGINS = 100;

const LOOK_AT_CONSUMER =
  'Look for the exception or rollback in its consumer, and handle or acknowledge a message that can never succeed.';

export function redeliveryLoops({ board }: Context): Detector {
  /** What a client has redelivered by itself, which the broker's own count leaves out. One failure can show both ways. */
  const local = new WeakMap<Delivery, { rollbacks: number; announced: number }>();

  const tally = (delivery: Delivery, sign: 'rollbacks' | 'announced'): void => {
    const signs = local.get(delivery) ?? { rollbacks: 0, announced: 0 };
    local.set(delivery, signs);
    signs[sign]++;
    check(delivery, Math.max(signs.rollbacks, signs.announced));
  };
  const check = ({ backlog, key, destination, messageId, consumer }: Delivery, locally: number): void => {
    const failures = locally + backlog.redeliveries.get(key);
    if (failures < LOOPING_AFTER) return;
    const name = formatDestination(destination);
    const finding: Suspicion = {
      id: `redelivery-loop ${name}`,
      kind: 'redelivery-loop',
      subjects: [onDestination(destination)],
      title: 'Message keeps coming back',
      happened: `${formatMessageId(messageId)} on ${name} has gone unacknowledged at least ${counted(failures, 'time')}, last at ${consumer?.client.clientId}. By default a Java client gives up after 7 deliveries, and a persistent message then goes to the dead-letter queue.`,
      change: LOOK_AT_CONSUMER,
      messageId: formatMessageId(messageId),
    };
    board.remember(finding.kind, finding.id, () => (backlog.loadHead(key) ? finding : undefined));
  };

  return {
    hears: ['rolled-back', 'redelivering', 'given-back'],
    onEvent(event) {
      if (event.type === 'rolled-back') for (const delivery of event.transaction.acks) tally(delivery, 'rollbacks');
      else if (event.type === 'redelivering') for (const delivery of event.deliveries) tally(delivery, 'announced');
      else if (event.type === 'given-back' && event.seen) check(event.delivery, 0);
    },
  };
}

/** Read from the dead letters themselves, so the finding lasts as long as they do, across restarts too. */
export function deadLetters({ broker, board }: Context): Detector {
  const { deadLetterPrefix = '', deadLetterSuffix = '' } = broker.policy;
  const individual = deadLetterPrefix + deadLetterSuffix !== '';
  const isDeadLetterQueue = (name: string): boolean =>
    name === DEAD_LETTER_QUEUE.name ||
    (individual && name.startsWith(deadLetterPrefix) && name.endsWith(deadLetterSuffix));
  /** The key of the latest from each destination, which may lie far behind the sample. */
  const latest = new WeakMap<Backlog, Map<string, number>>();

  const describe = (message: Message, cause: string, fate: string): Suspicion => {
    const origin = message.originalDestination ?? message.destination;
    const expired = cause.includes('Message Expired');
    const messageId = formatMessageId(message.id);
    return {
      id: `dead-letter ${formatDestination(origin)}`,
      kind: 'dead-letter',
      subjects: [...new Set([origin, message.destination])].map(onDestination),
      title: expired ? 'Message expired unconsumed' : 'Consumer gave up on a message',
      happened: `${messageId} from ${formatDestination(origin)} ${fate}: ${plainCause(cause)}.`,
      change: expired ? 'Give it a longer time to live, or have a consumer take it sooner.' : LOOK_AT_CONSUMER,
      messageId,
    };
  };

  return {
    hears: ['dead'],
    onEvent(event) {
      if (event.type !== 'dead') return;
      const { message, movedTo, outcome, cause } = event;
      const backlog = movedTo && findDestination(broker, movedTo)?.backlog;
      if (backlog) {
        const keys = latest.get(backlog) ?? new Map<string, number>();
        if (keys.size >= MOST_ORIGINS) keys.clear();
        latest.set(backlog, keys.set(formatDestination(message.destination), backlog.lastKey));
      } else if (outcome === 'rejected') {
        const finding = describe(
          { ...message, originalDestination: null },
          cause,
          'was dropped, with no dead letter to keep it',
        );
        board.remember(finding.kind, finding.id, () => finding);
      }
    },
    *look() {
      for (const [name, { destination, backlog }] of broker.destinations.queue) {
        if (!backlog?.size || !isDeadLetterQueue(name)) continue;
        const newest = [...(latest.get(backlog)?.values() ?? [])].flatMap(
          (key) => backlog.loadHead(key)?.message ?? [],
        );
        for (const message of [...newest, ...firstWaiting(backlog, SAMPLE)]) {
          const cause = decodeProperties(message).get('dlqDeliveryFailureCause');
          if (cause) yield describe(message, formatValue(cause), `is in ${formatDestination(destination)}`);
        }
      }
    },
  };
}
