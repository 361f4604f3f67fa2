import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { RowProvider, type TreeNode } from './provider';
import type { Row, ViewId } from './row';

const REDRAW_WAIT_MS = 5000;

/** One view in the JMS sidebar. */
export class RowView implements vscode.Disposable {
  readonly provider: RowProvider;
  readonly view: vscode.TreeView<TreeNode>;
  private readonly disposables: vscode.Disposable[];

  constructor(
    private readonly id: ViewId,
    rows: () => Row[],
  ) {
    const clickCommand = `${id}.click`;
    this.provider = new RowProvider(rows, clickCommand);
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this.provider, canSelectMany: true });
    this.disposables = [
      this.view,
      this.provider,
      this.view.onDidCollapseElement(({ element }) => this.provider.release(element)),
      vscode.commands.registerCommand(clickCommand, () => this.click()),
    ];
  }

  update(): void {
    this.provider.update();
  }

  show(): void {
    if (!this.view.visible) void vscode.commands.executeCommand(`${this.id}.focus`, { preserveFocus: true });
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }

  private async click(): Promise<void> {
    // While a list is being redrawn, VS Code reports its selected row as gone.
    const deadline = Date.now() + REDRAW_WAIT_MS;
    while (this.view.selection.length === 0 && Date.now() < deadline) await delay(20);
    const row = this.view.selection[0]?.row;
    if (row?.click) await vscode.commands.executeCommand(row.click, row.target);
  }
}
