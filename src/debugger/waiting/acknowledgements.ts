import type { ConsumerInfo, DeliveryInfo } from '../../jms/broker-state';
import type { DebuggedBroker } from '../ports';

/** A transaction that has been open for this long is at work on a message, not waiting for one. */
const AT_WORK_MS = 1000;

/** Messages that a Java client will deliver again from its own buffer. */
export interface Redelivery {
  first: DeliveryInfo;
  lastPlace: number;
  count: number;
  /** When they last failed. */
  at: number;
  /** The client has gone on to other messages meanwhile, so it uses `nonBlockingRedelivery`. */
  overtaken: boolean;
}

/** What each consumer's acknowledgements have shown of what goes on inside its client. */
export class Acknowledgements {
  private readonly broker: DebuggedBroker;
  private readonly redeliveries = new WeakMap<ConsumerInfo, Redelivery>();
  private readonly batches = new WeakMap<ConsumerInfo, number>();

  constructor(broker: DebuggedBroker) {
    this.broker = broker;
    broker.listeners.add(['redelivering'], ({ deliveries }) => this.onRedelivering(deliveries));
    // The 5.16 client does not announce a message's first redelivery, so the rollback itself must count.
    broker.listeners.add(['rolled-back'], ({ transaction: { connection }, deliveries, cause }) => {
      if (cause !== undefined || connection?.protocol !== 'OpenWire' || connection.own) return;
      for (const each of Map.groupBy(deliveries, ({ consumer }) => consumer).values()) this.onRedelivering(each);
    });
    broker.listeners.add(['removed'], ({ deliveries }) => this.onRemoved(deliveries));
  }

  /** The most messages that the consumer has acknowledged at once. It may hold as many that it has finished with. */
  largestBatch(consumer: ConsumerInfo): number {
    return this.batches.get(consumer) ?? 1;
  }

  /** The redelivery that the consumer owes and, as far as the broker can tell, has not yet made. */
  pendingRedelivery(consumer: ConsumerInfo): Redelivery | undefined {
    const { inspect, clock } = this.broker;
    const redelivery = this.redeliveries.get(consumer);
    if (!redelivery) return undefined;
    if (inspect.dispatchState(redelivery.first)?.inFlight?.delivery !== redelivery.first) {
      this.redeliveries.delete(consumer);
      return undefined;
    }
    // A transacted session begins its next transaction when the application gets a message. A transaction does not
    // name its session, so each other consumer of the connection that holds messages accounts for one.
    const { connection } = consumer;
    const holders = inspect.connection(connection.connectionId)!.consumers.filter((each) => each.unacknowledged > 0);
    const atWork = inspect
      .transactions()
      .filter((each) => each.connection === connection && each.begunAt >= redelivery.at)
      .filter(({ begunAt }) => clock.now() - begunAt > AT_WORK_MS);
    if (atWork.length >= holders.length) return undefined;
    const oldest = holders.find(({ info }) => info === consumer)?.oldest;
    return { ...redelivery, overtaken: redelivery.overtaken || oldest !== redelivery.first };
  }

  private onRedelivering(deliveries: DeliveryInfo[]): void {
    const first = deliveries[0]!;
    const { consumer } = first;
    if (!consumer) return;
    const earlier = this.redeliveries.get(consumer);
    // A client that blocks never goes back to an older message.
    const overtaken = earlier?.first === first ? earlier.overtaken : (earlier?.first.place ?? 0) > first.place;
    const [lastPlace, count, at] = [deliveries.at(-1)!.place, deliveries.length, this.broker.clock.now()];
    this.redeliveries.set(consumer, { first, lastPlace, count, at, overtaken });
  }

  private onRemoved(deliveries: DeliveryInfo[]): void {
    let batch = 0;
    for (let i = 0; i < deliveries.length; i++) {
      const { consumer, place } = deliveries[i]!;
      batch++;
      if (deliveries[i + 1]?.consumer === consumer) continue;
      if (consumer) {
        if (batch > 1 && batch > this.largestBatch(consumer)) this.batches.set(consumer, batch);
        const redelivery = this.redeliveries.get(consumer);
        if (redelivery && place > redelivery.lastPlace) redelivery.overtaken = true;
      }
      batch = 0;
    }
  }
}
