import type { EventHandlers, EventOf, Send } from '../../jms/broker-events';
import type { BacklogId, ConsumerInfo, ConsumerSnapshot, DeliveryInfo } from '../../jms/broker-state';
import type { Clock } from '../../jms/clock';
import { formatDestination, isAdvisory, isTopic } from '../../jms/destination';
import type { MessageId } from '../../jms/message';
import { type BrokerFeatures, DEFAULT_FEATURES } from '../../jms/routing-policy';
import { asksForSchedule } from '../../jms/schedule';
import { NOT_DURABLE } from '../../jms/overview';
import { counted } from '../../jms/wording';
import { isCore } from '../waiting/rules';
import { explainFailure, nameOf, shorten } from '../words';
import type { History, Step } from './history';
import * as steps from './steps';

const NAMED_SUBSCRIBERS = 16;
const NO_RECIPIENTS: steps.Recipients = { size: 0, backlogs: [], durable: 0, offline: 0, passedOver: 0 };

/** Writes the broker's events into the history. For the events that come with every message, it builds no text. */
export class Recorder {
  private readonly clock: Clock;
  private readonly history: History;
  private readonly features: BrokerFeatures;
  /** A topic's publications mostly reach the same subscriptions, and then share one record. The key is its first backlog. */
  private readonly recipients = new WeakMap<BacklogId, steps.Recipients>();
  /** The subscribers that are not durable, so that the history can name one whose backlog is cleared. */
  private readonly subscribers = new WeakMap<BacklogId, ConsumerInfo>();

  constructor(clock: Clock, history: History, features = DEFAULT_FEATURES) {
    this.features = features;
    this.clock = clock;
    this.history = history;
  }

  readonly handlers: EventHandlers = {
    enqueued: (event) => this.enqueued(event),
    dispatched: ({ delivery, redeliveries }) => {
      const step = redeliveries > 0 ? steps.REDISPATCHED : steps.DISPATCHED;
      this.ofDelivery(step, delivery, undefined, redeliveries + 1, undefined, delivery.since);
    },
    removed: (event) => this.removed(event),
    sent: (event) => this.ofSend(steps.UNCOMMITTED, event, event.backlog, 0, undefined, event.message.brokerInTime),
    'acknowledged-in-transaction': ({ deliveries, transactionId }) =>
      this.acknowledged(steps.ACKNOWLEDGED_IN_TRANSACTION, deliveries, transactionId, this.clock.now()),
    committed: ({ transaction: { connection, id, sent, acknowledged } }) =>
      this.history.add(steps.COMMITTED, connection?.clientId, undefined, undefined, id, undefined, sent, acknowledged),
    prepared: ({ transaction: { connection, id } }) => {
      const words = 'prepared: its work is on disk and waits for the decision to commit or roll back';
      this.history.note('committed', words, { clientId: connection?.clientId, transactionId: id });
    },
    'rolled-back': (event) => this.rolledBack(event),
    redelivering: ({ deliveries }) => {
      for (const delivery of deliveries) this.ofDelivery(steps.REDELIVERING, delivery, undefined, 0, undefined);
    },
    requeued: ({ delivery, seen, cause }) => this.ofDelivery(steps.REQUEUED, delivery, undefined, Number(seen), cause),
    undeliverable: (event) => this.undeliverable(event),
    scheduled: (event) => this.ofSend(steps.SCHEDULED, event, event.backlog, event.due, undefined),
    dropped: (event) => this.ofSend(steps.DROPPED, event, undefined, 0, event.cause),
    refused: (event) => this.refused(event),
    cleared: (event) => this.cleared(event),
    connected: ({ connection: { clientId, protocol, address } }) =>
      this.history.note('connection', `connected over ${protocol} from ${address}`, { clientId }),
    disconnected: ({ connection: { clientId }, cause }) => {
      const words = cause ? `lost its connection: ${shorten(cause)}` : 'closed its connection';
      this.history.note('connection', words, { clientId });
    },
    'consumer-opened': ({ consumer }) => this.ofConsumer(consumer, opening),
    'consumer-closed': ({ consumer }) => this.ofConsumer(consumer, closing),
  };

  private ofDelivery<Detail>(
    step: Step<Detail>,
    { consumer, destination, messageId, backlog }: DeliveryInfo,
    transactionId: string | undefined,
    number: number,
    detail: Detail,
    time?: number,
  ): void {
    if (isAdvisory(destination)) return;
    this.history.add(
      step,
      consumer?.connection.clientId,
      destination,
      messageId,
      transactionId,
      backlog,
      number,
      detail,
      time,
    );
  }

  private ofSend<Detail>(
    step: Step<Detail>,
    { connection, message: { destination, id }, transactionId }: Send,
    backlog: BacklogId | undefined,
    number: number,
    detail: Detail,
    time?: number,
  ): void {
    // A virtual topic's copy in a queue can still name the topic as its destination.
    const place = backlog?.kind === 'queue' ? backlog.destination : destination;
    this.history.add(step, connection?.clientId, place, id, transactionId, backlog, number, detail, time);
  }

  private enqueued(event: EventOf<'enqueued'>): void {
    const { message, backlogs, routing, connection } = event;
    if (isAdvisory(message.destination)) return;
    if (routing?.bypassed) this.ofSend(steps.BYPASSED, event, undefined, 0, undefined);
    else this.arrived(event);
    if (routing?.explanation) {
      const isLost = routing.copies === 0 && backlogs.length === 0;
      if (isLost) this.ofSend(steps.DROPPED, event, undefined, 0, `it ${routing.explanation}`);
      else this.ofSend(steps.ROUTED, event, undefined, 0, routing.explanation);
    }
    if (!this.features.schedulerSupport && connection && asksForSchedule(message)) {
      this.ofSend(steps.SCHEDULE_IGNORED, event, undefined, 0, undefined);
    }
  }

  private arrived(event: EventOf<'enqueued'>): void {
    const { message, backlogs, transactionId, time } = event;
    const inQueue = backlogs[0]?.kind === 'queue' || !isTopic(message.destination);
    if (event.origin === 'dead-letter' && inQueue)
      return this.ofSend(steps.STORED_AS_DEAD_LETTER, event, backlogs[0], 0, undefined);
    const ifPersistent = this.features.persistent ? steps.PERSISTENT : steps.UNSTORED;
    const mode = message.persistent ? ifPersistent : steps.NON_PERSISTENT;
    if (inQueue) {
      return this.ofSend(
        transactionId ? steps.COMMITTED_TO_QUEUE : steps.QUEUED,
        event,
        backlogs[0],
        mode,
        undefined,
        time,
      );
    }
    const recipients = this.recipientsOf(event);
    this.ofSend(transactionId ? steps.COMMITTED_TO_TOPIC : steps.PUBLISHED, event, undefined, mode, recipients, time);
    if (event.unheard) this.ofSend(steps.NO_SUBSCRIBER, event, undefined, 0, recipients, time);
  }

  private recipientsOf({ backlogs, offline, passedOver }: EventOf<'enqueued'>): steps.Recipients {
    const size = backlogs.length;
    if (size === 0) return passedOver === 0 ? NO_RECIPIENTS : { ...NO_RECIPIENTS, passedOver };
    const last = this.recipients.get(backlogs[0]!);
    let durable = 0;
    let same = last?.size === size && last.passedOver === passedOver && last.offline === offline;
    for (let i = 0; i < size; i++) {
      const backlog = backlogs[i]!;
      if (backlog.kind === 'durable' && !backlog.name.endsWith(NOT_DURABLE)) durable++;
      same &&= i >= NAMED_SUBSCRIBERS || last!.backlogs[i] === backlogs[i];
    }
    if (same && last?.durable === durable) return last;
    const recipients = { size, backlogs: backlogs.slice(0, NAMED_SUBSCRIBERS), durable, offline, passedOver };
    this.recipients.set(backlogs[0]!, recipients);
    return recipients;
  }

  private removed({ deliveries, outcome, transactionId, time }: EventOf<'removed'>): void {
    if (outcome !== 'acknowledged') {
      const cause = outcome === 'moved' ? 'it was moved by hand, and sent on under a new id' : 'it was deleted';
      for (const delivery of deliveries) this.ofDelivery(steps.DROPPED, delivery, undefined, 0, cause);
    } else if (transactionId || deliveries[0]?.backlog.kind === 'scheduled') {
      const step = transactionId ? steps.CONSUMED : steps.FELL_DUE;
      for (const delivery of deliveries) this.ofDelivery(step, delivery, transactionId, 0, undefined, time);
    } else {
      this.acknowledged(steps.ACKNOWLEDGED, deliveries, undefined, time);
    }
  }

  private acknowledged(
    step: Step<MessageId | undefined>,
    deliveries: DeliveryInfo[],
    transactionId: string | undefined,
    time: number,
  ): void {
    const others = deliveries.length - 1;
    for (let i = 0; i <= others; i++) {
      const named = i === others ? undefined : deliveries[others]!.messageId;
      this.ofDelivery(step, deliveries[i]!, transactionId, others, named, time);
    }
  }

  private rolledBack({ transaction, deliveries, cause }: EventOf<'rolled-back'>): void {
    const { connection, id, backlog, sentTo } = transaction;
    const clientId = connection?.clientId;
    for (const { destination, count } of sentTo) {
      this.history.add(steps.SENDS_ROLLED_BACK, clientId, destination, undefined, id, backlog, count, cause);
    }
    for (const delivery of deliveries) this.ofDelivery(steps.RECEIPT_ROLLED_BACK, delivery, id, 0, cause);
    if (sentTo.length === 0)
      this.history.add(steps.ROLLED_BACK, clientId, undefined, undefined, id, undefined, 0, cause);
  }

  private undeliverable(event: EventOf<'undeliverable'>): void {
    const { delivery, outcome, movedTo } = event;
    if (outcome === 'expired') this.ofDelivery(steps.EXPIRED, delivery, undefined, 0, undefined);
    const cause = explainFailure(event);
    if (event.redeliverAt !== undefined) this.ofDelivery(steps.REDELIVERY_SCHEDULED, delivery, undefined, 0, cause);
    else if (movedTo)
      this.ofDelivery(steps.DEAD_LETTERED, delivery, undefined, 0, { cause, to: formatDestination(movedTo) });
    else
      this.ofDelivery(
        steps.DROPPED,
        delivery,
        undefined,
        0,
        event.explanation ? cause : `${cause}, and ${whyNoDeadLetter(delivery)}`,
      );
  }

  private refused({ connection, destination, messageId, cause }: EventOf<'refused'>): void {
    // A fault has written an entry of its own.
    if (cause.startsWith('A fault armed')) return;
    this.history.add(
      steps.REFUSED,
      connection.clientId,
      destination,
      messageId,
      undefined,
      undefined,
      0,
      shorten(cause),
    );
  }

  private cleared({ backlog, count, cause }: EventOf<'cleared'>): void {
    const consumer = this.subscribers.get(backlog);
    if (backlog.kind === 'subscriber' && !consumer) return;
    const destination = backlog.kind === 'queue' ? backlog.destination : consumer?.destination;
    const clientId = backlog.kind === 'durable' ? backlog.clientId || undefined : consumer?.connection.clientId;
    this.history.add(steps.CLEARED, clientId, destination, undefined, undefined, backlog, count, shorten(cause));
  }

  private ofConsumer(consumer: ConsumerSnapshot, wordsFor: (consumer: ConsumerSnapshot) => string): void {
    const { info, subscription } = consumer;
    const { connection, destination } = info;
    if (info.browser || isAdvisory(destination)) return;
    if (subscription?.kind === 'subscriber') this.subscribers.set(subscription, info);
    this.history.note('connection', wordsFor(consumer), { clientId: connection.clientId, destination });
  }
}

function whyNoDeadLetter({ persistent, backlog }: DeliveryInfo): string {
  if (backlog.kind === 'subscriber') return 'a subscription that is not durable has no dead-letter queue';
  return persistent
    ? 'it was already in the dead-letter queue'
    : 'a non-persistent message does not go to the dead-letter queue';
}

function opening({ info, subscription, prefetch, pending }: ConsumerSnapshot): string {
  const selecting = info.selector ? ` with the selector ${shorten(info.selector)}` : '';
  // Artemis's client counts its window in bytes, and tells it later.
  if (!subscription) return `opened a consumer${selecting}${isCore(info) ? '' : `, with a prefetch of ${prefetch}`}`;
  if (subscription.kind !== 'durable') return `subscribed${selecting}; it gets only what is published from now on`;
  const name = nameOf({ ...subscription, clientId: '' });
  return `attached to ${name}${selecting}, which had kept ${counted(pending, 'message')}`;
}

function closing({ subscription }: ConsumerSnapshot): string {
  if (!subscription) return 'closed a consumer';
  if (subscription.kind !== 'durable') return 'stopped subscribing; it was not durable, so nothing is kept for it';
  const future = subscription.name.endsWith(NOT_DURABLE)
    ? 'ends with its last consumer'
    : 'keeps what is published meanwhile';
  return `left ${nameOf({ ...subscription, clientId: '' })}, which ${future}`;
}
