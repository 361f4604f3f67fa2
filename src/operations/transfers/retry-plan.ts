import { formatDestination } from '../../jms/destination';
import { counted } from '../../jms/wording';
import { type RetryOptions, routable, sourceQueueOf } from './move';
import { describeReasons, type NotDone, Outcomes, type Selected, type Selection } from './report';
import { retryTargets } from './retry-targets';
import type { Outgoing } from './route';

/** What a retry would do. */
export interface RetryPlan {
  retriable: Selected[];
  leftAlone: NotDone[];
  /** A sentence for each place that messages go to, topics first. */
  targets: string[];
  /** True if a message goes to all of a topic's subscribers, and not only to the one that failed. */
  publishes: boolean;
}

const NAMED_QUEUES = 8;

/** Changes nothing on the broker. */
export async function planRetry(selection: Selection, options: RetryOptions = {}): Promise<RetryPlan> {
  const { connection } = selection;
  const { route, describe } = await retryTargets(sourceQueueOf(selection, 'retry'), options);
  const outcomes = new Outcomes(selection.messages, options);
  const retriable: Selected[] = [];
  const places = new Map<string, { first: Outgoing; count: number }>();
  for await (const [selected, outgoing] of routable(selection, connection, route, outcomes, options)) {
    const place = JSON.stringify([formatDestination(outgoing.message.destination), outgoing.subscription]);
    if (!places.has(place)) places.set(place, { first: outgoing, count: 0 });
    places.get(place)!.count++;
    retriable.push(selected);
    outcomes.succeed(selected);
  }
  options.signal?.throwIfAborted();

  const sorted = [...places.values()].sort((a, b) => b.count - a.count);
  const { queue: queues = [], topic: topics = [] } = Object.groupBy(
    sorted,
    (each) => each.first.message.destination.kind,
  );
  const targets = [...topics, ...queues.slice(0, NAMED_QUEUES)].map(({ first, count }) => describe(first, count));
  if (queues.length > NAMED_QUEUES)
    targets.push(`The rest to ${counted(queues.length - NAMED_QUEUES, 'other queue')}.`);
  const publishes = topics.some(({ first }) => !first.subscription && first.isEdited === undefined);
  return { retriable, leftAlone: outcomes.notDone, targets, publishes };
}

/** The question to ask before a retry. `notes` are further sentences for its detail. */
export function describeRetry(
  { retriable, leftAlone, targets }: RetryPlan,
  from: string,
  notes: string[] = [],
): { question: string; detail: string } {
  const left =
    leftAlone.length > 0 ? [`${counted(leftAlone.length)} will be left alone.`, ...describeReasons(leftAlone)] : [];
  return {
    question: `Retry ${counted(retriable.length)} from ${from}?`,
    detail: [...targets, ...notes, ...left].join('\n'),
  };
}
