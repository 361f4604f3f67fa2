import * as vscode from 'vscode';
import { childrenOf, type Row } from './row';
import { oneLine, plain } from './text';

/** Rows handed to VS Code in one go. More would hold up the extension host, so the rest waits for the next turn. */
const ROWS_PER_TURN = 300;
/** VS Code merges refreshes that come closer together than 200 ms. */
const TURN_MS = 250;

/** A row that VS Code knows of. Its id is the path of keys, by which VS Code keeps selection and expansion. */
export class TreeNode {
  /** Undefined while VS Code has not fetched this row's children. */
  children: TreeNode[] | undefined;
  /** The row's appearance when VS Code last fetched it. */
  drawn: string | undefined;
  refreshedAt = 0;

  constructor(
    readonly id: string,
    public row: Row,
    readonly parent: TreeNode | undefined,
  ) {}
}

/** Draws rows, and on `update` refreshes only those that differ from what is on screen. */
export class RowProvider implements vscode.TreeDataProvider<TreeNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<TreeNode[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly root: TreeNode;
  private nextTurn: NodeJS.Timeout | undefined;
  private redraw: NodeJS.Timeout | undefined;
  private lastTurn = 0;

  constructor(
    rows: () => Row[],
    private readonly clickCommand: string,
  ) {
    this.root = new TreeNode('', { key: '', label: '', children: rows }, undefined);
  }

  /** Schedules a refresh of the rows that have changed. It is cheap to call often. */
  update(): void {
    this.nextTurn ??= setTimeout(() => this.turn(), Math.max(0, this.lastTurn + TURN_MS - performance.now()));
  }

  /** Stops keeping the rows below a collapsed one up to date. */
  release(node: TreeNode): void {
    node.drawn = undefined;
    this.update();
  }

  getChildren(node = this.root): TreeNode[] {
    const rows = childrenOf(node.row);
    node.children = rows.map((row) => new TreeNode(`${node.id}/${JSON.stringify(row.key)}`, row, node));
    return node.children;
  }

  getParent({ parent }: TreeNode): TreeNode | undefined {
    return parent === this.root ? undefined : parent;
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    const { row } = node;
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(oneLine(row.label), row.children ? (row.expanded ? Expanded : Collapsed) : None);
    item.id = node.id;
    item.description = row.description && oneLine(row.description);
    item.tooltip = plain(row.tooltip ?? row.label);
    item.iconPath =
      row.icon && new vscode.ThemeIcon(row.icon, row.color ? new vscode.ThemeColor(row.color) : undefined);
    item.contextValue = tagsOf(row);
    item.accessibilityInformation = {
      label: [row.spokenLabel ?? item.label, item.description].filter(Boolean).join(', '),
    };
    // No arguments: VS Code forgets those at each refresh, and a click on a busy row would fail.
    if (row.click) item.command = { command: this.clickCommand, title: '' };
    markDrawn(node);
    return item;
  }

  dispose(): void {
    clearTimeout(this.nextTurn);
    clearTimeout(this.redraw);
    this.changed.dispose();
  }

  private turn(): void {
    this.nextTurn = undefined;
    this.lastTurn = performance.now();
    const stale: TreeNode[] = [];
    if (!this.compareChildren(this.root, stale)) {
      this.root.children = undefined;
      return this.changed.fire(undefined);
    }

    const batch: TreeNode[] = [];
    let rows = 0;
    for (const node of stale.sort((a, b) => a.refreshedAt - b.refreshedAt)) {
      rows += sizeOf(node);
      if (rows > ROWS_PER_TURN && batch.length > 0) break;
      node.refreshedAt = this.lastTurn;
      // Refresh a row only once: a busy window queues the refreshes, and each hides the row's children for a moment.
      markDrawn(node);
      batch.push(node);
    }
    // Comparing and redrawing each take a while, so other extensions get a turn in between.
    if (batch.length > 0) this.redraw = setTimeout(() => this.changed.fire(batch));
    if (batch.length < stale.length) this.update();
  }

  /** Collects the stale nodes below `node`. False if the list itself differs, so that `node` must be refreshed. */
  private compareChildren(node: TreeNode, stale: TreeNode[]): boolean {
    const { children } = node;
    if (!children) return true;
    const rows = childrenOf(node.row);
    if (rows.length !== children.length || rows.some((row, index) => row.key !== children[index]!.row.key))
      return false;
    for (const [index, child] of children.entries()) {
      child.row = rows[index]!;
      if (child.drawn !== lookOf(child.row) || !this.compareChildren(child, stale)) stale.push(child);
    }
    return true;
  }
}

/** VS Code drops the children of a row that it redraws, and asks again if the row is expanded. */
function markDrawn(node: TreeNode): void {
  node.drawn = lookOf(node.row);
  node.children = undefined;
}

const sizeOf = ({ children = [] }: TreeNode): number => children.reduce((sum, child) => sum + sizeOf(child), 1);
const tagsOf = ({ tags = [] }: Row): string => tags.filter(Boolean).join(' ');

function lookOf(row: Row): string {
  const { label, description, tooltip, icon, color, children, click } = row;
  return [label, description, tooltip, icon, color, tagsOf(row), !children, !click].join('\0');
}
