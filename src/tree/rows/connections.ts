import type { Connection } from '../../bridge/connection';
import { counted } from '../../jms/wording';
import { problemRows, type Row, type Scope, WARNING } from '../row';
import { dotted, lines } from '../text';
import { applicationGroupRow } from './clients';
import { configRow } from './config';
import { withDebugger } from './debugger';
import { destinationGroupRow } from './destinations';
import { durableGroupRow } from './durables';

/** The sections under a connected broker, top to bottom. */
const SECTIONS: ((scope: Scope) => Row | undefined)[] = [
  configRow,
  noClientRow,
  (scope) => destinationGroupRow(scope, 'queue'),
  (scope) => destinationGroupRow(scope, 'topic'),
  durableGroupRow,
  scheduledRow,
  applicationGroupRow,
];

/** `scope` is undefined until the broker's first overview has arrived. */
export function connectionRow(connection: Connection, scope: () => Scope | undefined): Row {
  const { id, name, url, state, readOnly, messaging, management } = connection;
  const connected = state.status === 'connected';
  const problem = connected ? management.problem : state.problem;
  return {
    key: id,
    label: name,
    description: dotted(
      state.status === 'connecting' && 'connecting…',
      state.status === 'disconnected' && 'offline',
      readOnly && 'read-only',
      url,
    ),
    tooltip: lines(
      `${name} (${state.status})`,
      url,
      connected && `Messages: ${messaging.protocol}`,
      connected && `Counts: ${management.source}`,
      readOnly && 'Read-only: nothing is sent, consumed or deleted.',
      problem,
    ),
    icon: state.status === 'connecting' ? 'loading~spin' : 'server',
    color: problem ? WARNING : connected ? 'charts.green' : 'disabledForeground',
    target: { connection },
    tags: [
      'connection',
      connection.startable ? 'embedded' : 'external',
      state.status,
      connected && !messaging.whyNot('send') && 'openSession',
    ],
    expanded: true,
    children: () => {
      const rows = problemRows(problem);
      if (!connected) return rows;
      const known = scope();
      if (!known) return problem ? rows : [{ key: 'loading', label: 'Loading…', icon: 'loading~spin' }];
      return [
        ...rows,
        ...withDebugger(
          known,
          SECTIONS.flatMap((section) => section(known) ?? []),
        ),
      ];
    },
  };
}

export const springProperty = (url: string): string => `spring.activemq.broker-url=${url}`;

function noClientRow({ connection, overview }: Scope): Row | undefined {
  if (overview.everConnected !== false) return undefined;
  const copyRow = (label: string, text: string, click: string): Row => ({
    key: click,
    label,
    description: text,
    tooltip: `Click to copy ${text}`,
    icon: 'copy',
    click,
    target: { connection },
  });
  return {
    key: 'no client',
    label: 'No application has connected yet',
    tooltip: `Point your application's ActiveMQ client at ${connection.url}. It needs no other change.`,
    icon: 'debug-disconnect',
    expanded: true,
    children: () => [
      copyRow('Copy URL', connection.url, 'jms.copyBrokerUrl'),
      copyRow('Copy Spring property', springProperty(connection.url), 'jms.copySpringProperty'),
    ],
  };
}

function scheduledRow({ connection, overview: { scheduled } }: Scope): Row {
  const { browsing, management } = connection;
  const browsable = !browsing.whyNot('scheduled');
  return {
    key: 'scheduled',
    label: 'Scheduled Messages',
    description: scheduled === undefined ? 'unknown' : scheduled === 0 ? '0' : `${counted(scheduled)} waiting`,
    tooltip: management.whyNot('scheduled') ?? 'Messages that wait for their delay, period or cron time.',
    icon: 'watch',
    color: scheduled ? 'charts.blue' : undefined,
    target: { connection, source: { kind: 'scheduled' } },
    click: browsable ? 'jms.browse' : undefined,
    tags: [browsable && 'browse', browsable && !management.whyNot('purge') && 'purge'],
  };
}
