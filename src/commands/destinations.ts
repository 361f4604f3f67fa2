import * as vscode from 'vscode';
import type { Connection } from '../bridge/connection';
import type { ManagementAction } from '../bridge/management/management';
import { type Destination, formatDestination, isAdvisory } from '../jms/destination';
import type { DurableId } from '../jms/overview';
import { whyNotRemove } from '../operations/transfers/remove';
import { describeDurable } from '../tree/rows/durables';
import type { Handlers, Target } from './command';
import type { Context } from './context';
import { deleteAfterAsking } from './deletion';
import type { destinations as feature } from './manifest/destinations';
import { distinctPlaces, purge } from './purge';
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
    const selected = selectedOn(connection, selection, ({ destination }) => destination);
    if (selected.length === 0) selected.push(await pickDestination(connection, target, { title, wildcards: true }));
    await deleteAfterAsking(context, connection, selected);
  },

  async 'jms.removeDurable'(context, target, { selection }) {
    const title = 'Remove Durable Subscription';
    const connection = await pickConnection(context, target, needing(title, 'removeDurable'));
    const selected = selectedOn(connection, selection, ({ durable }) => durable);
    if (selected.length === 0) selected.push(await pickDurable(connection, title));
    await deleteAfterAsking(context, connection, selected);
  },
};

/** What `valueOf` finds in the selected rows. Throws rather than leave out the rows of another connection. */
function selectedOn<T>(connection: Connection, selection: Target[], valueOf: (row: Target) => T | undefined): T[] {
  const rows = distinctPlaces(selection).filter(valueOf);
  if (rows.some((row) => (row.connection ?? connection) !== connection)) {
    throw new Error('The selection spans several connections. Delete on one at a time.');
  }
  // A destination may be selected both in its own row and in a consumer's.
  return [...new Map(rows.map((row) => [JSON.stringify(valueOf(row)), valueOf(row)!])).values()];
}

async function create(context: Context, target: Target, kind: 'queue' | 'topic', title: string): Promise<void> {
  const connection = await pickConnection(context, target, needing(title, 'createDestination'));
  const parse = (text: string): Destination => {
    const named = readDestination(text, { kind });
    if (isAdvisory(named)) throw new Error(`${named.name} is an advisory topic, which only the broker creates.`);
    return named;
  };
  const destination = target.destination
    ? parse(target.destination.name)
    : await input({ title: `${title} on ${connection.name}`, prompt: `The name of the ${kind}`, parse });
  const name = formatDestination(destination);
  if (await connection.management.createDestination(destination)) {
    context.report.done(`Created ${name} on ${connection.name}`);
  } else {
    context.report.info(`${name} already exists on ${connection.name}.`);
  }
}

async function pickDurable(connection: Connection, title: string): Promise<DurableId> {
  const { durables = [] } = await connection.management.overview();
  if (durables.length === 0) throw new Error(`${connection.name} has no durable subscription.`);
  const choices = durables.map((value) => ({ value, label: value.name, description: describeDurable(value) }));
  return pick(choices, { title: `${title} on ${connection.name}` });
}
