import { counted } from '../../jms/wording';
import { countSends, type InterruptedSession } from '../../operations/sessions';
import { interruptedRow } from '../../tree/rows/sessions';
import type { Handler, Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import { pickConnection } from '../ui/pickers';
import { pickUnlessOne } from '../ui/prompts';

/** The ids that are being restored, so that a second click does not send them twice. */
const restoring = new Set<string>();

export const keptSendsCommands = {
  /** Returns the new transaction's id, which other commands take as `session`. */
  async 'jms.restoreSends'(context, target) {
    const kept = await pickKept(context, target, 'Restore Sends');
    if (restoring.has(kept.id)) return undefined;
    restoring.add(kept.id);
    return restore(context, kept).finally(() => restoring.delete(kept.id));
  },

  async 'jms.discardSends'(context, target) {
    const kept = await pickKept(context, target, 'Discard Sends');
    const sends = counted(countSends(kept), 'uncommitted send');
    await context.report.confirm(`Discard ${sends} of ${kept.label}?`, 'Discard', 'It cannot be undone.');
    await context.sessions.interrupted!.discard(kept);
  },
} satisfies Partial<Record<CommandId, Handler>>;

async function restore(context: Context, kept: InterruptedSession): Promise<string> {
  const { connections, sessions, report } = context;
  const sends = counted(countSends(kept), 'send');
  if (kept.inDoubt) {
    const detail =
      'Its commit was under way, so they may have arrived. Committing them again would then duplicate them.';
    await report.confirm(`Restore ${sends} of ${kept.label}?`, 'Restore', detail);
  }
  const connection = await pickConnection(
    context,
    { connection: connections.get(kept.connectionId) },
    { title: 'Restore Sends', whyNot: ({ messaging }) => messaging.whyNot('send') },
  );
  const session = await report.progress(`Restoring ${sends} on ${connection.name}`, (signal) =>
    sessions.restore(connection, kept, { signal }),
  );
  report.done(`Restored ${sends} in ${session.label} on ${connection.name}, not yet committed`);
  context.sessionsView.tree.show();
  return session.id;
}

async function pickKept({ sessions }: Context, { interruptedId }: Target, title: string): Promise<InterruptedSession> {
  const interrupted = sessions.interrupted!;
  await interrupted.refresh();
  const choices = interrupted
    .all()
    .filter(({ id }) => !interruptedId || id === interruptedId)
    .map((value) => ({ ...interruptedRow(value), value }));
  const none = interruptedId ? 'These sends have been restored or discarded already.' : 'No sends are kept.';
  return pickUnlessOne(choices, { title, none });
}
