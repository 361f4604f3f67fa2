import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import type { Count } from '../../jms/overview';
import { counted } from '../../jms/wording';
import { type CountedSource, countForPurge, type PurgeReport } from './purge';

/** The steps of a purge that the editor and the command line each show in their own way. */
export interface PurgeSteps {
  /** Throws if the user declines. */
  confirm(sources: MessageSource[], detail: string): Promise<void>;
  /** Calls `purgeSources`. */
  purge(agreed: CountedSource[]): Promise<PurgeReport>;
  onEmpty?(sources: MessageSource[]): void;
  onReport(report: PurgeReport): void;
}

/** Asks, saying how many messages the sources hold, and then deletes those messages and no others. */
export async function askAndPurge(connection: Connection, sources: MessageSource[], steps: PurgeSteps): Promise<void> {
  /** Returns the sources that were not purged because messages arrived after the question. */
  async function ask(asked: MessageSource[], again: boolean): Promise<MessageSource[]> {
    const lists = await countForPurge(connection, asked);
    const counts = lists.map((each) => each.counted.count);
    if (counts.every((count) => count === 0)) {
      steps.onEmpty?.(asked);
      return [];
    }
    const withArrivals = (count: Count): boolean => again || count === undefined;
    const detail = [
      again && 'Messages arrived after the last question.',
      describeLoss(counts),
      counts.some(withArrivals) && 'Any that arrive before you answer are deleted too.',
    ];
    await steps.confirm(asked, detail.filter(Boolean).join(' '));

    const agreed = lists.map((each) => (withArrivals(each.counted.count) ? { ...each, counted: undefined } : each));
    const report = await steps.purge(agreed);
    const outdated = report.sources.filter((each) => each.outdated).map(({ source }) => source);
    if (outdated.length < asked.length) steps.onReport(report);
    return outdated;
  }

  const outdated = await ask(sources, false);
  // The second question takes in later arrivals too, or a busy producer would have it asked for ever.
  if (outdated.length > 0) await ask(outdated, true);
}

export function describeLoss(counts: Count[]): string {
  const known = counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
  if (counts.includes(undefined)) {
    return `This deletes ${known > 0 ? `at least ${counted(known)}` : 'an unknown number of messages'}. It cannot be undone.`;
  }
  return known === 0 ? 'No message is waiting there.' : `This deletes ${counted(known)}. It cannot be undone.`;
}
