import type { GivenBack } from '../../bridge/messaging/messaging';
import type { HandSession } from '../../operations/sessions';
import { counted } from '../../jms/wording';
import type { SessionRequests } from '../protocol/requests';
import type { Report, SessionStep } from '../protocol/status';
import type { Keeper } from './message/loader';
import type { Page } from './page';
import { connectionOf, type Services, sessionOf } from './services';

/** `keeper` holds the message that the page received last. */
export function handleSessions(page: Page, { connections, sessions, prompts }: Services, keeper: Keeper): void {
  page.handle<SessionRequests>({
    async connect({ connectionId }) {
      await prompts.connect(connectionOf(connections, connectionId));
    },

    async beginTransaction({ connectionId }, signal) {
      const session = await sessions.open(connectionOf(connections, connectionId), { mode: 'transacted', signal });
      return { sessionId: session.id };
    },

    sessionStep: ({ sessionId, step }) => takeStep(sessionOf(sessions, sessionId), step),

    async receive({ connectionId, sessionId, destination, selector }, signal) {
      const connection = connectionOf(connections, connectionId);
      const session = sessionId ? sessionOf(sessions, sessionId) : await sessions.autoSession(connection, { signal });
      const receipt = await session.receive({ destination, selector, signal });
      const from = `${destination.name} on ${session.connection.name}`;
      if (receipt.outcome === 'declined') return { report: { level: 'info', text: `Received nothing from ${from}.` } };
      if (receipt.outcome === 'empty') {
        const text = `No ${selector ? 'matching ' : ''}message is waiting in ${from}.`;
        return { report: { level: 'info', text } };
      }
      const { message, lastDelivery } = receipt;
      const warning = lastDelivery ? ' Given back once more, it may become a dead letter.' : '';
      const text = `Received a message from ${from} (delivery ${message.redeliveries + 1}). ${fateIn(session)}${warning}`;
      return {
        report: { level: lastDelivery ? 'warning' : 'info', text },
        message: { kind: 'kept', connectionId, id: keeper.keep(message) },
      };
    },
  });
}

function fateIn({ mode, label }: HandSession): string {
  if (mode === 'transacted') return `It stays on the broker until you commit ${label}.`;
  return mode === 'client' ? `It stays on the broker until you acknowledge in ${label}.` : 'It has been consumed.';
}

async function takeStep(session: HandSession, step: SessionStep): Promise<Report> {
  const where = `${session.label} on ${session.connection.name}`;
  switch (step) {
    case 'commit': {
      const { sent, received } = await session.commit();
      return { level: 'info', text: `Committed ${where}: ${counted(sent, 'send')}, ${counted(received, 'receive')}.` };
    }
    case 'acknowledge':
      return { level: 'info', text: `Acknowledged ${counted(await session.acknowledge())} in ${where}.` };
    case 'rollBack': {
      const givenBack = await session.rollBack();
      return reportGivenBack(`Rolled back ${where}: ${counted(givenBack.discarded, 'send')} discarded,`, givenBack);
    }
    case 'recover':
      return reportGivenBack(`Recovered ${where}:`, await session.recover());
  }
}

function reportGivenBack(start: string, { returned, rejected }: GivenBack): Report {
  const text = `${start} ${counted(returned.length)} given back.`;
  if (rejected.length === 0) return { level: 'info', text };
  const fate = 'used up all deliveries: a persistent one goes to the dead-letter queue, any other is discarded.';
  return { level: 'warning', text: `${text} ${counted(rejected.length)} ${fate}` };
}
