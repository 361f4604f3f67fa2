import { formatDestination, isAdvisory, isTopic } from '../../../jms/destination';
import type { MessageId } from '../../../jms/message';
import type { Backlog } from '../../core/backlog';
import { countAll, countOf, singlesOf } from '../../core/bundles';
import { findDestination } from '../../core/destinations';
import type { BrokerEvent, EventOf } from '../../core/events';
import type { Broker, Consumer, Delivery, DestinationState, Transaction } from '../../core/model';
import { isUnheard } from '../unheard';
import { counted } from '../../../jms/wording';
import { plainCause, shorten } from '../words';
import { type History, KEPT_EVENTS, type Step } from './history';
import * as steps from './steps';

const NAMED_SUBSCRIBERS = 16;
const NOBODY: steps.Audience = { size: 0, owners: [], durable: 0, offline: 0, passedOver: 0 };

/** Writes the broker's events into the history. It runs for every message, so it builds no text for those. */
export class Recorder {
  private readonly broker: Broker;
  private readonly history: History;
  /** A topic's publications mostly reach the same subscribers, and then share one record of them. */
  private readonly audiences = new WeakMap<DestinationState, steps.Audience>();
  /** By id, those to advisories aside. A client has let go of one by the time its messages are cleared. */
  private readonly subscribers = new Map<string, Consumer>();
  /** From a message's removal to the `dead` event that says where it went, in place of its `enqueued`. */
  private burying = false;

  constructor(broker: Broker, history: History) {
    this.broker = broker;
    this.history = history;
  }

  record(event: BrokerEvent): void {
    const { history } = this;
    switch (event.type) {
      case 'enqueued':
        return this.enqueued(event);
      case 'dispatched': {
        const { delivery, redeliveries } = event;
        const step = redeliveries > 0 ? steps.REDISPATCHED : steps.DISPATCHED;
        return this.ofDelivery(step, delivery, undefined, redeliveries + 1, undefined, delivery.since);
      }
      case 'settled':
        return this.settled(event);
      case 'sent': {
        const { client, message, transaction } = event;
        const { destination, id, brokerInTime } = message;
        const place = transaction.sends.owner;
        const time = brokerInTime || undefined;
        return history.add(
          steps.UNCOMMITTED,
          client.clientId,
          destination,
          id,
          transaction.id,
          place,
          0,
          undefined,
          time,
        );
      }
      case 'acknowledged-in-transaction':
        return this.acknowledged(steps.ACKNOWLEDGED_IN_TRANSACTION, event.deliveries, event.transaction);
      case 'committed': {
        const { client, id, sends, acknowledged } = event.transaction;
        return history.add(
          steps.COMMITTED,
          client?.clientId,
          undefined,
          undefined,
          id,
          undefined,
          sends.size,
          acknowledged,
        );
      }
      case 'rolled-back':
        return this.rolledBack(event);
      case 'redelivering':
        for (const delivery of latest(event.deliveries))
          this.ofDelivery(steps.REDELIVERING, delivery, undefined, 0, undefined);
        return;
      case 'given-back':
        return this.ofDelivery(steps.RETURNED, event.delivery, undefined, Number(event.seen), event.cause);
      case 'dead':
        return this.dead(event);
      case 'scheduled':
        return this.ofArrival(steps.SCHEDULED, event, this.broker.scheduled, event.due, undefined);
      case 'dropped':
        return this.ofArrival(steps.DROPPED, event, undefined, 0, event.cause);
      case 'cleared':
        return this.cleared(event);
      default:
        return this.comingsAndGoings(event);
    }
  }

  private ofDelivery<Detail>(
    step: Step<Detail>,
    { consumer, destination, messageId, backlog }: Delivery,
    transaction: Transaction | undefined,
    number: number,
    detail: Detail,
    time?: number,
  ): void {
    if (isAdvisory(destination)) return;
    const clientId = consumer?.client.clientId;
    this.history.add(step, clientId, destination, messageId, transaction?.id, backlog.owner, number, detail, time);
  }

  private ofArrival<Detail>(
    step: Step<Detail>,
    { client, message, transaction }: EventOf<'enqueued' | 'scheduled' | 'dropped'>,
    backlog: Backlog | undefined,
    number: number,
    detail: Detail,
  ): void {
    const { destination, id } = message;
    this.history.add(step, client?.clientId, destination, id, transaction?.id, backlog?.owner, number, detail);
  }

  private enqueued(event: EventOf<'enqueued'>): void {
    const { message, backlogs, transaction } = event;
    if (this.burying || isAdvisory(message.destination)) return;
    const mode = message.persistent ? steps.PERSISTENT : steps.NON_PERSISTENT;
    if (!isTopic(message.destination)) {
      return this.ofArrival(transaction ? steps.COMMITTED_TO_QUEUE : steps.QUEUED, event, backlogs[0], mode, undefined);
    }
    const audience = this.audienceOf(findDestination(this.broker, message.destination), backlogs);
    this.ofArrival(transaction ? steps.COMMITTED_TO_TOPIC : steps.PUBLISHED, event, undefined, mode, audience);
    if (isUnheard(this.broker, event)) this.ofArrival(steps.UNHEARD, event, undefined, 0, audience);
  }

  private audienceOf(state: DestinationState | undefined, backlogs: Backlog[]): steps.Audience {
    if (!state) return NOBODY;
    const last = this.audiences.get(state);
    const size = backlogs.length;
    const passedOver = Math.max(0, state.subscriptions.length - size);
    let durable = 0;
    let offline = 0;
    let same = last?.size === size && last.passedOver === passedOver;
    for (let i = 0; i < size; i++) {
      const backlog = backlogs[i]!;
      if (backlog.durable) durable++;
      if (backlog.readers.length === 0) offline++;
      same &&= i >= NAMED_SUBSCRIBERS || last!.owners[i] === backlog.owner;
    }
    if (same && last?.durable === durable && last.offline === offline) return last;
    const owners = backlogs.slice(0, NAMED_SUBSCRIBERS).map(({ owner }) => owner);
    const audience = { size, owners, durable, offline, passedOver };
    this.audiences.set(state, audience);
    return audience;
  }

  private settled({ deliveries, outcome, transaction }: EventOf<'settled'>): void {
    if (outcome === 'expired' || outcome === 'rejected') {
      this.burying = true;
    } else if (outcome === 'deleted' || outcome === 'moved') {
      const cause = outcome === 'moved' ? 'it was moved by hand, and sent on under a new id' : 'it was deleted';
      for (const delivery of deliveries) this.ofDelivery(steps.DROPPED, delivery, undefined, 0, cause);
    } else if (transaction || deliveries[0]?.backlog === this.broker.scheduled) {
      const step = transaction ? steps.CONSUMED : steps.FELL_DUE;
      const now = this.broker.clock.now();
      for (const delivery of deliveries) this.ofDelivery(step, delivery, transaction, 0, undefined, now);
    } else {
      this.acknowledged(steps.ACKNOWLEDGED, deliveries, undefined);
    }
  }

  private acknowledged(
    step: Step<MessageId | undefined>,
    deliveries: Delivery[],
    transaction: Transaction | undefined,
  ): void {
    const last = deliveries[deliveries.length - 1];
    if (!last) return;
    if (deliveries.length === 1 && !last.bundle) return this.ofDelivery(step, last, transaction, 0, undefined);
    const others = countAll(deliveries) - 1;
    const { key, messageId } = singlesOf(last).at(-1)!;
    const now = this.broker.clock.now();
    for (const delivery of latest(deliveries)) {
      this.ofDelivery(step, delivery, transaction, others, delivery.key === key ? undefined : messageId, now);
    }
  }

  private rolledBack({ transaction, cause }: EventOf<'rolled-back'>): void {
    const { client, id, sends, targets, acks } = transaction;
    const clientId = client?.clientId;
    for (const { destination, count } of targets.values()) {
      this.history.add(steps.SENDS_ROLLED_BACK, clientId, destination, undefined, id, sends.owner, count, cause);
    }
    for (const delivery of latest([...acks]))
      this.ofDelivery(steps.RECEIPT_ROLLED_BACK, delivery, transaction, 0, cause);
    if (targets.size === 0)
      this.history.add(steps.ROLLED_BACK, clientId, undefined, undefined, id, undefined, 0, cause);
  }

  private dead({ delivery, outcome, cause, movedTo }: EventOf<'dead'>): void {
    this.burying = false;
    if (outcome === 'expired') this.ofDelivery(steps.EXPIRED, delivery, undefined, 0, undefined);
    if (movedTo) {
      const detail = { cause: plainCause(cause), to: formatDestination(movedTo) };
      this.ofDelivery(steps.DEAD_LETTERED, delivery, undefined, 0, detail);
      const place = findDestination(this.broker, movedTo)?.backlog?.owner;
      return this.history.add(
        steps.ARRIVED_DEAD,
        undefined,
        movedTo,
        delivery.messageId,
        undefined,
        place,
        0,
        undefined,
      );
    }
    this.ofDelivery(steps.DROPPED, delivery, undefined, 0, `${plainCause(cause)}, and ${whyNoDeadLetter(delivery)}`);
  }

  private cleared({ backlog: { owner }, count, cause }: EventOf<'cleared'>): void {
    const consumer = owner.kind === 'subscriber' ? this.subscribers.get(owner.consumerId) : undefined;
    if (owner.kind === 'subscriber' && !consumer) return;
    const destination = owner.kind === 'queue' ? owner.destination : consumer?.destination;
    const clientId = owner.kind === 'durable' ? owner.clientId : consumer?.client.clientId;
    this.history.add(steps.CLEARED, clientId, destination, undefined, undefined, owner, count, shorten(cause));
  }

  private comingsAndGoings(event: BrokerEvent): void {
    const { history } = this;
    if (event.type === 'connected') {
      const { clientId, link } = event.client;
      history.note('connection', `connected over ${link.protocol} from ${link.address}`, { clientId });
    } else if (event.type === 'disconnected') {
      const words = event.cause ? `lost its connection: ${shorten(event.cause)}` : 'closed its connection';
      history.note('connection', words, { clientId: event.client.clientId });
    } else if (event.type === 'prepared') {
      const { client, id } = event.transaction;
      const words = 'prepared: its work is on disk and waits for the decision to commit or roll back';
      history.note('committed', words, { clientId: client?.clientId, transactionId: id });
    } else if (event.type === 'consumer-opened' || event.type === 'consumer-closed') {
      const { consumer } = event;
      const { client, destination } = consumer;
      if (isAdvisory(destination) || consumer.browser) return;
      const opened = event.type === 'consumer-opened';
      if (opened && consumer.subscription) this.subscribers.set(consumer.id, consumer);
      else this.subscribers.delete(consumer.id);
      history.note('connection', opened ? opening(consumer) : closing(consumer), {
        clientId: client.clientId,
        destination,
      });
    }
  }
}

/** One for each message, leaving out those that the later ones would push out of the history anyway. */
function* latest(deliveries: Delivery[]): Generator<Delivery> {
  let from = deliveries.length;
  for (let count = 0; from > 0 && count < KEPT_EVENTS;) count += countOf(deliveries[--from]!);
  for (const delivery of deliveries.slice(from)) yield* singlesOf(delivery);
}

function whyNoDeadLetter({ persistent, backlog }: Delivery): string {
  if (!persistent) return 'a non-persistent message does not go to the dead-letter queue';
  if (backlog.owner.kind === 'queue') return 'it was already in the dead-letter queue';
  return 'a subscription that is not durable has no dead-letter queue';
}

function opening({ subscription, subscriptionName, selector, prefetch }: Consumer): string {
  const selecting = selector ? ` with the selector ${shorten(selector.text)}` : '';
  if (!subscription) return `opened a consumer${selecting}, with a prefetch of ${prefetch}`;
  if (subscriptionName === null) return `subscribed${selecting}; it gets only what is published from now on`;
  const kept = counted(subscription.backlog.size, 'message');
  return `attached to the durable subscription "${subscriptionName}"${selecting}, which had kept ${kept}`;
}

function closing({ subscription, subscriptionName }: Consumer): string {
  if (!subscription) return 'closed a consumer';
  if (subscriptionName === null) return 'stopped subscribing; it was not durable, so nothing is kept for it';
  return `left the durable subscription "${subscriptionName}", which keeps what is published meanwhile`;
}
