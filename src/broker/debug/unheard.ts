import { isAdvisory, isTopic, matchesWildcard } from '../../jms/destination';
import { findDestination } from '../core/destinations';
import type { BrokerEvent } from '../core/events';
import type { Broker } from '../core/model';

/** Whether a publication went nowhere: to no subscriber, to no virtual topic's queue, and not into retention. */
export function isUnheard(broker: Broker, { message, backlogs }: BrokerEvent & { type: 'enqueued' }): boolean {
  const { destination } = message;
  if (backlogs.length > 0 || !isTopic(destination) || isAdvisory(destination)) return false;
  if (findDestination(broker, destination)?.retained?.id === message.id) return false;
  for (const feeder of broker.virtualQueues.values()) if (matchesWildcard(feeder, destination)) return false;
  return true;
}
