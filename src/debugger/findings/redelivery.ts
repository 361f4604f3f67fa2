import type { ConsumerInfo, DeliveryInfo } from '../../jms/broker-state';
import { formatDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { BoundedMap } from '../../system/bounded-map';
import { describeFailure } from '../listeners/failures';
import { type Advice, adviceFor } from './advice';
import { type Context, isLostConnection, onDestination, isCoreClient } from './context';
import type { Detector } from './findings';

/** A retry or two is what redelivery is for. */
const LOOPING_AFTER = 3;
const MOST_FOLLOWED = 1000;

/** Why a message came back. `happened` follows the consumer's name. */
const CAUSES = {
  rollback: { happened: 'rolled back', change: (advice: Advice) => advice.afterRollback },
  recover: {
    happened: 'threw from its listener, or recovered its session',
    change: () => 'Look for the exception in its listener, and handle or acknowledge a message that can never succeed.',
  },
  close: { happened: 'closed its consumer without acknowledging it', change: (advice: Advice) => advice.afterClose },
  lost: {
    happened: 'ended or lost its connection while it held the message',
    change: () => 'Find out why the program ends or loses its socket: this message may be what makes it crash.',
  },
};

/** How often one message has failed. */
interface Failures {
  /** In the deliveries before this one. */
  before: number;
  delivery: DeliveryInfo;
  /** What its client has redelivered by itself in this delivery. A rollback may also be announced, so the larger count holds. */
  rollbacks: number;
  announced: number;
  cause?: keyof typeof CAUSES;
}

/** Only the first of the messages that come back together counts, since the others may just have been prefetched. */
export function redeliveryLoops({ inspect, findings, listeners, nameOf }: Context): Detector {
  /** By the message's key. */
  const followed = new BoundedMap<number, Failures>(MOST_FOLLOWED);
  const closed = new WeakSet<ConsumerInfo>();
  const countOf = ({ before, rollbacks, announced }: Failures): number => before + Math.max(1, rollbacks, announced);

  const limitOf = ({ destination, consumer }: DeliveryInfo, limit: number | undefined): string => {
    if (limit === Infinity) return 'Nothing limits how often it is delivered.';
    if (limit !== undefined) return `The broker gives up after ${counted(limit, 'delivery attempt')}.`;
    const policy = inspect.destination(destination)?.policy;
    const source = !isCoreClient(consumer!.connection) && (policy?.redelivery?.source ?? policy?.rejected.source);
    return source
      ? `If its consumer rejects it, ${source} decides what becomes of it.`
      : adviceFor(consumer!.connection).redeliveryLimit;
  };

  const onFailed = (delivery: DeliveryInfo | undefined, cause: keyof typeof CAUSES): void => {
    const connection = delivery?.consumer?.connection;
    if (!delivery || !connection) return;
    const { backlog, key, destination } = delivery;
    let failures = followed.get(key);
    if (failures?.delivery !== delivery)
      failures = { before: failures ? countOf(failures) : 0, delivery, rollbacks: 0, announced: 0 };
    followed.set(key, failures);
    if (cause === 'rollback') failures.rollbacks++;
    if (cause === 'recover') failures.announced++;
    // A rollback is followed by its announcement, or by closing the consumer, and stays the cause.
    failures.cause = failures.rollbacks > 0 ? 'rollback' : (failures.cause ?? cause);
    const count = countOf(failures);
    if (count < LOOPING_AFTER) return;

    const { happened, change } = CAUSES[failures.cause];
    const advice = adviceFor(connection);
    const limit = inspect.consumer(delivery.consumer!)?.maxDeliveries;
    const name = formatDestination(destination);
    const id = `redelivery-loop ${name}`;
    const messageId = formatMessageId(delivery.messageId);
    findings.remember('redelivery-loop', id, () => {
      if (!inspect.peek({ backlog, key })) return undefined;
      const failure = listeners.failureOf(messageId, delivery.consumer!);
      const because = failure ? describeFailure(failure).replace(/\.$/, '') : `${nameOf(connection)} ${happened}`;
      return {
        id,
        kind: 'redelivery-loop',
        subjects: [onDestination(destination)],
        clients: [connection],
        title: 'Message keeps coming back',
        happened: `${messageId} on ${name} has come back at least ${counted(count, 'time')}, last because ${because}. ${limitOf(delivery, limit)}`,
        change: failure
          ? 'Fix what makes the listener throw, or handle a message that can never succeed.'
          : change(advice),
        messageId,
        listener: failure?.method,
        exception: failure?.exception,
      };
    });
  };
  const endOf = (cause: string): keyof typeof CAUSES => (isLostConnection(cause) ? 'lost' : 'close');

  return {
    on: {
      'rolled-back': ({ deliveries, cause }) =>
        onFailed(deliveries[0], cause?.startsWith('its connection') ? endOf(cause) : 'rollback'),
      redelivering: ({ deliveries }) => onFailed(deliveries[0], 'recover'),
      requeued({ seen, delivery, cause }) {
        const { consumer } = delivery;
        if (!seen || !consumer) return;
        // Only closing requeues a consumer's messages all at once.
        if (!inspect.consumer(consumer)) {
          if (closed.has(consumer)) return;
          closed.add(consumer);
          onFailed(delivery, endOf(cause));
        } else if (followed.get(delivery.key)?.delivery !== delivery) {
          onFailed(delivery, 'recover');
        }
      },
    },
  };
}
