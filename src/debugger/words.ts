import type { Failure } from '../jms/broker-events';
import type { BacklogId } from '../jms/broker-state';
import { formatDestination } from '../jms/destination';
import { condenseFailureCause, parseFailureCause } from '../jms/failure-cause';
import { type DurableId, NOT_DURABLE } from '../jms/overview';
import { counted, cutTo } from '../jms/wording';

const LONGEST_QUOTE = 400;

/** Cuts a text that a client chose, such as a selector or an exception, since it can be of any length. */
export function shorten(text: string): string {
  return cutTo(text, LONGEST_QUOTE + 1);
}

export function timesOf(count: number): string {
  return count === 2 ? 'twice' : counted(count, 'time');
}

function subscriptionName({ clientId, name }: DurableId): string {
  const owner = clientId && ` of ${clientId}`;
  if (name.endsWith(NOT_DURABLE)) return `the shared subscription "${name.slice(0, -NOT_DURABLE.length)}"${owner}`;
  return `the durable subscription "${name}"${owner}`;
}

export function nameOf(backlog: BacklogId): string {
  switch (backlog.kind) {
    case 'queue':
      return formatDestination(backlog.destination);
    case 'durable':
      return subscriptionName(backlog);
    case 'subscriber':
      return `the subscription of ${backlog.consumerId}`;
    case 'transaction':
      return `transaction ${backlog.id}`;
    case 'scheduled':
      return 'the scheduler';
  }
}

/** Why a message became a dead letter. `unexplained`: it reached its redelivery limit, and no exception was sent. */
export function failureOf(cause: string): 'expired' | 'discarded' | 'nack' | 'thrown' | 'unexplained' {
  if (cause.startsWith('java.lang.Throwable: Message Expired')) return 'expired';
  if (/^java\.lang\.Throwable: (Subscription discard|TopicSubDiscard)/.test(cause)) return 'discarded';
  if (cause.startsWith('java.lang.Throwable: NACK')) return 'nack';
  const { deliveries, exception } = parseFailureCause(cause);
  return deliveries !== undefined && exception === undefined ? 'unexplained' : 'thrown';
}

/** The Java client's cause quotes its whole redelivery policy, which buries the application's own exception. */
export function plainCause(cause: string): string {
  const failure = failureOf(cause);
  if (failure === 'expired') return 'its time to live ran out';
  if (failure === 'discarded') return 'its subscriber had too many pending messages';
  if (failure === 'nack') return 'its consumer sent NACK';
  const { deliveries, exception } = parseFailureCause(cause);
  if (deliveries === undefined) return `its consumer rejected it (${shorten(condenseFailureCause(cause))})`;
  return `its consumer gave up after delivery ${deliveries} (${exception ? shorten(exception) : 'cause:null, since the client sent no exception'})`;
}

/** Why a message left its backlog and, if a rule of a configuration was at work, what that rule did. */
export function explainFailure({ outcome, cause, explanation }: Failure): string {
  if (explanation === undefined) return plainCause(cause);
  return outcome === 'discarded' ? `it ${explanation}` : `${plainCause(cause)}; it ${explanation}`;
}
