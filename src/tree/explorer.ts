import type * as vscode from 'vscode';
import type { Connection, Connections } from '../bridge/connection';
import { DebugStates } from './debug-states';
import { filterFor } from './lists';
import { Overviews } from './overviews';
import type { Row, Scope } from './row';
import { connectionRow } from './rows/connections';
import { type SettledClients, SteadyClients } from './steady-clients';
import { oneLine } from './text';
import { RowView } from './view';

/** The view of brokers and what is on them. */
export class Explorer implements vscode.Disposable {
  readonly tree = new RowView('jms.explorer', () => this.rows());
  readonly overviews: Overviews;
  readonly debugStates: DebugStates;
  private readonly clients = new WeakMap<Connection, SteadyClients>();
  private readonly disposables: vscode.Disposable[];
  private settling: NodeJS.Timeout | undefined;
  private filterText = '';

  constructor(private readonly connections: Connections) {
    const { view } = this.tree;
    this.overviews = new Overviews(connections);
    this.overviews.setVisible(view.visible);
    this.debugStates = new DebugStates(connections);
    this.disposables = [
      this.debugStates,
      this.debugStates.onDidChange(() => this.tree.update()),
      this.tree,
      this.overviews,
      connections.onDidChange(() => this.tree.update()),
      this.overviews.onDidChange(() => this.tree.update()),
      view.onDidChangeVisibility(({ visible }) => this.overviews.setVisible(visible)),
    ];
  }

  get filter(): string {
    return this.filterText;
  }

  set filter(text: string) {
    this.filterText = text.trim();
    this.tree.view.description = this.filterText && `filter: ${oneLine(this.filterText, 40)}`;
    this.tree.update();
  }

  dispose(): void {
    clearTimeout(this.settling);
    for (const disposable of this.disposables) disposable.dispose();
  }

  rows(): Row[] {
    const all = this.connections.all();
    // With nothing to show, VS Code shows the welcome view.
    if (all.length === 1 && all.every(({ state }) => state.status === 'disconnected' && !state.problem)) return [];
    return all.map((connection) => connectionRow(connection, () => this.scopeOf(connection)));
  }

  private scopeOf(connection: Connection): Scope | undefined {
    const overview = this.overviews.get(connection);
    if (!overview) return undefined;
    let clients: SettledClients | undefined;
    if (overview.clients) {
      const steady = this.clients.get(connection) ?? new SteadyClients();
      this.clients.set(connection, steady);
      clients = steady.settle(overview, Date.now());
      if (clients.unsettled) this.lookAgainSoon();
    }
    return { connection, overview, clients, debug: this.debugStates, matches: filterFor(this.filterText) };
  }

  private lookAgainSoon(): void {
    this.settling ??= setTimeout(() => {
      this.settling = undefined;
      this.tree.update();
    }, 500);
  }
}
