import type { ConfigElement } from '../element';
import { MEMORY, SEVERAL_BROKERS, JMX } from '../reasons';
import { sourceOf } from '../source';
import { FIXED_QUEUE_ATTRIBUTES, type QueueAttributes } from './addresses';
import { type Fixed, judgeChildren, type WithoutEffect } from './broker-settings';
import { matcher, readMatch, type WildcardSyntax } from './matching';
import { booleanIn, decimalIn, integerIn, listOf, only } from './values';

/** A dead-letter or expiry address, and the element that names it. */
export interface NamedAddress {
  address: string;
  element: ConfigElement;
}

/** The settings of one address. What no matching `<address-setting>` has is undefined. */
export type AddressSettings = Partial<ReturnType<typeof readSetting>>;

const WITHOUT_EFFECT: WithoutEffect = [
  [/^(max-size-|page-|max-read-page-|prefetch-page-|initial-queue-buffer-size$)/, MEMORY],
  [/^(message-counter-|management-|enable-metrics$)/, JMX],
  [/^redistribution-delay$/, SEVERAL_BROKERS],
  [/^auto-(create|delete)-jms-/, 'Artemis ignores it too.'],
  [/^config-delete-/, 'A configuration never discards stored messages. What the file no longer declares stays.'],
  [
    /^default-(address|queue)-routing-type$/,
    'A JMS client names the routing type itself, and a STOMP client does so by its prefix here.',
  ],
  [/^slow-consumer-(policy|check-period|threshold-measurement-unit)$/, 'It only tunes <slow-consumer-threshold>.'],
];

const FIXED: Fixed = {
  ...Object.fromEntries(Object.entries(FIXED_QUEUE_ATTRIBUTES).map(([name, fixed]) => [`default-${name}`, fixed])),
  'address-full-policy': ['PAGE', 'An address is never full here, so no send is blocked, refused or dropped for that.'],
  'slow-consumer-threshold': ['-1', 'A slow consumer is neither reported nor disconnected here.'],
  'auto-delete-created-queues': ['false', 'A subscription is never removed for being unused here.'],
  'auto-delete-queues-message-count': ['0', 'A queue that has messages is never removed here.'],
  'auto-delete-addresses-skip-usage-check': ['false', 'A topic that has never been used stays here.'],
  'default-consumer-window-size': ['1048576', 'A consumer keeps its own window size here.'],
  'retroactive-message-count': ['0', 'A new queue gets no earlier messages here.'],
  'enable-ingress-timestamp': ['false', 'A message gets no _AMQ_INGRESS_TIMESTAMP here.'],
};

export interface AllAddressSettings {
  /** Each setting comes from the most specific match that has it. */
  of(address: string): AddressSettings;
  each: AddressSettings[];
}

export function readAddressSettings(core: ConfigElement, syntax: WildcardSyntax): AllAddressSettings {
  const byMatch = new Map<string, AddressSettings>();
  for (const element of listOf(core, 'address-settings', 'address-setting')) {
    const match = readMatch(element, syntax);
    if (byMatch.has(match)) {
      element.noEffect('As in Artemis, an earlier setting with the same match counts.');
      continue;
    }
    byMatch.set(
      match,
      Object.fromEntries(Object.entries(readSetting(element)).filter(([, value]) => value !== undefined)),
    );
    for (const limit of element.children('page-limit-bytes', 'page-limit-messages')) {
      if (limit.text() === '-1') limit.noEffect(MEMORY);
      else limit.missing('An address is never full here, so no send is refused or dropped for that.');
    }
    judgeChildren(element, WITHOUT_EFFECT, FIXED);
  }
  const matching = matcher(byMatch, syntax);
  return {
    of: (address) => matching(address).reduceRight((merged, each) => ({ ...merged, ...each }), {}),
    each: [...byMatch.values()],
  };
}

function readSetting(setting: ConfigElement) {
  const flag = (name: string): boolean | undefined => booleanIn(only(setting, name));
  const integer = (name: string, least?: number): number | undefined => integerIn(only(setting, name), least);
  const text = (name: string): string | undefined => only(setting, name)?.text();
  const named = (name: string): NamedAddress | undefined => {
    const element = only(setting, name);
    return element && { address: element.text(), element };
  };
  /** A value, with the element that an explanation names. */
  const sourced = <T>(name: string, value: T | undefined): { value: T; source: string } | undefined =>
    value === undefined ? undefined : { value, source: sourceOf(only(setting, name)!) };
  const queueDefaults: QueueAttributes = {
    lastValue: [flag('default-last-value-queue'), flag('last-value-queue')].find((each) => each !== undefined),
    lastValueKey: text('default-last-value-key'),
    exclusive: flag('default-exclusive-queue'),
    maxConsumers: integer('default-max-consumers'),
    ringSize: integer('default-ring-size'),
  };
  return {
    ...queueDefaults,
    maxDeliveryAttempts: integer('max-delivery-attempts'),
    redeliveryDelay: sourced('redelivery-delay', integer('redelivery-delay', 0)),
    redeliveryMultiplier: decimalIn(only(setting, 'redelivery-delay-multiplier')),
    redeliverySpread: decimalIn(only(setting, 'redelivery-collision-avoidance-factor'), 1),
    maxRedeliveryDelay: integer('max-redelivery-delay'),
    deadLetterAddress: named('dead-letter-address'),
    createsDeadLetterQueue: flag('auto-create-dead-letter-resources'),
    deadLetterPrefix: text('dead-letter-queue-prefix'),
    deadLetterSuffix: text('dead-letter-queue-suffix'),
    deadLettersUnrouted: flag('send-to-dla-on-no-route'),
    expiryAddress: named('expiry-address'),
    createsExpiryQueue: flag('auto-create-expiry-resources'),
    expiryPrefix: text('expiry-queue-prefix'),
    expirySuffix: text('expiry-queue-suffix'),
    noExpiry: flag('no-expiry'),
    expiryDelay: integer('expiry-delay'),
    minExpiryDelay: integer('min-expiry-delay'),
    maxExpiryDelay: integer('max-expiry-delay'),
    idCacheSize: integer('id-cache-size', 0),
    autoCreateQueues: flag('auto-create-queues'),
    autoCreateAddresses: flag('auto-create-addresses'),
    autoDeleteQueues: sourced('auto-delete-queues', flag('auto-delete-queues')),
    autoDeleteQueuesDelay: integer('auto-delete-queues-delay'),
    autoDeleteUnusedQueues: flag('auto-delete-queues-skip-usage-check'),
    autoDeleteAddresses: sourced('auto-delete-addresses', flag('auto-delete-addresses')),
    autoDeleteAddressesDelay: integer('auto-delete-addresses-delay'),
  };
}
