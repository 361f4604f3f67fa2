import type { Debugging } from '../bridge/debugging';
import type { DebugState, OpenTransaction } from '../jms/debugging';
import type { Finding } from '../jms/findings';
import { formatDestination } from '../jms/destination';
import type { Overview } from '../jms/overview';
import { counted } from '../jms/wording';
import { listApplications, type ListedApplication } from '../operations/applications';
import { withConnection } from './connect';
import { print } from './terminal';

const EXPLAINED_BACKLOGS = 10;

export interface InspectFlags {
  data?: string;
  json?: boolean;
}

export function inspect({ data, json }: InspectFlags): Promise<void> {
  return withConnection({ data }, async ({ debugging, management }) => {
    const [state, overview] = await Promise.all([debugging!.state(), management.overview()]);
    const applications = listApplications(overview) ?? [];
    const waiting = await explainWaiting(debugging!, overview);
    const report = { ...state, namesVersion: undefined, applications, waiting };
    for (const line of json ? [JSON.stringify(report)] : linesOf(report)) await print(line);
  });
}

interface Report extends Omit<DebugState, 'namesVersion'> {
  applications: ListedApplication[];
  waiting: { name: string; pending: number; text: string }[];
}

/** Why messages wait in the fullest queues and durable subscriptions. */
function explainWaiting(
  debugging: Debugging,
  { destinations = [], durables = [] }: Overview,
): Promise<Report['waiting']> {
  const backlogs = [
    ...destinations.map(({ destination, pending = 0 }) => ({
      name: formatDestination(destination),
      pending,
      source: { kind: 'queue', destination } as const,
    })),
    ...durables.map(({ clientId, name, backlog = 0 }) => ({
      name: `durable subscription ${name} of ${clientId}`,
      pending: backlog,
      source: { kind: 'durable', clientId, name } as const,
    })),
  ];
  const fullest = backlogs
    .filter(({ pending }) => pending > 0)
    .sort((a, b) => b.pending - a.pending)
    .slice(0, EXPLAINED_BACKLOGS);
  return Promise.all(
    fullest.map(async ({ name, pending, source }) => ({
      name,
      pending,
      text: (await debugging.whyWaiting({ source })).text,
    })),
  );
}

function linesOf({
  applications,
  transactions,
  findings,
  waiting,
  breakpoints,
  held,
  paused,
  faults,
}: Report): string[] {
  const armed = [
    ...breakpoints.map(
      ({ destination, selector }) =>
        `Breakpoint on ${formatDestination(destination)}${selector ? ` where ${selector}` : ''}`,
    ),
    ...held.map(
      ({ message, waiting }) =>
        `Held: ${message.id} on ${formatDestination(message.destination)}, with ${waiting} behind it`,
    ),
    ...paused.map((queue) => `Paused: ${formatDestination(queue)}`),
    ...faults.map(({ description }) => `Fault: ${description}`),
  ];
  const optional = (title: string, items: string[][]): string[] =>
    items.length > 0 ? ['', ...section(title, items)] : [];
  return [
    ...section('Open transactions', transactions.map(transactionLines)),
    '',
    ...section('Findings', findings.map(findingLines)),
    ...optional(
      'Waiting',
      waiting.map(({ name, text }) => [`${name}: ${text}`]),
    ),
    ...optional(
      'Armed in the debugger',
      armed.map((line) => [line]),
    ),
    ...optional('Applications', applications.map(applicationLines)),
  ];
}

function applicationLines({ name, pid, program, connections, reconnects, consumes }: ListedApplication): string[] {
  const facts = [
    pid && `pid ${pid}`,
    program,
    connections > 0 && counted(connections, 'connection'),
    reconnects && 'short-lived connections',
  ];
  return [
    `${name}: ${facts.filter(Boolean).join(', ')}`,
    ...(consumes.length > 0 ? [`Consumes ${consumes.join(', ')}`] : []),
  ];
}

function section(title: string, items: string[][]): string[] {
  const lines = items.flatMap(([first, ...rest]) => [`  ${first}`, ...rest.map((line) => `    ${line}`)]);
  return [`${title}: ${items.length || 'none'}`, ...lines];
}

function transactionLines({
  id,
  client,
  prepared,
  begunAt,
  sends,
  acknowledged,
  holds,
  doomed,
}: OpenTransaction): string[] {
  const age = Math.round((Date.now() - begunAt) / 1000);
  return [
    `${id}${client ? ` of ${client.application.name}` : ''}, open for ${age} s${prepared ? ', prepared' : ''}`,
    ...sends.map(({ destination, count }) => `${count} uncommitted to ${formatDestination(destination)}`),
    ...(acknowledged > 0 ? [`${acknowledged} acknowledged, until it commits`] : []),
    ...holds.map(({ destination, count }) => `${count} held from ${formatDestination(destination)} by its connection`),
    ...(doomed ? [`Its commit will fail: ${doomed}`] : []),
  ];
}

function findingLines({ kind, title, happened, change }: Finding): string[] {
  return [`${title} [${kind}]`, happened, change];
}
