import type { BacklogId } from '../../jms/broker-state';
import { Slice } from '../../jms/clock';
import { payloadSize } from '../../jms/message';
import type { DebuggedBroker } from '../ports';

/** The key of a message that a consumer would take, if the queue's page were not full. It searches for one slice. */
export function wantedBehindPage(
  { inspect, clock }: Pick<DebuggedBroker, 'inspect' | 'clock'>,
  backlog: BacklogId,
): number | undefined {
  const [first] = inspect.waiting(backlog);
  const blockedAt = first && inspect.dispatchState({ backlog, key: first.key })?.page?.blockedAt;
  if (blockedAt === undefined) return undefined;
  const slice = new Slice(clock);
  for (const { key, head } of inspect.waiting(backlog, blockedAt - 1)) {
    const decisions = inspect.isWanted(backlog, head) ? inspect.dispatchState({ backlog, key })!.decisions : [];
    if (decisions.some(({ refusedBy }) => refusedBy === 'page-full')) return key;
    if (slice.spend(payloadSize(head))) break;
  }
  return undefined;
}
