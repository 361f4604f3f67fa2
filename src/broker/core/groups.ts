import type { Message } from '../../jms/message';
import { offerAgain } from './in-flight';
import type { Backlog, BrokerState, Reader } from './model';

// All messages with one JMSXGroupID go to the consumer that got the first of them.

/** ActiveMQ remembers 1024. */
const MAX_GROUPS = 10_000;
/** `noteGroup` keeps a backlog's notes to this many messages, and to group ids of this many characters. */
const MOST_NOTED = 20_000;
const LONGEST_NOTED = 100;

/** In ActiveMQ Classic, JMSXGroupSeq 1 starts a group afresh, for whichever consumer is next. */
function restartsGroup({ policy }: Reader, groupSequence: number): boolean {
  return groupSequence === 1 && !policy.keepsGroupAtSequenceOne;
}

export function belongsToAnother(reader: Reader, { groupId, groupSequence }: Message): boolean {
  return groupId !== null && !restartsGroup(reader, groupSequence) && hasOtherOwner(reader, groupId);
}

function hasOtherOwner(reader: Reader, groupId: string): boolean {
  return (reader.backlog.groups?.get(groupId) ?? reader) !== reader;
}

/** A reader has passed over this message. With its group noted, the other readers need not read it from disk to do so. */
export function noteGroup(
  { groupIds, evictedUpTo }: Backlog,
  key: number,
  { groupId, groupSequence, expiration }: Message,
): void {
  // Any reader that meets a message may have to expire it, or to start its group afresh.
  if (key > evictedUpTo || expiration !== 0 || groupSequence === 1 || groupId!.length > LONGEST_NOTED) return;
  if (groupIds.size < MOST_NOTED) groupIds.set(key, groupId!);
}

export function isNotedForAnother(reader: Reader, key: number): boolean {
  const groupId = reader.backlog.groupIds.get(key);
  return groupId !== undefined && hasOtherOwner(reader, groupId);
}

/** Returns whether the group is new to this reader. A negative JMSXGroupSeq ends the group. */
export function assignGroup(broker: BrokerState, reader: Reader, key: number, message: Message): boolean {
  const { backlog } = reader;
  const groupId = message.groupId!;
  const groups = (backlog.groups ??= new Map<string, Reader>());
  const owner = groups.get(groupId);
  const forget = (id: string): void => {
    const former = groups.get(id);
    if (former) former.groups--;
    groups.delete(id);
  };
  // Deleting first keeps the map in order of last use.
  forget(groupId);
  if (message.groupSequence < 0) {
    // In priority order, the rest of the group can have arrived earlier.
    offerAgain(broker, backlog, reader.cursor.prioritized && backlog.onlyPriority === undefined ? 0 : key + 1);
    // A consumer of higher priority has passed over the group's later messages, so the others wait for its next turn.
    const [first, last] = [backlog.readers[0]!, backlog.readers.at(-1)!];
    if (first.consumer.info.priority > last.consumer.info.priority)
      for (const each of backlog.readers) each.allowance = 0;
  } else {
    groups.set(groupId, reader);
    reader.groups++;
  }

  const tooMany = groups.size > MAX_GROUPS;
  if (tooMany) [...groups.keys()].slice(0, MAX_GROUPS / 2).forEach(forget);
  // Other readers have passed over messages that may now be theirs.
  if (tooMany || (owner && owner !== reader)) offerAgain(broker, backlog, 0);
  return owner !== reader || restartsGroup(reader, message.groupSequence);
}

/** The reader's consumer has closed, so its groups pass to the others. */
export function releaseGroups(broker: BrokerState, reader: Reader): void {
  const { backlog } = reader;
  if (reader.groups === 0) return;
  for (const [groupId, owner] of backlog.groups!) if (owner === reader) backlog.groups!.delete(groupId);
  offerAgain(broker, backlog, 0);
}
