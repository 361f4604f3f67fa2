import type { ConnectionInfo } from '../../jms/broker-state';
import { BoundedMap } from '../../system/bounded-map';
import type { Losses } from '../ports';
import type { Context } from './context';
import { deadLetters } from './dead-letters';
import { repeatedSends, resendsAfterLostReply } from './duplicates';
import type { Detector } from './findings';
import { ignoredSchedules, wrongExpirations } from './headers';
import { lostAfterException } from './listeners';
import { discardedBacklogs, drainedQueues, lostInRestart } from './losses';
import { misnamedDestinations } from './names';
import { policyEffects } from './policies';
import { deepSelectors, needsScheduler } from './portability';
import { redeliveryLoops } from './redelivery';
import { lateReplies } from './replies';
import { selectorMistakes } from './selectors';
import { concurrentSubscribers, unheardTopics } from './topics';
import { closedWithoutCommit, idleTransactions } from './transactions';
import { waitingDetectors } from './waiting';

const DETECTORS: ((context: Context) => Detector)[] = [
  idleTransactions,
  closedWithoutCommit,
  ...waitingDetectors,
  misnamedDestinations,
  unheardTopics,
  concurrentSubscribers,
  selectorMistakes,
  repeatedSends,
  resendsAfterLostReply,
  lateReplies,
  redeliveryLoops,
  deadLetters,
  lostAfterException,
  wrongExpirations,
  ignoredSchedules,
  policyEffects,
  needsScheduler,
  deepSelectors,
  drainedQueues,
  discardedBacklogs,
];

const REMEMBERED_CONNECTIONS = 1000;

export function createDetectors(parts: Omit<Context, 'senderOf' | 'nameOf'>, lost: Losses): Detector[] {
  const closed = new BoundedMap<string, ConnectionInfo>(REMEMBERED_CONNECTIONS);
  const closings: Detector = {
    on: {
      disconnected: ({ connection }) => closed.set(connection.connectionId, connection),
    },
  };
  const context: Context = {
    ...parts,
    senderOf: ({ id: { producerId } }) =>
      closed.get(producerId.connectionId) ?? parts.inspect.connection(producerId.connectionId)?.info,
    nameOf: (connection) => (connection ? parts.applications.of(connection).name : 'a client'),
  };
  return [closings, ...DETECTORS.map((create) => create(context)), lostInRestart(context, lost)];
}
