// Where the address settings send the messages that fail or expire.
import { type Destination, queue, topic } from '../../../jms/destination';
import type { DeadLetterRule } from '../../../jms/routing-policy';
import { ARTEMIS_DEFAULTS } from '../artemis-policies';
import { sourceOf } from '../source';
import type { AddressSettings, AllAddressSettings, NamedAddress } from './address-settings';
import type { Addresses } from './addresses';

/** A dead-letter or expiry address. With `ownQueue`, each failing address gets a queue of its own there. */
interface Target {
  named: NamedAddress | undefined;
  ownQueue: { prefix: string; suffix: string } | undefined;
}

function targetsIn(settings: AddressSettings): { rejected: Target; expired: Target } {
  const { deadLetterPrefix = 'DLQ.', deadLetterSuffix = '', expiryPrefix = 'EXP.', expirySuffix = '' } = settings;
  return {
    rejected: {
      named: settings.deadLetterAddress,
      ownQueue: settings.createsDeadLetterQueue ? { prefix: deadLetterPrefix, suffix: deadLetterSuffix } : undefined,
    },
    expired: {
      named: settings.expiryAddress,
      ownQueue: settings.createsExpiryQueue ? { prefix: expiryPrefix, suffix: expirySuffix } : undefined,
    },
  };
}

export class DeadLetterAddresses {
  readonly #settings: AllAddressSettings;
  readonly #addresses: Addresses;
  readonly #named: Set<string | undefined>;
  readonly #prefixes: Set<string>;
  readonly #suffixes: Set<string>;

  constructor(settings: AllAddressSettings, addresses: Addresses) {
    this.#settings = settings;
    this.#addresses = addresses;
    const all = (pick: (each: AddressSettings) => (string | undefined)[], ...usual: string[]): Set<string> =>
      new Set([...usual, ...settings.each.flatMap(pick).filter((text) => text !== undefined)]);
    this.#named = all((each) => [each.deadLetterAddress?.address, each.expiryAddress?.address]);
    this.#prefixes = all((each) => [each.deadLetterPrefix, each.expiryPrefix], 'DLQ.', 'EXP.');
    this.#suffixes = all((each) => [each.deadLetterSuffix, each.expirySuffix], '');
    if (settings.each.some((each) => each.createsDeadLetterQueue || each.createsExpiryQueue)) return;
    for (const named of settings.each.flatMap((each) => [each.deadLetterAddress, each.expiryAddress])) {
      if (!named?.address || this.#declaredAt(named.address).length > 0) continue;
      named.element.applied(
        'The file declares no queue there. As in Artemis, messages are dropped until a client creates one.',
      );
    }
  }

  isOne(address: string): boolean {
    return this.#named.has(address);
  }

  rulesFor(address: string, settings: AddressSettings): Record<'rejected' | 'expired', DeadLetterRule> {
    const { rejected, expired } = targetsIn(settings);
    return {
      rejected: this.#rule(address, rejected, 'address settings without a <dead-letter-address>'),
      expired: this.#rule(address, expired, 'address settings without an <expiry-address>'),
    };
  }

  /** The dead-letter or expiry address at which Artemis would create a queue of this name. */
  addressOf(queueName: string): string | undefined {
    for (const prefix of this.#prefixes) {
      for (const suffix of queueName.startsWith(prefix) ? this.#suffixes : []) {
        const failing = queueName.slice(prefix.length, queueName.length - suffix.length);
        if (!failing || failing === queueName || !queueName.endsWith(suffix)) continue;
        for (const { named, ownQueue } of Object.values(targetsIn(this.#settings.of(failing)))) {
          if (named?.address && ownQueue?.prefix === prefix && ownQueue.suffix === suffix) return named.address;
        }
      }
    }
    return undefined;
  }

  #rule(address: string, { named, ownQueue }: Target, otherwise: string): DeadLetterRule {
    const rule = { ...ARTEMIS_DEFAULTS.rejected, source: named ? sourceOf(named.element) : otherwise };
    if (!named?.address) return { ...rule, to: undefined };
    const [first, second] = this.#declaredAt(named.address);
    if (ownQueue && address !== named.address) {
      return { ...rule, to: queue(ownQueue.prefix + address + ownQueue.suffix), alsoTo: first };
    }
    return first ? { ...rule, to: first, alsoTo: second } : { ...rule, to: queue(named.address), onlyIfExists: true };
  }

  /** A dead letter has no routing type, so it reaches the address's queues of both kinds. */
  #declaredAt(address: string): Destination[] {
    const { routingTypes, queues } = this.#addresses;
    const hasQueue = [...queues.values()].some((each) => each.address === address && each.routingType === 'ANYCAST');
    return [
      ...(hasQueue ? [queue(address)] : []),
      ...(routingTypes.get(address)?.has('MULTICAST') ? [topic(address)] : []),
    ];
  }
}
