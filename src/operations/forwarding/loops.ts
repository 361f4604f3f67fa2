import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { encodeBody } from '../../jms/body';
import { type Destination, matchesWildcard, membersOf, queue } from '../../jms/destination';
import { createMessage } from '../../jms/message';
import type { Place } from '../transfers/report';
import { withSession } from '../with-session';
import type { ForwardingRule } from './rule';

const ECHO_MS = 1000;

/** Whether what `rule` sends would come back to its source, directly or through the other rules. */
export async function closesLoop(
  rule: ForwardingRule,
  others: ForwardingRule[],
  options: CallOptions,
): Promise<boolean> {
  const reached = new Set([rule]);
  for (const sender of reached) {
    if (await feeds(sender.to, rule.from, options)) return true;
    for (const other of others)
      if (!reached.has(other) && (await feeds(sender.to, other.from, options))) reached.add(other);
  }
  return false;
}

async function feeds(target: Place, source: Place, options: CallOptions): Promise<boolean> {
  const overlaps = membersOf(source.destination).some((member) => receivesFrom(member, target.destination));
  return overlaps && (await sameBroker(source.connection, target.connection, options));
}

function receivesFrom(source: Destination, target: Destination): boolean {
  if (matchesWildcard(source, target)) return true;
  if (target.kind !== 'topic' || !target.name.startsWith('VirtualTopic.')) return false;
  return matchesWildcard(source, queue(`Consumer.${source.name.split('.')[1]}.${target.name}`));
}

/**
 * Addresses do not tell: one broker has many names and ports. But a temporary queue exists on one broker only,
 * so see whether a message sent to it through the other connection arrives.
 */
async function sameBroker(source: Connection, target: Connection, { signal }: CallOptions): Promise<boolean> {
  if (source === target || source.url === target.url) return true;
  // A read-only connection may not create even a temporary queue.
  if (source.readOnly) return false;
  try {
    return await withSession(source, { mode: 'auto', signal }, async (listening) => {
      const destination = await listening.createTemporaryQueue({ signal });
      const consumer = await listening.createConsumer({ destination, signal });
      const echo = createMessage({ destination, persistent: false, ...encodeBody({ type: 'text', text: '' }) });
      await withSession(target, { mode: 'auto', signal }, (sending) => sending.send(echo, { signal }));
      return (await consumer.receive({ waitMs: ECHO_MS, signal })) !== undefined;
    });
  } catch {
    // Another broker refuses the send. A running rule also notices its own messages coming back.
    signal?.throwIfAborted();
    return false;
  }
}
