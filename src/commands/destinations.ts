import * as vscode from 'vscode';
import type { Connection } from '../bridge/connection';
import type { ManagementAction } from '../bridge/management/management';
import {
  type Destination,
  formatDestination,
  isComposite,
  isTopic,
  isWildcard,
  sameDestination,
} from '../jms/destination';
import { messageOf } from '../jms/errors';
import type { DurableId, Overview } from '../jms/overview';
import { whyNotRemove } from '../operations/transfers/remove';
import { counted } from '../jms/wording';
import { describeDurable } from '../tree/rows/durables';
import type { Handlers, Target } from './command';
import type { Context } from './context';
import type { destinations as feature } from './manifest/destinations';
import { describeLoss, distinctPlaces, listNames, messagesIn, purge } from './purge';
import {
  type ConnectionNeed,
  destinationChoices,
  pickConnection,
  pickDestination,
  readDestination,
} from './ui/pickers';
import { input, pick, pickMany, required } from './ui/prompts';
import { askForSelector } from './ui/selector';

const needing = (title: string, action: ManagementAction): ConnectionNeed => ({
  title,
  whyNot: ({ management }) => management.whyNot(action),
});

export const destinationCommands: Handlers<typeof feature> = {
  'jms.createQueue': (context, target) => create(context, target, 'queue', 'Create Queue'),
  'jms.createTopic': (context, target) => create(context, target, 'topic', 'Create Topic'),

  async 'jms.createDurable'(context, target) {
    const title = 'Create Durable Subscription';
    const connection = await pickConnection(context, target, needing(title, 'createDurable'));
    const topic = await pickDestination(connection, target, { title, kind: 'topic', wildcards: true });
    const { clientId, name } = target.durable ?? {
      clientId: await input({
        title,
        prompt: "The client id of the subscriber's connection",
        parse: required('a client id'),
      }),
      name: await input({ title, prompt: 'The name of the subscription', parse: required('a name') }),
    };
    const selector = target.selector ?? (target.durable ? '' : await askForSelector(title));
    await connection.management.createDurable({ clientId, name, topic, selector: selector || null });
    context.report.done(`Created the durable subscription ${name} on ${connection.name}`);
  },

  'jms.copyName': (_context, _target, { selection }) =>
    vscode.env.clipboard.writeText(selection.flatMap(({ destination }) => destination?.name ?? []).join('\n')),

  'jms.purge': (context, _target, { selection }) => purge(context, selection),

  async 'jms.purgeQueues'(context, target) {
    const connection = await pickConnection(context, target, {
      title: 'Purge Queues',
      whyNot: (each) => whyNotRemove(each, 'queue', 'purge'),
    });
    const overview = await connection.management.overview();
    const choices = destinationChoices(
      { ...overview, destinations: overview.destinations?.filter(({ pending }) => pending !== 0) },
      'queue',
    );
    if (choices.length === 0) return context.report.info(`No queue on ${connection.name} holds a message.`);
    const queues = await pickMany(choices, {
      title: `Purge Queues on ${connection.name}`,
      placeholder: 'The queues to empty',
    });
    await purge(
      context,
      queues.map((destination) => ({ connection, destination })),
    );
  },

  async 'jms.deleteDestination'(context, target, { selection }) {
    const title = 'Delete Destination';
    const connection = await pickConnection(context, target, needing(title, 'deleteDestination'));
    const selected = distinctPlaces(selection).flatMap(
      (each) => (each.connection === connection && each.destination) || [],
    );
    await deleteDestinations(
      context,
      connection,
      selected.length > 0 ? selected : [await pickDestination(connection, target, { title })],
    );
  },

  async 'jms.removeDurable'(context, target) {
    const title = 'Remove Durable Subscription';
    const connection = await pickConnection(context, target, needing(title, 'removeDurable'));
    const overview = await connection.management.overview();
    const { clientId, name } = target.durable ?? (await pickDurable(connection, overview, title));
    await context.report.confirm(
      `Remove the durable subscription ${name} of client ${clientId} on ${connection.name}?`,
      'Remove',
      describeLoss([messagesIn(overview, { kind: 'durable', clientId, name })]),
    );
    await connection.management.removeDurable({ clientId, name });
    context.report.done(`Removed ${name} on ${connection.name}`);
  },
};

async function create(context: Context, target: Target, kind: 'queue' | 'topic', title: string): Promise<void> {
  const connection = await pickConnection(context, target, needing(title, 'createDestination'));
  const parse = (text: string): Destination => readDestination(text, { kind });
  const destination = target.destination
    ? parse(target.destination.name)
    : await input({ title: `${title} on ${connection.name}`, prompt: `The name of the ${kind}`, parse });
  await connection.management.createDestination(destination);
  context.report.done(`Created ${formatDestination(destination)} on ${connection.name}`);
}

async function deleteDestinations(
  { report }: Context,
  connection: Connection,
  destinations: Destination[],
): Promise<void> {
  const pattern = destinations.find((each) => isWildcard(each) || isComposite(each));
  if (pattern) throw new Error(`${pattern.name} stands for several destinations, and a broker would delete them all.`);

  const overview = await connection.management.overview();
  const counts = destinations.flatMap((destination) =>
    isTopic(destination)
      ? (overview.durables
          ?.filter(({ topic }) => sameDestination(topic, destination))
          .map(({ backlog }) => backlog) ?? [undefined])
      : [messagesIn(overview, { kind: 'queue', destination })],
  );
  const names = listNames(destinations.map(formatDestination), 'destination');
  await report.confirm(`Delete ${names} on ${connection.name}?`, 'Delete', describeLoss(counts));

  const failures: string[] = [];
  for (const destination of destinations) {
    await connection.management
      .deleteDestination(destination)
      .catch((error) =>
        failures.push(destinations.length === 1 ? messageOf(error) : `${destination.name}: ${messageOf(error)}`),
      );
  }
  if (failures.length === 0) return report.done(`Deleted ${names} on ${connection.name}`);
  const deleted = destinations.length - failures.length;
  report.error([...(deleted > 0 ? [`Deleted ${counted(deleted, 'destination')}.`] : []), ...failures].join(' '));
}

function pickDurable(connection: Connection, { durables = [] }: Overview, title: string): Promise<DurableId> {
  if (durables.length === 0) throw new Error(`${connection.name} has no durable subscription.`);
  const choices = durables.map((value) => ({ value, label: value.name, description: describeDurable(value) }));
  return pick(choices, { title: `${title} on ${connection.name}` });
}
