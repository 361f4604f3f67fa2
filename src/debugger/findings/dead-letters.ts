import type { EventOf } from '../../jms/broker-events';
import type { BacklogId, BacklogSnapshot } from '../../jms/broker-state';
import { failedDestinationOf } from '../../jms/dead-letter';
import { type Destination, formatDestination, sameDestination } from '../../jms/destination';
import { FAILURE_CAUSE } from '../../jms/failure-cause';
import { describeListener } from '../../jms/listeners';
import { formatMessageId, type Message } from '../../jms/message';
import { originOf } from '../../jms/origin';
import { decodeProperties } from '../../jms/properties';
import { formatValue } from '../../jms/values';
import { counted } from '../../jms/wording';
import { BoundedMap } from '../../system/bounded-map';
import { failureOf, plainCause } from '../words';
import { persistenceAdvice } from './advice';
import { type Context, onDestination } from './context';
import type { Candidate, Detector } from './findings';

/** Past these limits for one dead-letter queue, a count reads "at least". */
const MOST_GROUPS = 100;
const MOST_COUNTED = 100_000;
/** How many of the dead letters from before the broker's start one review reads. */
const READ_PER_REVIEW = 5000;

const CHANGES: Record<ReturnType<typeof failureOf>, string> = {
  expired: 'Give it a longer time to live, or have a consumer take it sooner.',
  discarded: 'Make the subscriber faster or durable, or raise the limit of pending messages.',
  nack: 'Send NACK only for a message that can never succeed: as in ActiveMQ, it is not delivered again. To get a message again, leave it unacknowledged and subscribe anew.',
  thrown: 'Fix what makes its consumer throw, or handle a message that can never succeed.',
  unexplained:
    "Look for the exception in the consumer's own log: a rollback carries none, and Spring's default listener container only rolls back. With the jms-workbench-spring dependency, the exception shows here.",
};

/** The dead letters in one queue that came from one destination, and either expired or were rejected. */
interface Group {
  origin: Destination;
  keys: Set<number>;
  latest: number;
}

interface Tally {
  groups: Map<string, Group>;
  counted: number;
  /** The dead letters that were there before the tally began are read from after `readTo` up to `oldUpTo`. */
  readTo: number;
  oldUpTo: number;
  overflowed: boolean;
}

/** A dead letter with Artemis's marks carries no cause. `seen` has the latest causes, by message id. */
function causeOf(message: Message, seen: Map<string, string>): string | undefined {
  const properties = decodeProperties(message);
  const cause = properties.get(FAILURE_CAUSE);
  if (cause || !originOf(message)) return cause && formatValue(cause);
  if (properties.has('_AMQ_ACTUAL_EXPIRY')) return 'java.lang.Throwable: Message Expired';
  return seen.get(formatMessageId(message.id)) ?? 'it reached its limit of deliveries';
}

function idOf(origin: Destination, cause: string): string {
  const failure = failureOf(cause);
  return `dead-letter ${failure === 'expired' || failure === 'discarded' ? `${failure} ` : ''}${formatDestination(origin)}`;
}

/** Read from the dead letters themselves, so the finding lasts as long as they do, across restarts too. */
export function deadLetters({ inspect, findings, listeners, senderOf }: Context): Detector {
  const tallies = new WeakMap<BacklogId, Tally>();
  /** How many rejected messages were dropped, by the id of their finding. */
  const dropped = new BoundedMap<string, number>(MOST_GROUPS);
  const causes = new BoundedMap<string, string>(MOST_GROUPS);

  const tallyOf = (backlog: BacklogId, oldUpTo: number): Tally => {
    const tally = tallies.get(backlog) ?? { groups: new Map(), counted: 0, readTo: 0, oldUpTo, overflowed: false };
    tallies.set(backlog, tally);
    return tally;
  };
  const add = (tally: Tally, key: number, message: Message): void => {
    const cause = causeOf(message, causes);
    if (cause === undefined) return;
    const origin = failedDestinationOf(message) ?? message.originalDestination ?? message.destination;
    const id = idOf(origin, cause);
    const group = tally.groups.get(id) ?? { origin, keys: new Set(), latest: 0 };
    if (group.keys.size === 0 ? tally.groups.size >= MOST_GROUPS : tally.counted >= MOST_COUNTED) {
      tally.overflowed = true;
      return;
    }
    tally.groups.set(id, group);
    tally.counted++;
    group.keys.add(key);
    group.latest = Math.max(group.latest, key);
  };
  const remove = (backlog: BacklogId, keysOf: (group: Group) => number[]): void => {
    const tally = tallies.get(backlog);
    for (const [id, group] of tally?.groups ?? []) {
      for (const key of keysOf(group)) if (group.keys.delete(key)) tally!.counted--;
      if (group.keys.size === 0) tally!.groups.delete(id);
    }
    // What did not fit is counted afresh.
    if (tally?.overflowed && tally.counted === 0) tallies.delete(backlog);
  };
  const readOld = (tally: Tally, { id }: BacklogSnapshot): void => {
    let left = READ_PER_REVIEW;
    for (const { key, head } of inspect.messages(id, { after: tally.readTo })) {
      if (key > tally.oldUpTo || tally.overflowed) break;
      add(tally, (tally.readTo = key), head);
      if (--left === 0) return findings.reviewSoon();
    }
    tally.readTo = tally.oldUpTo;
  };

  /** `fate` follows the count and the origin. */
  const describe = (message: Message, origin: Destination, cause: string, count: string, fate: string): Candidate => {
    const failure = failureOf(cause);
    const messageId = formatMessageId(message.id);
    const isOne = count === counted(1);
    const from = formatDestination(origin);
    const thrown =
      failure === 'thrown'
        ? listeners.failures.findLast(
            (each) => each.messageId === messageId && sameDestination(each.destination, origin),
          )
        : undefined;
    const what = isOne ? 'a message' : count;
    return {
      id: idOf(origin, cause),
      kind: 'dead-letter',
      subjects: [...new Set([origin, message.destination])].map(onDestination),
      title:
        failure === 'expired' || failure === 'discarded'
          ? `${isOne ? 'Message' : count.replace('at', 'At')} ${failure} unconsumed`
          : `Consumer gave up on ${what}`,
      happened: isOne
        ? `A message from ${from} ${fate}: ${plainCause(cause)}. It is ${messageId}.`
        : `${count.replace('at', 'At')} from ${from} ${fate}. For the latest, ${plainCause(cause)}. It is ${messageId}.`,
      change: thrown
        ? `Fix what makes ${describeListener(thrown.method)} throw, or handle a message that can never succeed.`
        : CHANGES[failure],
      messageId,
      listener: thrown?.method,
      exception: thrown?.exception,
    };
  };

  const onDropped = ({ message, cause, explanation, delivery: { backlog } }: EventOf<'undeliverable'>): void => {
    const destination = backlog.kind === 'queue' ? backlog.destination : message.destination;
    const id = `dropped ${idOf(destination, cause)}`;
    const count = (findings.remembers(id) ? (dropped.get(id) ?? 0) : 0) + 1;
    dropped.set(id, count);
    const fate = `${count === 1 ? 'was' : 'were'} dropped, with no dead letter to keep`;
    const finding = { ...describe(message, destination, cause, counted(count), fate), id };
    if (explanation) finding.happened += ` It ${explanation}.`;
    else if (!message.persistent && backlog.kind !== 'subscriber')
      finding.change += ` Only a persistent message becomes a dead letter. ${persistenceAdvice(senderOf(message)?.protocol)}`;
    findings.remember(finding.kind, id, () => finding);
  };

  return {
    on: {
      enqueued({ backlogs, origin, key, message }) {
        // A dead letter can also be moved or sent back to its queue.
        const backlog = backlogs[0];
        if (backlog?.kind !== 'queue' || (origin !== 'dead-letter' && !tallies.has(backlog))) return;
        add(tallyOf(backlog, key - 1), key, message);
      },
      removed({ deliveries }) {
        for (const { backlog, key } of deliveries) if (tallies.has(backlog)) remove(backlog, () => [key]);
      },
      cleared: ({ backlog, upTo }) => remove(backlog, ({ keys }) => [...keys].filter((key) => key <= upTo)),
      undeliverable(event) {
        remove(event.delivery.backlog, () => [event.delivery.key]);
        if (event.outcome !== 'rejected') return;
        if (event.movedTo) causes.set(formatMessageId(event.message.id), event.cause);
        else if (event.redeliverAt === undefined) onDropped(event);
      },
    },
    *look({ destinations }) {
      for (const { destination, backlog, takesDeadLetters } of destinations) {
        if (!backlog?.size || !takesDeadLetters) continue;
        const tally = tallyOf(backlog.id, backlog.lastKey);
        if (tally.readTo < tally.oldUpTo) readOld(tally, backlog);
        const atLeast = tally.overflowed || tally.readTo < tally.oldUpTo ? 'at least ' : '';
        for (const { origin, keys, latest } of tally.groups.values()) {
          const key = keys.has(latest) ? latest : keys.values().next().value!;
          const message = inspect.peek({ backlog: backlog.id, key })?.head;
          const cause = message && causeOf(message, causes);
          if (cause === undefined) continue;
          const fate = `${keys.size === 1 ? 'is' : 'are'} in ${formatDestination(destination)}`;
          yield describe(message!, origin, cause, atLeast + counted(keys.size), fate);
        }
      }
    },
  };
}
