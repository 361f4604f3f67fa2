import type { SessionMode } from '../../bridge/messaging/messaging';
import { type ManualSession, MODE_NAMES, type Returned } from '../../operations/sessions';
import { counted } from '../../jms/wording';
import { describeOpenWork } from '../../tree/rows/sessions';
import { type Absent, dotted } from '../../tree/text';
import { type Handler, runCommand, type Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { pickConnection, pickSession } from '../ui/pickers';
import { type Choice, pick } from '../ui/prompts';

const MODES: Record<SessionMode, string> = {
  transacted: 'Sends and receives count only when you commit; a roll back undoes them.',
  client: 'You acknowledge, and that covers every message received so far.',
  auto: 'A message is acknowledged as it is received.',
  'dups-ok': 'Like AUTO_ACKNOWLEDGE, but a failure may bring duplicates.',
};

export const stepCommands = {
  'jms.beginTransaction': (context, target) => open(context, target, 'Begin Transaction', 'transacted'),
  'jms.openSession': (context, target) => open(context, target, 'Open Session', (target as { mode?: string }).mode),

  async 'jms.commit'(context, target) {
    const session = await pickSession(context, target, { title: 'Commit', mode: 'transacted' });
    const { sent, received } = await waitFor(context, `Committing ${nameOf(session)}`, () => session.commit());
    const work = [sent && counted(sent, 'send'), received && counted(received, 'receive')]
      .filter(Boolean)
      .join(' and ');
    context.report.done(work ? `Committed ${work} in ${nameOf(session)}` : `${nameOf(session)} had nothing to commit`);
  },

  async 'jms.rollBack'(context, target) {
    const session = await pickSession(context, target, { title: 'Roll Back', mode: 'transacted' });
    const { discarded, ...requeued } = await waitFor(context, `Rolling back ${nameOf(session)}`, () =>
      session.rollBack(),
    );
    reportRequeued(
      context,
      requeued,
      `Rolled back ${nameOf(session)}.`,
      discarded && `${counted(discarded, 'send')} discarded.`,
    );
  },

  async 'jms.acknowledge'(context, target) {
    const session = await pickSession(context, target, { title: 'Acknowledge', mode: 'client' });
    const count = await waitFor(context, `Acknowledging in ${nameOf(session)}`, () => session.acknowledge());
    const why = count > 1 ? ': an acknowledgement covers all that the session has received' : '';
    context.report.done(`Acknowledged ${counted(count)} in ${nameOf(session)}${why}`);
  },

  async 'jms.recover'(context, target) {
    const session = await pickSession(context, target, { title: 'Recover', mode: 'client' });
    const requeued = await waitFor(context, `Recovering ${nameOf(session)}`, () => session.recover());
    reportRequeued(context, requeued, `Recovered ${nameOf(session)}.`);
  },

  async 'jms.closeSession'(context, target) {
    const session = await pickSession(context, target, { title: 'Close Session' });
    const returned = await waitFor(context, `Checking what ${nameOf(session)} holds`, () => session.countHeld());
    if (session.uncommitted.count > 0) {
      const detail = `Closing rolls it back, which discards ${counted(session.uncommitted.count, 'uncommitted send')}.`;
      await context.report.confirm(`Close ${nameOf(session)}?`, 'Roll Back and Close', detail);
    }
    await waitFor(context, `Closing ${nameOf(session)}`, () => session.close());
    context.report.done(`Closed ${nameOf(session)}${returned > 0 ? `, and gave back ${counted(returned)}` : ''}`);
  },

  async 'jms.showTransactionMenu'(context, target) {
    const session = await pickSession(context, target, { title: 'Open Transactions', mode: 'transacted' });
    const choices: Choice<CommandId>[] = [
      { value: 'jms.commit', label: 'Commit', icon: 'check', description: describeOpenWork(session) },
      { value: 'jms.rollBack', label: 'Roll Back', icon: 'discard' },
      { value: 'jms.sendMessage', label: 'Send Message', icon: 'send' },
      { value: 'jms.receive', label: 'Receive Message', icon: 'arrow-down' },
      { value: 'jms.closeSession', label: 'Close Session', icon: 'close' },
    ];
    await runCommand(await pick(choices, { title: nameOf(session) }), { session });
  },
} satisfies Partial<Record<CommandId, Handler>>;

const nameOf = ({ label, connection }: ManualSession): string => `${label} on ${connection.name}`;

/** Shows a slow step's progress. It has no Cancel button, since a step cannot be taken back once the broker is asked. */
function waitFor<T>({ report }: Context, title: string, step: () => Promise<T>): Promise<T> {
  return report.progress(title, step, { cancellable: false });
}

/** Returns the session's id, which other commands take as `session`. */
async function open(context: Context, target: Target, title: string, given: string | undefined): Promise<string> {
  const connection = await pickConnection(context, target, {
    title,
    whyNot: ({ messaging }) => messaging.whyNot('send'),
  });
  const modes = Object.keys(MODES) as SessionMode[];
  const choices = modes.map((value) => ({ value, label: MODE_NAMES[value], detail: MODES[value] }));
  const mode = given
    ? modes.find((each) => each === given)
    : await pick(choices, { title: `${title} on ${connection.name}` });
  if (!mode) throw new Error(`A session's mode is one of ${modes.join(', ')}, not "${given}".`);
  const session = await context.report.progress(`Opening a session on ${connection.name}`, (signal) =>
    context.sessions.open(connection, { mode, signal }),
  );
  context.report.done(dotted(`Opened ${nameOf(session)}`, mode !== 'transacted' && MODE_NAMES[mode]));
  // A transaction shows in the status bar.
  if (mode !== 'transacted') context.sessionsView.tree.show();
  return session.id;
}

function reportRequeued(
  { report }: Context,
  { returned, rejected, removed }: Returned,
  ...first: (string | Absent)[]
): void {
  const text = [
    ...first,
    returned.length && `${counted(returned.length)} given back to the broker.`,
    removed && `${counted(removed)} had been purged or had expired, and will not come again.`,
    rejected.length && `${counted(rejected.length)} reached the redelivery limit and will not come again.`,
    rejected.some(({ persistent }) => persistent) && 'Look in the dead-letter queue.',
    rejected.some(({ persistent }) => !persistent) && 'A NON_PERSISTENT one is dropped, not dead-lettered.',
  ]
    .filter(Boolean)
    .join(' ');
  if (rejected.length + removed > 0) report.warn(text);
  else report.done(text);
}
