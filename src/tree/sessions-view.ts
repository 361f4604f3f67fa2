import type * as vscode from 'vscode';
import type { Forwarding } from '../operations/forwarding';
import type { Sessions } from '../operations/sessions';
import type { Row } from './row';
import { ruleRow } from './rows/forwarding';
import { interruptedRow, sessionRow, subscriberRow } from './rows/sessions';
import { RowView } from './view';

/** The Sessions view: the forwarding rules, sessions and subscribers that the user started in this window. */
export class SessionsView implements vscode.Disposable {
  readonly tree = new RowView('jms.sessions', () => this.rows());
  private readonly disposables: vscode.Disposable[];

  constructor(
    private readonly sessions: Sessions,
    private readonly forwarding: Forwarding,
  ) {
    this.disposables = [this.tree, ...[sessions, forwarding].map((each) => each.onDidChange(() => this.tree.update()))];
  }

  rows(): Row[] {
    const { sessions, forwarding } = this;
    return [
      ...forwarding.all().map(ruleRow),
      ...(sessions.interrupted?.all() ?? []).map(interruptedRow),
      ...sessions.all().map(sessionRow),
      ...sessions.subscribers().map(subscriberRow),
    ];
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }
}
