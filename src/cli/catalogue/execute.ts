import type { Connection } from '../../bridge/connection';
import { within } from '../../bridge/messaging/waiting';
import { messageOf } from '../../jms/errors';
import { type Message, payloadSize } from '../../jms/message';
import { WaitTimeoutError } from '../../jms/testing';
import { checkConnection, checkInput, type OperationContext, perform } from '../../operations/catalogue';
import { toJson } from '../../operations/catalogue/message-json';
import { openConnection, type Target } from '../../operations/connections/open';
import { jsonParts } from '../../system/text';
import { EXIT } from '../exit-codes';
import {
  BLOCK_CHARS,
  ClosedPipeError,
  escapeForTerminal,
  fail,
  flushLines,
  type Line,
  note,
  print,
  queueLine,
} from '../terminal';
import type { CatalogueCommand } from './command';
import { confirm } from './confirm';
import { Interrupted, untilInterrupted } from './interrupt';
import { ProgressLine } from './progress';

/** Checks the input, connects, performs the operation and prints what came of it. */
export async function execute(
  command: CatalogueCommand,
  rawInput: object,
  { json = false, yes = false, ...target }: Target & { json?: boolean; yes?: boolean },
): Promise<void> {
  const { operation, messageLine, summaryLine } = command;
  const input = checkInput(operation, rawInput);
  const progress = new ProgressLine();

  async function printLine(line: Line, signal: AbortSignal | undefined): Promise<void> {
    if (process.stdout.isTTY) progress.clear();
    const queued = queueLine(line);
    // A message that is consumed may be acknowledged only once its line is written.
    const writing = operation.effect === 'none' ? queued : (queued?.then(flushLines) ?? flushLines());
    // Ctrl+C must work while a stalled reader holds up the line.
    if (writing) await within(writing, Infinity, signal);
  }

  function lineOf(message: Message): Line {
    if (!json) return messageLine!(message);
    const whole = toJson(message);
    if (whole.error) fail(`${whole.id} is damaged. ${whole.error}`);
    const isSmall = payloadSize(message) <= BLOCK_CHARS && !message.compressed;
    return isSmall ? JSON.stringify(whole) : jsonParts(whole, BLOCK_CHARS);
  }

  const contextWith = (signal?: AbortSignal): OperationContext => ({
    signal,
    unpaged: true,
    progress: (text) => progress.show(escapeForTerminal(text)),
    note: (text) => (progress.clear(), note(text)),
    confirm: yes ? undefined : (question) => (progress.clear(), confirm(question, signal)),
    onMessage: messageLine && ((message) => printLine(lineOf(message), signal)),
    onSummary: summaryLine && !json ? (summary) => printLine(summaryLine(summary), signal) : undefined,
  });

  async function performOn(connection: Connection, signal?: AbortSignal): Promise<unknown> {
    const context = contextWith(signal);
    checkConnection(operation, connection);
    if (command.question) await context.confirm?.(command.question(connection.name));
    return perform(operation.name, rawInput, connection, context);
  }

  async function run(): Promise<unknown> {
    const offline = await untilInterrupted(async (signal) => command.withoutBroker?.(input, contextWith(signal)));
    if (offline) return offline;
    const { connection, close } = await openConnection(target, operation);
    try {
      // What only reads has nothing to finish, so Ctrl+C simply ends the process.
      const onlyReads = operation.effect === 'none' && !operation.usesFiles && !command.endless;
      return await (onlyReads ? performOn(connection) : untilInterrupted((signal) => performOn(connection, signal)));
    } finally {
      await close();
    }
  }

  let result: unknown;
  try {
    result = await run().finally(() => progress.clear());
  } catch (error) {
    if (error instanceof ClosedPipeError) return;
    flushLines().catch(() => {});
    if (error instanceof Interrupted) {
      if (!command.endless) fail(error);
      // A line that a stalled reader has not taken would keep the process alive.
      if (process.stdout.writableLength > 0) process.exit();
      return;
    }
    if (!(error instanceof WaitTimeoutError)) throw error;
    note(messageOf(error));
    process.exitCode = EXIT.timedOut;
    return;
  }

  const exit = command.exit?.(result);
  if (exit) process.exitCode = EXIT[exit];
  const lines = json && !messageLine ? [JSON.stringify(result)] : (command.lines?.(result, input) ?? []);
  await print(lines);
  for (const text of command.notes?.(result, input, json) ?? []) if (typeof text === 'string') note(text);
}
