import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import { type DurableId, type DurableOverview, findDurable } from '../../jms/overview';
import { counted } from '../../jms/wording';
import { ownDurable, type Subscriber, type Subscription } from '../../operations/sessions';
import { withSession } from '../../operations/with-session';
import { dotted } from '../../tree/text';
import type { Handler, Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { describeLoss } from '../../operations/transfers/ask-and-purge';
import { pickConnection, pickDestination } from '../ui/pickers';
import { input, pickUnlessOne, required } from '../ui/prompts';
import { askForSelector } from '../ui/selector';

export const subscriberCommands = {
  'jms.subscribe': (context, target) => subscribe(context, target, 'Subscribe', 'plain'),
  'jms.subscribeWithSelector': (context, target) => subscribe(context, target, 'Subscribe', 'selector'),
  'jms.subscribeDurably': (context, target) => subscribe(context, target, 'Subscribe Durably', 'durable'),

  async 'jms.goOffline'(context, target) {
    const subscriber = await pickSubscriber(
      context,
      target,
      'Take Subscriber Offline',
      'online',
      ({ online, willResume }) => online || willResume,
    );
    await subscriber.goOffline();
  },

  async 'jms.goOnline'(context, target) {
    if (target.durable) return resumeDurable(context, target, target.durable);
    const subscriber = await pickSubscriber(
      context,
      target,
      'Bring Subscriber Online',
      'offline',
      ({ online }) => !online,
    );
    const { connection, subscription } = subscriber;
    await context.connections.connect(connection);
    // The subscription's name may have been reused for another topic or selector while the subscriber was offline.
    await replaceIfChanged(context, connection, subscription, subscriber);
    await context.report.progress(`Subscribing on ${connection.name}`, (signal) => subscriber.goOnline({ signal }));
  },

  async 'jms.closeSubscriber'(context, target) {
    const subscriber = await pickSubscriber(context, target, 'Close Subscriber', 'open', () => true);
    await subscriber.close();
    const { label, connection } = subscriber;
    if (!(await subscriber.durableExists().catch(() => undefined))) return context.report.done(`Closed ${label}`);
    context.report.info(
      `The durable subscription ${label} stays on ${connection.name} and goes on collecting messages.`,
    );
  },

  async 'jms.unsubscribe'(context, target) {
    const subscriber = await pickSubscriber(
      context,
      target,
      'Unsubscribe',
      'durable',
      ({ subscription }) => !!subscription.durable,
    );
    const { connection, label, subscription } = subscriber;
    await context.connections.connect(connection);
    if ((await subscriber.durableExists()) === false) {
      await subscriber.close();
      return context.report.done(`Closed ${label}. Its subscription no longer existed on ${connection.name}`);
    }
    if (subscription.durable) {
      const question = `Remove the durable subscription ${label} on ${connection.name}?`;
      await confirmRemoval(context, connection, subscription.durable, question, 'Unsubscribe');
    }
    await subscriber.unsubscribe();
    context.report.done(`Unsubscribed ${label} on ${connection.name}`);
  },
} satisfies Partial<Record<CommandId, Handler>>;

/** Returns the subscriber's id, which other commands take as `subscriber`. */
async function subscribe(
  context: Context,
  target: Target,
  title: string,
  kind: 'plain' | 'selector' | 'durable',
): Promise<string> {
  const connection = await pickConnection(context, target, {
    title,
    whyNot: ({ messaging }) => messaging.whyNot(kind === 'durable' ? 'durable' : 'subscribe'),
  });
  const topic = await pickDestination(connection, target, { title, kind: 'topic', wildcards: true });
  let { selector } = target;
  let durable: DurableId | undefined;
  if (kind === 'durable') {
    const prompt = 'The name of the subscription. An existing name brings it back, with its backlog';
    const name = (target as { name?: string }).name ?? (await input({ title, prompt, parse: required('a name') }));
    durable = ownDurable(name);

    const { durables } = await connection.management.overview();
    selector ??= findDurable(durables, durable)?.selector ?? undefined;
    await replaceIfChanged(context, connection, { topic, selector, durable });
    if (!durables) {
      await context.report.confirm(
        `Subscribe as ${name} on ${connection.name}?`,
        'Subscribe',
        'This broker does not list its durable subscriptions. If you have used this name with another topic or selector, what was kept for it is deleted.',
      );
    }
  }
  if (kind === 'selector') selector ??= await askForSelector(title);
  return listen(context, connection, { topic, selector: selector || undefined, durable });
}

/** Brings a durable subscription online from its row under the broker, with the topic and selector that it has. */
async function resumeDurable(context: Context, target: Target, { clientId, name }: DurableId): Promise<string> {
  const connection = await pickConnection(context, target, { title: 'Bring Subscriber Online' });
  const durable = ownDurable(name);
  if (clientId !== durable.clientId) throw new Error(`The durable subscription ${name} belongs to an application.`);
  const known = await lookUp(connection, durable);
  if (!known) throw new Error(`${connection.name} has no durable subscription ${name}.`);
  return listen(context, connection, { topic: known.topic, selector: known.selector || undefined, durable });
}

async function listen(context: Context, connection: Connection, subscription: Subscription): Promise<string> {
  const subscriber = await context.report.progress(`Subscribing on ${connection.name}`, (signal) =>
    context.sessions.subscribe(connection, { ...subscription, signal }),
  );
  context.report.done(`${subscriber.label} listens to ${formatDestination(subscription.topic)} on ${connection.name}`);
  context.sessionsView.tree.show();
  return subscriber.id;
}

/**
 * If the durable subscription exists with another topic or selector, this asks, and then removes it with its backlog.
 * It closes this window's subscribers of that name, except for `keep`.
 */
async function replaceIfChanged(
  context: Context,
  connection: Connection,
  { topic, selector, durable }: Subscription,
  keep?: Subscriber,
): Promise<void> {
  const known = durable && (await lookUp(connection, durable));
  if (!known || (known.topic.name === topic.name && (known.selector ?? '') === (selector ?? ''))) return;
  const question = `${known.name} on ${connection.name} subscribes to ${dotted(known.topic.name, known.selector)}. Replace it?`;
  await confirmRemoval(context, connection, durable, question, 'Replace');
  for (const subscriber of subscribersOf(context, connection, durable))
    if (subscriber !== keep) await subscriber.close();
  await withSession(connection, { mode: 'auto', clientId: durable.clientId }, (session) =>
    session.unsubscribe(durable.name),
  );
}

/**
 * Confirms removing a durable subscription. Throws first if it cannot be removed, and asks again if its backlog has
 * grown.
 */
async function confirmRemoval(
  context: Context,
  connection: Connection,
  durable: DurableId,
  question: string,
  action: string,
): Promise<void> {
  const known = await lookUp(connection, durable);
  if (known?.online && !subscribersOf(context, connection, durable).some(({ online }) => online)) {
    throw new Error(`The durable subscriber ${durable.name} is online in another window. Take it offline there first.`);
  }
  await context.report.confirm(question, action, describeLoss([known?.backlog]));
  const backlog = (await lookUp(connection, durable))?.backlog ?? 0;
  if (backlog <= (known?.backlog ?? Infinity)) return;
  const detail = `Its backlog has grown to ${counted(backlog)}. This deletes those, and any more that arrive. It cannot be undone.`;
  await context.report.confirm(question, action, detail);
}

async function lookUp({ management }: Connection, durable: DurableId): Promise<DurableOverview | undefined> {
  return findDurable((await management.overview()).durables, durable);
}

function subscribersOf({ sessions }: Context, connection: Connection, { clientId, name }: DurableId): Subscriber[] {
  return sessions
    .subscribers(connection.id)
    .filter(({ subscription: { durable } }) => durable?.clientId === clientId && durable.name === name);
}

async function pickSubscriber(
  { sessions }: Context,
  target: Target,
  title: string,
  adjective: string,
  fits: (subscriber: Subscriber) => boolean,
): Promise<Subscriber> {
  const choices = sessions
    .subscribers()
    .filter(fits)
    .map((value) => ({
      value,
      label: value.label,
      description: dotted(formatDestination(value.subscription.topic), value.connection.name),
    }));
  return target.subscriber ?? pickUnlessOne(choices, { title, none: `No subscriber is ${adjective}.` });
}
