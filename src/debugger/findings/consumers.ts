import type { BacklogSnapshot, ConsumerInfo, ConsumerSnapshot, Inspection } from '../../jms/broker-state';
import { type Destination, formatDestination } from '../../jms/destination';
import { formatMessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { consumesMessages, type Context, onConsumer, PATIENCE_MS } from './context';
import type { Candidate, Detector } from './findings';

/** A consumer that held messages this long and passed none on has waited in a `receive(1000)` without being started. */
const UNSTARTED_MS = 900;
const STARVED_MS = 5000;

/** Reports only a consumer that has never acknowledged anything, since any other may just be slow. */
export function neverAcknowledges({ inspect, clock, findings }: Context): Detector {
  /** Consumers that have rolled back, rejected or let expire a message, which shows that they are running. */
  const running = new WeakSet<ConsumerInfo>();
  const requeued = new WeakMap<ConsumerInfo, { since: number; from: Destination; count: number; seen: boolean }>();
  const isSuspect = ({ info, acknowledged }: ConsumerSnapshot): boolean =>
    acknowledged === 0 && consumesMessages(info) && !running.has(info) && !info.connection.own;

  const onClosed = (consumer: ConsumerSnapshot): void => {
    const { info } = consumer;
    const held = requeued.get(info);
    if (!held || held.seen || !isSuspect(consumer)) return;
    if (clock.now() - held.since < UNSTARTED_MS || findings.debuggedSince(held.since)) return;
    const name = formatDestination(info.destination);
    const dequeued = (): number | undefined => inspect.destination(held.from)?.counters.dequeued;
    const before = dequeued();
    const finding: Candidate = {
      id: `never-acknowledges ${name}`,
      kind: 'never-acknowledges',
      subjects: onConsumer(inspect, info),
      title: 'Consumer left without receiving',
      happened: `A consumer of ${info.connection.clientId} held ${counted(held.count, 'message')} from ${name}, and closed without having passed any to the application.`,
      change: 'Call connection.start(): until then receive() returns nothing and no listener is called.',
    };
    findings.remember(finding.kind, finding.id, () => (dequeued() === before ? finding : undefined));
  };

  return {
    events: ['requeued', 'consumer-closed', 'redelivering', 'rolled-back', 'undeliverable'],
    onEvent(event) {
      if (event.type === 'requeued' && event.delivery.consumer) {
        const { consumer, since, destination } = event.delivery;
        const held = requeued.get(consumer) ?? { since, from: destination, count: 0, seen: false };
        requeued.set(consumer, { ...held, count: held.count + 1, seen: held.seen || event.seen });
      } else if (event.type === 'consumer-closed') {
        onClosed(event.consumer);
      } else if (event.type === 'redelivering' || event.type === 'rolled-back') {
        for (const { consumer } of event.deliveries) if (consumer) running.add(consumer);
      } else if (event.type === 'undeliverable' && event.delivery.consumer) {
        running.add(event.delivery.consumer);
      }
    },
    *look({ consumers }) {
      for (const consumer of consumers) {
        const { info, oldest, unacknowledged } = consumer;
        if (!oldest || !isSuspect(consumer)) continue;
        yield {
          id: `never-acknowledges ${info.id}`,
          kind: 'never-acknowledges',
          subjects: onConsumer(inspect, info),
          title: 'Consumer never acknowledges',
          happened: `A consumer of ${info.connection.clientId} has held messages from ${formatDestination(info.destination)} for more than ${PATIENCE_MS / 1000} s, and none has been dequeued. It holds ${counted(unacknowledged, 'message')}.`,
          change: adviceFor(inspect, consumer),
          messageId: formatMessageId(oldest.messageId),
          patienceMs: PATIENCE_MS,
        };
      }
    },
  };
}

function isInTransaction(inspect: Inspection, { connection }: ConsumerInfo): boolean {
  return inspect.transactions().some((transaction) => transaction.connection === connection);
}

function adviceFor(inspect: Inspection, { info, subscription }: ConsumerSnapshot): string {
  if (isInTransaction(inspect, info))
    return 'Its connection has an open transaction: call session.commit() after receiving.';
  if (info.connection.protocol === 'STOMP') return 'Send an ACK frame for each message, or subscribe with ack:auto.';
  const batching = subscription
    ? ' With DUPS_OK_ACKNOWLEDGE this is expected: a subscriber then acknowledges in large batches.'
    : '';
  return `If it receives nothing, call connection.start(). With CLIENT_ACKNOWLEDGE, call message.acknowledge().${batching}`;
}

export function unacknowledgedLimit({ inspect }: Context): Detector {
  const adviceFor = (info: ConsumerInfo): string => {
    const stomp = info.connection.protocol === 'STOMP';
    if (isInTransaction(inspect, info)) return stomp ? 'Send COMMIT more often.' : 'Call session.commit() more often.';
    return stomp ? 'Send ACK frames sooner.' : 'Call message.acknowledge() more often, or use a smaller prefetch.';
  };
  return {
    *look({ consumers }) {
      for (const { info, stoppedAtLimit } of consumers) {
        if (stoppedAtLimit === undefined) continue;
        yield {
          id: `unacknowledged-limit ${info.id}`,
          kind: 'unacknowledged-limit',
          subjects: onConsumer(inspect, info),
          title: 'Too many unacknowledged messages',
          happened: `A consumer of ${info.connection.clientId} has ${counted(stoppedAtLimit, 'unacknowledged message')} from ${formatDestination(info.destination)}, which is the broker's limit. It gets no more until it acknowledges some.`,
          change: adviceFor(info),
        };
      }
    },
  };
}

export function prefetchStarvation({ inspect, isStopped }: Context): Detector {
  return {
    *look({ destinations }) {
      for (const { destination, backlog } of destinations) {
        const pair = backlog && !isStopped(backlog.id) ? starvation(inspect, backlog) : undefined;
        if (!pair) continue;
        const { full, idle } = pair;
        const { connection } = full.info;
        const name = formatDestination(destination);
        const smaller =
          connection.protocol === 'STOMP'
            ? 'subscribe with activemq.prefetchSize:1'
            : 'add jms.prefetchPolicy.queuePrefetch=1 to the broker URL';
        yield {
          id: `prefetch-starvation ${name}`,
          kind: 'prefetch-starvation',
          subjects: onConsumer(inspect, full.info),
          title: 'One consumer starves another',
          happened: `A consumer of ${connection.clientId}, with a prefetch of ${full.prefetch}, holds ${counted(full.unacknowledged, 'message')} from ${name}, while one of ${idle.info.connection.clientId} has had nothing for more than ${STARVED_MS / 1000} s.`,
          change: `Lower the prefetch, so that work goes to whoever is free: ${smaller}.`,
          patienceMs: STARVED_MS,
          progress: `${idle.info.id} ${idle.dispatched}`,
        };
      }
    },
  };
}

/** Finds no pair where exclusive consumers, priorities, groups or selectors leave a consumer idle on purpose. */
function starvation(
  inspect: Inspection,
  backlog: BacklogSnapshot,
): { full: ConsumerSnapshot; idle: ConsumerSnapshot } | undefined {
  if (backlog.inFlight < 2 || backlog.hasGroups) return undefined;
  // Sorted by age, since the broker's own order changes with every dispatch.
  const consumers = inspect
    .consumers(backlog.id)
    .filter(({ info }) => consumesMessages(info))
    .sort((a, b) => a.info.openedAt - b.info.openedAt);
  const [full] = consumers.toSorted((a, b) => b.buffered - a.buffered);
  if (!full || full.buffered < 2 || consumers.some(({ info }) => info.exclusive)) return undefined;
  const idle = consumers.find(
    ({ unacknowledged, prefetch, pulling, info: { selector, priority, connection } }) =>
      unacknowledged === 0 &&
      (prefetch > 0 || pulling) &&
      !connection.own &&
      priority >= full.info.priority &&
      (!selector || selector === full.info.selector),
  );
  return idle && { full, idle };
}
