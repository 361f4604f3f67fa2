import { ConnectError } from './endpoint';
import type { Messaging } from './messaging/messaging';

/**
 * The Messaging of a connection, which outlives restarts and reconnects.
 * `current` gives the one in use, or the reason why there is none.
 */
export function currentMessaging(protocol: Messaging['protocol'], current: () => Messaging | string): Messaging {
  const required = (): Messaging => {
    const messaging = current();
    if (typeof messaging === 'string') throw new ConnectError('lost', messaging);
    return messaging;
  };
  const ask = <T>(question: (messaging: Messaging) => T): T | undefined => {
    const messaging = current();
    return typeof messaging === 'string' ? undefined : question(messaging);
  };
  return {
    protocol,
    whyNot(action) {
      const messaging = current();
      return typeof messaging === 'string' ? messaging : messaging.whyNot(action);
    },
    whyNotCarry: (message) => ask((messaging) => messaging.whyNotCarry(message)),
    openSession: async (options) => required().openSession(options),
    async *browse(queue, options) {
      yield* required().browse(queue, options);
    },
    async *listen(topic, options) {
      yield* required().listen(topic, options);
    },
    close: async () => ask((messaging) => messaging.close()),
  };
}
