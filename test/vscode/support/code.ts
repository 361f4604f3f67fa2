// Opens the shop's sources, and reads what VS Code is told about them.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { SHOP, SOURCES } from '../../support/shop';
import { eventually, jms } from './by-hand';

export const inWorkspace = (file: string) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, file);
export const source = (name: string) => inWorkspace(`${SOURCES}/${name}`);

/** For a `describe`: the shop is in the workspace and in the index, and is removed afterwards. */
export function useShop() {
  before(async function () {
    this.timeout(160_000);
    const edit = new vscode.WorkspaceEdit();
    for (const [file, text] of Object.entries(SHOP))
      edit.createFile(inWorkspace(file), { contents: Buffer.from(text) });
    assert.ok(await vscode.workspace.applyEdit(edit));
    await eventually(async () => (await names('Checkout.java')).slice(0, 1), ['shop.orders']);
    await eventually(async () => (await names('Billing.java')).slice(0, 2), ['shop.orders', 'shop.refunds']);
  });
  after(async () => {
    await vscode.workspace.fs.delete(inWorkspace('shop'), { recursive: true });
    await eventually(async () => (await jms().code()).places(), []);
    const { management } = jms().broker.connection;
    for (const { destination } of (await management.overview()).destinations) {
      if (destination.name.startsWith('shop.')) await management.deleteDestination(destination);
    }
  });
}

export const names = async (name: string) =>
  (await jms().code()).placesIn(source(name)).map(({ destination }) => destination);

/** The lenses above a line, which counts from 1. */
export async function lensesAt(name: string, line: number) {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    'vscode.executeCodeLensProvider',
    source(name),
  );
  return lenses.filter(({ range }) => range.start.line === line - 1).map(({ command }) => command);
}

export const titlesAt = async (name: string, line: number) =>
  (await lensesAt(name, line)).map(({ title }) => title.replaceAll('\u00a0', ' '));

export async function click(name: string, line: number, title: string) {
  let found: vscode.Command;
  await eventually(
    async () => !!(found = (await lensesAt(name, line)).find((each) => each.title.endsWith(title))),
    true,
  );
  await vscode.commands.executeCommand(found.command, ...found.arguments);
}

/** Runs one of VS Code's `execute…Provider` commands just inside the first occurrence of a text. */
export async function ask<T>(provider: string, name: string, text: string) {
  const document = await vscode.workspace.openTextDocument(source(name));
  assert.ok(document.getText().includes(text));
  const position = document.positionAt(document.getText().indexOf(text) + 1);
  return vscode.commands.executeCommand<T>(`vscode.execute${provider}Provider`, document.uri, position);
}

export const where = (uri: vscode.Uri, range: vscode.Range) => `${uri.path.split('/').at(-1)}:${range.start.line + 1}`;

/** Where the work leaves the cursor. */
export async function cursorAfter(work: () => Promise<unknown>) {
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  await eventually(() => vscode.window.activeTextEditor, undefined);
  await work();
  await eventually(() => vscode.window.activeTextEditor !== undefined, true);
  const { document, selection } = vscode.window.activeTextEditor;
  return where(document.uri, selection);
}

/** Takes the quick pick's item with this label. Returns the labels that were offered. */
export async function picking(label: string, work: () => Promise<unknown>) {
  const { showQuickPick } = vscode.window;
  let offered: string[] = [];
  const answer = async (items: vscode.QuickPickItem[]) => {
    offered = items.map((item) => item.label);
    return items.find((item) => item.label === label);
  };
  Object.assign(vscode.window, { showQuickPick: answer });
  await work().finally(() => Object.assign(vscode.window, { showQuickPick }));
  return offered;
}
