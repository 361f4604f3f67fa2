import type { BacklogId } from '../../jms/broker-state';
import { formatDestination, isTemporary } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { nameOf } from '../words';
import type { Entry, Step } from './history';

// The history's plain words. They claim only what the wire shows: a consumer "holds" a message,
// since the broker cannot tell one in a prefetch buffer from one that is being processed.

/** Whom a publication reached. */
export interface Recipients {
  size: number;
  /** The first few of their backlogs. */
  backlogs: BacklogId[];
  /** Durable subscriptions among them all, and those of them without a subscriber just then. */
  durable: number;
  offline: number;
  /** Subscribers that it did not reach, for their selector or `noLocal`. */
  passedOver: number;
}

type AnyEntry = Omit<Entry, 'step' | 'detail'>;

export const PERSISTENT = 1;
export const NON_PERSISTENT = 0;
/** Persistent, on a broker that has persistence off. */
export const UNSTORED = 2;

const PERSISTENCE_OFF = 'it is persistent, but the broker has persistent="false"';

const where = ({ destination }: AnyEntry): string => formatDestination(destination!);
const waiting = ({ backlog }: AnyEntry): string => `waiting in ${nameOf(backlog!)}`;
const held = ({ clientId }: AnyEntry): string => `held by ${clientId}, which has not acknowledged it`;

function arrival(entry: AnyEntry, verb: string): string {
  if (entry.transactionId) return `committed, and only now visible in ${where(entry)}`;
  return entry.clientId ? `${verb} to ${where(entry)}` : `put in ${where(entry)} by the broker`;
}

/** `number` is the delivery mode. */
function inQueue(entry: Entry<undefined>): string {
  const safety = isTemporary(entry.destination!)
    ? 'it lasts no longer than that temporary queue'
    : entry.number === PERSISTENT
      ? 'it is persistent, so it is on disk and survives a restart'
      : entry.number === UNSTORED
        ? `${PERSISTENCE_OFF}, so a restart loses it`
        : 'it is non-persistent, so it waits for a consumer like any other, but a restart loses it';
  return `${arrival(entry, 'sent')}; ${safety}`;
}

function inTopic(entry: Entry<Recipients>): string {
  const { size, durable, offline, passedOver } = entry.detail;
  if (size === 0) return arrival(entry, 'published');
  const parts = [`${arrival(entry, 'published')}, and copied for the ${counted(size, 'subscriber')} it had just then`];
  if (offline > 0) parts.push(`kept for ${counted(offline, 'durable subscription')} while offline`);
  if (passedOver > 0) parts.push(`not for ${counted(passedOver, 'other')}, whose selector or noLocal left it out`);
  parts.push('one that subscribes later gets nothing');
  if (entry.number === UNSTORED) parts.push(`${PERSISTENCE_OFF}, so no copy survives a restart`);
  else if (entry.number !== PERSISTENT) parts.push('it is non-persistent, so no copy survives a restart');
  else if (durable > 0)
    parts.push("it is persistent, so a durable subscription's copy, and no other, survives a restart");
  else parts.push('it is persistent, but no subscription is durable, so no copy survives a restart');
  return parts.join('; ');
}

const reaches = ({ detail }: Entry<Recipients>): BacklogId[] => detail.backlogs;

export const QUEUED: Step<undefined> = { kind: 'sent', origin: true, words: inQueue, state: waiting };
export const COMMITTED_TO_QUEUE: Step<undefined> = { kind: 'committed', words: inQueue, state: waiting };
export const PUBLISHED: Step<Recipients> = { kind: 'sent', origin: true, words: inTopic, reaches };
export const COMMITTED_TO_TOPIC: Step<Recipients> = { kind: 'committed', words: inTopic, reaches };

export const BYPASSED: Step<undefined> = {
  kind: 'sent',
  origin: true,
  words: (entry) =>
    `${entry.transactionId ? 'committed' : 'sent'} to ${where(entry)}, a composite destination that does not keep it`,
};

/** `detail` completes "The message …". */
export const ROUTED: Step<string> = { kind: 'sent', words: ({ detail }) => `it ${detail}` };

export const SCHEDULE_IGNORED: Step<undefined> = {
  kind: 'scheduled',
  words: () => 'its schedule was ignored, since the configuration does not have schedulerSupport="true"',
};

/** `detail` is the rejection, and what the policy made of it. */
export const REDELIVERY_SCHEDULED: Step<string> = { kind: 'returned', words: ({ detail }) => detail, state: null };

export const NO_SUBSCRIBER: Step<Recipients> = {
  kind: 'dropped',
  words: ({ detail: { passedOver } }) =>
    passedOver === 0
      ? 'dropped: the topic had no subscriber'
      : `dropped: the topic had ${counted(passedOver, 'subscriber')}, whose selector or noLocal left it out`,
  state: null,
};

export const UNCOMMITTED: Step<undefined> = {
  kind: 'sent',
  origin: true,
  words: (entry) => `sent to ${where(entry)} in a transaction; no consumer or browser sees it before the commit`,
  state: ({ backlog }) => `uncommitted in ${nameOf(backlog!)}`,
};

/** `number` is when it is due. */
export const SCHEDULED: Step<undefined> = {
  kind: 'scheduled',
  origin: true,
  words: (entry) =>
    `scheduled for ${new Date(Math.min(entry.number, 8.64e15)).toISOString()}, to go to ${where(entry)}`,
  state: waiting,
};

export const FELL_DUE: Step<undefined> = { kind: 'scheduled', words: () => 'fell due', state: null };

export const DISPATCHED: Step<undefined> = {
  kind: 'dispatched',
  words: ({ clientId }) => `dispatched to ${clientId}, which holds it until it acknowledges`,
  state: held,
};

/** `number` is the delivery count. */
export const REDISPATCHED: Step<undefined> = {
  kind: 'redelivered',
  words: ({ clientId, number }) => `dispatched to ${clientId}, marked redelivered, as delivery ${number}`,
  state: held,
};

export const REDELIVERING: Step<undefined> = {
  kind: 'redelivered',
  words: ({ clientId }) => `to be redelivered by ${clientId} from its own buffer`,
  state: held,
};

/** `number` is 1 if its delivery count went up, and `detail` is why it came back. */
export const REQUEUED: Step<string> = {
  kind: 'returned',
  words: ({ clientId, number, detail }) =>
    `given back unacknowledged${clientId ? ` by ${clientId}` : ''}, since ${detail}; ` +
    (number
      ? 'the application may have seen it, so it will be marked redelivered'
      : 'it was only prefetched, so it will not be marked redelivered'),
  state: waiting,
};

/** `number` counts the others that the acknowledgement covered. `detail` is the one it named, if not this. */
function acknowledgement({ clientId, number, detail }: Entry<MessageId | undefined>): string {
  if (detail) {
    return `acknowledged together with ${counted(number, 'other')}, by the acknowledgement of ${formatMessageId(detail)}`;
  }
  const covered = number > 0 ? `; that also covered ${counted(number, 'earlier message')} which it held` : '';
  return `acknowledged by ${clientId}${covered}`;
}

export const ACKNOWLEDGED: Step<MessageId | undefined> = { kind: 'acknowledged', words: acknowledgement, state: null };

export const ACKNOWLEDGED_IN_TRANSACTION: Step<MessageId | undefined> = {
  kind: 'acknowledged',
  words: (entry) => `${acknowledgement(entry)}; in a transaction, so it is not dequeued before the commit`,
  state: ({ clientId, transactionId }) => `held by ${clientId} until transaction ${transactionId} ends`,
};

export const CONSUMED: Step<undefined> = {
  kind: 'committed',
  words: () => 'dequeued by the commit of the transaction that received it',
  state: null,
};

/** `detail` says why, if the client did not ask for it. */
const rollback = (cause: string | undefined): string => `rolled back${cause ? ` (${cause.replace(/\.$/, '')})` : ''}`;

export const RECEIPT_ROLLED_BACK: Step<string | undefined> = {
  kind: 'rolled-back',
  words: ({ detail }) => `its receipt was ${rollback(detail)}, so it is not dequeued and will be delivered again`,
  state: held,
};

/** `number` counts the sends. */
export const SENDS_ROLLED_BACK: Step<string | undefined> = {
  kind: 'rolled-back',
  words: (entry) => `${rollback(entry.detail)}, which discarded ${counted(entry.number, 'send')} to ${where(entry)}`,
  wordsForEach: ({ detail }) => `discarded unseen: its transaction was ${rollback(detail)}`,
};

export const ROLLED_BACK: Step<string | undefined> = {
  kind: 'rolled-back',
  words: ({ detail }) => `transaction ${rollback(detail)}`,
};

/** `number` counts its sends and `detail` its acknowledgements. */
export const COMMITTED: Step<number> = {
  kind: 'committed',
  words: ({ number, detail }) => `committed ${counted(number, 'send')} and ${counted(detail, 'acknowledgement')}`,
};

export const EXPIRED: Step<undefined> = {
  kind: 'expired',
  words: ({ clientId }) => `expired ${clientId ? `while ${clientId} held it` : 'before a consumer took it'}`,
};

export const DEAD_LETTERED: Step<{ cause: string; to: string }> = {
  kind: 'dead-lettered',
  words: ({ detail }) => `moved to ${detail.to}: ${detail.cause}`,
  state: null,
};

export const STORED_AS_DEAD_LETTER: Step<undefined> = {
  kind: 'sent',
  words: (entry) => `stored in ${where(entry)} as a dead letter`,
  state: waiting,
};

/** `detail` says why. */
export const DROPPED: Step<string> = { kind: 'dropped', words: ({ detail }) => `dropped: ${detail}`, state: null };

/** `detail` is the error that the sender was given. */
export const REFUSED: Step<string> = {
  kind: 'dropped',
  origin: true,
  words: (entry) =>
    `a send${entry.destination ? ` to ${where(entry)}` : ''} was refused: ${entry.detail.replace(/\.$/, '')}`,
  state: null,
};

/** `number` counts the messages, and `detail` says why. */
export const CLEARED: Step<string> = {
  kind: 'dropped',
  words: ({ number, backlog, detail }) => `dropped ${counted(number, 'message')} in ${nameOf(backlog!)}: ${detail}`,
  wordsForEach: ({ backlog, detail }) => `dropped from ${nameOf(backlog!)}: ${detail}`,
};
