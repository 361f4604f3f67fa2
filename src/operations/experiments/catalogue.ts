import * as delivery from './delivery';
import type { Experiment } from './experiment';
import * as persistence from './persistence';
import * as transactions from './transactions';

/** An experiment's number is its position in this list, from 1. */
export const EXPERIMENTS: readonly Experiment[] = [
  delivery.queueKeeps,
  delivery.topicFansOut,
  transactions.uncommittedSends,
  transactions.closeRollsBack,
  transactions.neverCommitted,
  transactions.cumulativeAcknowledgement,
  transactions.redeliveryLimit,
  persistence.nonPersistentWaits,
  persistence.nonPersistentIsLost,
  persistence.persistentSurvives,
  delivery.durableCatchesUp,
  persistence.safeCombinations,
  transactions.lostReply,
];

export function experimentOf(number: number): Experiment {
  const experiment = EXPERIMENTS[number - 1];
  if (!experiment) throw new Error(`There is no experiment ${number}. They are numbered 1 to ${EXPERIMENTS.length}.`);
  return experiment;
}
