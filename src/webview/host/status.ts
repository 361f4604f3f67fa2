import type { Connection } from '../../bridge/connection';
import { MODE_NAMES, type Sessions } from '../../operations/sessions';
import type { ConnectionView } from '../protocol/status';
import type { Page } from './page';
import type { Services } from './services';
import { throttle } from './throttle';

/** Keeps a page up to date on the connections, what they allow, and their sessions. */
export function reportConnections(page: Page, { connections, sessions }: Services): void {
  const views = (): ConnectionView[] => connections.all().map((connection) => viewOf(connection, sessions));
  const report = throttle(() => page.emit('connections', views()), 100);
  page.own(report, page.onReady(report.call), connections.onDidChange(report.call), sessions.onDidChange(report.call));
}

export function problemOf({ name, state, messaging }: Connection): string | undefined {
  if (state.status === 'connected') return undefined;
  if (state.status === 'connecting') return state.problem ?? `Connecting to ${name}…`;
  return state.problem ?? messaging.whyNot('browse') ?? `${name} is not connected.`;
}

function viewOf(connection: Connection, sessions: Sessions): ConnectionView {
  const { id, name, url, messaging } = connection;
  const problem = problemOf(connection);
  return {
    id,
    name,
    url,
    problem,
    whyNot: {
      send: problem ?? messaging.whyNot('send'),
      receive: problem ?? messaging.whyNot('receive'),
      receiveInTransaction: problem ?? messaging.whyNot('receiveInTransaction'),
    },
    sessions: sessions.all(id).map((session) => ({
      id: session.id,
      label: session.label,
      mode: session.mode,
      modeName: MODE_NAMES[session.mode],
      uncommitted: session.uncommitted.count,
      unacknowledged: session.unacknowledged.count,
    })),
  };
}
