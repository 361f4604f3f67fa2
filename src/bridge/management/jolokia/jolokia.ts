import type { MessageSource } from '../../../jms/browsing';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  isTopic,
  isWildcard,
  sameDestination,
} from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { DestinationOverview, DurableId, Overview } from '../../../jms/overview';
import type { CallOptions } from '../../endpoint';
import type { ManagementAction } from '../management';
import { BEYOND_QUERIES, type OverviewSource, UNKNOWN_OVERVIEW } from '../source';
import { type Backlog, backlogOf, type OpenMessage } from './backlog';
import { findBroker, type Inventory, readDestinations, readInventory } from './beans';
import { JolokiaClient, type JolokiaEndpoint, PolicyError } from './client';

type Listed = { key: string; id: string }[];

const STRING = 'java.lang.String';
const CALLS_PER_REQUEST = 100;
const REFUSED_BY_POLICY =
  "The broker's Jolokia policy forbids this, as it does by default from ActiveMQ 5.19.7 and 6.2.6. " +
  'Allow the operation in conf/jolokia-access.xml, then connect again.';

/** Knows and changes an ActiveMQ Classic broker through its MBeans. */
export class Jolokia implements OverviewSource {
  readonly name = 'Jolokia';
  private readonly client: JolokiaClient;
  private readonly broker: string;
  private readonly forbidden = new Set<ManagementAction>();

  /** `clientId` is that of a connection we have open to the broker. */
  static async open(endpoint: JolokiaEndpoint, clientId: string, options: CallOptions): Promise<Jolokia> {
    const client = new JolokiaClient(endpoint);
    return new Jolokia(client, await findBroker(client, clientId, options));
  }

  private constructor(client: JolokiaClient, broker: string) {
    this.client = client;
    this.broker = broker;
  }

  whyNot(action: ManagementAction): string | undefined {
    if (action === 'scheduled') return BEYOND_QUERIES.scheduled;
    return this.forbidden.has(action) ? REFUSED_BY_POLICY : undefined;
  }

  async overview(options: CallOptions): Promise<Overview> {
    const { destinations, durables, clients } = await this.inventory(options);
    return {
      ...UNKNOWN_OVERVIEW,
      destinations: destinations.map(({ overview }) => overview),
      durables: durables.map(({ overview }) => overview),
      clients,
    };
  }

  async around({ kind }: Destination, options: CallOptions): Promise<DestinationOverview[]> {
    return (await readDestinations(this.client, this.broker, kind, options)).map(({ overview }) => overview);
  }

  async createDestination(destination: Destination, options?: CallOptions): Promise<void> {
    checkSingleDestination(destination);
    const operation = `${isTopic(destination) ? 'addTopic' : 'addQueue'}(${STRING})`;
    await this.change('createDestination', this.broker, operation, [[destination.name]], options);
  }

  async deleteDestination(destination: Destination, options?: CallOptions): Promise<void> {
    // The broker would read a wildcard as every destination that matches.
    checkSingleDestination(destination);
    const { overview } = await this.destination(destination, options);
    if (overview.consumers) {
      const what = isTopic(destination) ? 'a consumer or durable subscription' : 'a consumer';
      throw new JmsError('JMSException', `${formatDestination(destination)} has ${what}, so it cannot be deleted.`);
    }
    const operation = `${isTopic(destination) ? 'removeTopic' : 'removeQueue'}(${STRING})`;
    await this.change('deleteDestination', this.broker, operation, [[destination.name]], options);
  }

  async createDurable(
    durable: DurableId & { topic: Destination; selector: string | null },
    options?: CallOptions,
  ): Promise<void> {
    const { clientId, name, topic, selector } = durable;
    // The broker would replace the subscription and discard its backlog.
    if (findDurable(await this.inventory(options), durable)) {
      throw new JmsError('JMSException', `Client ${clientId} already has a durable subscription named ${name}.`);
    }
    const operation = `createDurableSubscriber(${STRING},${STRING},${STRING},${STRING})`;
    await this.change('createDurable', this.broker, operation, [[clientId, name, topic.name, selector]], options);
  }

  async removeDurable({ clientId, name }: DurableId, options?: CallOptions): Promise<void> {
    const operation = `destroyDurableSubscriber(${STRING},${STRING})`;
    await this.change('removeDurable', this.broker, operation, [[clientId, name]], options);
  }

  async purge(source: MessageSource, options?: CallOptions): Promise<number> {
    const { bean, overview } = await this.destination(queueOf(source), options);
    await this.change('purge', bean, 'purge()', [[]], options);
    // The operation returns no count.
    return overview.pending ?? 0;
  }

  async removeMessages(source: MessageSource, messages: Listed, options?: CallOptions): Promise<string[]> {
    return this.forEach(queueOf(source), messages, `removeMessage(${STRING})`, [], options);
  }

  async moveMessages(
    queue: Destination,
    messages: Listed,
    target: Destination,
    options?: CallOptions,
  ): Promise<string[]> {
    checkSingleDestination(target);
    if (target.kind !== 'queue' || sameDestination(queue, target)) {
      throw new JmsError('InvalidDestinationException', 'The broker moves messages only to another queue.');
    }
    return this.forEach(queue, messages, `moveMessageTo(${STRING},${STRING})`, [formatDestination(target)], options);
  }

  async backlog(id: DurableId, options?: CallOptions): Promise<Backlog> {
    const durable = findDurable(await this.inventory(options), id);
    if (!durable) throw new JmsError('JMSException', `Client ${id.clientId} has no durable subscription ${id.name}.`);
    if (isWildcard(durable.overview.topic)) {
      throw new JmsError('JMSException', 'ActiveMQ cannot list the backlog of a subscription to a wildcard.');
    }
    const [listed] = await this.client.exec<(OpenMessage | null)[]>(durable.bean, 'browse()', [[]], options);
    return backlogOf(durable.overview, listed ?? []);
  }

  private inventory(options?: CallOptions): Promise<Inventory> {
    return readInventory(this.client, this.broker, options);
  }

  private async destination(wanted: Destination, options?: CallOptions): Promise<Inventory['destinations'][number]> {
    const destinations = await readDestinations(this.client, this.broker, wanted.kind, options);
    const found = destinations.find(({ overview }) => sameDestination(overview.destination, wanted));
    if (found) return found;
    throw new JmsError('DestinationDoesNotExistException', `${formatDestination(wanted)} does not exist.`);
  }

  /** Calls an operation that takes a message id and says whether it found the message. */
  private async forEach(
    queue: Destination,
    messages: Listed,
    operation: string,
    rest: unknown[],
    options?: CallOptions,
  ): Promise<string[]> {
    const { bean } = await this.destination(queue, options);
    const done: string[] = [];
    for (let start = 0; start < messages.length; start += CALLS_PER_REQUEST) {
      const slice = messages.slice(start, start + CALLS_PER_REQUEST);
      const calls = slice.map(({ id }) => [id, ...rest]);
      const found = await this.change('removeMessages', bean, operation, calls, options);
      done.push(...slice.filter((_, index) => found[index] === true).map(({ key }) => key));
    }
    return done;
  }

  /** The policy cannot be asked beforehand, so a refusal is remembered. */
  private async change(action: ManagementAction, ...call: Parameters<JolokiaClient['exec']>): Promise<unknown[]> {
    try {
      return await this.client.exec(...call);
    } catch (cause) {
      if (!(cause instanceof PolicyError)) throw cause;
      this.forbidden.add(action);
      throw new JmsError('SecurityException', REFUSED_BY_POLICY, { cause });
    }
  }
}

function findDurable({ durables }: Inventory, id: DurableId): Inventory['durables'][number] | undefined {
  return durables.find(({ overview }) => overview.clientId === id.clientId && overview.name === id.name);
}

/** A durable subscription's bean removes a message from the topic's store, and so from every subscription. */
function queueOf(source: MessageSource): Destination {
  if (source.kind === 'queue') return source.destination;
  throw new JmsError('JMSException', 'On an external broker, messages can be removed from a queue only.');
}
