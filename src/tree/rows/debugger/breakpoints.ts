import type { Connection } from '../../../bridge/connection';
import type { Breakpoint, DebugState, Fault, HeldMessage } from '../../../jms/debugging';
import { type Destination, formatDestination } from '../../../jms/destination';
import type { Stub } from '../../../jms/testing';
import { counted, formatNumber } from '../../../jms/wording';
import { type Row, WARNING } from '../../row';
import { dotted, lines } from '../../text';
import { messageRow } from '../sessions';

/** `1 held · 2 breakpoints · 1 fault`, or nothing if there are no held messages, breakpoints, pauses, faults or stubs. */
export function describeArmed({ held, breakpoints, paused, faults, stubs }: DebugState): string {
  return dotted(
    held.length && `${formatNumber(held.length)} held`,
    breakpoints.length && counted(breakpoints.length, 'breakpoint'),
    paused.length && counted(paused.length, 'paused queue'),
    faults.length && counted(faults.length, 'fault'),
    stubs.length && counted(stubs.length, 'stub'),
  );
}

/** A row for each held message, breakpoint, paused queue, fault and stub. */
export function armedRows(connection: Connection, { held, breakpoints, paused, faults, stubs }: DebugState): Row[] {
  return [
    ...held.map((each) => heldRow(connection, each)),
    ...breakpoints.map((each) => breakpointRow(connection, each)),
    ...paused.map((each) => pausedRow(connection, each)),
    ...faults.map((each) => faultRow(connection, each)),
    ...stubs.map((each) => stubRow(connection, each)),
  ];
}

export function armedGroupRow(connection: Connection, state: DebugState): Row | undefined {
  const description = describeArmed(state);
  if (!description) return undefined;
  return {
    key: 'armed',
    label: state.stubs.length > 0 ? 'Breakpoints, Faults and Stubs' : 'Breakpoints and Faults',
    description,
    icon: 'debug-alt',
    target: { connection },
    tags: ['armed'],
    expanded: true,
    children: () => armedRows(connection, state),
  };
}

export function heldRow(connection: Connection, held: HeldMessage): Row {
  const { id, source, message, waiting, copies, edited } = held;
  const row = messageRow(message, 'debug-stackframe', { connection, source, held });
  return {
    ...row,
    key: `held ${id}`,
    description: dotted(
      `held in ${message.destination.name}`,
      edited && 'edited',
      copies > 1 && `for ${counted(copies, 'subscriber')}`,
      waiting && `${formatNumber(waiting)} behind it`,
    ),
    tooltip: lines('Held before delivery. Those behind it wait, so the order is kept.', row.tooltip),
    color: 'debugIcon.breakpointCurrentStackframeForeground',
    tags: [...(row.tags ?? []), 'held'],
  };
}

export function breakpointRow(connection: Connection, breakpoint: Breakpoint): Row {
  const { id, destination, selector, hits } = breakpoint;
  return {
    key: `breakpoint ${id}`,
    label: formatDestination(destination),
    description: dotted(selector ?? 'every message', hits && counted(hits, 'hit')),
    tooltip: lines(`Holds messages of ${formatDestination(destination)} before delivery`, selector),
    icon: selector ? 'debug-breakpoint-conditional' : 'debug-breakpoint',
    color: 'debugIcon.breakpointForeground',
    target: { connection, breakpoint },
    tags: ['breakpoint'],
  };
}

export function pausedRow(connection: Connection, destination: Destination): Row {
  return {
    key: `paused ${destination.name}`,
    label: formatDestination(destination),
    description: 'paused',
    tooltip: 'The queue accepts messages but delivers none.',
    icon: 'debug-pause',
    color: WARNING,
    target: { connection, destination },
    tags: ['paused'],
  };
}

export function stubRow(connection: Connection, stub: Stub): Row {
  const { id, destination, selector, body, delayMs, never, hits, description } = stub;
  return {
    key: `stub ${id}`,
    label: formatDestination(destination),
    description: dotted(
      'stub',
      selector,
      hits && counted(hits, 'request'),
      never ? 'never replies' : delayMs && `after ${formatNumber(delayMs)} ms`,
      body,
    ),
    tooltip: lines('A stub consumes the requests in place of a real responder.', description),
    icon: 'reply',
    color: WARNING,
    target: { connection, stub },
    tags: ['stub'],
  };
}

export function faultRow(connection: Connection, fault: Fault): Row {
  return {
    key: `fault ${fault.id}`,
    label: fault.description,
    description: fault.hits ? `struck ${counted(fault.hits, 'time')}` : 'armed',
    icon: 'zap',
    color: WARNING,
    target: { connection, fault },
    tags: ['fault'],
  };
}
