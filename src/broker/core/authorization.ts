// Refuses what a user has no right to, in ActiveMQ's words.
import {
  type Destination,
  formatDestination,
  isAdvisory,
  isComposite,
  membersOf,
  sameDestination,
} from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { Checks, ConsumerRequest, Right, Rights, SubscriptionRequest } from './access';
import { AddressChecks } from './address-authorization';
import { meansAddressWildcard } from './destinations';
import { addressOf, findDestination, isPattern, SERVICE_NAME } from './lookup';
import type { BrokerState, ConnectionState } from './model';

/** Undefined if the user may do everything. */
export function authorizationFor(broker: BrokerState, connection: ConnectionState): Checks | undefined {
  const { rights } = connection;
  return rights?.permits
    ? new AddressChecks(broker, connection, rights.permits)
    : rights && new Authorization(broker, connection, rights);
}

/** ActiveMQ Classic's rules. */
class Authorization implements Checks {
  readonly #broker: BrokerState;
  readonly #connection: ConnectionState;
  readonly #rights: Rights;
  /** Spares a run of sends to one destination the search through the entries. */
  #lastWritten: Destination | undefined;

  constructor(broker: BrokerState, connection: ConnectionState, rights: Rights) {
    this.#connection = connection;
    this.#broker = broker;
    this.#rights = rights;
  }

  checkProducer(destination: Destination): void {
    if (!this.#lastWritten || !sameDestination(this.#lastWritten, destination)) {
      this.#check('write', 'write to', destination);
      this.#lastWritten = destination;
    }
    this.checkCreate(destination);
  }

  /** What a composite destination forwards to needs no right to write, but the right to create it. */
  checkSend(message: Message): void {
    this.checkProducer(message.destination);
    for (const member of membersOf(message.destination)) {
      const { forwarding } = findDestination(this.#broker, member)?.policy ?? this.#broker.policyFor(member);
      for (const { to, selector } of forwarding?.forwards ?? []) {
        if (!findDestination(this.#broker, to) && (!selector || selector.matches(message))) this.checkCreate(to);
      }
    }
  }

  checkConsumer({ destination, subscriptionName }: Omit<ConsumerRequest, 'browser'>): void {
    this.#check('read', 'read from', destination);
    this.#checkSource(destination, addressOf(this.#broker, destination));
    // ActiveMQ creates nothing for a consumer of several destinations, so it asks for no right to.
    if (!isComposite(destination) && !isPattern(this.#broker, destination)) this.checkCreate(destination);
    // A durable subscription collects messages while its user is away, and nobody's rights could filter them then.
    for (const member of subscriptionName === null ? [] : membersOf(destination)) {
      if (isPattern(this.#broker, member) && !this.#rights.readsAll(member)) throw this.#refusal('read from', member);
    }
  }

  /** Advisory topics are the broker's own to create. */
  checkCreate(destination: Destination, address?: string): void {
    if (address !== undefined || !findDestination(this.#broker, destination)) this.#checkSource(destination, address);
    for (const member of membersOf(destination)) {
      const exists = findDestination(this.#broker, member) || isAdvisory(member) || SERVICE_NAME.test(member.name);
      if (!exists) this.#check('admin', 'create', member);
    }
  }

  checkRemove(destination: Destination): void {
    for (const member of membersOf(destination)) {
      if (findDestination(this.#broker, member)) this.#check('admin', 'remove', member);
    }
  }

  checkSubscribe({ topic, name }: SubscriptionRequest): void {
    this.checkConsumer({ destination: topic, subscriptionName: name });
  }

  /** ActiveMQ lets a client remove its own subscriptions. One without a client id is anybody's who may read its topic. */
  checkUnsubscribe({ topic, clientId }: SubscriptionRequest): void {
    if (!clientId) this.#check('read', 'read from', topic);
  }

  /** An Artemis client's queue or subscription can get what is sent to other names: its address, or all under its wildcard. */
  #checkSource(destination: Destination, address = destination.name): void {
    const source = { kind: destination.kind, name: address };
    if (meansAddressWildcard(this.#broker, source, this.#connection) || this.#isWildcardQueue(destination)) {
      const covered = { kind: source.kind, name: address.replace(/(?<=^|\.)[#>](\..*)?$/s, '>') };
      if (!this.#rights.readsAll(covered)) throw this.#refusal('read from', source);
    } else if (address !== destination.name) this.#check('read', 'read from', source);
  }

  #isWildcardQueue(destination: Destination): boolean {
    return this.#broker.wildcardQueues.has(findDestination(this.#broker, destination)!);
  }

  #check(right: Right, action: string, destination: Destination): void {
    if (!this.#rights.allows(right, destination)) throw this.#refusal(action, destination);
  }

  #refusal(action: string, destination: Destination): JmsError {
    const name = isComposite(destination) ? destination.name : formatDestination(destination);
    return new JmsError('SecurityException', `User ${this.#rights.userName} is not authorized to ${action}: ${name}`);
  }
}
