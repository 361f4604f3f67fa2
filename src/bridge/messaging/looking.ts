import { type Destination, formatDestination, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';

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
