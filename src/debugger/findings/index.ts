import type { Losses } from '../ports';
import type { Detector } from './findings';
import type { Context } from './context';
import { discardedBacklogs, lostInRestart } from './losses';
import { deepSelectors, needsScheduler } from './portability';
import { deadLetters, redeliveryLoops } from './redelivery';
import { queueTopicMismatch, unheardTopics } from './routing';
import { selectorMistakes } from './selectors';
import { closedWithoutCommit, idleTransactions } from './transactions';
import { waitingDetectors } from './waiting';

export function createDetectors(context: Context, lost: Losses): Detector[] {
  const detectors = [
    idleTransactions,
    closedWithoutCommit,
    ...waitingDetectors,
    queueTopicMismatch,
    unheardTopics,
    selectorMistakes,
    redeliveryLoops,
    deadLetters,
    needsScheduler,
    deepSelectors,
    discardedBacklogs,
  ];
  return [...detectors.map((create) => create(context)), lostInRestart(context, lost)];
}
