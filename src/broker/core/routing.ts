import { type Destination, isComposite, isTopic, matchesWildcard, membersOf } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { withProperties } from '../../jms/properties';
import { firstDue, JOB_ID, requestedSchedule } from '../../jms/schedule';
import { string } from '../../jms/values';
import { findDestination, subscriptionsOf } from './lookup';
import type { Backlog, BrokerState, DestinationState } from './model';

/** One destination that a message arrives at. It does not keep the message, so a large commit need not keep them all. */
export interface Route {
  /** Undefined for the scheduler, for most advisory topics, and for a temporary destination that has gone. */
  readonly state: DestinationState | undefined;
  readonly backlogs: Backlog[];
  /** Makes the message that arrives here from the one that was sent, if the two differ. */
  readonly copy?: ((sent: Message) => Message) | undefined;
  /** When a scheduled message is due. */
  readonly due?: number;
}

/** Where a message goes at this moment. Changes nothing. */
export function routesOf(broker: BrokerState, message: Message): Route[] {
  const schedule = requestedSchedule(message);
  if (schedule) return [{ ...toScheduler(broker, firstDue(schedule, broker.clock.now())), copy: asJob }];
  if (!isComposite(message.destination)) return routesTo(broker, message, undefined);
  return membersOf(message.destination).flatMap((member) =>
    routesTo(broker, redirect(message, member), redirection(member, undefined)),
  );
}

export function toScheduler(broker: BrokerState, due: number): Route {
  return { state: undefined, backlogs: [broker.scheduled], due };
}

function asJob(sent: Message): Message {
  return withProperties({ ...sent, transactionId: null }, { [JOB_ID]: string(formatMessageId(sent.id)) });
}

function routesTo(broker: BrokerState, message: Message, copy: Route['copy']): Route[] {
  const { destination } = message;
  const state = findDestination(broker, destination);
  if (!isTopic(destination)) return [{ state, backlogs: state?.backlog ? [state.backlog] : [], copy }];

  const backlogs: Backlog[] = [];
  for (const { noLocal, connectionId, selector, backlog } of subscriptionsOf(broker, destination, state)) {
    if (noLocal && connectionId === message.id.producerId.connectionId) continue;
    if (!selector || selector.matches(message)) backlogs.push(backlog);
  }
  const routes: Route[] = [{ state, backlogs, copy }];
  for (const queue of queuesFedBy(broker, state)) {
    routes.push({ state: queue, backlogs: [queue.backlog!], copy: redirection(queue.destination, copy) });
  }
  return routes;
}

export function queuesFedBy(broker: BrokerState, topic: DestinationState | undefined): DestinationState[] {
  if (!topic?.policy.virtual) return [];
  return [...broker.consumerQueues].filter(({ policy }) => matchesWildcard(policy.fedBy!, topic.destination));
}

/** A function of its own, so that the closure cannot keep a message alive. */
function redirection(to: Destination, before: Route['copy']): Route['copy'] {
  return (sent) => redirect(before ? before(sent) : sent, to);
}

export function redirect(message: Message, destination: Destination): Message {
  return { ...message, destination, originalDestination: message.destination };
}
