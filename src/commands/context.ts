import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { messageOf } from '../jms/errors';
import { Forwarding } from '../operations/forwarding';
import { Sessions } from '../operations/sessions';
import { Explorer } from '../tree/explorer';
import { SessionsView } from '../tree/sessions-view';
import type { Panels } from '../webview/host/panels';
import { Broker } from './broker/broker';
import type { CodeIndex } from './code/code-index';
import { ConnectionList } from './connection-list';
import type { SavedConnections } from './connections/saved';
import { Report } from './ui/report';

/** The parts of one window, handed to every command. Building it does no I/O. */
export class Context implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];
  private readonly firstUseSteps: (() => unknown)[] = [];
  private savedConnections: Promise<SavedConnections> | undefined;
  private codeIndex: Promise<CodeIndex> | undefined;
  private used: Promise<void> | undefined;

  readonly report = this.own(new Report());
  readonly connections = new ConnectionList();
  readonly sessions: Sessions;
  readonly forwarding = new Forwarding();
  /** VS Code itself tells only of the session that has the focus. */
  readonly debugSessions = new Set<vscode.DebugSession>();
  readonly broker: Broker;
  readonly explorer: Explorer;
  readonly sessionsView: SessionsView;
  /** Set at the first use, which every command waits for. */
  panels!: Panels;

  constructor(readonly extension: vscode.ExtensionContext) {
    const { connections, report } = this;
    const sessions = (this.sessions = new Sessions({
      confirmLastDelivery: (warning) => report.ask(warning, 'Receive'),
      journal: {
        folder: journalFolder(extension),
        onError: (error) =>
          report.warn(`A copy of the open transaction cannot be kept, so a reload would lose it. ${messageOf(error)}`),
      },
    }));
    this.broker = this.own(new Broker(extension, report));
    connections.add(this.broker.connection, () => this.broker.offerToStart());
    this.explorer = this.own(new Explorer(connections));
    this.own(
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('jms.broker') && this.explorer.tree.update(),
      ),
    );
    this.sessionsView = this.own(new SessionsView(sessions, this.forwarding));
    if (vscode.debug.activeDebugSession) this.debugSessions.add(vscode.debug.activeDebugSession);
    this.own(vscode.debug.onDidStartDebugSession((session) => this.debugSessions.add(session)));
    this.own(vscode.debug.onDidTerminateDebugSession((session) => this.debugSessions.delete(session)));
  }

  /** The external connections of the settings. Their code is loaded when they are first asked for. */
  saved(): Promise<SavedConnections> {
    return (this.savedConnections ??= import('./connections/saved').then(async ({ SavedConnections }) => {
      const saved = this.own(new SavedConnections(this));
      await saved.load();
      return saved;
    }));
  }

  /** The places in the code that send or listen, up to date. The workspace is read when they are first asked for. */
  async code(): Promise<CodeIndex> {
    this.codeIndex ??= import('./code/code-index').then(({ CodeIndex }) =>
      this.own(new CodeIndex(this.extension.asAbsolutePath('dist/cli.js'), this.report)),
    );
    return (await this.codeIndex).current();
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

/** One for each workspace. `storageUri` will not do: it moves while another process has the same workspace open. */
function journalFolder({ globalStorageUri }: vscode.ExtensionContext): string {
  const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri ?? '';
  const name = createHash('sha256').update(workspace.toString()).digest('hex').slice(0, 16);
  return vscode.Uri.joinPath(globalStorageUri, 'sessions', name).fsPath;
}
