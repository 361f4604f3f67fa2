// Artemis has addresses, and queues bound to them. Its client builds JMS from these, and names the queues by rule.

export interface SubscriptionName {
  /** Empty if the connection has none. */
  clientId: string;
  name: string;
  durable: boolean;
}

const NON_DURABLE = 'nonDurable.';

/** Splits a fully qualified queue name, `address::queue`. Any other name is both. */
export function splitQualified(text: string): { address: string; queue: string; qualified: boolean } {
  const at = text.indexOf('::');
  if (at < 0) return { address: text, queue: text, qualified: false };
  return { address: text.slice(0, at), queue: text.slice(at + 2), qualified: true };
}

export const escapePart = (part: string): string => part.replace(/[\\.]/g, '\\$&');
const unescape = (part: string): string => part.replace(/\\([\\.])/g, '$1');
const ONE_OR_TWO_PARTS = /^(?:((?:[^\\.]|\\[\\.])+)\.)?((?:[^\\.]|\\[\\.])+)$/s;

/** The subscription that a multicast queue stands for. A name that the JMS client did not make is kept whole. */
export function subscriptionOf(queueName: string): SubscriptionName {
  const durable = !queueName.startsWith(NON_DURABLE);
  const rest = durable ? queueName : queueName.slice(NON_DURABLE.length);
  const [, clientId = '', name] = ONE_OR_TWO_PARTS.exec(rest) ?? [];
  return { clientId: unescape(clientId), name: name === undefined ? rest : unescape(name), durable };
}

export function subscriptionQueueName({ clientId, name, durable }: SubscriptionName): string {
  return `${durable ? '' : NON_DURABLE}${clientId && `${escapePart(clientId)}.`}${escapePart(name)}`;
}
