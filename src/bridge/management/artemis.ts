import { isAdvisory, queue, topic } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { DestinationOverview } from '../../jms/overview';
import { type Ask, textOf } from './queries';
import { type OverviewSource, uncounted, UNKNOWN_OVERVIEW } from './source';

// Artemis answers management requests sent to one address. It has no advisories to replay and no statistics plugin,
// and it would create an address for every name that those use.

const MANAGEMENT = queue('activemq.management');
const NO_FILTER = JSON.stringify({ field: '', operation: '', value: '' });
const MAX_QUEUES = 100_000;
const QUERY_TIMEOUT_MS = 10_000;

/** Depending on the release, numbers and flags come as such or as text. */
type ArtemisQueue = Record<'name' | 'address' | 'routingType', string> & Record<string, string | number | boolean>;

export function artemisSource(ask: Ask): OverviewSource {
  return {
    name: 'Artemis management',
    whyNot: (what) => (what === 'destinations' || what === 'counts' ? undefined : 'This is not shown for Artemis.'),
    overview: async ({ signal }) => ({ ...UNKNOWN_OVERVIEW, destinations: overviewsOf(await list(ask, signal)) }),
  };
}

async function list(ask: Ask, signal?: AbortSignal): Promise<ArtemisQueue[]> {
  const [reply] = await ask({
    to: MANAGEMENT,
    properties: { _AMQ_ResourceName: 'broker', _AMQ_OperationName: 'listQueues' },
    text: JSON.stringify([NO_FILTER, 1, MAX_QUEUES]),
    waitMs: QUERY_TIMEOUT_MS,
    signal,
  });
  const [result = ''] = JSON.parse(textOf(reply!)) as string[];
  if (!result.startsWith('{')) throw new JmsError('JMSException', `Artemis did not list its queues: ${result}`);
  return (JSON.parse(result) as { data: ArtemisQueue[] }).data;
}

/** A JMS queue is an anycast queue. A topic is an address with a multicast queue for each subscription. */
function overviewsOf(all: ArtemisQueue[]): DestinationOverview[] {
  const isSet = (flag: unknown): boolean => String(flag) === 'true';
  const visible = all.filter(({ internalQueue, name }) => !isSet(internalQueue) && !name.startsWith('$'));
  const topics = new Set(visible.filter((each) => each.routingType === 'MULTICAST').map(({ address }) => address));
  const queues = visible.filter(({ routingType, temporary }) => routingType === 'ANYCAST' && !isSet(temporary));
  return [
    ...queues.map((each) => ({
      ...uncounted(queue(each.name)),
      pending: Number(each.messageCount),
      enqueued: Number(each.messagesAdded),
      dequeued: Number(each.messagesAcked),
      held: Number(each.deliveringCount),
      consumers: Number(each.consumerCount),
    })),
    ...[...topics].map((name) => uncounted(topic(name))).filter(({ destination }) => !isAdvisory(destination)),
  ];
}
