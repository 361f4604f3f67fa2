import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { applicationsOf, connectionsFinder } from '../../jms/applications-of';
import { formatDestination, isTemporary } from '../../jms/destination';
import { listApplications, type ListedApplication } from '../applications';
import { listPaging, next, objectOf, pageOf } from './fields';
import { defineOperation } from './operation';

const count = z.number().nullable();
const byName = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** A result has null for what the broker does not tell. */
type Told<T> = { [Key in keyof T]-?: undefined extends T[Key] ? Exclude<T[Key], undefined> | null : T[Key] };
const told = <T extends object>(fields: T): Told<T> =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value ?? null])) as Told<T>;

export const application = objectOf<ListedApplication>('id, name, pid, program, connections, reconnects, consumes');

const scheduledTo = z.object({ destination: z.string(), count: z.number(), nextDue: z.number() });

export const list = defineOperation({
  name: 'list',
  description:
    'List queues, topics, durable subscriptions, scheduled messages and applications, with their counts. What the broker does not tell is null.',
  effect: 'none',
  input: z.strictObject(listPaging),
  result: z.object({
    destinations: z.array(
      z.object({
        destination: z.string(),
        kind: z.string(),
        name: z.string(),
        pending: count,
        enqueued: count,
        dequeued: count,
        held: count,
        expired: count,
        consumers: count,
        producers: count,
        uncommitted: count,
        policy: z.array(z.string()).nullish().describe('what a configuration file sets for it'),
      }),
    ),
    durables: z
      .array(
        z.object({
          clientId: z.string(),
          name: z.string(),
          topic: z.string(),
          selector: z.string().nullable(),
          online: z.boolean(),
          backlog: count,
        }),
      )
      .nullable(),
    applications: z.array(application).nullable(),
    scheduled: count.describe('how many messages are scheduled'),
    scheduledTo: z.array(scheduledTo).nullable().describe('where they will go, and when the first is due'),
    countsKnown: z.boolean().describe('false if the broker has neither Jolokia nor the statistics plugin'),
    problem: z.string().optional().describe('set if counts are missing because their source failed'),
    next,
  }),
  async run(connection, input, context) {
    const { management } = connection;
    const overview = await management.overview(context);
    if (!overview.destinations) {
      throw new Error([management.problem, management.whyNot('destinations')].filter(Boolean).join('\n'));
    }
    const lists = {
      destinations: overview.destinations
        .filter(({ destination }) => !isTemporary(destination))
        .map(({ destination, ...counts }) => ({
          destination: formatDestination(destination),
          ...destination,
          ...told(counts),
        }))
        .sort((a, b) => byName(a.destination, b.destination)),
      durables: overview.durables?.map((each) => told({ ...each, topic: formatDestination(each.topic) })) ?? null,
      applications: listApplications(overview) ?? null,
      scheduledTo: await listScheduled(connection, context.signal),
    };
    return {
      ...pageOf(lists, input, context),
      scheduled: overview.scheduled ?? null,
      countsKnown: !management.whyNot('counts'),
      problem: management.problem,
    };
  },
});

/** Keeps `list` quick. The total still counts every scheduled message. */
const SCHEDULED_READ = 20_000;

async function listScheduled(
  { browsing }: Connection,
  signal: AbortSignal | undefined,
): Promise<z.infer<typeof scheduledTo>[] | null> {
  if (browsing.whyNot('scheduled')) return null;
  const rows = new Map<string, z.infer<typeof scheduledTo>>();
  let cursor: string | undefined;
  let read = 0;
  do {
    const page = await browsing.page({ source: { kind: 'scheduled' }, cursor, limit: 1000 }, { signal });
    for (const { destination: target, due = 0 } of page.messages) {
      const destination = formatDestination(target);
      const { count = 0, nextDue = due } = rows.get(destination) ?? {};
      rows.set(destination, { destination, count: count + 1, nextDue: Math.min(nextDue, due) });
    }
    read += page.messages.length;
    cursor = page.next;
  } while (cursor !== undefined && read < SCHEDULED_READ);
  return [...rows.values()].sort((a, b) => byName(a.destination, b.destination));
}

export const clients = defineOperation({
  name: 'clients',
  description: "List the applications' connections, with their consumers and producers.",
  effect: 'none',
  input: z.strictObject(listPaging),
  result: z.object({
    clients: z.array(
      z.object({
        application: z.string().nullable(),
        clientId: z.string(),
        connectionId: z.string(),
        protocol: z.string(),
        address: z.string(),
        userName: z.string().nullable(),
        connectedAt: z.number().nullable(),
        consumers: z.array(
          z.object({
            id: z.string(),
            destination: z.string(),
            selector: z.string().nullable(),
            subscriptionName: z.string().nullable(),
            browser: z.boolean(),
            prefetch: count,
            held: count,
            listener: z
              .object({ className: z.string(), method: z.string().nullable() })
              .nullable()
              .describe('its method, if the Spring add-on has reported it'),
          }),
        ),
        producers: z.array(z.object({ id: z.string(), destination: z.string().nullable() })),
      }),
    ),
    next,
  }),
  async run({ management }, input, context) {
    const overview = await management.overview(context);
    if (!overview.clients) {
      throw new Error([management.problem, management.whyNot('clients')].filter(Boolean).join('\n'));
    }
    const connectionsOf = connectionsFinder(overview.clients);
    const names = new Map(
      applicationsOf(overview)?.flatMap((each) => connectionsOf(each).map((client) => [client, each.name] as const)),
    );
    const listed = overview.clients
      .filter(({ own }) => !own)
      .map((client) => ({
        application: names.get(client) ?? null,
        clientId: client.clientId,
        connectionId: client.connectionId,
        protocol: client.protocol,
        address: client.address,
        userName: client.userName,
        connectedAt: client.connectedAt ?? null,
        consumers: client.consumers.map((each) =>
          told({ ...each, listener: each.listener, destination: formatDestination(each.destination) }),
        ),
        producers: client.producers.map(({ id, destination }) => ({
          id,
          destination: destination && formatDestination(destination),
        })),
      }))
      .sort((a, b) => byName(a.application ?? '', b.application ?? '') || byName(a.connectionId, b.connectionId));
    return pageOf({ clients: listed }, input, context);
  },
});
