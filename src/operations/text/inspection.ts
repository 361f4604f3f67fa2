import type { DebugState, OpenTransaction } from '../../jms/debugging';
import { formatDestination } from '../../jms/destination';
import type { Finding } from '../../jms/findings';
import { stackLines } from '../../jms/listeners';
import { counted } from '../../jms/wording';
import type { ListedApplication } from '../applications';

type Inspection = Pick<DebugState, 'transactions' | 'findings' | 'breakpoints' | 'held' | 'paused' | 'faults'> & {
  stubs?: DebugState['stubs'];
  applications: ListedApplication[];
  waiting: { name: string; text: string }[];
};

export function inspectionLines({
  applications,
  transactions,
  findings,
  waiting,
  breakpoints,
  held,
  paused,
  faults,
  stubs = [],
}: Inspection): string[] {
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
    ...stubs.map(({ description }) => `Stub: ${description}`),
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

export function section(title: string, items: string[][]): string[] {
  const lines = items.flatMap(([first, ...rest]) => [`  ${first}`, ...rest.map((line) => `    ${line}`)]);
  return [`${title}: ${items.length || 'none'}`, ...lines];
}

export function transactionLines({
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

export function findingLines({ kind, title, happened, change, exception }: Finding): string[] {
  return [`${title} [${kind}]`, happened, change, ...(exception ? stackLines(exception) : [])];
}
