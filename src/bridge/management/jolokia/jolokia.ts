import type { MessageSource } from '../../../jms/browsing';
import {
  checkSingleDestination,
  type Destination,
  formatDestination,
  isAdvisory,
  isTemporary,
  isTopic,
  isWildcard,
  sameDestination,
} from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { DestinationOverview, DurableId, Overview } from '../../../jms/overview';
import type { CallOptions } from '../../endpoint';
import { checkNothingArrived, countOf } from '../counts';
import type { ListedMessage, ManagementAction, RemovalOptions } from '../management';
import { BEYOND_QUERIES, type OverviewSource, UNKNOWN_OVERVIEW } from '../source';
import { type Backlog, backlogOf, type OpenMessage } from './backlog';
import { findBroker, type Inventory, readDestinations, readInventory } from './beans';
import { JolokiaClient, type JolokiaEndpoint, PolicyError } from './client';

type ListedDestination = Inventory['destinations'][number];

const STRING = 'java.lang.String';
const REMOVE_DURABLE = `destroyDurableSubscriber(${STRING},${STRING})`;
const JAVA_MAX_INT = 2 ** 31 - 1;
const CALLS_PER_REQUEST = 100;
/** A durable subscription's bean removes a message from the topic's store, and so from every subscription. */
const QUEUES_ONLY = 'On an external broker, messages can be removed from a queue only.';
const REFUSED_BY_POLICY =
  "The broker's Jolokia policy forbids this, as it does by default from ActiveMQ 5.19.7 and 6.2.6. " +
  'Allow the operation in conf/jolokia-access.xml, then connect again.';

/** Reads and changes an ActiveMQ Classic broker through its MBeans. */
export class Jolokia implements OverviewSource {
  readonly name = 'Jolokia';
  private readonly client: JolokiaClient;
  private readonly broker: string;
  private readonly forbidden = new Set<ManagementAction>();
  private readonly allowed = new Set<string>();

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
    if (action === 'removeFromSubscriptions') return QUEUES_ONLY;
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

  /** Jolokia applies its policy before it checks arguments, so a call without any asks the policy and runs nothing. */
  async checkDeletable(target: Destination | DurableId, options?: CallOptions): Promise<void> {
    if ('kind' in target) checkManageable(target);
    const action = 'kind' in target ? 'deleteDestination' : 'removeDurable';
    const operation = 'kind' in target ? operationFor('remove', target) : REMOVE_DURABLE;
    if (this.allowed.has(operation)) return;
    await this.change(action, this.broker, operation, [[]], options).catch((error: unknown) => {
      if (this.forbidden.has(action)) throw error;
    });
    this.allowed.add(operation);
  }

  async createDestination(destination: Destination, options?: CallOptions): Promise<boolean> {
    checkManageable(destination);
    if (await this.findDestination(destination, options)) return false;
    const operation = operationFor('add', destination);
    await this.change('createDestination', this.broker, operation, [[destination.name]], options);
    return true;
  }

  async deleteDestination(destination: Destination, options: RemovalOptions = {}): Promise<boolean> {
    checkManageable(destination);
    const { overview } = (await this.findDestination(destination, options)) ?? {};
    if (!overview) return false;
    const name = formatDestination(destination);
    if (overview.consumers) {
      const what = isTopic(destination) ? 'a consumer or durable subscription' : 'a consumer';
      throw new JmsError('JMSException', `${name} has ${what}, so it cannot be deleted.`);
    }
    if (options.counted) checkNothingArrived(options.counted, countOf(overview), name);
    const operation = operationFor('remove', destination);
    await this.change('deleteDestination', this.broker, operation, [[destination.name]], options);
    return true;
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

  async removeDurable(id: DurableId, options: RemovalOptions = {}): Promise<void> {
    if (options.counted) {
      const count = (await this.durable(id, options)).overview.backlog;
      checkNothingArrived(options.counted, { count, at: Date.now() }, `the durable subscription ${id.name}`);
    }
    await this.change('removeDurable', this.broker, REMOVE_DURABLE, [[id.clientId, id.name]], options);
  }

  async purge(source: MessageSource, options: RemovalOptions = {}): Promise<number> {
    const { bean, overview } = await this.destination(queueOf(source), options);
    const now = countOf(overview);
    if (options.counted) checkNothingArrived(options.counted, now, formatDestination(overview.destination));
    const limit = now.count ?? Infinity;
    // The broker reads a limit of 0 as no limit.
    if (limit === 0) return 0;
    // The bean's purge() would also take what has just arrived, and returns no count.
    const call = ['', Math.min(limit, JAVA_MAX_INT)];
    const [removed] = await this.change('purge', bean, `removeMatchingMessages(${STRING},int)`, [call], options);
    return Number(removed);
  }

  async removeMessages(source: MessageSource, messages: ListedMessage[], options?: CallOptions): Promise<string[]> {
    const { bean } = await this.destination(queueOf(source), options);
    return this.callForEach(messages, (ids) =>
      this.change(
        'removeMessages',
        bean,
        `removeMessage(${STRING})`,
        ids.map((id) => [id]),
        options,
      ),
    );
  }

  async moveMessages(
    queue: Destination,
    messages: ListedMessage[],
    target: Destination,
    options?: CallOptions,
  ): Promise<string[]> {
    checkSingleDestination(target);
    if (target.kind !== 'queue' || sameDestination(queue, target)) {
      throw new JmsError('InvalidDestinationException', 'The broker moves messages only to another queue.');
    }
    const { bean, overview } = await this.destination(queue, options);
    // The broker would also move a message that a consumer holds, which would then be processed twice.
    if (overview.held && overview.consumers) return [];
    const operation = `moveMessageTo(${STRING},${STRING})`;
    return this.callForEach(messages, (ids) =>
      this.change(
        'moveMessages',
        bean,
        operation,
        ids.map((id) => [id, formatDestination(target)]),
        options,
      ),
    );
  }

  async backlog(id: DurableId, options?: CallOptions): Promise<Backlog> {
    const durable = await this.durable(id, options);
    if (isWildcard(durable.overview.topic)) {
      throw new JmsError('JMSException', 'ActiveMQ cannot list the backlog of a subscription to a wildcard.');
    }
    const [listed] = await this.client.exec<(OpenMessage | null)[]>(durable.bean, 'browse()', [[]], options);
    return backlogOf(durable.overview, listed ?? []);
  }

  private async durable(id: DurableId, options?: CallOptions): Promise<Inventory['durables'][number]> {
    const durable = findDurable(await this.inventory(options), id);
    if (durable) return durable;
    throw new JmsError('JMSException', `Client ${id.clientId} has no durable subscription ${id.name}.`);
  }

  private inventory(options?: CallOptions): Promise<Inventory> {
    return readInventory(this.client, this.broker, options);
  }

  private async findDestination(wanted: Destination, options?: CallOptions): Promise<ListedDestination | undefined> {
    const destinations = await readDestinations(this.client, this.broker, wanted.kind, options);
    return destinations.find(({ overview }) => sameDestination(overview.destination, wanted));
  }

  private async destination(wanted: Destination, options?: CallOptions): Promise<ListedDestination> {
    const found = await this.findDestination(wanted, options);
    if (found) return found;
    throw new JmsError('DestinationDoesNotExistException', `${formatDestination(wanted)} does not exist.`);
  }

  /** `call` answers true for each id that the broker found. Returns the keys of those messages. */
  private async callForEach(messages: ListedMessage[], call: (ids: string[]) => Promise<unknown[]>): Promise<string[]> {
    const done: string[] = [];
    for (let start = 0; start < messages.length; start += CALLS_PER_REQUEST) {
      const slice = messages.slice(start, start + CALLS_PER_REQUEST);
      const found = await call(slice.map(({ id }) => id));
      done.push(...slice.filter((_, index) => found[index] === true).map(({ key }) => key));
    }
    return done;
  }

  /** Remembers a refusal by the policy, so that `whyNot` reports it from then on. */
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

function queueOf(source: MessageSource): Destination {
  if (source.kind === 'queue') return source.destination;
  throw new JmsError('JMSException', QUEUES_ONLY);
}

function operationFor(verb: 'add' | 'remove', destination: Destination): string {
  return `${verb}${isTopic(destination) ? 'Topic' : 'Queue'}(${STRING})`;
}

/** Refuses a name that ActiveMQ would take for other destinations, or for one that is not the user's to manage. */
function checkManageable(destination: Destination): void {
  checkSingleDestination(destination);
  if (!isAdvisory(destination) && !isTemporary(destination)) return;
  const owner = isAdvisory(destination) ? 'an advisory topic, which the broker' : 'temporary, so its connection';
  throw new JmsError(
    'InvalidDestinationException',
    `${formatDestination(destination)} is ${owner} creates and deletes.`,
  );
}
