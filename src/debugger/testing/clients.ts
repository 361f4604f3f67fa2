import type { ConnectionInfo, ConsumerInfo, ConsumerSnapshot } from '../../jms/broker-state';
import { pause } from '../../jms/clock';
import type { MessageId } from '../../jms/message';
import type { DebuggedBroker } from '../ports';
import type { Acknowledgements } from '../waiting/acknowledgements';
import { isCore, mayAcknowledgeLazily } from '../waiting/rules';

/** A client that takes longer to answer is paused in a debugger, or has turned its inactivity monitor off. */
const ROUND_TRIP_MS = 500;
/** Artemis's client cannot be asked, and writes a send that it does not wait for from another thread. */
const ASYNCHRONOUS_WRITE_MS = 20;
/** How long a consumer may be silent before it is asked for its acknowledgements. The time doubles with each asking. */
const SILENCE_MS = { knownToBeLazy: 5, unknown: 500 };

interface Silence {
  /** The consumer's totals when the silence began. */
  dispatched: number;
  acknowledged: number;
  askAt: number;
  nextWaitMs: number;
  /** `asked`: the marker is on its way. `flushed`: the consumer was told to send its acknowledgements. */
  phase: 'waiting' | 'asked' | 'flushed';
}

/** Gets out of clients what they have done and the broker has not yet heard of. */
export class Clients {
  private readonly broker: DebuggedBroker;
  private readonly acknowledgements: Acknowledgements;
  private readonly roundTrips = new WeakMap<ConnectionInfo, { givenUpAt: number; answered: boolean }>();
  private readonly silences = new WeakMap<ConsumerInfo, Silence>();
  private readonly lazy = new WeakSet<ConsumerInfo>();

  constructor(broker: DebuggedBroker, acknowledgements: Acknowledgements) {
    this.broker = broker;
    this.acknowledgements = acknowledgements;
  }

  /** Resolves once the broker has handled what its clients had written, such as asynchronous sends. */
  async drain(): Promise<void> {
    const { inspect, admin, clock } = this.broker;
    const asked = inspect.connections().flatMap(({ info }) => {
      const probe = admin.forTests.probeOf(info);
      if (!probe) return [];
      const earlier = this.roundTrips.get(info);
      if (earlier && !earlier.answered && clock.now() >= earlier.givenUpAt) return [];
      const trip = { givenUpAt: clock.now() + ROUND_TRIP_MS, answered: false };
      this.roundTrips.set(info, trip);
      probe.roundTrip(() => (trip.answered = true));
      return { info, trip };
    });
    const isAwaited = ({ info, trip }: (typeof asked)[number]): boolean =>
      !trip.answered && clock.now() < trip.givenUpAt && inspect.connection(info.connectionId)?.info === info;
    // The first pause also lets the broker read the sockets of clients that cannot be asked.
    const hasCoreClient = inspect.connections().some(({ info }) => isCore({ connection: info }));
    await pause(clock, hasCoreClient ? ASYNCHRONOUS_WRITE_MS : 1);
    while (asked.some(isAwaited)) await pause(clock, 1);
  }

  /**
   * Call it again and again for a consumer that holds messages. With DUPS_OK_ACKNOWLEDGE or `optimizeAcknowledge`, it
   * may have finished with them long ago, and would never say so by itself.
   */
  collectAcknowledgements(consumer: ConsumerSnapshot): void {
    const { inspect, admin, clock } = this.broker;
    const { info, dispatched, acknowledged, prefetch } = consumer;
    const probe = admin.forTests.probeOf(info.connection);
    if (!probe || info.connection.own || prefetch === 0 || !mayAcknowledgeLazily(info)) return;
    const silence = this.silenceOf(consumer);
    const acknowledgesEach = acknowledged > 0 && this.acknowledgements.largestBatch(info) === 1;
    if (silence.phase === 'asked' || clock.now() < silence.askAt) return;
    if (!this.isLazy(info)) {
      // A transacted session begins a transaction with its first message, and is not lazy.
      if (acknowledgesEach || inspect.transactions().some(({ connection }) => connection === info.connection)) return;
    }
    if (this.acknowledgements.pendingRedelivery(info)) return;

    silence.phase = 'asked';
    const held = (): MessageId[] => admin.forTests.idsHeldBy(info);
    probe.afterListener(info, held, () => {
      silence.askAt = clock.now() + (silence.nextWaitMs *= 2);
      // A later message may be in the listener by now, and a flush would acknowledge it before its time.
      const isSafe =
        inspect.consumer(info)?.dispatched === dispatched && !this.acknowledgements.pendingRedelivery(info);
      silence.phase = isSafe ? 'flushed' : 'waiting';
      if (isSafe) probe.flushAcknowledgements(info.id, prefetch);
    });
  }

  private isLazy(info: ConsumerInfo): boolean {
    return info.optimizedAcknowledge === true || this.lazy.has(info);
  }

  private silenceOf({ info, dispatched, acknowledged }: ConsumerSnapshot): Silence {
    const known = this.silences.get(info);
    if (known?.phase === 'asked' || (known?.dispatched === dispatched && known.acknowledged === acknowledged)) {
      return known;
    }
    if (known?.phase === 'flushed' && acknowledged > known.acknowledged) this.lazy.add(info);
    const nextWaitMs = SILENCE_MS[this.isLazy(info) ? 'knownToBeLazy' : 'unknown'];
    const askAt = this.broker.clock.now() + nextWaitMs;
    const silence: Silence = { dispatched, acknowledged, askAt, nextWaitMs, phase: 'waiting' };
    this.silences.set(info, silence);
    return silence;
  }
}
