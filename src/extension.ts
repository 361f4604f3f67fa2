import * as vscode from 'vscode';
import { registerConfigFiles } from './commands/broker/config-support';
import { registerBrokerTask } from './commands/broker/task';
import { registerCodeLinks } from './commands/code/register';
import { runCommand } from './commands/command';
import { Context } from './commands/context';
import { reportEditorDebugging, showDebuggerStatus } from './commands/debugger/status';
import { registerMessageFiles } from './commands/files/register';
import { PAGE_NAMES } from './commands/manifest/messages';
import { registerMcpServer } from './commands/mcp';
import { registerCommands } from './commands/register';
import { reportInterruptions } from './commands/sessions/interruptions';
import { booleanSetting } from './commands/settings';
import { showStatus } from './commands/status';
import type { PageStates } from './webview/protocol/requests';

let active: Context | undefined;

/** Only registers things. All else waits for `context.use()`. Tests get the context; other extensions never do. */
export function activate(extension: vscode.ExtensionContext): Context | undefined {
  const context = new Context(extension);
  extension.subscriptions.push(context);
  const { broker, explorer, sessionsView, report } = context;

  context.onFirstUse(() => createPanels(context));
  registerCommands(context);
  registerBrokerTask(context);
  registerMcpServer(context);
  restorePages(context);
  reportInterruptions(context);
  context.onFirstUse(() => showStatus(context));
  context.onFirstUse(() => showDebuggerStatus(context));
  context.onFirstUse(() => reportEditorDebugging(context));
  context.onFirstUse(() => broker.attach());
  context.onFirstUse(() => context.saved());

  for (const { view } of [explorer.tree, sessionsView.tree]) {
    context.own(view.onDidChangeVisibility(({ visible }) => visible && context.use()));
    if (view.visible) void context.use();
  }
  if (broker.wasAttached) void context.use();
  registerMessageFiles(context);
  registerConfigFiles(context);
  registerCodeLinks(context);

  const autoStart = (): Promise<unknown> =>
    report.catching(() => booleanSetting('jms.broker.autoStart') && runCommand('jms.startBroker'));
  if (vscode.workspace.isTrusted) void autoStart();
  else context.own(vscode.workspace.onDidGrantWorkspaceTrust(autoStart));

  active = context;
  return extension.extensionMode === vscode.ExtensionMode.Production ? undefined : context;
}

async function createPanels(context: Context): Promise<void> {
  const [{ Panels }, { promptsForPages }] = await Promise.all([
    import('./webview/host/panels'),
    import('./commands/page-prompts'),
  ]);
  const { extension, connections, sessions } = context;
  context.panels = context.own(
    new Panels({
      context: extension,
      connections,
      sessions,
      prompts: promptsForPages(context),
      code: () => context.code(),
    }),
  );
}

function restorePages(context: Context): void {
  for (const name of PAGE_NAMES) {
    const deserializeWebviewPanel = async (
      panel: vscode.WebviewPanel,
      state: PageStates[typeof name] | undefined,
    ): Promise<void> => {
      await context.use();
      context.panels.restore(name, panel, state);
    };
    context.own(vscode.window.registerWebviewPanelSerializer(`jms.${name}`, { deserializeWebviewPanel }));
  }
}

/** Lets a message that is being forwarded arrive and be acknowledged, so that it is not delivered twice. */
export async function deactivate(): Promise<void> {
  await Promise.allSettled([
    active?.forwarding.removeAll(),
    active?.sessions.closeWithWindow(),
    active?.panels?.finish(),
  ]);
}
