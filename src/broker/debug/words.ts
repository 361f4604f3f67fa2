import { formatDestination } from '../../jms/destination';
import type { BacklogOwner } from '../core/model';

const LONGEST_QUOTE = 400;

/** A client chooses how long its selectors and exceptions are. */
export function shorten(text: string): string {
  // Copied, since a slice of a string keeps all of it alive.
  return text.length > LONGEST_QUOTE ? `${[...text.slice(0, LONGEST_QUOTE)].join('')}…` : text;
}

export function nameOf(owner: BacklogOwner): string {
  switch (owner.kind) {
    case 'queue':
      return formatDestination(owner.destination);
    case 'durable':
      return `the durable subscription "${owner.name}" of ${owner.clientId}`;
    case 'subscriber':
      return `the subscription of ${owner.consumerId}`;
    case 'transaction':
      return `transaction ${owner.id}`;
    case 'scheduler':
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
