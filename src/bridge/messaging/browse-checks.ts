import {
  type Destination,
  formatDestination,
  isComposite,
  isTemporary,
  isTopic,
  membersOf,
} from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { ServerInfo } from './messaging';

export function checkBrowsable(destination: Destination): void {
  const topic = membersOf(destination).find(isTopic);
  if (!topic) return;
  throw new JmsError('InvalidDestinationException', `${formatDestination(topic)} keeps no messages to browse.`);
}

export function checkListenable(destination: Destination): void {
  const queue = membersOf(destination).find((member) => !isTopic(member));
  if (!queue) return;
  throw new JmsError('InvalidDestinationException', `Listening to ${formatDestination(queue)} would consume from it.`);
}

/** Classic creates a destination that is subscribed to, but not the members of a list, even a list of one name twice. */
export function listingAvoidsCreation(destination: Destination, { product }: ServerInfo): boolean {
  return product === 'ActiveMQ Classic' && !isTemporary(destination) && !isComposite(destination);
}
