import type { Connection } from '../../bridge/connection';
import type { CallOptions } from '../../bridge/endpoint';
import { newConnectionId } from '../../bridge/messaging/outgoing';
import { anyOf } from '../../bridge/messaging/waiting';
import { encodeBody } from '../../jms/body';
import { asBuffer } from '../../jms/bytes';
import { ADVISORY_PREFIX, type Destination, matchesWildcard, membersOf, queue, topic } from '../../jms/destination';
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
  // The answer counts only if both are one broker, so either connection can give it.
  const informed = [target, source].find(
    ({ connection: { management, state } }) => management.leadsTo && state.status === 'connected',
  );
  const leadsTo = informed?.connection.management.leadsTo ?? leadsToByDefault;
  for (const consumed of membersOf(source.destination)) {
    if (await leadsTo(target.destination, consumed, options))
      return sameBroker(source.connection, target.connection, options);
  }
  return false;
}

/** For a broker whose configuration is unknown: it is taken to have ActiveMQ's default virtual topic. */
function leadsToByDefault(sentTo: Destination, consumed: Destination): boolean {
  if (matchesWildcard(consumed, sentTo)) return true;
  if (sentTo.kind !== 'topic' || !sentTo.name.startsWith('VirtualTopic.')) return false;
  return matchesWildcard(consumed, queue(`Consumer.${consumed.name.split('.')[1]}.${sentTo.name}`));
}

/** Whether two connections reach the same broker, which may have many addresses. False can also mean unknown. */
async function sameBroker(source: Connection, target: Connection, { signal }: CallOptions): Promise<boolean> {
  if (source === target || source.url === target.url) return true;
  try {
    // A read-only connection may not create even a temporary queue.
    return await (source.readOnly ? seesClientOf : sharesTemporaryQueue)(source, target, signal);
  } catch {
    // Another broker refuses the send. If the check itself failed, the running rule still recognises its own messages.
    signal?.throwIfAborted();
    return false;
  }
}

/**
 * Tests whether a message sent through `target` reaches a temporary queue of `source`, which exists on one broker only.
 */
function sharesTemporaryQueue(source: Connection, target: Connection, signal?: AbortSignal): Promise<boolean> {
  return withSession(source, { mode: 'auto', signal }, async (listening) => {
    const destination = await listening.createTemporaryQueue({ signal });
    const consumer = await listening.createConsumer({ destination, signal });
    const echo = createMessage({ destination, persistent: false, ...encodeBody({ type: 'text', text: '' }) });
    await withSession(target, { mode: 'auto', signal }, (sending) => sending.send(echo, { signal }));
    return (await consumer.receive({ waitMs: ECHO_MS, signal })) !== undefined;
  });
}

/** Tests whether a client opened through `target` shows up in the connection advisories of `source`. */
async function seesClientOf(source: Connection, target: Connection, signal?: AbortSignal): Promise<boolean> {
  if (source.lacksAdvisories) return false;
  const clientId = newConnectionId();
  return withSession(target, { mode: 'auto', clientId, signal }, async () => {
    const timeUp = new AbortController();
    const onReady = (): void => void setTimeout(() => timeUp.abort(), ECHO_MS).unref();
    const options = { onReady, signal: anyOf(signal, timeUp.signal) };
    for await (const { dataStructure } of source.messaging.listen(topic(`${ADVISORY_PREFIX}Connection`), options)) {
      if (dataStructure && asBuffer(dataStructure).includes(clientId)) return true;
    }
    return false;
  });
}
