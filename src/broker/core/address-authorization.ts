// Refuses what a user has no permission for, by Artemis's rules and in its words.
import { type Destination, isAdvisory, isTemporary, isTopic, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import type { Message } from '../../jms/message';
import type { Checks, ConsumerRequest, Permission, Permits, SubscriptionRequest } from './access';
import { meansAddressWildcard } from './destinations';
import { addressOf, durableKey, findDestination, findTarget, isPattern } from './lookup';
import type { BrokerState, ConnectionState } from './model';

/** Every OpenWire client subscribes to these when it connects. */
const TEMPORARY_ADVISORY = /^ActiveMQ\.Advisory\.Temp(Queue|Topic)$/;

export class AddressChecks implements Checks {
  readonly #broker: BrokerState;
  readonly #connection: ConnectionState;
  readonly #permits: Permits;
  /** Spares a run of sends to one address the search through the settings. */
  #lastSentTo: string | undefined;

  constructor(broker: BrokerState, connection: ConnectionState, permits: Permits) {
    this.#broker = broker;
    this.#connection = connection;
    this.#permits = permits;
  }

  /** Artemis asks for the right to send only when a message is sent. */
  checkProducer(destination: Destination): void {
    for (const member of membersOf(destination)) if (!this.#hasQueues(member)) this.checkCreate(member);
  }

  checkSend({ destination }: Message): void {
    for (const member of membersOf(destination)) {
      const address = addressOf(this.#broker, member);
      // A queue at an address of another name is reached only as `address::queue`.
      if (address !== member.name) this.#check('SEND', address, member.name);
      else if (address !== this.#lastSentTo) {
        this.#check('SEND', address);
        this.#lastSentTo = address;
      }
    }
    this.checkProducer(destination);
  }

  checkConsumer({ destination, subscriptionName, subscription, browser }: ConsumerRequest): void {
    const { clientId } = this.#connection.info;
    for (const member of membersOf(destination)) {
      if (isAdvisory(member) && TEMPORARY_ADVISORY.test(member.name)) continue;
      let queue: string | undefined = member.name;
      if (!isTopic(member)) this.checkCreate(member);
      else if (subscription) queue = queueOf(subscription);
      else if (subscriptionName === null) {
        queue = undefined;
        this.checkCreate(member);
        this.#check('CREATE_NON_DURABLE_QUEUE', member.name);
      } else {
        const durable = { topic: member, durable: true, clientId, name: subscriptionName };
        queue = queueOf(durable);
        if (!this.#broker.durables.has(durableKey(durable))) this.checkSubscribe(durable);
      }
      this.#check(browser ? 'BROWSE' : 'CONSUME', addressOf(this.#broker, member), queue);
    }
  }

  checkCreate(destination: Destination, address?: string): void {
    for (const member of membersOf(destination)) {
      if (findDestination(this.#broker, member) || isAdvisory(member)) continue;
      if (isPattern(this.#broker, member) && !meansAddressWildcard(this.#broker, member, this.#connection)) continue;
      const at = address ?? member.name;
      if (member.kind !== 'topic') {
        this.#check(isTemporary(member) ? 'CREATE_NON_DURABLE_QUEUE' : 'CREATE_DURABLE_QUEUE', at, member.name);
      }
      if (!this.#hasQueues({ kind: member.kind, name: at })) this.#check('CREATE_ADDRESS', at);
    }
  }

  checkRemove(destination: Destination): void {
    for (const member of membersOf(destination)) {
      if (!findDestination(this.#broker, member)) continue;
      const permission = isTemporary(member) ? 'DELETE_NON_DURABLE_QUEUE' : 'DELETE_DURABLE_QUEUE';
      if (member.kind === 'topic') this.#check('DELETE_ADDRESS', member.name);
      else this.#check(permission, addressOf(this.#broker, member), member.name);
    }
  }

  checkSubscribe(subscription: SubscriptionRequest): void {
    const { topic, durable } = subscription;
    this.checkCreate(topic);
    this.#check(durable ? 'CREATE_DURABLE_QUEUE' : 'CREATE_NON_DURABLE_QUEUE', topic.name, queueOf(subscription));
  }

  checkUnsubscribe(subscription: SubscriptionRequest): void {
    const { topic, durable } = subscription;
    this.#check(durable ? 'DELETE_DURABLE_QUEUE' : 'DELETE_NON_DURABLE_QUEUE', topic.name, queueOf(subscription));
  }

  /** Whether a send to the address has a place to go without creating one. */
  #hasQueues(address: Destination): boolean {
    return findTarget(this.#broker, address) !== undefined;
  }

  #check(permission: Permission, address: string, queue?: string): void {
    if (this.#permits(permission, address, queue)) return;
    const lacks = `User: ${this.#connection.rights?.userName} does not have permission='${permission}'`;
    throw new JmsError(
      'SecurityException',
      queue === undefined
        ? `AMQ229032: ${lacks} on address ${address}`
        : `AMQ229213: ${lacks} for queue ${queue} on address ${address}`,
    );
  }
}

/** The name of the queue that Artemis keeps for a subscription. */
function queueOf({ clientId, name, durable }: Omit<SubscriptionRequest, 'topic'>): string {
  const escaped = (part: string): string => part.replace(/[\\.]/g, '\\$&');
  const own = clientId ? `${escaped(clientId)}.${escaped(name)}` : name;
  return durable ? own : `nonDurable.${own}`;
}
