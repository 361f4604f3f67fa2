import type { BrokerEvent } from '../../jms/broker-events';
import type { BacklogId, DeliveryInfo } from '../../jms/broker-state';
import { type Destination, formatDestination, isAdvisory } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { detached } from '../../jms/pinned-bytes';
import type { OptionalAdvisory, RoutingPolicy } from '../../jms/routing-policy';
import { int, string, type TypedValue } from '../../jms/values';
import type { Broker } from '../core';

/** An advisory about one message. `about` is the destination whose advisory topic gets it. */
export interface MessageAdvisory {
  kind: OptionalAdvisory | 'Expired' | 'MessageDLQd';
  about: Destination;
  /** Without its body, unless the policy includes that. */
  message: Message;
  properties: Record<string, TypedValue>;
}

/** Finds the events that are advised for single messages. Until a policy asks for more, only failures are listened to. */
export function followMessages(broker: Broker, advise: (advisory: MessageAdvisory) => void): void {
  /** The messages that consumers hold, since the event of an acknowledgement has none. A requeue ends each delivery. */
  const held = new WeakMap<DeliveryInfo, Message>();
  const discarded = new WeakMap<BacklogId, number>();
  const policies = new Map<string, RoutingPolicy>();
  let listening = false;

  const placeOf = (backlog: BacklogId | undefined, published: Destination): Destination =>
    backlog?.kind === 'queue' ? backlog.destination : published;
  const subjectOf = (message: Message, policy: RoutingPolicy | undefined): Message =>
    policy?.advisoriesIncludeBody ? message : { ...message, content: null, dataStructure: null };

  const optional = (
    kind: OptionalAdvisory,
    about: Destination,
    message: Message,
    more: MessageAdvisory['properties'] = {},
  ): void => {
    const name = formatDestination(about);
    const policy = policies.get(name);
    if (!policy?.advisories.includes(kind)) return;
    // The misspellings are ActiveMQ's.
    const properties = {
      orignalMessageId: string(formatMessageId(message.id)),
      orignalDestination: string(name),
      ...more,
    };
    advise({ kind, about, message: kind === 'NoConsumer' ? message : subjectOf(message, policy), properties });
  };

  const onEvent = (event: BrokerEvent): void => {
    if (event.type === 'enqueued') {
      const { message, backlogs, origin, routing, offline } = event;
      if (origin === 'replay' || routing?.bypassed) return;
      const about = placeOf(backlogs[0], message.destination);
      optional('MessageDelivered', about, message);
      const hasConsumer = about.kind.endsWith('queue') ? offline === 0 : backlogs.length > 0;
      if (!hasConsumer && !message.persistent) optional('NoConsumer', about, message);
    } else if (event.type === 'dispatched') {
      const { delivery, message } = event;
      const about = placeOf(delivery.backlog, delivery.destination);
      const policy = policies.get(formatDestination(about));
      if (!policy || !delivery.consumer || delivery.consumer.browser) return;
      // As in ActiveMQ, a subscriber that is not durable causes no advisory when it consumes.
      if (policy.advisories.includes('MessageConsumed') && delivery.backlog.kind !== 'subscriber') {
        held.set(delivery, detached(subjectOf(message, policy)));
      }
      optional('MessageDispatched', about, message, { consumerId: string(delivery.consumer.id) });
    } else if (event.type === 'removed' && event.outcome === 'acknowledged') {
      for (const delivery of event.deliveries) {
        const message = held.get(delivery);
        if (message) optional('MessageConsumed', placeOf(delivery.backlog, delivery.destination), message);
      }
    }
  };

  const notePolicy = (destination: Destination): void => {
    const policy = isAdvisory(destination) ? undefined : broker.inspect.destination(destination)?.policy;
    if (!policy || (policy.advisories.length === 0 && !policy.advisoriesIncludeBody)) return;
    policies.set(formatDestination(destination), policy);
    if (!listening) broker.listeners.add<BrokerEvent['type']>(['enqueued', 'dispatched', 'removed'], onEvent);
    listening = true;
  };
  for (const { destination } of broker.inspect.destinations()) notePolicy(destination);

  broker.listeners.add(['destination-added', 'destination-removed', 'undeliverable'], (event) => {
    if (event.type === 'destination-added') notePolicy(event.destination);
    if (event.type === 'destination-removed') policies.delete(formatDestination(event.destination));
    if (event.type !== 'undeliverable') return;
    const {
      delivery: { backlog },
      outcome,
      movedTo,
    } = event;
    const about = placeOf(backlog, event.message.destination);
    const message = subjectOf(event.message, policies.get(formatDestination(about)));
    if (outcome === 'expired') {
      advise({
        kind: 'Expired',
        about,
        message,
        properties: { orignalMessageId: string(formatMessageId(message.id)) },
      });
    } else if (outcome === 'discarded' && backlog.kind === 'subscriber') {
      const count = (discarded.get(backlog) ?? 0) + 1;
      discarded.set(backlog, count);
      optional('MessageDiscarded', about, message, {
        discardedCount: int(count),
        consumerId: string(backlog.consumerId),
      });
    }
    if (movedTo) advise({ kind: 'MessageDLQd', about, message, properties: {} });
    // ActiveMQ counts every way out of a queue as consumption.
    if (backlog.kind === 'queue' || backlog.kind === 'durable') optional('MessageConsumed', about, message);
  });
}
