import { type Destination, formatDestination, isAdvisory, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { CallOptions } from '../endpoint';
import type { Messaging } from '../messaging/messaging';

export interface Guards {
  /** While the connection is read-only: the reason to refuse with. */
  readOnly(): string | undefined;
  exists(destination: Destination, options?: CallOptions): Promise<boolean | undefined>;
}

/**
 * Wraps an external connection's messaging in its safety checks. Only sessions send or consume, so a read-only
 * connection opens none. Browsing or watching a missing destination is refused, since the broker would create it.
 */
export function guarded(messaging: Messaging, { readOnly, exists }: Guards): Messaging {
  const checkExists = async (destination: Destination, { signal }: CallOptions = {}): Promise<void> => {
    for (const member of membersOf(destination)) {
      if (isAdvisory(member) || (await exists(member, { signal })) !== false) continue;
      throw new JmsError('DestinationDoesNotExistException', `${formatDestination(member)} does not exist.`);
    }
  };
  return {
    protocol: messaging.protocol,
    whyNot: (action) => (action === 'browse' || action === 'copy' ? undefined : readOnly()) ?? messaging.whyNot(action),
    whyNotCarry: (message) => messaging.whyNotCarry(message),
    async openSession(options) {
      const reason = readOnly();
      if (reason) throw new JmsError('IllegalStateException', reason);
      return messaging.openSession(options);
    },
    async *browse(queue, options) {
      await checkExists(queue, options);
      yield* messaging.browse(queue, options);
    },
    async *listen(topic, options) {
      await checkExists(topic, options);
      yield* messaging.listen(topic, options);
    },
    close: () => messaging.close(),
  };
}
