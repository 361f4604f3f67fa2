import * as vscode from 'vscode';
import type { BrokerPhase, EmbeddedConnection } from '../bridge/embedded/connection';
import { urlsOf } from '../broker/control/start';
import { describeRule, type RuleState } from '../operations/forwarding';
import type { ManualSession } from '../operations/sessions';
import { counted } from '../jms/wording';
import { describeOpenWork } from '../tree/rows/sessions';
import { dotted, lines, oneLine, plain } from '../tree/text';
import type { Context } from './context';
import type { CommandId } from './manifest';

const REDRAW_MS = 100;
const WARNING = new vscode.ThemeColor('statusBarItem.warningBackground');

/** What the manifest's when clauses can ask about. */
export type ContextKey = 'jms.brokerRuns' | 'jms.connected' | 'jms.filtered';

export function setContextKey(key: ContextKey, value: boolean): void {
  void vscode.commands.executeCommand('setContext', key, value);
}

/** Keeps the status bar and the context keys true. */
export function showStatus(context: Context): void {
  const { broker, connections, sessions, forwarding } = context;
  const createItem = (id: string, name: string, priority: number): vscode.StatusBarItem =>
    Object.assign(context.own(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority)), {
      name,
    });
  const brokerItem = createItem('broker', 'JMS Broker', 2);
  const transactionItem = createItem('transaction', 'JMS Transaction', 1);
  const forwardingItem = createItem('forwarding', 'JMS Forwarding', 0.5);

  const drawConnections = (): void => {
    drawBroker(brokerItem, broker.connection);
    setContextKey('jms.brokerRuns', ['running', 'other-version'].includes(broker.connection.phase));
    setContextKey(
      'jms.connected',
      connections.all().some(({ state }) => state.status === 'connected'),
    );
  };
  context.own(connections.onDidChange(drawConnections));
  drawConnections();

  let redraw: NodeJS.Timeout | undefined;
  context.own({ dispose: () => clearTimeout(redraw) });
  const drawWork = (): void => {
    redraw = undefined;
    drawTransactions(
      transactionItem,
      sessions.all().filter(({ mode }) => mode === 'transacted'),
    );
    drawForwarding(
      forwardingItem,
      forwarding.all().filter(({ status }) => status !== 'stopped'),
    );
  };
  // These fire for every message.
  for (const source of [sessions, forwarding])
    context.own(source.onDidChange(() => (redraw ??= setTimeout(drawWork, REDRAW_MS))));
}

const PHASES: Record<BrokerPhase, { icon: string; word?: string; click: CommandId; hint: string }> = {
  stopped: { icon: 'circle-slash', word: 'stopped', click: 'jms.startBroker', hint: 'Click to start the broker.' },
  starting: { icon: 'loading~spin', word: 'starting', click: 'jms.showLog', hint: 'The broker is starting.' },
  running: { icon: 'server', click: 'jms.showBrokerMenu', hint: 'The embedded broker is running.' },
  stopping: { icon: 'loading~spin', word: 'stopping', click: 'jms.showLog', hint: 'The broker is stopping.' },
  crashed: { icon: 'warning', word: 'crashed', click: 'jms.startBroker', hint: 'Click to start the broker again.' },
  'other-version': {
    icon: 'warning',
    word: 'needs a restart',
    click: 'jms.restartBroker',
    hint: 'Click to restart it.',
  },
};

function drawBroker(item: vscode.StatusBarItem, { phase, state, identity, url }: EmbeddedConnection): void {
  const { icon, word, click, hint } = PHASES[phase];
  item.text = `$(${icon}) JMS ${word ?? url.slice(url.lastIndexOf(':'))}`;
  item.tooltip = plain(
    lines(
      state.status !== 'connected' && state.problem,
      hint,
      ...(identity ? urlsOf(identity) : []),
      identity?.stompProblem,
      identity?.config && `Configuration: ${identity.config.file}`,
    ),
  );
  item.command = click;
  item.backgroundColor = icon === 'warning' ? WARNING : undefined;
  item.show();
}

function drawTransactions(item: vscode.StatusBarItem, transactions: ManualSession[]): void {
  const [first] = transactions;
  if (!first) return item.hide();
  const describe = (session: ManualSession): string =>
    `${oneLine(session.label, 30)}: ${describeOpenWork(session) || 'empty'}`;
  item.text = `$(git-commit) ${plain(transactions.length === 1 ? describe(first) : counted(transactions.length, 'open transaction'))}`;
  item.tooltip = plain(
    lines(...transactions.map((each) => dotted(describe(each), each.connection.name)), 'Click to commit or roll back.'),
  );
  item.command = 'jms.showTransactionMenu' satisfies CommandId;
  item.backgroundColor = transactions.some(({ hasOpenWork }) => hasOpenWork) ? WARNING : undefined;
  item.show();
}

/** A rule takes messages from a real broker while the sidebar is out of sight, so it stays in view here. */
function drawForwarding(item: vscode.StatusBarItem, rules: RuleState[]): void {
  if (rules.length === 0) return item.hide();
  const troubled = rules.find(({ problem }) => problem);
  const forwarded = rules.reduce((sum, { count }) => sum + count, 0);
  item.text = `$(arrow-right) Forwarding: ${troubled?.status ?? counted(forwarded)}`;
  item.tooltip = plain(lines(...rules.flatMap(({ rule, problem }) => [describeRule(rule), problem])));
  item.command = 'jms.sessions.focus';
  item.backgroundColor = troubled ? WARNING : undefined;
  item.show();
}
