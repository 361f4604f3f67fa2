import type { BacklogId } from '../../jms/broker-state';
import { checkSingleDestination, formatDestination, isAdvisory, isTemporary } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { privateKey, publicKey } from '../../jms/public-keys';
import { encodeMessage } from '../../wire/openwire/messages';
import type { Broker } from '../core';
import { stopWouldLose } from '../services/overview';
import { browse, changeable, loadMessage, sizeOf } from './browse';
import type { ControlParts, Handlers } from './handlers';
import { OutdatedMarkError } from './protocol';

type Method =
  | 'overview'
  | 'stopWouldLose'
  | 'leadsTo'
  | 'createDestination'
  | 'deleteDestination'
  | 'createDurable'
  | 'removeDurable'
  | 'browse'
  | 'load'
  | 'countMessages'
  | 'purge';

/** Keeps one answer from holding up the broker's clients. */
const LOADED_BYTES = 1_000_000;

/** The requests that look at or change what the broker holds. */
export function managementHandlers({ broker, recent, overview }: ControlParts): Handlers<Method> {
  const { admin } = broker;
  return {
    overview,
    stopWouldLose: () => stopWouldLose(broker.inspect),
    leadsTo: ({ sentTo, consumed }) => broker.inspect.leadsTo(sentTo, consumed),
    createDestination({ destination }) {
      checkSingleDestination(destination);
      const name = formatDestination(destination);
      if (isTemporary(destination))
        throw new JmsError('InvalidDestinationException', `Only a connection can make ${name}.`);
      if (isAdvisory(destination)) {
        const message = `${name} is an advisory topic. The broker makes those itself, while they have a subscriber.`;
        throw new JmsError('InvalidDestinationException', message);
      }
      return admin.createDestination(destination);
    },
    deleteDestination({ destination, mark }) {
      refuseIfGrown(broker, { kind: 'queue', destination }, mark, formatDestination(destination));
      return admin.deleteDestination(destination);
    },
    createDurable({ clientId, name, topic, selector }) {
      if (admin.createDurable({ clientId, name, topic, selector, noLocal: false })) return;
      throw new JmsError('JMSException', `Client id "${clientId}" already has a durable subscription named "${name}".`);
    },
    removeDurable({ clientId, name, mark }) {
      refuseIfGrown(broker, { kind: 'durable', clientId, name }, mark, `the durable subscription ${name}`);
      admin.removeDurable({ clientId, name });
    },
    browse: (request) => browse(broker, recent, request),
    load({ source, keys }) {
      const attached: (Uint8Array | null)[] = [];
      for (
        let bytes = 0;
        attached.length < keys.length && bytes < LOADED_BYTES;
        bytes += attached.at(-1)?.length ?? 0
      ) {
        const message = loadMessage(broker, recent, source, keys[attached.length]!);
        attached.push(message ? encodeMessage(message) : null);
      }
      return { attached };
    },
    countMessages: ({ source }) => ({
      count: source.kind === 'recent' ? 0 : sizeOf(broker, source),
      mark: publicKey(broker.id, admin.lastKey()),
    }),
    purge: ({ source, mark }) => admin.purge(changeable(broker, source), keyOfMark(broker, mark)),
  };
}

/** Keys rise across all backlogs, so the last key at the time of a count tells later messages from earlier ones. */
function keyOfMark(broker: Broker, mark: string | undefined): number {
  const key = mark === undefined ? Infinity : privateKey(broker.id, mark);
  if (key !== undefined) return key;
  throw new OutdatedMarkError('The broker was restarted after the count, so nothing was deleted.');
}

function refuseIfGrown(broker: Broker, backlog: BacklogId, mark: string | undefined, name: string): void {
  const [later] = broker.inspect.messages(backlog, { after: keyOfMark(broker, mark) });
  if (later) throw new OutdatedMarkError(`Messages arrived in ${name} after the count, so nothing was deleted.`);
}
