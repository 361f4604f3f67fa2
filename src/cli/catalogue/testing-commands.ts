import { counted } from '../../jms/wording';
import * as operations from '../../operations/catalogue/testing';
import { type CatalogueCommand, defineCommand } from './command';
import { separated, table } from './table';
import { wholeLine } from './text';

/** The descriptions of the commands that only hold others. */
export const GROUPS: Record<string, string> = {
  stub: 'answer requests in place of a service',
  fault: 'make sends, commits and deliveries go wrong, cut connections, or crash the broker',
  breakpoint: 'hold messages before their delivery, or pause a queue',
};

const waits = { exits: { timedOut: 'if the time ran out' } };

const added = (noun: string, id: string, description: string): string[] => [`Added ${noun} ${id}: ${description}`];
const armedTable = (rows: { id: string; hits: number; description: string }[], heading: string): string[] =>
  table(
    ['ID', 'HITS', heading],
    rows.map(({ id, hits, description }) => [id, `${hits}`, description]),
  );
const describeBreakpoint = ({ destination, selector }: { destination: string; selector: string | null }): string =>
  selector ? `${destination} where ${selector}` : destination;

export const TESTING_COMMANDS: CatalogueCommand[] = [
  defineCommand({ name: 'wait', operation: operations.wait, positional: ['destination'], ...waits }),
  defineCommand({
    name: 'await-message',
    operation: operations.awaitMessage,
    positional: ['destination'],
    lines: ({ messages }) => messages.map(wholeLine),
    ...waits,
  }),
  defineCommand({
    name: 'sent-to',
    operation: operations.sentTo,
    positional: ['destination'],
    lines: ({ messages }) => messages.map(wholeLine),
  }),
  defineCommand({
    name: 'reset',
    operation: operations.reset,
    asks: true,
    question: (broker) =>
      `This deletes every message, also those that arrive before you answer, and all stubs, faults and breakpoints. It cannot be undone. Reset ${broker}?`,
    lines: ({ removed }) => [`Reset the broker, which deleted ${counted(removed)}.`],
    notes: ({ unfinished }) => [unfinished > 0 && `Clients had not finished with ${counted(unfinished)}.`],
  }),
  defineCommand({
    name: 'advance-time',
    operation: operations.advanceTime,
    positional: ['ms'],
    asks: true,
    lines: ({ fellDue, expired }) => [`${counted(fellDue)} fell due, and ${counted(expired)} expired.`],
  }),
  defineCommand({ name: 'report', operation: operations.report, lines: ({ text }) => text.split('\n') }),

  defineCommand({
    name: 'stub add',
    operation: operations.stubAdd,
    positional: ['destination'],
    lines: ({ id, description }) => added('stub', id, description),
  }),
  defineCommand({
    name: 'stub list',
    operation: operations.stubList,
    lines: ({ stubs }) => armedTable(stubs, 'STUB'),
    notes: ({ stubs }, _input, json) => [stubs.length === 0 && !json && 'There is no stub.'],
  }),
  defineCommand({
    name: 'stub remove',
    operation: operations.stubRemove,
    positional: ['id'],
    lines: ({ removed }) => [`Removed ${counted(removed, 'stub')}.`],
  }),

  defineCommand({
    name: 'fault add',
    operation: operations.faultAdd,
    positional: ['kind', 'on', 'destination'],
    lines: ({ id, description }) => added('fault', id, description),
  }),
  defineCommand({
    name: 'fault list',
    operation: operations.faultList,
    lines: ({ faults }) => armedTable(faults, 'FAULT'),
    notes: ({ faults }, _input, json) => [faults.length === 0 && !json && 'No fault is armed.'],
  }),
  defineCommand({
    name: 'fault remove',
    operation: operations.faultRemove,
    positional: ['id'],
    lines: ({ removed }) => [`Removed ${counted(removed, 'fault')}.`],
  }),
  defineCommand({
    name: 'fault crash',
    operation: operations.crash,
    asks: true,
    lines: () => ['The broker crashed, and is back.'],
  }),
  defineCommand({
    name: 'fault cut',
    operation: operations.cut,
    positional: ['clientId'],
    asks: true,
    lines: ({ cut }) => [`Cut ${counted(cut, 'connection')}.`],
  }),

  defineCommand({
    name: 'breakpoint add',
    operation: operations.breakpointAdd,
    positional: ['destination'],
    lines: (breakpoint) => added('breakpoint', breakpoint.id, describeBreakpoint(breakpoint)),
  }),
  defineCommand({
    name: 'breakpoint list',
    operation: operations.breakpointList,
    lines: ({ breakpoints, held, paused }) =>
      separated(
        armedTable(
          breakpoints.map((each) => ({ ...each, description: describeBreakpoint(each) })),
          'BREAKPOINT',
        ),
        table(
          ['HELD', 'DESTINATION', 'BEHIND IT', 'MESSAGE ID', 'BODY'],
          held.map((each) => [each.id, each.destination, `${each.waiting}`, each.messageId, each.preview]),
        ),
        table(
          ['PAUSED'],
          paused.map((queue) => [queue]),
        ),
      ),
    notes: (result, _input, json) => [Object.values(result).flat().length === 0 && !json && 'There is no breakpoint.'],
  }),
  defineCommand({
    name: 'breakpoint remove',
    operation: operations.breakpointRemove,
    positional: ['id'],
    lines: ({ removed }) => [`Removed ${counted(removed, 'breakpoint')}.`],
  }),
  defineCommand({
    name: 'breakpoint release',
    operation: operations.breakpointRelease,
    positional: ['id'],
    asks: true,
    lines: ({ released }, { action }) => [`${action === 'drop' ? 'Dropped' : 'Released'} ${counted(released)}.`],
  }),
  defineCommand({
    name: 'breakpoint pause',
    operation: operations.pause,
    positional: ['queue'],
    lines: (_result, { queue }) => [`Paused queue ${queue.name}.`],
  }),
  defineCommand({
    name: 'breakpoint resume',
    operation: operations.resume,
    positional: ['queue'],
    lines: (_result, { queue }) => [`Resumed queue ${queue.name}.`],
  }),
];
