import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { type Disposable, Emitter } from '../../bridge/events';
import type { Overview } from '../../jms/overview';
import type { Context } from '../context';
import type { CodeIndex } from './code-index';
import { codeConnection, onDidChooseCodeConnection } from './connection';

/** Follows the lenses' broker, but only while a file with places is on screen: following an external broker polls it. */
export class LiveCounts implements vscode.Disposable {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly disposables: Disposable[];
  private followed: { connection: Connection; following: Disposable } | undefined;
  private latest: { connection: Connection; overview: Overview } | undefined;

  constructor(
    private readonly context: Context,
    private readonly index: CodeIndex,
  ) {
    const follow = (): void => this.follow();
    this.disposables = [
      context.connections.onDidChange(follow),
      onDidChooseCodeConnection(follow),
      index.onDidChange(follow),
      vscode.window.onDidChangeVisibleTextEditors(follow),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('jms.code.lenses') && follow()),
    ];
    follow();
  }

  /** The last counts stay while no such file is on screen, so that going back to one does not flicker. */
  overviewOf(connection: Connection): Overview | undefined {
    return this.latest?.connection === connection ? this.latest.overview : undefined;
  }

  dispose(): void {
    for (const disposable of [...this.disposables, this.followed?.following]) disposable?.dispose();
  }

  private follow(): void {
    const { context, index } = this;
    const onScreen =
      showsLenses() && vscode.window.visibleTextEditors.some(({ document }) => index.placesIn(document.uri).length > 0);
    // The first use shows the status item, so it waits until the workspace has proved to use JMS.
    if (onScreen) void context.use();
    const current = codeConnection(context);
    const connection = onScreen && current.state.status === 'connected' ? current : undefined;
    if (this.latest?.connection.state.status !== 'connected') this.latest = undefined;
    if (connection !== this.followed?.connection) {
      this.followed?.following.dispose();
      this.followed = connection && {
        connection,
        following: connection.management.follow((overview) => {
          this.latest = { connection, overview };
          this.changed.fire();
        }),
      };
    }
    this.changed.fire();
  }
}

/** Read without the usual check, since an error for every request of VS Code would be worse than a wrong value. */
export const showsLenses = (): boolean => vscode.workspace.getConfiguration().get('jms.code.lenses') !== false;
