import type * as vscode from 'vscode';
import type { Sessions } from '../operations/sessions';
import type { Row } from './row';
import { sessionRow, subscriberRow } from './rows/sessions';
import { RowView } from './view';

/** The view of the sessions and subscribers opened by hand. */
export class SessionsView implements vscode.Disposable {
  readonly tree = new RowView('jms.sessions', () => this.rows());
  private readonly listening: vscode.Disposable;

  constructor(private readonly sessions: Sessions) {
    this.listening = sessions.onDidChange(() => this.tree.update());
  }

  rows(): Row[] {
    return [...this.sessions.all().map(sessionRow), ...this.sessions.subscribers().map(subscriberRow)];
  }

  dispose(): void {
    this.listening.dispose();
    this.tree.dispose();
  }
}
