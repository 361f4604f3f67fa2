import { createHash } from 'node:crypto';
import { type Destination, formatDestination, isComposite, membersOf } from '../../jms/destination';
import { DuplicateId } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { decodeProperties, mayHaveProperty } from '../../jms/properties';
import { formatValue } from '../../jms/values';
import { cutTo } from '../../jms/wording';
import { addressOf, policyOf } from './lookup';
import type { BrokerState, SentId } from './model';

// An id is stored in the same commit as its message, so after a kill the broker knows an id only if it took the message.

const LONGEST_KEY = 100;
const propertyBytes = new Map<string, Buffer>();

/** Undefined if the message has no duplicate id, or its policy ignores them. */
export function duplicateIdOf(broker: BrokerState, message: Message): SentId | undefined {
  if (!message.properties) return undefined;
  // A composite has no policy at hand, so its first member decides.
  const destination = isComposite(message.destination) ? membersOf(message.destination)[0]! : message.destination;
  const rule = policyOf(broker, destination, broker.defaultsOfSender?.(message)).duplicateIds;
  if (!rule || rule.remembered <= 0) return undefined;
  const { property, remembered } = rule;
  if (!propertyBytes.has(property)) propertyBytes.set(property, Buffer.from(property));
  const value = mayHaveProperty(message, propertyBytes.get(property)!) && decodeProperties(message).get(property);
  if (!value || value.type === 'null') return undefined;
  const text = formatValue(value);
  const whole = JSON.stringify([value.type, text]);
  const key = whole.length > LONGEST_KEY ? createHash('sha256').update(whole).digest('base64') : whole;
  const description = `${property} ${cutTo(text, LONGEST_KEY)}`;
  return { scope: scopeOf(broker, message.destination), key, remembered, description };
}

function scopeOf(broker: BrokerState, destination: Destination): string {
  return formatDestination({ kind: destination.kind, name: addressOf(broker, destination) });
}

const nameOf = ({ scope, key }: SentId): string => JSON.stringify([scope, key]);

/** Completes "The message was dropped, since …". */
export function explainDuplicate({ scope, description }: SentId): string {
  return `it is a duplicate: a message with ${description} was already sent to ${scope}`;
}

export function isRemembered({ store }: BrokerState, { scope, key }: SentId): boolean {
  return store.recentKeys.get(scope, key) !== undefined;
}

/** The error for a transaction that repeats an id, whether of an earlier send or of its own. */
export function findDuplicate(broker: BrokerState, ids: SentId[]): DuplicateId | undefined {
  const own = new Set<string>();
  for (const id of ids) {
    const name = nameOf(id);
    if (own.has(name) || broker.unwrittenIds.has(name) || isRemembered(broker, id)) {
      return new DuplicateId(`One of its messages was refused, since ${explainDuplicate(id)}.`);
    }
    own.add(name);
  }
  return undefined;
}

/** Makes ids known while their write is in the journal. Returns the function to call when that is over. */
export function reserveIds({ unwrittenIds }: BrokerState, ids: SentId[]): () => void {
  const names = ids.map(nameOf);
  for (const name of names) unwrittenIds.add(name);
  return () => names.forEach((name) => unwrittenIds.delete(name));
}

// The following write to the store, so they belong inside `atomically`.

export function rememberIds({ store }: BrokerState, ids: SentId[]): void {
  for (const { scope, key, remembered } of ids) store.recentKeys.add(scope, key, '', remembered);
}

export function forgetIds({ store }: BrokerState, ids: SentId[]): void {
  for (const { scope, key } of ids) store.recentKeys.delete(scope, key);
}

export function forgetIdsOf({ store }: BrokerState, destination: Destination): void {
  store.recentKeys.clear(formatDestination(destination));
}

export function forgetAllIds({ store: { recentKeys } }: BrokerState): void {
  for (const scope of recentKeys.scopes()) if (scope.includes('://')) recentKeys.clear(scope);
}
