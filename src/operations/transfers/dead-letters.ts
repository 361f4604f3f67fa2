import {
  checkSingleDestination,
  type Destination,
  isTemporary,
  queue,
  sameDestination,
  topic,
} from '../../jms/destination';
import type { Message } from '../../jms/message';
import { decodeProperties, withProperties } from '../../jms/properties';

const MARKS_OF_DEATH = /^(dlqDeliveryFailureCause|original(Expiration|DeliveryMode)|_AMQ_ORIG_\w+|_AMQ_ACTUAL_EXPIRY)$/;

/** Where a dead letter came from, if it says. */
export function originOf(message: Message): Destination | undefined {
  if (message.originalDestination) return message.originalDestination;
  const properties = decodeProperties(message);
  const [address, routing] = [properties.get('_AMQ_ORIG_ADDRESS'), properties.get('_AMQ_ORIG_ROUTING_TYPE')];
  if (address?.type !== 'string') return undefined;
  // Artemis numbers multicast 0 and anycast 1.
  return (routing?.type === 'byte' && routing.value === 0 ? topic : queue)(address.value);
}

/** The message as its producer sent it: without a dead letter's marks, and addressed to where that came from. */
export function asFirstSent(message: Message): Message {
  const names = [...decodeProperties(message).keys()];
  const marks = names.filter((name) => MARKS_OF_DEATH.test(name));
  const cleaned = withProperties(message, Object.fromEntries(marks.map((name) => [name, undefined])));
  // A copy made for a virtual topic has an original destination too, and sending there would reach other queues.
  const destination = (marks.length > 0 && originOf(message)) || message.destination;
  // ActiveMQ makes every dead letter persistent, and marks one that was not.
  const persistent = message.persistent && !marks.includes('originalDeliveryMode');
  return { ...cleaned, destination, persistent, originalDestination: null, redeliveries: 0 };
}

/** Throws the reason if the dead letter cannot be retried. */
export function revived(message: Message, deadLetterQueue: Destination): Message {
  const fresh = asFirstSent(message);
  const { destination } = fresh;
  if (sameDestination(destination, deadLetterQueue))
    throw new Error('It does not say where it came from. Move it instead.');
  if (isTemporary(destination)) throw new Error('It came from a temporary destination. Move it instead.');
  checkSingleDestination(destination);
  return fresh;
}
