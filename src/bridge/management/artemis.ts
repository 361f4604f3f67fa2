import { type Destination, isAdvisory, queue, topic } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { originQueueOf } from '../../jms/origin';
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

/** Returns the operation's result or, if it failed, Artemis's words for that. */
async function call(
  ask: Ask,
  resource: string,
  operation: string,
  args: unknown[],
  signal?: AbortSignal,
): Promise<unknown> {
  const [reply] = await ask({
    to: MANAGEMENT,
    properties: { _AMQ_ResourceName: resource, _AMQ_OperationName: operation },
    text: JSON.stringify(args),
    waitMs: QUERY_TIMEOUT_MS,
    signal,
  });
  return (JSON.parse(textOf(reply!)) as unknown[])[0];
}

/** Has Artemis move a dead letter back to the queue or subscription that it failed in. Returns the reason if it stays. */
export async function retryDeadLetter(ask: Ask, from: Destination, deadLetter: Message): Promise<string | undefined> {
  const origin = originQueueOf(deadLetter);
  if (origin === undefined) return 'It does not say which queue it came from. Move it instead.';
  // A message that is moved to an address without a queue is dropped, so the queue must answer first.
  const answer = await call(ask, `queue.${origin}`, 'isPaused', []);
  if (typeof answer !== 'boolean')
    return `Its queue or subscription ${origin} is not there. Artemis said: ${String(answer)}`;
  return whyNotMoved(await call(ask, `queue.${from.name}`, 'retryMessage', [Number(deadLetter.id.brokerSequence)]));
}

/** Has Artemis move the message with this number of its own. Returns the reason if it stays. */
export async function moveMessage(
  ask: Ask,
  from: Destination,
  number: number,
  to: Destination,
): Promise<string | undefined> {
  return whyNotMoved(await call(ask, `queue.${from.name}`, 'moveMessage', [number, to.name]));
}

function whyNotMoved(moved: unknown): string | undefined {
  if (moved === true) return undefined;
  return moved === false ? 'It has left the queue, or a consumer holds it.' : `Artemis refused: ${String(moved)}`;
}

async function list(ask: Ask, signal?: AbortSignal): Promise<ArtemisQueue[]> {
  const result = String(await call(ask, 'broker', 'listQueues', [NO_FILTER, 1, MAX_QUEUES], signal));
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
