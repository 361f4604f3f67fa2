import { FileExistsError } from '../../files/whole-file';
import { formatDestination } from '../../jms/destination';
import { counted, formatNumber } from '../../jms/wording';
import { flow, inspect, whyWaiting } from '../../operations/catalogue/debugging';
import { toJson } from '../../operations/catalogue/message-json';
import { clients, list } from '../../operations/catalogue/overview';
import { browse, exportQueue, recent } from '../../operations/catalogue/reading';
import { receive, tail } from '../../operations/catalogue/receiving';
import { sendFile, sendOrCheckFile } from '../../operations/catalogue/sending';
import { move, purge, retry } from '../../operations/catalogue/transfers';
import { flowAnswerLines } from '../../operations/text/flows';
import { inspectionLines } from '../../operations/text/inspection';
import { type CatalogueCommand, defineCommand } from './command';
import { TESTING_COMMANDS } from './testing-commands';
import { clientLines, listLines, previewLine, summaryLine, wholeLine } from './text';

/** For a change that reports in `text`: on standard output if it is complete, and else on standard error. */
const reported = {
  lines: ({ complete, text }) => (complete ? [text] : []),
  notes: ({ complete, text }) => (complete ? [] : [text]),
  exit: ({ complete }) => (complete ? undefined : 'incomplete'),
  exits: { incomplete: 'if messages were left' },
} satisfies Partial<CatalogueCommand<never, { complete: boolean; text: string }>>;

export const COMMANDS: CatalogueCommand[] = [
  defineCommand({
    name: 'list',
    operation: list,
    lines: listLines,
    notes: ({ destinations, countsKnown, problem }, _input, json) => [
      destinations.length === 0 && !json && 'The broker has no queues or topics.',
      !countsKnown && 'Counts are unknown. They need --jolokia, or the statistics plugin.',
      problem,
    ],
    exit: ({ problem }) => (problem ? 'failed' : undefined),
    exits: { failed: 'if the source of the counts has failed' },
  }),
  defineCommand({
    name: 'clients',
    operation: clients,
    lines: clientLines,
    notes: (result, _input, json) => [result.clients.length === 0 && !json && 'No application is connected.'],
  }),
  defineCommand({
    name: 'browse',
    operation: browse,
    positional: ['destination'],
    messageLine: previewLine,
    summaryLine,
    notes: ({ count, missing, notes }, { destination, selector, search }, json) => [
      ...missing,
      ...notes,
      count + missing.length === 0 &&
        !json &&
        (selector || search ? 'No message matches.' : `${formatDestination(destination)} is empty.`),
    ],
    exit: ({ missing }) => (missing.length > 0 ? 'failed' : undefined),
    exits: { failed: 'if the broker did not show every message' },
  }),
  defineCommand({
    name: 'recent',
    operation: recent,
    positional: ['destination'],
    messageLine: previewLine,
    summaryLine,
    notes: ({ count, missing }, { destination, selector, search }, json) => [
      ...missing,
      count === 0 &&
        !json &&
        (selector || search ? 'No message matches.' : `${formatDestination(destination)} has no recent message.`),
    ],
  }),
  defineCommand({
    name: 'tail',
    operation: tail,
    positional: ['destination'],
    messageLine: previewLine,
    endless: true,
    exit: ({ timedOut }) => (timedOut ? 'timedOut' : undefined),
    exits: { timedOut: 'if the time ran out before the count was reached' },
  }),
  defineCommand({
    name: 'export',
    operation: exportQueue,
    positional: ['destination', 'file'],
    lines: ({ text }) => [text],
    notes: ({ missing }) => missing,
    exit: ({ missing }) => (missing.length > 0 ? 'incomplete' : undefined),
    exits: { incomplete: 'if the file lacks messages' },
    explain: (error) =>
      error instanceof FileExistsError ? new Error(`${error.message} Add --force to replace it.`) : error,
  }),
  defineCommand({
    name: 'send',
    operation: sendFile,
    positional: ['file'],
    withoutBroker: (input, context) => (input.check ? sendOrCheckFile(undefined, input, context) : undefined),
    lines: ({ stopped, text }) => (stopped ? [] : [text]),
    notes: ({ stopped, text }) => (stopped ? [text] : []),
    exit: ({ outcome }) => (outcome === 'done' ? undefined : outcome === 'bad-file' ? 'badFile' : outcome),
    exits: { badFile: 'if the file has errors', incomplete: 'if only part was sent' },
  }),
  defineCommand({
    name: 'receive',
    operation: receive,
    positional: ['destination'],
    messageLine: (message) => wholeLine(toJson(message)),
    notes: ({ count, timedOut, notes }, input) => [
      ...notes,
      timedOut &&
        `Received ${formatNumber(count)} of ${counted(input.count)}, then none for ${formatNumber(input.timeout)} ms.`,
    ],
    exit: ({ timedOut }) => (timedOut ? 'timedOut' : undefined),
    exits: { timedOut: 'if fewer messages arrived than were asked for' },
  }),
  defineCommand({ name: 'purge', operation: purge, positional: ['destination'], asks: true, ...reported }),
  defineCommand({ name: 'move', operation: move, positional: ['from', 'to'], asks: true, ...reported }),
  defineCommand({ name: 'retry', operation: retry, positional: ['queue'], asks: true, ...reported }),
  defineCommand({ name: 'inspect', operation: inspect, lines: inspectionLines }),
  defineCommand({
    name: 'why-waiting',
    operation: whyWaiting,
    positional: ['destination'],
    lines: ({ text, change, details }) => [text, ...(change ? [change] : []), ...details.map((line) => `  ${line}`)],
  }),
  defineCommand({
    name: 'flow',
    operation: flow,
    positional: ['text'],
    lines: flowAnswerLines,
    exit: ({ flows }) => (flows.length === 0 ? 'failed' : undefined),
    exits: { failed: 'if no flow matches' },
  }),
  ...TESTING_COMMANDS,
];
