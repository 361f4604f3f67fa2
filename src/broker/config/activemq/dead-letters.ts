import { DEAD_LETTER_QUEUE, type Destination, isComposite, isWildcard } from '../../../jms/destination';
import type { BrokerRouting, DeadLetterNaming, DeadLetterStrategy } from '../classic-policies';
import type { ConfigElement } from '../element';
import { sourceOf } from '../source';
import { readDestination } from './destinations';

const STRATEGIES = [
  'individualDeadLetterStrategy',
  'sharedDeadLetterStrategy',
  'discardingDeadLetterStrategy',
  'discarding',
];

export function readDeadLetterStrategy(entry: ConfigElement): DeadLetterStrategy | undefined {
  const strategy = entry.list(['deadLetterStrategy'], ...STRATEGIES).at(-1);
  if (!strategy) return undefined;
  if (strategy.boolean('enableAudit')) {
    strategy.applied(
      'A message that fails in two places becomes two dead letters. ActiveMQ can drop the second.',
      'enableAudit',
    );
  }
  strategy.noEffect('The embedded broker keeps no audit of dead letters.', 'maxAuditDepth', 'maxProducersToAudit');
  return {
    target: readTarget(strategy),
    processExpired: strategy.boolean('processExpired') ?? true,
    processNonPersistent: strategy.boolean('processNonPersistent') ?? false,
    expirationMs: Math.max(0, strategy.integer('expiration') ?? 0),
    source: sourceOf(strategy),
  };
}

function readTarget(strategy: ConfigElement): DeadLetterStrategy['target'] {
  if (strategy.name === 'sharedDeadLetterStrategy') return { type: 'shared', destination: readSharedQueue(strategy) };
  if (strategy.name !== 'individualDeadLetterStrategy') return { type: 'discarding' };
  const namePart = (attribute: string): string | undefined => {
    const text = strategy.string(attribute);
    if (text && /[,*>]/.test(text)) throw strategy.error(`${attribute} cannot contain , * or >.`, attribute);
    return text;
  };
  const naming = (kind: 'queue' | 'topic', capitalized: string): DeadLetterNaming => ({
    prefix: namePart(`${kind}Prefix`) ?? `ActiveMQ.DLQ.${capitalized}.`,
    suffix: namePart(`${kind}Suffix`) ?? '',
    kind: strategy.boolean(`useQueueFor${capitalized}Messages`) === false ? 'topic' : 'queue',
  });
  const perDurable = strategy.boolean('destinationPerDurableSubscriber') ?? false;
  return { type: 'individual', queues: naming('queue', 'Queue'), topics: naming('topic', 'Topic'), perDurable };
}

function readSharedQueue(strategy: ConfigElement): Destination {
  const element = strategy.list(['deadLetterQueue'], 'queue', 'topic').at(-1);
  if (!element) return DEAD_LETTER_QUEUE;
  const destination = readDestination(element);
  if (isComposite(destination) || isWildcard(destination)) {
    throw element.error('A dead-letter queue must be one destination, without a comma or a wildcard.', 'physicalName');
  }
  return destination;
}

export function readDiscardingPlugin(broker: ConfigElement): BrokerRouting['discardedBy'] {
  const plugin = broker.list(['plugins'], 'discardingDLQBrokerPlugin').at(-1);
  if (!plugin) return undefined;
  plugin.noEffect('The log has a line for each dropped message.', 'reportInterval');
  const all = plugin.boolean('dropAll') ?? true;
  const temporary: Record<string, boolean> = {
    'temp-queue': plugin.boolean('dropTemporaryQueues') ?? true,
    'temp-topic': plugin.boolean('dropTemporaryTopics') ?? true,
  };
  const patterns = (plugin.string('dropOnly') ?? '')
    .split(' ')
    .filter(Boolean)
    .flatMap((pattern) => {
      // JavaScript reads Java's own escapes as plain letters, which would drop the dead letters of other destinations.
      if (!/\\[QEpPAZzhHRGXe]|&&/.test(pattern)) {
        try {
          return new RegExp(`^(?:${pattern})$`);
        } catch {
          // An invalid pattern is reported below.
        }
      }
      plugin.missing(
        'It has a regular expression that JavaScript cannot read, so those dead letters are kept.',
        'dropOnly',
      );
      return [];
    });
  const source = sourceOf(plugin);
  return ({ kind, name }) => (all || temporary[kind] || patterns.some((each) => each.test(name)) ? source : undefined);
}
