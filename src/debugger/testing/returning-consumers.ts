import type { BacklogId, ConnectionInfo, ConsumerSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination } from '../../jms/destination';
import { BoundedMap } from '../../system/bounded-map';
import { CUT_BY_DEBUGGER } from '../faults';
import { consumesMessages } from '../findings/context';
import type { DebuggedBroker } from '../ports';

/** How long a consumer that has closed is expected back. docs/commands.md states these. */
const EXPECTED_MS = {
  closed: 1000,
  /** It has come back several times, as that of a container without a cache does after each poll. */
  polling: 3000,
  /** After a failed commit or a lost connection, Spring's containers may take 5 s to open their consumer again. */
  recovering: 7000,
};
const POLLING_AFTER_RETURNS = 3;
/** A consumer that closes this soon after a failure on its connection is taken to be recovering. */
const AFTER_FAILURE_MS = 1000;
const MOST_REMEMBERED = 1000;

/** What a consumer reads. */
export interface Reading {
  destination: Destination;
  selector: string | null;
  /** Set for a durable subscriber. */
  subscription: BacklogId | undefined;
}

interface Absence extends Reading {
  connection: ConnectionInfo | undefined;
  /** 0 once the consumer is back. */
  expectedUntil: number;
  returns: number;
}

/** Consumers that have just closed and may come back, so that the messages that wait for them still count as work. */
export class ReturningConsumers {
  private readonly broker: DebuggedBroker;
  private readonly absences = new BoundedMap<string, Absence>(MOST_REMEMBERED);

  constructor(broker: DebuggedBroker) {
    this.broker = broker;
    const failedAt = new WeakMap<ConnectionInfo, number>();
    broker.listeners.add(['rolled-back', 'refused'], (event) => {
      const connection = event.type === 'refused' ? event.connection : event.transaction.connection;
      const isFailure = event.type === 'refused' || event.deliveries.length > 0;
      if (connection && isFailure) failedAt.set(connection, broker.clock.now());
    });
    broker.listeners.add(['consumer-opened', 'consumer-closed'], ({ type, consumer }) => {
      const reading = readingOf(consumer);
      if (!reading) return;
      const now = broker.clock.now();
      const known = this.absences.get(keyOf(reading));
      if (type === 'consumer-closed') {
        const returns = known?.returns ?? 0;
        const { connection } = consumer.info;
        const hasFailed = now < (failedAt.get(connection) ?? -Infinity) + AFTER_FAILURE_MS;
        const why = hasFailed ? 'recovering' : returns >= POLLING_AFTER_RETURNS ? 'polling' : 'closed';
        const expectedUntil = Math.max(now + EXPECTED_MS[why], known?.expectedUntil ?? 0);
        this.absences.set(keyOf(reading), { ...reading, connection, expectedUntil, returns });
      } else if (known?.expectedUntil) {
        known.returns = now <= known.expectedUntil ? known.returns + 1 : 0;
        known.expectedUntil = 0;
      }
    });
    broker.listeners.add(['disconnected'], ({ connection, cause }) => {
      if (cause === undefined || !(cause === CUT_BY_DEBUGGER || connection.faultTolerant)) return;
      for (const absence of this.expected()) {
        if (absence.connection === connection) absence.expectedUntil = broker.clock.now() + EXPECTED_MS.recovering;
      }
    });
  }

  expected(): Absence[] {
    const now = this.broker.clock.now();
    return [...this.absences.values()].filter(({ expectedUntil }) => now < expectedUntil);
  }

  /** The consumers that the broker after a crash should expect. */
  beforeCrash(): Reading[] {
    const open = this.broker.admin.forTests.consumersNow().flatMap((consumer) => readingOf(consumer) ?? []);
    return [...open, ...this.expected()].map(({ destination, selector, subscription }) => ({
      destination,
      selector,
      subscription,
    }));
  }

  afterCrash(readings: Reading[]): void {
    const expectedUntil = this.broker.clock.now() + EXPECTED_MS.recovering;
    for (const reading of readings) {
      this.absences.set(keyOf(reading), { ...reading, connection: undefined, expectedUntil, returns: 0 });
    }
  }
}

/** Undefined for a consumer that no message would wait for. */
function readingOf({ info, subscription }: ConsumerSnapshot): Reading | undefined {
  if (!consumesMessages(info) || info.connection.own || subscription?.kind === 'subscriber') return undefined;
  return { destination: info.destination, selector: info.selector, subscription };
}

function keyOf({ destination, selector, subscription }: Reading): string {
  return JSON.stringify([formatDestination(destination), selector, subscription]);
}
