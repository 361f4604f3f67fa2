import { type Destination, isComposite, isTopic, matchesWildcard, membersOf } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { withProperties } from '../../jms/properties';
import { string } from '../../jms/values';
import type { Backlog } from './backlog';
import { findDestination, subscriptionsOf } from './destinations';
import type { Broker, DestinationState } from './model';
import { firstDue, JOB_ID, requestedSchedule } from './schedule';

/** One message arriving at one destination. */
export interface Placement {
  readonly message: Message;
  /** Undefined for the scheduler, for most advisory topics, and for a temporary destination that has gone. */
  readonly state: DestinationState | undefined;
  readonly backlogs: Backlog[];
  /** When a scheduled message is due. */
  readonly due?: number;
}

/** Where a message goes, as things stand. Changes nothing. */
export function route(broker: Broker, message: Message, now: number): Placement[] {
  const schedule = requestedSchedule(message);
  if (schedule) {
    const job = withProperties({ ...message, transactionId: null }, { [JOB_ID]: string(formatMessageId(message.id)) });
    return [scheduledPlacement(broker, job, firstDue(schedule, now))];
  }
  if (!isComposite(message.destination)) return routeToOne(broker, message);
  return membersOf(message.destination).flatMap((member) => routeToOne(broker, redirect(message, member)));
}

export function scheduledPlacement(broker: Broker, job: Message, due: number): Placement {
  return { message: job, state: undefined, backlogs: [broker.scheduled], due };
}

function routeToOne(broker: Broker, message: Message): Placement[] {
  const { destination } = message;
  const state = findDestination(broker, destination);
  if (!isTopic(destination)) return [{ message, state, backlogs: state?.backlog ? [state.backlog] : [] }];

  const backlogs: Backlog[] = [];
  for (const { noLocal, connectionId, selector, backlog } of subscriptionsOf(broker, destination, state)) {
    if (noLocal && connectionId === message.id.producerId.connectionId) continue;
    if (!selector || selector.matches(message)) backlogs.push(backlog);
  }
  const placements: Placement[] = [{ message, state, backlogs }];
  if (destination.name.startsWith('VirtualTopic.')) {
    for (const [queue, feeder] of broker.virtualQueues) {
      if (!matchesWildcard(feeder, destination)) continue;
      placements.push({ message: redirect(message, queue.destination), state: queue, backlogs: [queue.backlog!] });
    }
  }
  return placements;
}

export function redirect(message: Message, destination: Destination): Message {
  return { ...message, destination, originalDestination: message.destination };
}
