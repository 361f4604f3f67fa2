import { checkSingleDestination, formatDestination, isAdvisory, isTemporary } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { encodeMessage } from '../../wire/openwire/messages';
import type { Backlog } from '../core/backlog';
import { Cursor } from '../core/cursor';
import { deleteDestination, ensureDestination, findDestination, purge } from '../core/destinations';
import type { Broker } from '../core/model';
import { overviewOf, stopWouldLose } from '../core/overview';
import { durableKey, ensureDurable, findDurable, removeDurable } from '../core/subscriptions';
import type { Recent } from '../services/recent';
import { backlogOf, browse, changeableBacklog, loadMessage } from './browse';
import { privateKey, publicKey } from './keys';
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
  | 'stopWouldLose'
  | 'countMessages'
  | 'purge';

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
      if (isAdvisory(destination)) {
        const message = `${formatDestination(destination)} is an advisory topic. The broker makes those itself, while they have a subscriber.`;
        throw new JmsError('InvalidDestinationException', message);
      }
      const existed = findDestination(broker, destination) !== undefined;
      ensureDestination(broker, destination);
      return !existed;
    },
    deleteDestination({ destination, mark }) {
      const state = findDestination(broker, destination);
      refuseIfGrown(broker, state?.backlog, mark, formatDestination(destination));
      deleteDestination(broker, destination);
      return state !== undefined;
    },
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
    removeDurable({ clientId, name, mark }) {
      refuseIfGrown(broker, findDurable(broker, { clientId, name }).backlog, mark, `the durable subscription ${name}`);
      removeDurable(broker, { clientId, name });
    },
    stopWouldLose() {
      broker.journal.flush();
      return stopWouldLose(broker);
    },
    browse: (request) => browse(broker, recent, request),
    load({ source, key }) {
      const message = loadMessage(broker, recent, source, key);
      return message && encodeMessage(message).toString('base64');
    },
    countMessages({ source }) {
      broker.journal.flush();
      return { count: backlogOf(broker, source)?.size ?? 0, mark: publicKey(broker, undefined, broker.lastKey) };
    },
    purge({ source, mark }) {
      const backlog = changeableBacklog(broker, source);
      return backlog ? purge(broker, backlog, keyOfMark(broker, mark)) : 0;
    },
  };
}

/** Keys rise across all backlogs, so the last key at the time of a count tells later messages from earlier ones. */
function keyOfMark(broker: Broker, mark: string | undefined): number {
  const key = mark === undefined ? Infinity : privateKey(broker, undefined, mark);
  if (key !== undefined) return key;
  throw new JmsError('IllegalStateException', 'The broker was restarted after the count, so nothing was deleted.');
}

function refuseIfGrown(broker: Broker, backlog: Backlog | undefined, mark: string | undefined, name: string): void {
  broker.journal.flush();
  const after = keyOfMark(broker, mark);
  if (!backlog || new Cursor(backlog, after).next() === undefined) return;
  throw new JmsError('IllegalStateException', `Messages arrived in ${name} after the count, so nothing was deleted.`);
}
