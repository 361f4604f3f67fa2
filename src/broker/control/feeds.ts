import { publicKey } from '../../jms/public-keys';
import { type Destination, formatDestination } from '../../jms/destination';
import { MessageBuffer } from '../../jms/message-buffer';
import type { Overview } from '../../jms/overview';
import { changesOf } from '../../jms/overview-changes';
import { summarize } from '../../jms/summary';
import { encodeMessage } from '../../wire/openwire/messages';
import type { RecentMessage } from '../services/recent';
import type { ControlNotifications, LogEntry } from './protocol';
import type { ControlParts, Handlers } from './handlers';

const PUSH_EVERY_MS = 250;
const TRAFFIC_PER_PUSH = 200;

/** Resolves once the notification is written, which a frozen window can delay indefinitely. */
export type Notify = <Name extends keyof ControlNotifications>(
  name: Name,
  params: ControlNotifications[Name],
) => Promise<void>;

export interface Feeds {
  handlers: Handlers<
    'followOverview' | 'followLog' | 'followTraffic' | 'followWholeTraffic' | 'followDebugState' | 'followTimeline'
  >;
  dispose(): void;
}

/** The notifications that one window has subscribed to, coalesced into a few pushes a second. */
export function createFeeds({ broker, recent, log, debug, overview }: ControlParts, notify: Notify): Feeds {
  let followsOverview = false;
  let followsDebugState = false;
  let followsTimeline = false;
  let changed = false;
  let lastOverview: Overview | undefined;
  let lastDebugState = '';
  let debugStateChanged = false;
  let debugStateDueAt = 0;
  let lastSequence = 0;
  let entries: LogEntry[] = [];
  const watches = new Map<string, { destination: Destination; messages: RecentMessage[]; dropped: number }>();
  const wholeWatches = new Map<string, { destination: Destination; buffer: MessageBuffer }>();

  let timer: NodeJS.Timeout | undefined;
  let due = false;
  let disposed = false;
  const pushSoon = (): void => {
    due = true;
    // The first change after a quiet spell goes out almost at once.
    timer ??= setTimeout(() => void push(), 20);
  };
  const push = async (): Promise<void> => {
    if (!due || disposed) return void (timer = undefined);
    const writes: Promise<void>[] = [];
    debugStateChanged = followsDebugState && (debugStateChanged || changed);
    if (debugStateChanged && performance.now() >= debugStateDueAt) writes.push(pushDebugState());
    due = debugStateChanged;
    const started = performance.now();
    if (changed && followsOverview) writes.push(pushOverview());
    if (followsTimeline && debug.history.last > lastSequence) {
      lastSequence = debug.history.last;
      writes.push(notify('timelineGrew', { last: lastSequence }));
    }
    if (entries.length > 0) writes.push(notify('log', { entries }));
    changed = false;
    entries = [];
    for (const watch of watches.values()) {
      if (watch.messages.length === 0) continue;
      const messages = watch.messages.map(({ key, message }) => summarize(message, publicKey(broker.id, key)));
      writes.push(notify('traffic', { ...watch, messages }));
      Object.assign(watch, { messages: [], dropped: 0 });
    }
    for (const { destination, buffer } of wholeWatches.values()) {
      if (buffer.isEmpty) continue;
      const { messages, dropped } = buffer.take();
      writes.push(notify('wholeTraffic', { destination, attached: messages.map(encodeMessage), dropped }));
    }
    await Promise.allSettled(writes);
    // Thousands of destinations make a push costly; it may take a tenth of the broker's time.
    const pause = Math.min(800, Math.max(PUSH_EVERY_MS, 10 * (performance.now() - started)));
    if (!disposed) timer = setTimeout(() => void push(), pause);
  };

  const pushOverview = (): Promise<void> => {
    const before = lastOverview;
    lastOverview = overview();
    return notify('overviewChanges', changesOf(lastOverview, before));
  };
  const pushDebugState = async (): Promise<void> => {
    const started = performance.now();
    debugStateChanged = false;
    const state = debug.state();
    const text = JSON.stringify(state);
    // With thousands of consumers the findings cost more than the counts, which must not wait for them.
    debugStateDueAt = started + Math.min(1000, 20 * (performance.now() - started));
    if (text === lastDebugState) return;
    lastDebugState = text;
    await notify('debugState', state);
  };

  const onEvent = (): void => {
    if (changed || !(followsOverview || followsDebugState || followsTimeline)) return;
    changed = true;
    pushSoon();
  };
  const onLog = (entry: LogEntry): void => {
    if (entries.push(entry) > 1000) entries.shift();
    pushSoon();
  };
  const onTraffic = (arrived: RecentMessage): void => {
    for (const watch of watches.values()) {
      if (!broker.inspect.covers(watch.destination, arrived.message.destination)) continue;
      // The newest are kept, since those can still be loaded.
      if (watch.messages.push(arrived) > TRAFFIC_PER_PUSH) {
        watch.messages.shift();
        watch.dropped++;
      }
      pushSoon();
    }
  };
  const onWholeTraffic = ({ message }: RecentMessage): void => {
    for (const { destination, buffer } of wholeWatches.values()) {
      if (!broker.inspect.covers(destination, message.destination)) continue;
      buffer.add(message);
      pushSoon();
    }
  };
  const stopListening = broker.listeners.add('all', onEvent);
  debug.listeners.add(onEvent);

  return {
    handlers: {
      followOverview({ on }) {
        followsOverview = on;
        lastOverview = undefined;
        changed = false;
        onEvent();
      },
      followDebugState({ on }) {
        followsDebugState = on;
        lastDebugState = '';
        onEvent();
      },
      followTimeline: ({ on }) => void (followsTimeline = on),
      followLog() {
        log.listeners.add(onLog);
        return [...log.latest];
      },
      followTraffic({ destination, on }) {
        const key = formatDestination(destination);
        if (!on) watches.delete(key);
        else if (!watches.has(key)) watches.set(key, { destination, messages: [], dropped: 0 });
        if (watches.size > 0) recent.listeners.add(onTraffic);
        else recent.listeners.delete(onTraffic);
      },
      followWholeTraffic({ destination, on }) {
        const key = formatDestination(destination);
        if (!on) wholeWatches.delete(key);
        else if (!wholeWatches.has(key)) wholeWatches.set(key, { destination, buffer: new MessageBuffer() });
        if (wholeWatches.size > 0) recent.listeners.add(onWholeTraffic);
        else recent.listeners.delete(onWholeTraffic);
      },
    },
    dispose() {
      disposed = true;
      clearTimeout(timer);
      stopListening();
      debug.listeners.delete(onEvent);
      log.listeners.delete(onLog);
      recent.listeners.delete(onTraffic);
      recent.listeners.delete(onWholeTraffic);
    },
  };
}
