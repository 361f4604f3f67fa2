import * as vscode from 'vscode';
import { Forwarding } from '../operations/forwarding';
import { Sessions } from '../operations/sessions';
import { Explorer } from '../tree/explorer';
import { SessionsView } from '../tree/sessions-view';
import type { Panels } from '../webview/host/panels';
import { Broker } from './broker/broker';
import { ConnectionList } from './connection-list';
import type { SavedConnections } from './connections/saved';
import { Report } from './ui/report';

/** The parts of one window, handed to every command. Building it does no I/O. */
export class Context implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];
  private readonly firstUseSteps: (() => unknown)[] = [];
  private savedConnections: Promise<SavedConnections> | undefined;
  private used: Promise<void> | undefined;

  readonly report = this.own(new Report());
  readonly connections = new ConnectionList();
  readonly sessions = new Sessions({ confirmLastDelivery: (warning) => this.report.ask(warning, 'Receive') });
  readonly forwarding = new Forwarding();
  readonly broker: Broker;
  readonly explorer: Explorer;
  readonly sessionsView: SessionsView;
  /** There from the first use on, as it is for every command. */
  panels!: Panels;

  constructor(readonly extension: vscode.ExtensionContext) {
    const { connections, sessions, report } = this;
    this.broker = this.own(new Broker(extension, report));
    connections.add(this.broker.connection, () => this.broker.offerToStart());
    this.explorer = this.own(new Explorer(connections));
    this.sessionsView = this.own(new SessionsView(sessions, this.forwarding));
    this.onFirstUse(async () => {
      const [{ Panels }, { promptsForPages }] = await Promise.all([
        import('../webview/host/panels'),
        import('./page-prompts'),
      ]);
      this.panels = this.own(new Panels({ context: extension, connections, sessions, prompts: promptsForPages(this) }));
    });
  }

  /** The external connections of the settings. Their code is loaded when they are first asked for. */
  saved(): Promise<SavedConnections> {
    return (this.savedConnections ??= import('./connections/saved').then(async ({ SavedConnections }) => {
      const saved = this.own(new SavedConnections(this));
      await saved.load();
      return saved;
    }));
  }

  /** Disposes of it with the extension, last first. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }

  /** Puts work off until a view or a command is first used. Commands wait for it. */
  onFirstUse(step: () => unknown): void {
    this.firstUseSteps.push(step);
  }

  use(): Promise<void> {
    return (this.used ??= (async () => {
      await Promise.all(this.firstUseSteps.map((step) => this.report.catching(step)));
    })());
  }

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }
}
