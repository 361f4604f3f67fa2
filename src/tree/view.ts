import * as vscode from 'vscode';
import { RowProvider, type TreeNode } from './provider';
import type { Row, ViewId } from './row';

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
    let selected: TreeNode | undefined;
    this.disposables = [
      this.view,
      this.provider,
      this.view.onDidCollapseElement(({ element }) => this.provider.release(element)),
      this.view.onDidChangeSelection(({ selection }) => {
        // While a list is being redrawn, its selected row is briefly reported as gone.
        if (selection.length > 0) selected = selection.length === 1 ? selection[0] : undefined;
      }),
      vscode.commands.registerCommand(clickCommand, async () => {
        const row = (this.view.selection[0] ?? selected)?.row;
        if (row?.click) await vscode.commands.executeCommand(row.click, row.target);
      }),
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
}
