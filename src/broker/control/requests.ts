import { checkSingleDestination, formatDestination, isTemporary } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { MessageSource } from '../../jms/browsing';
import { encodeMessage } from '../../wire/openwire/messages';
import type { Backlog } from '../core/backlog';
import { deleteDestination, ensureDestination, purge } from '../core/destinations';
import { hold } from '../core/holds';
import type { Broker } from '../core/model';
import { overviewOf } from '../core/overview';
import { settle } from '../core/settle';
import { durableKey, ensureDurable, removeDurable } from '../core/subscriptions';
import type { Recent } from '../services/recent';
import { backlogOf, browse, loadMessage } from './browse';
import { privateKey } from './keys';
import type { ControlRequests } from './protocol';

export type Handlers<Method extends keyof ControlRequests> = {
  [M in Method]: (
    params: Parameters<ControlRequests[M]>[0],
  ) => NonNullable<ReturnType<ControlRequests[M]>> | Promise<ReturnType<ControlRequests[M]>> | undefined | void;
};

type Method =
  | 'overview'
  | 'createDestination'
  | 'deleteDestination'
  | 'createDurable'
  | 'removeDurable'
  | 'browse'
  | 'load'
  | 'purge'
  | 'removeMessages';

/** The requests that look at or change what the broker holds. */
export function managementHandlers(broker: Broker, recent: Recent): Handlers<Method> {
  return {
    overview() {
      broker.journal.flush();
      return overviewOf(broker);
    },
    createDestination({ destination }) {
      checkSingleDestination(destination);
      if (isTemporary(destination)) {
        throw new JmsError(
          'InvalidDestinationException',
          `Only a connection can make ${formatDestination(destination)}.`,
        );
      }
      ensureDestination(broker, destination);
    },
    deleteDestination: ({ destination }) => deleteDestination(broker, destination),
    createDurable({ clientId, name, topic, selector }) {
      // Redefining one would discard its backlog.
      if (broker.durables.has(durableKey({ clientId, name }))) {
        throw new JmsError(
          'JMSException',
          `Client id "${clientId}" already has a durable subscription named "${name}".`,
        );
      }
      ensureDurable(broker, { clientId, name, topic, selector, noLocal: false });
    },
    removeDurable: (durable) => removeDurable(broker, durable),
    browse: (request) => browse(broker, recent, request),
    load({ source, key }) {
      const message = loadMessage(broker, recent, source, key);
      return message && encodeMessage(message).toString('base64');
    },
    purge({ source }) {
      const backlog = changeableBacklog(broker, source);
      return backlog ? purge(broker, backlog) : 0;
    },
    removeMessages: ({ source, keys }) => removeMessages(broker, changeableBacklog(broker, source), keys),
  };
}

function changeableBacklog(broker: Broker, source: MessageSource): Backlog | undefined {
  if (source.kind !== 'recent' && source.kind !== 'transaction') return backlogOf(broker, source);
  throw new JmsError('IllegalStateException', 'Recent and uncommitted messages cannot be removed.');
}

async function removeMessages(broker: Broker, backlog: Backlog | undefined, keys: string[]): Promise<string[]> {
  const removed: string[] = [];
  for (let start = 0; backlog && start < keys.length; start += 500) {
    broker.journal.flush();
    const deliveries = keys.slice(start, start + 500).flatMap((text) => {
      const key = privateKey(broker, backlog, text);
      const head = key === undefined || backlog.held.has(key) ? undefined : backlog.loadHead(key);
      if (!head) return [];
      removed.push(text);
      return hold(broker, backlog, key!, head.message);
    });
    if (deliveries.length === 0) continue;
    await new Promise<void>((resolve, reject) =>
      settle(broker, deliveries, 'deleted', (error) => (error ? reject(error) : resolve())),
    );
  }
  return removed;
}
