import type { Broker } from '../core/model';

/** Requests closer together than this are a conversation, in which each waits for the reply to the last. */
const BACK_TO_BACK_MS = 1;
const AWAKE_MS = 0.5;

/**
 * Keeps the event loop polling while a request/reply conversation runs at full speed. Waking a
 * sleeping core for each request and each reply takes longer than all else in a round trip.
 * Other traffic, and requests that come further apart, cost nothing.
 */
export function stayAwakeInConversations(broker: Broker, preciseNow: () => number): void {
  let lastRequestAt = -Infinity;
  let awakeUntil = -Infinity;
  let polling = false;
  const poll = (): void => {
    polling = preciseNow() < awakeUntil;
    if (polling) broker.clock.soon(poll);
  };
  broker.listeners.add(['enqueued'], ({ message, transaction }) => {
    if (message.replyTo === null || transaction) return;
    const now = preciseNow();
    if (now - lastRequestAt < BACK_TO_BACK_MS) awakeUntil = now + AWAKE_MS;
    lastRequestAt = now;
    if (!polling) poll();
  });
}
