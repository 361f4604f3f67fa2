import type { Connection } from '../bridge/connection';
import type { CallOptions } from '../bridge/endpoint';
import { type MessageCount, OutdatedCountError } from '../bridge/management/counts';
import { applicationsOf } from '../jms/applications-of';
import type { MessageSource } from '../jms/browsing';
import { type Destination, formatDestination, isAdvisory, isTopic, sameDestination } from '../jms/destination';
import { messageOf } from '../jms/errors';
import {
  type ClientOverview,
  type ConsumerOverview,
  type DurableId,
  findDestination,
  findDurable,
  type Overview,
} from '../jms/overview';
import { counted, listOf } from '../jms/wording';
import type { Forwarding } from './forwarding';
import type { Sessions } from './sessions';
import { describePlace } from './transfers/report';

// Deleting a destination or a durable subscription has two steps, and the user confirms in between. The plan finds what
// can be deleted, which messages that loses and what must be closed first. Then exactly that is done.

export type Deletable = Destination | DurableId;

/** What this window has open on brokers. */
export interface OwnClients {
  sessions: Sessions;
  forwarding: Forwarding;
}

/** A session, subscriber or forwarding rule of this window that uses what is to be deleted. */
interface OwnClient {
  /** What the deletion does to this client, as in "closes Transaction 1". */
  effect: string;
  /** How many of the broker's consumers are this client's. */
  consumers: number;
  close(): Promise<void>;
}

export interface Deletion {
  target: Deletable;
  /** The lists whose messages are lost: a queue, or durable subscriptions, which are removed too. */
  losses: { source: MessageSource; counted: MessageCount }[];
  ownClients: OwnClient[];
}

export interface DeletionPlan {
  deletions: Deletion[];
  /** For each target that cannot be deleted, a sentence that names it and says why. */
  refusals: string[];
}

export interface DeletionReport {
  deleted: Deletable[];
  /** The targets that were not deleted, because messages arrived after the count. Plan these again. */
  outdated: Deletable[];
  /** The durable subscriptions that were removed in order to delete a topic, which was then not deleted. */
  removedEarly: { target: Deletable; durable: DurableId }[];
  /** A sentence for each failure. */
  problems: string[];
}

export const nameOf = (target: Deletable): string =>
  'kind' in target ? formatDestination(target) : target.name + (target.clientId && ` of client ${target.clientId}`);

/** Works out what deleting the targets would do, without changing anything. */
export async function planDeletion(
  connection: Connection,
  targets: Deletable[],
  own: OwnClients,
): Promise<DeletionPlan> {
  const { management } = connection;
  const overview = await management.overview();
  const planned: { target: Deletable; sources: MessageSource[]; ownClients: OwnClient[] }[] = [];
  const refusals = new Set<string>();
  for (const target of targets) {
    try {
      checkExists(connection, overview, target);
      await management.checkDeletable?.(target);
      const sources = sourcesOf(connection, overview, target);
      for (const source of sources)
        if (source.kind === 'durable') await management.checkDeletable?.(durableIdOf(source));
      const ownClients = ownClientsOf(connection, target, sources, own);
      checkNoOtherConsumer(connection, overview, target, ownClients);
      planned.push({ target, sources, ownClients });
    } catch (error) {
      refusals.add(messageOf(error));
    }
  }
  const counts = await management.countMessages(planned.flatMap(({ sources }) => sources));
  const deletions = planned.map(({ sources, ...rest }) => ({
    ...rest,
    losses: sources.map((source) => ({ source, counted: counts.shift()! })),
  }));
  return { deletions, refusals: [...refusals] };
}

/** One failure does not stop the others. With `withArrivals`, messages that arrived after the count are deleted too. */
export async function carryOutDeletion(
  connection: Connection,
  deletions: Deletion[],
  { withArrivals, signal }: { withArrivals: boolean } & CallOptions,
): Promise<DeletionReport> {
  const { management } = connection;
  const report: DeletionReport = { deleted: [], outdated: [], removedEarly: [], problems: [] };
  const agreed = (count: MessageCount | undefined): MessageCount | undefined => (withArrivals ? undefined : count);
  for (const { target, losses, ownClients } of deletions) {
    if (signal?.aborted) return { ...report, problems: [...report.problems, 'The rest was cancelled.'] };
    const removed: DurableId[] = [];
    try {
      for (const client of ownClients) await client.close();
      for (const { source, counted } of losses) {
        if (source.kind !== 'durable') continue;
        await management.removeDurable(durableIdOf(source), { counted: agreed(counted) });
        removed.push(durableIdOf(source));
      }
      const queued = losses.find(({ source }) => source.kind === 'queue')?.counted;
      if ('kind' in target && !(await management.deleteDestination(target, { counted: agreed(queued) }))) {
        throw new Error('It no longer exists.');
      }
      report.deleted.push(target);
    } catch (error) {
      report.removedEarly.push(...removed.map((durable) => ({ target, durable })));
      if (error instanceof OutdatedCountError) report.outdated.push(target);
      else report.problems.push(`Not deleted: ${nameOf(target)}. ${messageOf(error)}`);
    }
  }
  return report;
}

const durableIdOf = ({ clientId, name }: DurableId): DurableId => ({ clientId, name });

function checkExists({ name }: Connection, { destinations, durables }: Overview, target: Deletable): void {
  if (!('kind' in target)) {
    if (!findDurable(durables, target)) throw new Error(`${name} has no durable subscription ${nameOf(target)}.`);
  } else if (isAdvisory(target)) {
    throw new Error(`${nameOf(target)} is an advisory topic, which the broker creates and deletes.`);
  } else if (!findDestination(destinations, target)) {
    throw new Error(`${nameOf(target)} does not exist on ${name}.`);
  }
}

function sourcesOf({ management }: Connection, { durables = [] }: Overview, target: Deletable): MessageSource[] {
  if (!('kind' in target)) return [{ kind: 'durable', ...durableIdOf(target) }];
  if (!isTopic(target)) return [{ kind: 'queue', destination: target }];
  const blocking = durables.filter(({ topic }) => management.blocksDeletion(topic, target));
  // Such a subscription's backlog holds other topics' messages too, so it is not removed along with this topic.
  const wider = blocking.find(({ topic }) => !sameDestination(topic, target));
  if (wider) {
    const subscription = `The durable subscription ${nameOf(wider)}, to ${wider.topic.name},`;
    throw new Error(`${subscription} keeps ${nameOf(target)} from being deleted. Remove that first.`);
  }
  return blocking.map((durable) => ({ kind: 'durable', ...durableIdOf(durable) }));
}

function ownClientsOf(
  connection: Connection,
  target: Deletable,
  sources: MessageSource[],
  { sessions, forwarding }: OwnClients,
): OwnClient[] {
  const blocks = (consumed: Destination): boolean =>
    'kind' in target && connection.management.blocksDeletion(consumed, target);
  const isRemoved = (durable: DurableId | undefined): boolean =>
    sources.some(
      (each) => each.kind === 'durable' && each.clientId === durable?.clientId && each.name === durable.name,
    );
  const clients: OwnClient[] = [];

  // Rules are stopped first, or one would forward the messages that a closing session returns to their queue.
  for (const { id, status, rule } of forwarding.all()) {
    const { from, to } = rule;
    const consumes = from.connection === connection && blocks(from.destination);
    // A rule's next send would create the destination again.
    const sends = to.connection === connection && 'kind' in target && sameDestination(to.destination, target);
    if (status === 'stopped' || status === 'failed' || !(consumes || sends)) continue;
    const effect = `stops forwarding from ${describePlace(from)} to ${describePlace(to)}`;
    clients.push({ effect, consumers: Number(consumes), close: () => forwarding.stop(id) });
  }
  for (const session of sessions.all(connection.id)) {
    const consumers = session.attachedConsumers.filter(({ destination }) => blocks(destination)).length;
    // ActiveMQ confirms the commit of a send whose destination was deleted meanwhile, and drops the message.
    if (consumers === 0 && !('kind' in target && session.uncommittedTo.has(formatDestination(target)))) continue;
    const sends = session.uncommitted.count;
    const discards = sends > 0 ? ` (discarding ${counted(sends, 'uncommitted send')})` : '';
    const verb = session.mode === 'transacted' && session.hasOpenWork ? 'rolls back and closes' : 'closes';
    clients.push({ effect: `${verb} ${session.label}${discards}`, consumers, close: () => session.close() });
  }
  for (const subscriber of sessions.subscribers(connection.id)) {
    const { label, online, subscription } = subscriber;
    if (!isRemoved(subscription.durable) && !(online && blocks(subscription.topic))) continue;
    clients.push({
      effect: `closes the subscriber ${label}`,
      consumers: Number(online),
      close: () => subscriber.close(),
    });
  }
  return clients;
}

/** Throws, naming the application, if a consumer that this window cannot close uses the target. */
function checkNoOtherConsumer(
  { management }: Connection,
  overview: Overview,
  target: Deletable,
  ownClients: OwnClient[],
): void {
  const { clients = [] } = overview;
  const uses = ({ clientId }: ClientOverview, consumer: ConsumerOverview): boolean =>
    'kind' in target
      ? management.blocksDeletion(consumer.destination, target)
      : (consumer.subscriptionClientId ?? clientId) === target.clientId && consumer.subscriptionName === target.name;
  const consuming = clients.flatMap((client) =>
    client.consumers.filter((each) => uses(client, each)).map(() => client),
  );
  const closable = ownClients.reduce((sum, { consumers }) => sum + consumers, 0);
  const others = new Set(consuming.filter(({ own }) => !own).map(({ connectionId }) => connectionId));
  const applications = (applicationsOf(overview) ?? []).filter(({ connectionIds }) =>
    connectionIds.some((id) => others.has(id)),
  );
  const subject = 'kind' in target ? nameOf(target) : `The durable subscription ${nameOf(target)}`;

  if (applications.length > 0) {
    const names = applications.slice(0, 3).map(({ name }) => name);
    if (applications.length > names.length) names.push(counted(applications.length - names.length, 'other'));
    const who = listOf(names);
    throw new Error(`${subject} is in use by the application ${who}. Stop that consumer first.`);
  }
  if (consuming.length > closable) {
    throw new Error(`${subject} is in use by JMS Workbench, in a tab or in another window. Close that first.`);
  }
}
