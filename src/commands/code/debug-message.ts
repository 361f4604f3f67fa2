import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { failedSubscriptionOf } from '../../jms/dead-letter';
import { formatDestination, isTopic } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { planRedelivery, type Redelivery } from '../../operations/transfers/redelivery';
import { lines } from '../../tree/text';
import type { Context } from '../context';
import { showPosition } from '../project-files';
import { uriOf, type WorkspacePlace } from './code-index';
import { codeOf, type CodeTarget } from './code-of';
import { describeNone } from './go-to';
import { selectorOf } from './last-message';
import { openPlace, pickPlace } from './open-place';

/** A debugger reports no breakpoint as set while its class is not loaded, so the wait for that is short. */
const BINDING = { tries: 20, everyMs: 100 };

/** The messages for which the command is under way, so that a second click delivers nothing twice. */
const underWay = new Set<string>();

export async function debugMessage(context: Context, target: CodeTarget): Promise<void> {
  const { connection, source, messageKey: key } = target;
  const listed = source && key !== undefined ? { source, key } : undefined;
  const message = target.message ?? (listed && (await connection?.browsing.load(listed.source, listed.key)));
  if (!connection || !message) throw new Error('The message is no longer there.');
  const id = `${connection.id} ${formatMessageId(message.id)}`;
  if (underWay.has(id)) return;
  underWay.add(id);
  try {
    const [index, plan] = await context.report.progress('Debug This Message', (signal) =>
      Promise.all([context.code(), planRedelivery(connection, message, listed, { signal })]),
    );
    const name = formatDestination(plan.destination);
    const subscription = source?.kind === 'durable' ? source.name : failedSubscriptionOf(message)?.name;
    const known = { connection, destination: plan.destination, message, subscription };
    const { found: listeners } = await codeOf(index.places(), 'listens', known);
    if (listeners.length === 0) return context.report.warn(`Nothing was done. ${describeNone(index, 'listens', name)}`);
    const listener = await pickPlace(listeners, `Debug in a Listener of ${name}`);
    await stopAndDeliver(context, { connection, message, listener, plan });
  } finally {
    underWay.delete(id);
  }
}

interface Delivery {
  connection: Connection;
  message: Message;
  listener: WorkspacePlace;
  plan: Redelivery;
}

async function stopAndDeliver(context: Context, { connection, message, listener, plan }: Delivery): Promise<void> {
  const { report } = context;
  const { root, body } = listener;
  const breakpoint = body && setBreakpoint(uriOf({ root, file: body.file }), body.line);
  await (body ? showPosition({ file: uriOf({ root, file: body.file }).fsPath, line: body.line }) : openPlace(listener));

  const where = body
    ? `The breakpoint is at ${path.posix.basename(body.file)}:${body.line}.`
    : 'The source does not tell which code gets the message, so set a breakpoint yourself.';
  const debuggers = javaDebuggers(context);
  const doubts = [
    debuggers.length === 0 && 'No Java debugger is attached, so the application would not stop.',
    plan.consumers === 0 && `No consumer is attached to ${formatDestination(plan.destination)}.`,
    selectorOf(listener)?.matches(message) === false && "The listener's selector does not match this message.",
    (breakpoint?.condition || breakpoint?.hitCondition || breakpoint?.logMessage) &&
      'You had given that breakpoint a condition or a log message, so it may not stop.',
  ].flatMap((doubt) => doubt || []);

  if (!plan.run) {
    const text = [where, plan.description, ...doubts].join(' ');
    return doubts.length > 0 || !body ? report.warn(text) : report.info(text);
  }
  if (doubts.length > 0 || !body || plan.reachesOthers || !connection.startable) {
    const question = `Deliver ${plan.messageId} again on ${connection.name}?`;
    const shared =
      !connection.startable &&
      !isTopic(plan.destination) &&
      'Any consumer of that queue may get it, not only the one that you debug.';
    await report.confirm(question, 'Deliver', lines(plan.description, shared, ...doubts, where));
  }
  if (breakpoint) await Promise.all(debuggers.map((session) => untilSet(session, breakpoint)));
  const { complete, text } = await plan.run();
  if (complete) report.done(`${text} ${where}`);
  else report.warn(text);
}

/** Uses the breakpoint that the line has already, if any, and enables it. */
function setBreakpoint(uri: vscode.Uri, line: number): vscode.SourceBreakpoint {
  const existing = vscode.debug.breakpoints
    .filter((each) => each instanceof vscode.SourceBreakpoint)
    .find(({ location }) => location.uri.toString() === uri.toString() && location.range.start.line === line - 1);
  if (existing?.enabled) return existing;
  if (existing) vscode.debug.removeBreakpoints([existing]);
  const {
    location = new vscode.Location(uri, new vscode.Position(line - 1, 0)),
    condition,
    hitCondition,
    logMessage,
  } = existing ?? {};
  const breakpoint = new vscode.SourceBreakpoint(location, true, condition, hitCondition, logMessage);
  vscode.debug.addBreakpoints([breakpoint]);
  return breakpoint;
}

function javaDebuggers({ debugSessions }: Context): vscode.DebugSession[] {
  return [...debugSessions].filter(
    ({ type, configuration }) => /java(?!script)|jdk|kotlin/i.test(type) && !configuration.noDebug,
  );
}

/** The message must not arrive before the debugger has passed the breakpoint on to the JVM. */
async function untilSet(session: vscode.DebugSession, breakpoint: vscode.Breakpoint): Promise<void> {
  for (let tries = 0; tries < BINDING.tries; tries++) {
    const state = (await session.getDebugProtocolBreakpoint(breakpoint)) as { verified?: boolean } | undefined;
    if (state?.verified) return;
    await delay(BINDING.everyMs);
  }
}
