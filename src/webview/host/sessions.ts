import type { RequeueResult } from '../../bridge/messaging/messaging';
import type { ManualSession } from '../../operations/sessions';
import { counted } from '../../jms/wording';
import type { Params, Result } from '../protocol/channel';
import type { SessionRequests } from '../protocol/requests';
import type { Report, SessionStep } from '../protocol/status';
import type { Keeper } from './message/loader';
import type { Page } from './page';
import { connectionOf, type Services, sessionOf } from './services';

const DOING: Record<SessionStep, string> = {
  commit: 'Committing',
  rollBack: 'Rolling back',
  acknowledge: 'Acknowledging in',
  recover: 'Recovering',
};

/** `keeper` holds the message that the page received last. */
export function handleSessions(page: Page, services: Services, keeper: Keeper): void {
  const { connections, sessions, prompts } = services;
  page.handle<SessionRequests>({
    async connect({ connectionId }) {
      await prompts.connect(connectionOf(connections, connectionId));
    },

    async beginTransaction({ connectionId }, signal) {
      const session = await sessions.open(connectionOf(connections, connectionId), { mode: 'transacted', signal });
      return { sessionId: session.id };
    },

    async sessionStep({ sessionId, step }, signal) {
      const session = sessionOf(sessions, sessionId);
      const doing = `${DOING[step]} ${session.label} on ${session.connection.name}`;
      const began = Date.now();
      const report = (): void => {
        const seconds = Math.round((Date.now() - began) / 1000);
        const waiting = seconds > 0 ? `: no answer for ${seconds} s` : '';
        const note = signal.aborted ? ' The broker has been asked, so this cannot be cancelled.' : '';
        page.emit('progress', { text: `${doing}${waiting}…${note}` });
      };
      report();
      const timer = setInterval(report, 1000);
      return takeStep(session, step).finally(() => clearInterval(timer));
    },

    receive: (request, signal) => receive(services, keeper, { ...request, signal }),
  });
}

export type Received = Result<'receive'>;

/** `ifNone` is the report for when no message comes, if the caller knows more than that none is waiting. */
export async function receive(
  { connections, sessions }: Services,
  keeper: Keeper,
  request: Params<'receive'> & { waitMs?: number; ifNone?: Report; signal: AbortSignal },
): Promise<Received> {
  const { connectionId, sessionId, destination, selector, waitMs, ifNone, signal } = request;
  const connection = connectionOf(connections, connectionId);
  const session = sessionId ? sessionOf(sessions, sessionId) : await sessions.autoSession(connection, { signal });
  const receipt = await session.receive({ destination, selector, waitMs, signal });
  const from = `${destination.name} on ${session.connection.name}`;
  if (receipt.outcome === 'declined') return { report: { level: 'info', text: `Received nothing from ${from}.` } };
  if (receipt.outcome === 'empty') {
    const text = `No ${selector ? 'matching ' : ''}message is waiting in ${from}.`;
    return { report: ifNone ?? { level: 'info', text } };
  }
  const { message, lastDelivery } = receipt;
  const warning = lastDelivery ? ' Given back once more, it may become a dead letter.' : '';
  const text = `Received a message from ${from} (delivery ${message.redeliveries + 1}). ${fateIn(session)}${warning}`;
  return {
    report: { level: lastDelivery ? 'warning' : 'info', text },
    message: { kind: 'kept', connectionId, id: keeper.keep(message) },
  };
}

function fateIn({ mode, label }: ManualSession): string {
  if (mode === 'transacted') return `It stays on the broker until you commit ${label}.`;
  return mode === 'client' ? `It stays on the broker until you acknowledge in ${label}.` : 'It has been consumed.';
}

async function takeStep(session: ManualSession, step: SessionStep): Promise<Report> {
  const where = `${session.label} on ${session.connection.name}`;
  switch (step) {
    case 'commit': {
      const { sent, received } = await session.commit();
      return { level: 'info', text: `Committed ${where}: ${counted(sent, 'send')}, ${counted(received, 'receive')}.` };
    }
    case 'acknowledge':
      return { level: 'info', text: `Acknowledged ${counted(await session.acknowledge())} in ${where}.` };
    case 'rollBack': {
      const requeued = await session.rollBack();
      return reportRequeued(`Rolled back ${where}: ${counted(requeued.discarded, 'send')} discarded,`, requeued);
    }
    case 'recover':
      return reportRequeued(`Recovered ${where}:`, await session.recover());
  }
}

function reportRequeued(start: string, { returned, rejected }: RequeueResult): Report {
  const text = `${start} ${counted(returned.length)} given back.`;
  if (rejected.length === 0) return { level: 'info', text };
  const fate = 'used up all deliveries: a persistent one goes to the dead-letter queue, any other is discarded.';
  return { level: 'warning', text: `${text} ${counted(rejected.length)} ${fate}` };
}
