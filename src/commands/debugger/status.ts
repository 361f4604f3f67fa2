import * as vscode from 'vscode';
import { EMPTY_DEBUG_STATE } from '../../jms/debugging';
import { counted } from '../../jms/wording';
import { armedRows, describeArmed } from '../../tree/rows/debugger/breakpoints';
import { dotted, lines, oneLine, plain } from '../../tree/text';
import type { Context } from '../context';
import type { CommandId } from '../manifest';

/** A forgotten breakpoint or fault looks like a bug in the application, so each stays in view while it is armed. */
export function showDebuggerStatus(context: Context): void {
  const { broker, explorer } = context;
  const item = context.own(vscode.window.createStatusBarItem('debugger', vscode.StatusBarAlignment.Left, 1.5));
  item.name = 'JMS Breakpoints and Faults';
  item.command = 'jms.showDebuggerMenu' satisfies CommandId;
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const draw = (): void => {
    const state = explorer.debugStates.get(broker.connection) ?? EMPTY_DEBUG_STATE;
    const value = state.findings.length;
    explorer.tree.view.badge = value > 0 ? { value, tooltip: counted(value, 'finding') } : undefined;
    const armed = describeArmed(state);
    if (!armed) return item.hide();
    const others = state.breakpoints.length + state.paused.length > 0 ? 'debug-breakpoint' : 'reply';
    const icon = state.held.length > 0 ? 'debug-pause' : state.faults.length > 0 ? 'zap' : others;
    const rows = armedRows(broker.connection, state).map((row) => oneLine(dotted(row.label, row.description)));
    item.text = `$(${icon}) ${armed}`;
    item.tooltip = plain(lines(...rows.slice(0, 20), 'Click to clear one or all.'));
    item.show();
  };
  context.own(explorer.debugStates.onDidChange(draw));
  explorer.debugStates.start();
}

/**
 * Tells the broker when VS Code is debugging, so that an application stopped at a breakpoint is not reported as idle.
 */
export function reportEditorDebugging(context: Context): void {
  const { debugging } = context.broker.connection;
  const running = new Set<string>();
  const note = (session: vscode.DebugSession | undefined, runs: boolean): void => {
    if (!session || session.configuration.noDebug) return;
    if (runs) running.add(session.id);
    else running.delete(session.id);
    debugging.setEditorDebugging(running.size > 0);
  };
  context.own(vscode.debug.onDidStartDebugSession((session) => note(session, true)));
  context.own(vscode.debug.onDidTerminateDebugSession((session) => note(session, false)));
  note(vscode.debug.activeDebugSession, true);
}
