import { DEAD_LETTER_QUEUE, formatDestination, sameDestination } from './destination';
import {
  type DeadLetterRule,
  DEFAULT_EXPIRY_PERIOD_MS,
  type ExpiryDelay,
  type RedeliveryRule,
  type RoutingPolicy,
} from './routing-policy';
import { counted, formatNumber } from './wording';

const KEEPS = {
  always: 'Keeps a copy of what it forwards',
  never: 'Keeps no message itself',
  unmatched: 'Keeps only what it forwards nowhere',
};

/** What differs from the default configuration, as short lines for a person. */
export function describeRouting(policy: RoutingPolicy): string[] {
  const { forwarding, redelivery, advisories, removeInactive, expiryPeriodMs } = policy;
  const lines: string[] = [];
  for (const { to, selector } of forwarding?.forwards ?? []) {
    lines.push(`Forwards to ${formatDestination(to)}${selector ? ` if ${selector.text}` : ''}`);
  }
  if (forwarding) lines.push(KEEPS[forwarding.keeps]);
  for (const { prefix, postfix, selectorAware, source } of policy.virtualTopics) {
    if (source)
      lines.push(`Virtual topic for the queues ${prefix}<topic>${postfix}${selectorAware ? ', selector-aware' : ''}`);
  }
  for (const { topic, rule } of policy.fedBy ?? []) {
    const only = rule.selectorAware ? ', only with what an open consumer selects' : '';
    if (rule.source) lines.push(`Fed by ${formatDestination(topic)}${only}`);
  }
  if (redelivery) lines.push(describeRedelivery(redelivery));
  const { redeliveryDelay, expiryDelay, unrouted } = policy;
  if (redeliveryDelay) {
    const later = redeliveryDelay.multiplier > 1 ? `, then ${redeliveryDelay.multiplier} times as long` : '';
    lines.push(`The broker waits ${ms(redeliveryDelay.firstMs)} before it redelivers${later}`);
  }
  if (expiryDelay) lines.push(...describeExpiryDelay(expiryDelay));
  if (unrouted?.to) lines.push(`Without a subscription, messages go to ${formatDestination(unrouted.to)}`);
  const [rejected, expired] = [describeDeadLetters(policy.rejected), describeDeadLetters(policy.expired)];
  if (rejected) lines.push(`${rejected === expired ? 'Dead letters' : 'Rejected messages'} ${rejected}`);
  if (expired && expired !== rejected) lines.push(`Expired messages ${expired}`);
  if (expiryPeriodMs === 0) lines.push('Messages expire only when a consumer or browser reaches them');
  else if (expiryPeriodMs !== DEFAULT_EXPIRY_PERIOD_MS) lines.push(`Checked for expiry every ${ms(expiryPeriodMs)}`);
  if (advisories.length > 0) lines.push(`Advisories: ${advisories.join(', ')}`);
  if (policy.advisoriesIncludeBody) lines.push('Advisories include the body');
  if (removeInactive) lines.push(`Removed after ${ms(removeInactive.afterMs)} empty and unused`);
  return lines;
}

function describeDeadLetters({
  to,
  perDurable,
  nonPersistent,
  timeToLiveMs,
  source,
}: DeadLetterRule): string | undefined {
  if (!to) return source && 'are dropped';
  if (sameDestination(to, DEAD_LETTER_QUEUE) && !nonPersistent && timeToLiveMs === 0) return undefined;
  const name = perDurable ? `${perDurable.before}<client id>:<subscription>${perDurable.after}` : to.name;
  const also = nonPersistent ? ', non-persistent ones too' : '';
  return `go to ${formatDestination({ ...to, name })}${also}${timeToLiveMs ? `, and expire there after ${ms(timeToLiveMs)}` : ''}`;
}

function describeExpiryDelay(delay: ExpiryDelay | 'never'): string[] {
  if (delay === 'never') return ['Messages never expire'];
  return [
    delay.defaultMs !== undefined && `Messages without a time to live expire after ${ms(delay.defaultMs)}`,
    delay.minMs > 0 && `A time to live is at least ${ms(delay.minMs)}`,
    delay.maxMs < Infinity && `A time to live is at most ${ms(delay.maxMs)}`,
  ].flatMap((line) => line || []);
}

function describeRedelivery({ maxRedeliveries, firstDelayMs, delayMs, multiplier }: RedeliveryRule): string {
  const times = maxRedeliveries === Infinity ? 'without limit' : `up to ${counted(maxRedeliveries, 'time')}`;
  const later =
    multiplier > 1 ? `, then ${multiplier} times as long` : delayMs === firstDelayMs ? '' : `, then ${ms(delayMs)}`;
  return `The broker redelivers ${times}, after ${ms(firstDelayMs)}${later}`;
}

const ms = (duration: number): string => `${formatNumber(duration)} ms`;
