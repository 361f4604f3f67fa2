import { setImmediate, setTimeout as delay } from 'node:timers/promises';
import { ADVISORY_PREFIX, type Destination, formatDestination, isAdvisory, topic } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { Overview } from '../../jms/overview';
import { DestinationOp } from '../../wire/openwire/commands';
import { decodeDataStructure } from '../../wire/openwire/messages';
import type { CallOptions } from '../endpoint';
import type { Messaging } from '../messaging/messaging';
import { textOf } from './queries';
import {
  ADD_JOLOKIA,
  BEYOND_QUERIES,
  type OverviewSource,
  type OverviewTopic,
  uncounted,
  UNKNOWN_OVERVIEW,
} from './source';

/** A replay has no end marker, so it counts as over after this much silence. */
const QUIET_MS = 300;
/** The longest wait for a replay, since a broker whose destinations change all the time is never silent. */
const REPLAY_MS = 10_000;
const SILENCE_MEANS_OFF_MS = 2000;

const BETTER = `${ADD_JOLOKIA}, or add <statisticsBrokerPlugin/> to the plugins in its activemq.xml`;

interface Listening {
  stop: AbortController;
  destinations: Map<string, Destination>;
  heard: number;
  failure?: unknown;
}

/** ActiveMQ replays the names of its destinations to a new listener, and then reports changes. It gives no counts. */
export class Advisories implements OverviewSource {
  readonly name = 'advisories';
  private readonly messaging: Messaging;
  private listening: { state: Listening; replayed: Promise<void> } | undefined;
  private whyUnavailable: string | undefined;

  constructor(messaging: Messaging) {
    this.messaging = messaging;
  }

  whyNot(what: OverviewTopic): string | undefined {
    if (what === 'destinations') return this.whyUnavailable;
    return what === 'counts' ? `To see the broker's counts, ${BETTER}.` : BEYOND_QUERIES[what];
  }

  async overview({ signal }: CallOptions): Promise<Overview> {
    if (this.whyUnavailable) return UNKNOWN_OVERVIEW;
    const { state, replayed } = (this.listening ??= this.listen());
    await replayed;
    signal?.throwIfAborted();
    if (state.failure) {
      this.pause();
      if (!/not authori[sz]ed/i.test(messageOf(state.failure))) throw state.failure;
      this.whyUnavailable = `This user may not read the broker's advisory topics. To see its destinations, ${ADD_JOLOKIA}.`;
    }
    if (this.whyUnavailable) return UNKNOWN_OVERVIEW;
    return { ...UNKNOWN_OVERVIEW, destinations: [...state.destinations.values()].map(uncounted) };
  }

  pause(): void {
    this.listening?.state.stop.abort();
    this.listening = undefined;
  }

  private listen(): NonNullable<Advisories['listening']> {
    const state: Listening = { stop: new AbortController(), destinations: new Map(), heard: 0 };
    return { state, replayed: this.replay(state).catch((error: unknown) => void (state.failure ??= error)) };
  }

  private async replay(state: Listening): Promise<void> {
    await Promise.all((['queue', 'topic'] as const).map((kind) => this.subscribe(kind, state)));
    const deadline = Date.now() + REPLAY_MS;
    let heard: number;
    do {
      ({ heard } = state);
      await delay(QUIET_MS, undefined, { signal: state.stop.signal });
      // After a stall of our own, timers run before what has arrived meanwhile is read.
      await setImmediate();
    } while (state.heard > heard && Date.now() < deadline);
    if (state.heard > 0 || state.failure || (await this.advisesAtAll(state.stop.signal))) return;
    this.whyUnavailable = `The broker sends no advisories. To see its destinations, ${BETTER}.`;
    this.pause();
  }

  /** Resolves once the broker has subscribed, and keeps listening afterwards. */
  private subscribe(kind: 'queue' | 'topic', state: Listening): Promise<void> {
    const { promise, resolve: onReady } = Promise.withResolvers<void>();
    const advisories = topic(`${ADVISORY_PREFIX}${kind === 'queue' ? 'Queue' : 'Topic'}`);
    const hear = async (): Promise<void> => {
      for await (const message of this.messaging.listen(advisories, { signal: state.stop.signal, onReady })) {
        state.heard++;
        const change = changeIn(message);
        const destination = change && { kind, name: change.name };
        if (!destination || isAdvisory(destination)) continue;
        if (change.op === DestinationOp.add) state.destinations.set(formatDestination(destination), destination);
        else state.destinations.delete(formatDestination(destination));
      }
    };
    void hear()
      .catch((error: unknown) => (state.failure ??= error))
      .finally(onReady);
    return promise;
  }

  /** Tells an empty broker from one with advisories turned off: the first replays at least our own connection. */
  private async advisesAtAll(stopped: AbortSignal): Promise<boolean> {
    const silence = new AbortController();
    const onReady = (): void => void setTimeout(() => silence.abort(), SILENCE_MEANS_OFF_MS).unref();
    const signal = AbortSignal.any([stopped, silence.signal]);
    const heard = this.messaging.listen(topic(`${ADVISORY_PREFIX}Connection`), { signal, onReady });
    try {
      for await (const message of heard) if (isAdvisory(message.destination)) return true;
    } catch (error) {
      if (!silence.signal.aborted) throw error;
    }
    stopped.throwIfAborted();
    return false;
  }
}

function changeIn(message: Message): { name: string; op: number } | undefined {
  const info = decodeDataStructure(message);
  if (info) return info.command === 'DestinationInfo' ? { name: info.destination.name, op: info.op } : undefined;
  // Over STOMP it is JSON, in which a name like 123 has become a number.
  const asWritten = (_key: string, value: unknown, { source }: { source?: string } = {}): unknown =>
    typeof value === 'string' ? value : (source ?? value);
  const { DestinationInfo: json } = JSON.parse(textOf(message) || '{}', asWritten) as {
    DestinationInfo?: { destination: { string: string }; operationType: string };
  };
  return json && { name: json.destination.string, op: Number(json.operationType) };
}
