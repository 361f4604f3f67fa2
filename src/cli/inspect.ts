import type { DebugState, OpenTransaction } from '../jms/debugging';
import type { Finding } from '../jms/findings';
import { formatDestination } from '../jms/destination';
import { withConnection } from './connect';
import { print } from './terminal';

export interface InspectFlags {
  data?: string;
  json?: boolean;
}

export function inspect({ data, json }: InspectFlags): Promise<void> {
  return withConnection({ data }, async ({ debugging }) => {
    const state = await debugging!.state();
    for (const line of json ? [JSON.stringify(state)] : linesOf(state)) await print(line);
  });
}

function linesOf({ transactions, findings, breakpoints, held, paused, faults }: DebugState): string[] {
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
  return [
    ...section('Open transactions', transactions.map(transactionLines)),
    '',
    ...section('Findings', findings.map(findingLines)),
    ...(armed.length > 0
      ? [
          '',
          ...section(
            'Armed in the debugger',
            armed.map((line) => [line]),
          ),
        ]
      : []),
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
    `${id}${client ? ` of ${client.clientId}` : ''}, open for ${age} s${prepared ? ', prepared' : ''}`,
    ...sends.map(({ destination, count }) => `${count} uncommitted to ${formatDestination(destination)}`),
    ...(acknowledged > 0 ? [`${acknowledged} acknowledged, until it commits`] : []),
    ...holds.map(({ destination, count }) => `${count} held from ${formatDestination(destination)} by its connection`),
    ...(doomed ? [`Its commit will fail: ${doomed}`] : []),
  ];
}

function findingLines({ kind, title, happened, change }: Finding): string[] {
  return [`${title} [${kind}]`, happened, change];
}
