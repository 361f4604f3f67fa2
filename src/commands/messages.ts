import { encodeBody } from '../jms/body';
import { formatDestination } from '../jms/destination';
import { createMessage } from '../jms/message';
import { send } from '../operations/sessions';
import { counted } from '../jms/wording';
import type { Handlers, Target } from './command';
import type { Context } from './context';
import type { messages as feature } from './manifest/messages';
import { sourceOf } from './purge';
import { pickConnection, pickDestination } from './ui/pickers';
import { input } from './ui/prompts';

/** What a key binding may give Send Text besides its target. */
interface TextArguments {
  text?: string;
  persistent?: boolean;
  copies?: number;
}

export const messageCommands: Handlers<typeof feature> = {
  async 'jms.browse'(context, target) {
    const title = 'Browse Messages';
    const named = sourceOf(target);
    const connection = await pickConnection(context, target, {
      title,
      whyNot: ({ browsing }) => browsing.whyNot(named?.kind ?? 'queue'),
    });
    const source = named ?? {
      kind: 'queue',
      destination: await pickDestination(connection, target, { title, kind: 'queue' }),
    };
    context.panels.openBrowser({ connectionId: connection.id, source });
  },

  async 'jms.browseRecent'(context, target) {
    const title = 'Browse Recent Messages';
    const connection = await pickConnection(context, target, {
      title,
      whyNot: ({ browsing }) => browsing.whyNot('recent'),
    });
    const destination = await pickDestination(connection, target, { title });
    const source = sourceOf({ destination }) ?? { kind: 'recent', destination };
    context.panels.openBrowser({ connectionId: connection.id, source, view: 'recent' });
  },

  async 'jms.watch'(context, target) {
    const title = 'Watch Live';
    const connection = await pickConnection(context, target, { title });
    const destination = await pickDestination(connection, target, { title, wildcards: true });
    const reason = connection.browsing.whyNotWatch(destination);
    if (reason) throw new Error(reason);
    const source = sourceOf({ destination }) ?? { kind: 'recent', destination };
    context.panels.openBrowser({ connectionId: connection.id, source, view: 'live' });
  },

  async 'jms.sendMessage'(context, target) {
    const { id } = await pickSender(context, target, 'Send Message');
    context.panels.openEditor({ connectionId: id, destination: target.destination, sessionId: target.session?.id });
  },

  /** A request must leave at once, so this editor starts outside any transaction. */
  async 'jms.sendRequest'(context, target) {
    const { id } = await pickSender(context, target, 'Send Request');
    context.panels.openEditor({ connectionId: id, destination: target.destination, sessionId: null });
  },

  /** Like the editor, it joins the connection's latest transaction, and says so before and after. */
  async 'jms.sendText'(context, target) {
    const { text, persistent, copies } = target as TextArguments;
    const connection = await pickSender(context, target, 'Send Text');
    const session = target.session ?? context.sessions.all(connection.id).findLast(({ mode }) => mode === 'transacted');
    const transaction = session?.mode === 'transacted' && session.label;
    const destination = await pickDestination(connection, target, { title: 'Send Text' });
    const where = `${formatDestination(destination)} on ${connection.name}`;
    const body = encodeBody({
      type: 'text',
      text:
        text ??
        (await input({
          title: `Send Text to ${where}`,
          prompt: transaction
            ? `It joins ${transaction}, and arrives when you commit`
            : 'It is sent at once, outside any transaction',
          parse: (typed) => typed,
        })),
    });
    const message = createMessage({ destination, persistent, ...body });
    const { count } = await context.report.progress(`Sending to ${where}`, (signal) =>
      session ? session.send(message, { copies, signal }) : send(connection, message, { copies, signal }),
    );
    context.report.done(`Sent ${counted(count)} to ${where}${transaction ? `, uncommitted in ${transaction}` : ''}`);
  },
};

function pickSender(context: Context, target: Target, title: string): ReturnType<typeof pickConnection> {
  return pickConnection(context, target, { title, whyNot: ({ messaging }) => messaging.whyNot('send') });
}
