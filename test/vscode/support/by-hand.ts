// Drives the extension through its commands, and reads what its trees show.
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Context } from '../../../src/commands/context';
import type { CommandId } from '../../../src/commands/manifest';
import type { Row } from '../../../src/tree/row';

export const jms = (): Context => vscode.extensions.getExtension('jms-workbench.jms-workbench')!.exports;

export const run = async <T = unknown>(id: CommandId, target: object = {}): Promise<T> =>
  vscode.commands.executeCommand<T>(id, { connection: 'embedded', ...target });

export async function times(count: number, step: (index: number) => Promise<unknown>) {
  for (let index = 1; index <= count; index++) await step(index);
}

/** For a `describe`: a running broker and a visible tree, and nothing left open after each test. */
export function useBroker() {
  beforeEach(async function () {
    // A window that has just opened is busy for a while.
    this.currentTest.timeout(160_000);
    assert.equal(await run('jms.startBroker'), true);
    if (!jms().explorer.tree.view.visible) await vscode.commands.executeCommand('jms.explorer.focus');
  });
  afterEach(async function () {
    this.timeout(160_000);
    for (const session of jms().sessions.all()) await session.close();
    await jms().sessions.closeAll();
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  });
}

/** VS Code refuses modal dialogs in this mode, so this answers them. Returns the questions, each with its detail. */
export async function answering(agree: boolean, work: () => Promise<unknown>) {
  const { report } = jms();
  const questions: string[] = [];
  report.ask = async (question, _action, detail) => (questions.push(`${question} ${detail}`), agree);
  await work().finally(() => delete report.ask);
  return questions;
}

/** What the user is told during the work, in notifications and in the status bar. */
export async function told(work: () => Promise<unknown>) {
  const { report } = jms();
  const texts: string[] = [];
  const ways = ['done', 'info', 'warn', 'error'] as const;
  for (const way of ways) report[way] = (text: string) => void texts.push(text);
  await work().finally(() => ways.forEach((way) => delete report[way]));
  return texts;
}

/** Restarts the broker, whatever that loses. */
export const restart = () => answering(true, async () => assert.equal(await run('jms.restartBroker'), true));

export async function eventually(read: () => unknown, expected: unknown) {
  for (const deadline = Date.now() + 60_000; ; await delay(20)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

function find(rows: Row[], [label, ...rest]: string[]): Row | undefined {
  const row = rows.find((each) => each.label === label);
  return rest.length === 0 ? row : find(row?.children?.() ?? [], rest);
}

/** A row below the embedded broker, by the labels that lead to it. */
export const brokerRow = (...path: string[]) => find(jms().explorer.rows(), ['Embedded Broker', ...path]);

/** The same among the rows that VS Code has fetched, from the top. */
export const nodeAt = (...path: string[]) =>
  path.reduce(
    (node, label) => node?.children?.find(({ row }) => row.label === label),
    jms().explorer.tree.provider.root,
  );

/** A row's description. A destination's second line follows after ` / `. */
export function descriptionOf(row: Row | undefined) {
  const secondLine = row?.children?.().find(({ key }) => key === 'counts');
  return secondLine ? `${row.description} / ${secondLine.description}` : row?.description;
}

export const shows = (path: string[], description: string | undefined) =>
  eventually(() => descriptionOf(brokerRow(...path)), description);

/** The messages listed under a session's heading, or under a subscriber: `text` or `text (delivery 2)`. */
export function listed(id: string, ...heading: string[]) {
  const owner = jms()
    .sessionsView.rows()
    .find(({ key }) => key === id);
  assert.ok(owner, `${id} is in the Sessions view`);
  const rows = find([owner], [owner.label, ...heading])?.children?.() ?? [];
  return rows.map(
    ({ label, description = '' }) => label + (/^delivery \d+/.exec(description)?.[0].replace(/.+/, ' ($&)') ?? ''),
  );
}

/** What a queue holds, in the same form. */
export async function browse(name: string) {
  const source = { kind: 'queue', destination: { kind: 'queue', name } } as const;
  const { messages } = await jms().broker.connection.browsing.page({ source, limit: 100 });
  return messages.map(({ preview, deliveryCount }) =>
    deliveryCount > 1 ? `${preview} (delivery ${deliveryCount})` : preview,
  );
}
