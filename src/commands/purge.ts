import type { MessageSource } from '../jms/browsing';
import { formatDestination } from '../jms/destination';
import { askAndPurge } from '../operations/transfers/ask-and-purge';
import { describeSource, purgeSources } from '../operations/transfers/purge';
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
  const subjectOf = (asked: MessageSource[]): string =>
    `${listNames(asked.map(describeSource), 'queue')} on ${connection.name}`;
  await askAndPurge(connection, sources, {
    confirm: (asked, detail) => report.confirm(`Purge ${subjectOf(asked)}?`, 'Purge', detail),
    purge: (agreed) =>
      report.progress(`Purging ${subjectOf(agreed.map(({ source }) => source))}`, (signal, tell) =>
        purgeSources(connection, agreed, { signal, onProgress: (removed) => tell(counted(removed)) }),
      ),
    onEmpty: (asked) => report.done(`Nothing to purge in ${subjectOf(asked)}`),
    onReport: (result) => report[result.complete ? 'info' : 'error'](result.text),
  });
}

/** `a`, `a and b`, or `12 queues (a, b, c, d, e, …)`. */
export function listNames(names: string[], noun: string): string {
  if (names.length <= NAMED_IN_A_QUESTION) return listOf(names);
  return `${counted(names.length, noun)} (${names.slice(0, NAMED_IN_A_QUESTION).join(', ')}, …)`;
}
