import { describeWork, type InterruptedSession } from '../../operations/sessions';
import { runCommand } from '../command';
import type { Context } from '../context';
import type { Actions } from '../ui/report';

const LOOK_AGAIN_MS = 1000;

/** Tells the user of every session that ends with open work, including those that ended with the previous window. */
export function reportInterruptions(context: Context): void {
  const { sessions, report } = context;
  const interrupted = sessions.interrupted!;
  const offer = (id: string | undefined): Actions =>
    id ? { 'Restore Sends': () => runCommand('jms.restoreSends', { interruptedId: id }) } : {};

  context.own(
    sessions.onDidLose(({ outcome, text, keptAs }) =>
      outcome === 'nothing-open' ? report.log.info(text) : report.warn(text, offer(keptAs)),
    ),
  );
  context.own(
    interrupted.onDidFind((session) =>
      report.warn(describeEnd(session), offer(session.sends.size > 0 ? session.id : undefined)),
    ),
  );

  // After a reload, the previous window's process may still be running for a moment.
  let timer: NodeJS.Timeout | undefined;
  const look = async (): Promise<void> => {
    const found = await report.catching(() => interrupted.refresh());
    if (found?.openElsewhere) timer = setTimeout(() => void look(), LOOK_AGAIN_MS);
  };
  context.own({ dispose: () => clearTimeout(timer) });
  void look();
}

function describeEnd(session: InterruptedSession): string {
  const name = `${session.label} on ${session.connectionName}`;
  const when = 'when the window was reloaded or closed';
  const work = describeWork(session);
  if (session.inDoubt)
    return `${name} was committing ${when}, so it is in doubt: ${work}. Check whether it took effect before you repeat it.`;
  return `${name} ${session.transacted ? 'was rolled back' : 'ended without acknowledging'} ${when}: ${work}.`;
}
