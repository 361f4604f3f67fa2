import type { BacklogId } from '../jms/broker-state';
import { formatDestination } from '../jms/destination';

const LONGEST_QUOTE = 400;

/** Cuts a text that a client chose, such as a selector or an exception, since it can be of any length. */
export function shorten(text: string): string {
  // Copied, since a slice of a string keeps all of it alive.
  return text.length > LONGEST_QUOTE ? `${[...text.slice(0, LONGEST_QUOTE)].join('')}…` : text;
}

export function nameOf(backlog: BacklogId): string {
  switch (backlog.kind) {
    case 'queue':
      return formatDestination(backlog.destination);
    case 'durable':
      return `the durable subscription "${backlog.name}" of ${backlog.clientId}`;
    case 'subscriber':
      return `the subscription of ${backlog.consumerId}`;
    case 'transaction':
      return `transaction ${backlog.id}`;
    case 'scheduled':
      return 'the scheduler';
  }
}

/** The Java client's cause quotes its whole redelivery policy, which buries the application's own exception. */
export function plainCause(cause: string): string {
  if (cause.includes('Message Expired')) return 'its time to live ran out';
  const limit = /Delivery\[(\d+)\] exceeds redelivery policy limit/i.exec(cause);
  if (!limit) return `its consumer rejected it (${shorten(cause)})`;
  const thrown = /, cause: ?(?!null$)(.+)$/s.exec(cause)?.[1];
  return `its consumer gave up after delivery ${limit[1]}${thrown ? ` (${shorten(thrown)})` : ''}`;
}
