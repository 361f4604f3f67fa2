import { formatDestination } from '../../../jms/destination';
import { formatMessageId } from '../../../jms/message';
import type { Backlog } from '../../core/backlog';
import { isOwn } from '../../core/clients';
import { allDestinations } from '../../core/destinations';
import type { Broker, Consumer, Delivery } from '../../core/model';
import { counted } from '../../../jms/wording';
import type { Detector, Suspicion } from './board';
import { type Context, isTaker, onConsumer, PATIENCE_MS, takersOf } from './context';

/** A `receive(1000)` that came back empty, though messages lay in the buffer all along. */
const UNSTARTED_MS = 900;
const STARVED_MS = 5000;

/** Only one that has never acknowledged anything: any other may just be slow. */
export function neverAcknowledges({ broker, board }: Context): Detector {
  /** They have rolled back, rejected or let expire, so they are at work. */
  const busy = new WeakSet<Consumer>();
  const givenBack = new WeakMap<Consumer, Pick<Delivery, 'since' | 'counters'> & { count: number; seen: boolean }>();
  const suspect = (consumer: Consumer): boolean =>
    consumer.acknowledged === 0 && !busy.has(consumer) && !isOwn(consumer.client);

  const onClosed = (consumer: Consumer): void => {
    const held = givenBack.get(consumer);
    if (!held || held.seen || !suspect(consumer) || !isTaker(consumer)) return;
    if (broker.clock.now() - held.since < UNSTARTED_MS || board.debuggedSince(held.since)) return;
    const name = formatDestination(consumer.destination);
    const dequeued = held.counters?.dequeued;
    const finding: Suspicion = {
      id: `never-acknowledges ${name}`,
      kind: 'never-acknowledges',
      subjects: onConsumer(broker, consumer),
      title: 'Consumer left without receiving',
      happened: `A consumer of ${consumer.client.clientId} held ${counted(held.count, 'message')} from ${name}, and closed without having passed any to the application.`,
      change: 'Call connection.start(): until then receive() returns nothing and no listener is called.',
    };
    board.remember(finding.kind, finding.id, () => (held.counters?.dequeued === dequeued ? finding : undefined));
  };

  return {
    hears: ['given-back', 'consumer-closed', 'redelivering', 'rolled-back', 'dead'],
    onEvent(event) {
      if (event.type === 'given-back' && event.delivery.consumer) {
        const { consumer, since, counters } = event.delivery;
        const held = givenBack.get(consumer) ?? { since, counters, count: 0, seen: false };
        givenBack.set(consumer, { ...held, count: held.count + 1, seen: held.seen || event.seen });
      } else if (event.type === 'consumer-closed') {
        onClosed(event.consumer);
      } else if (event.type === 'redelivering' || event.type === 'rolled-back') {
        const deliveries = event.type === 'redelivering' ? event.deliveries : event.transaction.acks;
        for (const { consumer } of deliveries) if (consumer) busy.add(consumer);
      } else if (event.type === 'dead' && event.delivery.consumer) {
        busy.add(event.delivery.consumer);
      }
    },
    *look() {
      for (const consumer of takersOf(broker)) {
        const { id, client, destination, deliveries } = consumer;
        const oldest = suspect(consumer) ? deliveries.oldest : undefined;
        if (!oldest) continue;
        yield {
          id: `never-acknowledges ${id}`,
          kind: 'never-acknowledges',
          subjects: onConsumer(broker, consumer),
          title: 'Consumer never acknowledges',
          happened: `A consumer of ${client.clientId} has held messages from ${formatDestination(destination)} for more than ${PATIENCE_MS / 1000} s, and none has been dequeued. It holds ${counted(deliveries.size, 'message')}.`,
          change: adviceFor(broker, consumer),
          messageId: formatMessageId(oldest.messageId),
          patienceMs: PATIENCE_MS,
        };
      }
    },
  };
}

function adviceFor(broker: Broker, { client, subscription }: Consumer): string {
  if ([...broker.transactions.values()].some((transaction) => transaction.client === client)) {
    return 'Its connection has an open transaction: call session.commit() after receiving.';
  }
  if (client.link.protocol === 'STOMP') return 'Send an ACK frame for each message, or subscribe with ack:auto.';
  const batching = subscription
    ? ' With DUPS_OK_ACKNOWLEDGE this is expected: a subscriber then acknowledges in large batches.'
    : '';
  return `If it receives nothing, call connection.start(). With CLIENT_ACKNOWLEDGE, call message.acknowledge().${batching}`;
}

export function prefetchStarvation({ broker, isStopped }: Context): Detector {
  return {
    *look() {
      for (const { destination, backlog } of allDestinations(broker)) {
        const pair = backlog && !isStopped(backlog) ? starvation(backlog) : undefined;
        if (!pair) continue;
        const { hoarder, idle } = pair;
        const name = formatDestination(destination);
        const smaller =
          hoarder.client.link.protocol === 'STOMP'
            ? 'subscribe with activemq.prefetchSize:1'
            : 'add jms.prefetchPolicy.queuePrefetch=1 to the broker URL';
        yield {
          id: `prefetch-starvation ${name}`,
          kind: 'prefetch-starvation',
          subjects: onConsumer(broker, hoarder),
          title: 'One consumer starves another',
          happened: `A consumer of ${hoarder.client.clientId}, with a prefetch of ${hoarder.prefetch}, holds ${counted(hoarder.deliveries.size, 'message')} from ${name}, while one of ${idle.client.clientId} has had nothing for more than ${STARVED_MS / 1000} s.`,
          change: `Lower the prefetch, so that work goes to whoever is free: ${smaller}.`,
          patienceMs: STARVED_MS,
          progress: `${idle.id} ${idle.dispatched}`,
        };
      }
    },
  };
}

/** Exclusive consumers, priorities, groups and selectors leave a consumer idle on purpose. */
function starvation(backlog: Backlog): { hoarder: Consumer; idle: Consumer } | undefined {
  if (backlog.readers.length < 2 || backlog.held.size < 2 || backlog.groups?.size) return undefined;
  // By age, since the order of readers changes with every dispatch.
  const consumers = backlog.readers
    .map(({ consumer }) => consumer)
    .filter(isTaker)
    .sort((a, b) => a.openedAt - b.openedAt);
  const [hoarder] = consumers.toSorted((a, b) => b.buffered - a.buffered);
  if (!hoarder || hoarder.buffered < 2 || consumers.some(({ exclusive }) => exclusive)) return undefined;
  const idle = consumers.find(
    ({ deliveries, prefetch, pull, selector, priority, client }) =>
      deliveries.size === 0 &&
      (prefetch > 0 || pull) &&
      !isOwn(client) &&
      priority >= hoarder.priority &&
      (!selector || selector.text === hoarder.selector?.text),
  );
  return idle && { hoarder, idle };
}
