import type { RedeliveryRule } from '../../../jms/routing-policy';
import type { BrokerRouting } from '../classic-policies';
import type { Support } from '../configuration';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { DestinationMap } from './destination-map';
import { readEntryDestination } from './destinations';

/** ActiveMQ's default for both delays, and the least that its plugin starts with. */
const LEAST_DELAY_MS = 1000;

export function readRedeliveryPlugin(broker: ConfigElement, support: Support): BrokerRouting['redeliveryFor'] {
  const plugin = broker.list(['plugins'], 'redeliveryPlugin').at(-1);
  if (!plugin) return undefined;
  if (!support.scheduler) {
    plugin.refuse('It needs schedulerSupport="true" on <broker>. ActiveMQ does not start without it either.');
    return undefined;
  }
  const dropsBy = (attribute: string): string | undefined =>
    plugin.boolean(attribute) === false ? `${attribute}="false" of ${sourceOf(plugin)}` : undefined;
  const [whenExhausted, withoutRule] = [dropsBy('sendToDlqIfMaxRetriesExceeded'), dropsBy('fallbackToDeadLetter')];

  const map = plugin.child('redeliveryPolicyMap')?.child('redeliveryPolicyMap');
  const defaultEntry = map?.child('defaultEntry')?.child('redeliveryPolicy');
  defaultEntry?.noEffect('The default entry is for every destination.', 'queue', 'topic', 'tempQueue', 'tempTopic');
  const defaultRule = defaultEntry && readRule(defaultEntry);
  const rules = new DestinationMap(
    (map?.list(['redeliveryPolicyEntries'], 'redeliveryPolicy') ?? []).map((entry) => {
      const destination = readEntryDestination(entry);
      if (!destination) throw entry.error('<redeliveryPolicy> needs queue, topic, tempQueue or tempTopic.');
      return { destination, value: readRule(entry) };
    }),
  );
  return (destination) => {
    const rule = rules.choose(destination) ?? defaultRule;
    return { rule, dropsBy: rule ? whenExhausted : withoutRule };
  };
}

function readRule(policy: ConfigElement): RedeliveryRule {
  const delay = (attribute: string): number => {
    const value = policy.integer(attribute) ?? LEAST_DELAY_MS;
    if (value < LEAST_DELAY_MS) {
      policy.refuse(
        `${attribute} must be at least ${LEAST_DELAY_MS}. ActiveMQ does not start with less either.`,
        attribute,
      );
    }
    return value;
  };
  const limit = (attribute: string, usual: number): number => {
    const value = policy.integer(attribute) ?? usual;
    return value === -1 ? Infinity : Math.max(0, value);
  };
  policy.noEffect('Only a client reads it.', 'preDispatchCheck');
  const multiplier = policy.decimal('backOffMultiplier') ?? 5;
  const spread = (policy.integer('collisionAvoidancePercent') ?? 15) / 100;
  return {
    maxRedeliveries: limit('maximumRedeliveries', 6),
    firstDelayMs: delay('initialRedeliveryDelay'),
    delayMs: delay('redeliveryDelay'),
    multiplier: policy.boolean('useExponentialBackOff') ? Math.max(1, multiplier) : 1,
    maxDelayMs: limit('maximumRedeliveryDelay', -1),
    spread: policy.boolean('useCollisionAvoidance') ? Math.min(1, Math.abs(spread)) : 0,
    source: sourceOf(policy),
  };
}
