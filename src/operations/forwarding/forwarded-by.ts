import { randomBytes } from 'node:crypto';
import type { Messaging } from '../../bridge/messaging/messaging';
import type { Message } from '../../jms/message';
import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { decodeProperties, mayHaveProperty, withProperties } from '../../jms/properties';
import { formatValue, string } from '../../jms/values';

// Every forwarded message names the rules that it has passed through, so a rule recognises one that comes back: through
// another window's rules, another address of the same broker, or the broker's own routing. The last rule is named in
// the message id. A property is added only when the id alone cannot carry the list.

export const FORWARDED_BY = 'jmsWorkbenchForwardedBy';

const PROPERTY_NAME = Buffer.from(FORWARDED_BY);
const CLIENT_PREFIX = `${OWN_CONNECTION_PREFIX}forward-`;

const randomHex = (bytes: number): string => randomBytes(bytes).toString('hex');

/** A new id for one run of one rule, unique across all windows. */
export const newRunId = (): string => randomHex(8);

/** The start of the message ids that a session sends. It differs each time, or ActiveMQ would drop them as duplicates. */
export const newClientId = (runId: string): string => `${CLIENT_PREFIX}${runId}-${randomHex(4)}`;

/** The runs that have forwarded this message, oldest first. */
export function forwardedBy(message: Message): string[] {
  const listed = mayHaveProperty(message, PROPERTY_NAME) && decodeProperties(message).get(FORWARDED_BY);
  const runIds = new Set(listed ? formatValue(listed).split(',') : []);
  const { connectionId } = message.id.producerId;
  if (connectionId.startsWith(CLIENT_PREFIX)) runIds.add(connectionId.slice(CLIENT_PREFIX.length).split('-')[0]!);
  return [...runIds];
}

/** The message as this run sends it to `target`. */
export function markedAsForwarded(message: Message, runId: string, target: Messaging): Message {
  const earlier = forwardedBy(message);
  // Where the sender does not learn a message's id, the broker has chosen it, so the id cannot name this run.
  const idSaysAll = earlier.length === 0 && !target.whyNot('learnSentId');
  return idSaysAll ? message : withProperties(message, { [FORWARDED_BY]: string([...earlier, runId].join(',')) });
}
