import type { Connection } from '../bridge/connection';
import type { MessageSource } from '../jms/browsing';
import { formatDestination } from '../jms/destination';
import { type Count, findDestination, findDurable, type Overview } from '../jms/overview';
import { countForPurge, describeSource, purgeSources } from '../operations/transfers/purge';
import { counted, listOf } from '../jms/wording';
import type { Target } from './command';
import type { Context } from './context';

export const NAMED_IN_A_QUESTION = 5;

/** The list of messages that a target stands for. A topic keeps none. */
export function sourceOf({ source, durable, destination }: Target): MessageSource | undefined {
  if (source) return source;
  if (durable) return { kind: 'durable', ...durable };
  return destination?.kind === 'queue' ? { kind: 'queue', destination } : undefined;
}

/** Leaves out the rows of messages and transactions, and all but one of the rows that stand for the same thing. */
export function distinctPlaces(selection: Target[]): Target[] {
  const places = selection.filter(
    ({ messageKey, source }) => messageKey === undefined && source?.kind !== 'transaction',
  );
  const keyOf = ({ connection, source, durable, destination }: Target): string =>
    JSON.stringify([connection?.id, source, durable, destination && formatDestination(destination)]);
  return [...new Map(places.map((target) => [keyOf(target), target])).values()];
}

/** Asks, saying how many messages the selected lists hold, and then deletes those messages and no others. */
export async function purge({ report, broker }: Context, selection: Target[]): Promise<void> {
  const targets = distinctPlaces(selection);
  const [first] = targets.filter(sourceOf);
  if (!first) throw new Error('Select a queue or a durable subscription to purge.');
  const connection = first.connection ?? broker.connection;
  if (targets.some((target) => sourceOf(target) && target.connection !== first.connection)) {
    throw new Error('The selection spans several connections. Purge on one at a time.');
  }
  const sources = targets.flatMap((target) => sourceOf(target) ?? []);
  const outdated = await askAndPurge(report, connection, sources, false);
  // The second question takes in later arrivals too, or a busy producer would have it asked for ever.
  if (outdated.length > 0) await askAndPurge(report, connection, outdated, true);
}

/** Returns the sources that were not purged because messages arrived after the question. */
async function askAndPurge(
  report: Context['report'],
  connection: Connection,
  sources: MessageSource[],
  again: boolean,
): Promise<MessageSource[]> {
  const subject = `${listNames(sources.map(describeSource), 'queue')} on ${connection.name}`;
  const lists = await countForPurge(connection, sources);
  const counts = lists.map((each) => each.counted.count);
  if (counts.every((count) => count === 0)) {
    report.done(`Nothing to purge in ${subject}`);
    return [];
  }
  const withArrivals = (count: Count): boolean => again || count === undefined;
  const detail = [
    again && 'Messages arrived after the last question.',
    describeLoss(counts),
    counts.some(withArrivals) && 'Any that arrive before you answer are deleted too.',
  ];
  await report.confirm(`Purge ${subject}?`, 'Purge', detail.filter(Boolean).join(' '));

  const agreed = lists.map((each) => (withArrivals(each.counted.count) ? { ...each, counted: undefined } : each));
  const result = await report.progress(`Purging ${subject}`, (signal, tell) =>
    purgeSources(connection, agreed, { signal, onProgress: (removed) => tell(counted(removed)) }),
  );
  const outdated = result.sources.filter((each) => each.outdated).map(({ source }) => source);
  if (outdated.length < sources.length) report[result.complete ? 'info' : 'error'](result.text);
  return outdated;
}

export function messagesIn({ destinations, durables, scheduled }: Overview, source: MessageSource): Count {
  switch (source.kind) {
    case 'queue':
      return findDestination(destinations, source.destination)?.pending;
    case 'durable':
      return findDurable(durables, source)?.backlog;
    default:
      return source.kind === 'scheduled' ? scheduled : undefined;
  }
}

export function describeLoss(counts: Count[]): string {
  const known = counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
  if (counts.includes(undefined)) {
    return `This deletes ${known > 0 ? `at least ${counted(known)}` : 'an unknown number of messages'}. It cannot be undone.`;
  }
  return known === 0 ? 'No message is waiting there.' : `This deletes ${counted(known)}. It cannot be undone.`;
}

/** `a`, `a and b`, or `12 queues (a, b, c, d, e, …)`. */
export function listNames(names: string[], noun: string): string {
  if (names.length <= NAMED_IN_A_QUESTION) return listOf(names);
  return `${counted(names.length, noun)} (${names.slice(0, NAMED_IN_A_QUESTION).join(', ')}, …)`;
}
