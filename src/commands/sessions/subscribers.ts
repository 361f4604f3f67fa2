import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import { type DurableId, type DurableOverview, findDurable } from '../../jms/overview';
import type { Subscriber } from '../../operations/sessions';
import { dotted } from '../../tree/text';
import type { Handler, Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { describeLoss, messagesIn } from '../purge';
import { pickConnection, pickDestination } from '../ui/pickers';
import { input, pickUnlessOne, required } from '../ui/prompts';
import { askForSelector } from '../ui/selector';

/** Our own client ids, so that subscribing can never take over an application's durable subscription. */
const CLIENT_ID_PREFIX = 'jms-workbench-';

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
      ({ online }) => online,
    );
    await subscriber.goOffline();
  },

  async 'jms.goOnline'(context, target) {
    const subscriber = await pickSubscriber(
      context,
      target,
      'Bring Subscriber Online',
      'offline',
      ({ online }) => !online,
    );
    const { connection, subscription } = subscriber;
    await context.connections.connect(connection);
    if (subscription.durable) {
      // Its name may have been given to another topic or selector while it was offline.
      const { durables } = await connection.management.overview();
      await confirmReplacing(context, connection, findDurable(durables, subscription.durable), subscription);
    }
    await context.report.progress(`Subscribing on ${connection.name}`, (signal) => subscriber.goOnline({ signal }));
  },

  async 'jms.closeSubscriber'(context, target) {
    const subscriber = await pickSubscriber(context, target, 'Close Subscriber', 'open', () => true);
    await subscriber.close();
    if (!subscriber.subscription.durable) return;
    context.report.info(
      `The durable subscription ${subscriber.label} stays on ${subscriber.connection.name} and goes on collecting messages.`,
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
    const { durable } = subscription;
    if (durable) {
      const backlog = messagesIn(await connection.management.overview(), { kind: 'durable', ...durable });
      await context.report.confirm(
        `Remove the durable subscription ${label} on ${connection.name}?`,
        'Unsubscribe',
        describeLoss([backlog]),
      );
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
    durable = { clientId: CLIENT_ID_PREFIX + name, name };

    const { durables } = await connection.management.overview();
    const known = findDurable(durables, durable);
    selector ??= known?.selector ?? undefined;
    await confirmReplacing(context, connection, known, { topic, selector });
    if (!durables) {
      await context.report.confirm(
        `Subscribe as ${name} on ${connection.name}?`,
        'Subscribe',
        'This broker does not list its durable subscriptions. If you have used this name with another topic or selector, what was kept for it is deleted.',
      );
    }
  }
  if (kind === 'selector') selector ??= await askForSelector(title);

  const subscriber = await context.report.progress(`Subscribing on ${connection.name}`, (signal) =>
    context.sessions.subscribe(connection, { topic, selector: selector || undefined, durable, signal }),
  );
  context.report.done(`${subscriber.label} listens to ${formatDestination(topic)} on ${connection.name}`);
  context.sessionsView.tree.show();
  return subscriber.id;
}

/** A broker discards the backlog of a subscription that comes back with another topic or selector. */
async function confirmReplacing(
  { report }: Context,
  connection: Connection,
  known: DurableOverview | undefined,
  { topic, selector }: Subscriber['subscription'],
): Promise<void> {
  if (!known || (known.topic.name === topic.name && (known.selector ?? '') === (selector ?? ''))) return;
  const question = `${known.name} on ${connection.name} subscribes to ${dotted(known.topic.name, known.selector)}. Replace it?`;
  await report.confirm(question, 'Replace', describeLoss([known.backlog]));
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
