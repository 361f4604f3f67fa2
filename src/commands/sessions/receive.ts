import type { Connection } from '../../bridge/connection';
import { formatDestination } from '../../jms/destination';
import type { ManualSession } from '../../operations/sessions';
import { dotted } from '../../tree/text';
import type { Handler, Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { pickConnection, pickDestination, sessionChoice } from '../ui/pickers';
import { type Choice, pick } from '../ui/prompts';
import { askForSelector } from '../ui/selector';

export const receiveCommands = {
  'jms.receive': (context, target) => receive(context, target, false),
  'jms.receiveWithSelector': (context, target) => receive(context, target, true),

  'jms.openSessionMessage'({ sessions, panels }, { session, subscriber, messageKey = '' }) {
    const owner = session ?? subscriber;
    const message = owner && sessions.load(owner.id, messageKey);
    if (!message) throw new Error('That message has left its session.');
    panels.openViewer({ connectionId: owner.connection.id, message, sessionId: session?.id });
  },
} satisfies Partial<Record<CommandId, Handler>>;

async function receive(context: Context, target: Target, withSelector: boolean): Promise<void> {
  const { sessions, panels, report } = context;
  const connection = await pickConnection(context, target, {
    title: 'Receive Message',
    whyNot: ({ messaging }) => messaging.whyNot('receive'),
  });
  const chosen = target.session ?? (await pickHoldingSession(context, connection));
  const title = chosen ? `Receive in ${chosen.label}` : 'Receive Message';
  const destination = await pickDestination(connection, target, { title, kind: 'queue' });
  const selector = target.selector ?? (withSelector ? await askForSelector(title) : undefined);

  const session =
    chosen ?? sessions.all(connection.id).findLast((each) => !holds(each)) ?? (await sessions.autoSession(connection));
  const where = `${formatDestination(destination)} on ${connection.name}`;
  const receipt = await report.progress(`Receiving from ${where}`, (signal) =>
    session.receive({ destination, selector, signal }),
  );
  if (receipt.outcome === 'declined') return;
  if (receipt.outcome === 'empty') {
    return report.info(`No message${selector ? ` that matches ${selector}` : ''} is free to receive in ${where}.`);
  }

  const { message, lastDelivery } = receipt;
  panels.openViewer({ connectionId: connection.id, message, sessionId: session.id });
  const delivery =
    message.redeliveries > 0 && `delivery ${message.redeliveries + 1}${lastDelivery ? ', its last' : ''}`;
  report.done(
    dotted(holds(session) ? `Received in ${session.label} from ${where}` : `Consumed from ${where}`, delivery),
  );
}

const holds = ({ mode }: ManualSession): boolean => mode === 'transacted' || mode === 'client';

/** A receive that can be undone is the safer guess, so a single such session is used without asking. */
async function pickHoldingSession({ sessions }: Context, connection: Connection): Promise<ManualSession | undefined> {
  const holding = sessions.all(connection.id).filter(holds).reverse();
  if (holding.length <= 1) return holding[0];
  const outside: Choice<undefined> = {
    value: undefined,
    label: 'No transaction',
    description: 'consumes the message at once',
    icon: 'check',
  };
  return pick<ManualSession | undefined>([...holding.map(sessionChoice), outside], {
    title: 'Receive Message',
    placeholder: 'Session',
  });
}
