// Turns a broker.xml's addresses, address settings and diverts into the policy of each destination.
import { subscriptionOf } from '../../../jms/artemis-names';
import { type Destination, isAdvisory, isTemporary, isTopic, queue, topic } from '../../../jms/destination';
import type { QueueOptions } from '../../../jms/queue-options';
import type { DestinationPolicy } from '../../core';
import { ARTEMIS_DEFAULTS, artemisPolicies } from '../artemis-policies';
import type { Configuration } from '../configuration';
import { type AddressSettings, readAddressSettings } from './address-settings';
import { type Addresses, type DeclaredQueue, readAddresses } from './addresses';
import { DeadLetterAddresses } from './dead-letters';
import { readDiverts } from './diverts';
import type { BrokerFile } from './file';
import type { WildcardSyntax } from './matching';
import { integerIn, only } from './values';

const SCAN_PERIOD_MS = 30_000;
const LAST_VALUE_KEY = '_AMQ_LVQ_NAME';

export interface Policies extends Pick<Configuration, 'policyFor' | 'destinations' | 'subscriptions'> {
  /** The address that the file gives a queue. */
  addressOf(queueName: string): string | undefined;
}

export function readPolicies(file: BrokerFile, syntax: WildcardSyntax, persistent: boolean): Policies {
  const { core } = file;
  const addresses = readAddresses(file, persistent);
  const allSettings = readAddressSettings(core, syntax);
  const deadLetters = new DeadLetterAddresses(allSettings, addresses);
  const forwardingOf = readDiverts(core, syntax, addresses);
  const expiryPeriodMs = Math.max(0, integerIn(only(core, 'message-expiry-scan-period')) ?? SCAN_PERIOD_MS);
  const removalPeriodMs = integerIn(only(core, 'address-queue-scan-period')) ?? SCAN_PERIOD_MS;
  const idCacheSize = integerIn(only(core, 'id-cache-size'), 0) ?? ARTEMIS_DEFAULTS.duplicateIds.remembered;
  const usual = artemisPolicies();
  const addressOf = (name: string): string | undefined =>
    addresses.queues.get(name)?.address ?? deadLetters.addressOf(name);

  function policyFor(destination: Destination): DestinationPolicy {
    if (isAdvisory(destination)) return usual(destination);
    const { name } = destination;
    const found = destination.kind === 'queue' ? addresses.queues.get(name) : undefined;
    const declared = found?.routingType === 'ANYCAST' ? found : undefined;
    const address = isTopic(destination) ? name : (addressOf(name) ?? name);
    const settings = allSettings.of(address);
    const { maxDeliveryAttempts = ARTEMIS_DEFAULTS.maxDeliveries, idCacheSize: remembered = idCacheSize } = settings;
    const rules = deadLetters.rulesFor(address, settings);
    const isDeclared = isTopic(destination) ? addresses.routingTypes.get(name)?.has('MULTICAST') : declared;
    const isLasting = !isTemporary(destination);
    return {
      ...usual(destination),
      ...rules,
      takesDeadLetters: deadLetters.isOne(address),
      maxDeliveries: maxDeliveryAttempts > 0 ? maxDeliveryAttempts : Infinity,
      redeliveryDelay: redeliveryDelayOf(settings),
      expiryDelay: expiryDelayOf(settings),
      expiryPeriodMs,
      duplicateIds: { ...ARTEMIS_DEFAULTS.duplicateIds, remembered },
      unrouted: settings.deadLettersUnrouted
        ? deadLetters.rulesFor(address, { ...settings, createsDeadLetterQueue: false }).rejected
        : undefined,
      forwarding: isLasting ? forwardingOf(destination) : undefined,
      queueOptions: isTopic(destination) ? undefined : optionsOf(declared, settings),
      autoCreate: isLasting && !mayCreate(destination, settings, addresses) ? false : undefined,
      removeInactive:
        isLasting && !isDeclared && removalPeriodMs > 0 ? removalOf(destination, settings, removalPeriodMs) : undefined,
    };
  }

  const queues = [...addresses.queues.values()];
  return {
    policyFor,
    addressOf,
    destinations: [
      ...queues.filter(({ routingType }) => routingType === 'ANYCAST').map(({ name }) => queue(name)),
      ...[...addresses.routingTypes].filter(([, types]) => types.has('MULTICAST')).map(([name]) => topic(name)),
    ],
    subscriptions: queues
      .filter(({ routingType }) => routingType === 'MULTICAST')
      .map((declared) => ({
        // A queue named `clientId.name` is that client's durable subscription.
        ...subscriptionOf(declared.name),
        shared: true,
        noLocal: false,
        topic: topic(declared.address),
        selector: declared.selector ?? null,
        options: { ...optionsOf(declared, allSettings.of(declared.address)), address: undefined, selector: undefined },
      })),
  };
}

function optionsOf(declared: DeclaredQueue | undefined, defaults: AddressSettings): QueueOptions {
  const own = declared?.attributes ?? {};
  const limit = (count: number | undefined): number | undefined => (count === -1 ? undefined : count);
  const isLastValue = own.lastValue ?? defaults.lastValue;
  return {
    address: declared?.address,
    selector: declared?.selector,
    lastValueKey: (own.lastValueKey ?? defaults.lastValueKey) || (isLastValue ? LAST_VALUE_KEY : undefined),
    exclusive: (own.exclusive ?? defaults.exclusive) || undefined,
    maxConsumers: limit(own.maxConsumers ?? defaults.maxConsumers),
    ringSize: limit(own.ringSize ?? defaults.ringSize),
  };
}

function redeliveryDelayOf(settings: AddressSettings): DestinationPolicy['redeliveryDelay'] {
  if (!settings.redeliveryDelay?.value) return undefined;
  const { value: firstMs, source } = settings.redeliveryDelay;
  const {
    redeliveryMultiplier: multiplier = 1,
    redeliverySpread: spread = 0,
    maxRedeliveryDelay = firstMs * 10,
  } = settings;
  return { firstMs, multiplier, maxMs: Math.max(0, maxRedeliveryDelay), spread, source };
}

/** `expiry-delay` overrules the minimum and the maximum. Without it, a message that has no expiration gets one of those. */
function expiryDelayOf(settings: AddressSettings): DestinationPolicy['expiryDelay'] {
  const { noExpiry, expiryDelay = -1, minExpiryDelay: min = -1, maxExpiryDelay: max = -1 } = settings;
  if (noExpiry) return 'never';
  if (expiryDelay >= 0) return { defaultMs: expiryDelay, minMs: -Infinity, maxMs: Infinity };
  if (min < 0 && max < 0) return undefined;
  return { defaultMs: max < 0 ? min : max, minMs: min < 0 ? -Infinity : min, maxMs: max < 0 ? Infinity : max };
}

/** A queue needs its address too, unless the file declares that. */
function mayCreate(destination: Destination, settings: AddressSettings, { routingTypes }: Addresses): boolean {
  const { autoCreateQueues = true, autoCreateAddresses = true } = settings;
  if (isTopic(destination)) return autoCreateAddresses;
  return autoCreateQueues && (autoCreateAddresses || (routingTypes.get(destination.name)?.has('ANYCAST') ?? false));
}

function removalOf(
  destination: Destination,
  settings: AddressSettings,
  checkEveryMs: number,
): DestinationPolicy['removeInactive'] {
  const [setting, name, delay = 0] = isTopic(destination)
    ? [settings.autoDeleteAddresses, 'auto-delete-addresses', settings.autoDeleteAddressesDelay]
    : [settings.autoDeleteQueues, 'auto-delete-queues', settings.autoDeleteQueuesDelay];
  if (setting?.value === false) return undefined;
  return {
    // Artemis marks it in one scan and removes it in the next.
    afterMs: Math.max(delay, 0) + checkEveryMs,
    checkEveryMs,
    source: setting?.source ?? `Artemis’s default for <${name}>`,
    onlyAfterConsumer: !isTopic(destination) && settings.autoDeleteUnusedQueues ? undefined : true,
  };
}
