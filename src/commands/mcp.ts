import * as vscode from 'vscode';
import type { Context } from './context';
import type { SettingId } from './manifest';
import { MCP_PROVIDER_ID } from './manifest/connections';

const ALLOW_CHANGES: SettingId = 'jms.agents.allowChanges';
const SETTINGS: SettingId[] = [ALLOW_CHANGES, 'jms.connections'];

/** Offers `jms-workbench mcp` to the editor's agents. VS Code starts it when one first needs it. */
export function registerMcpServer(context: Context): void {
  const { secrets } = context.extension;
  const changed = context.own(new vscode.EventEmitter<void>());
  // VS Code stops a server whose definition has changed. Counting the changes in the definition makes sure that no
  // server goes on with a connection that has become read-only.
  let revision = 0;
  const revise = (): void => {
    revision++;
    changed.fire();
  };
  context.own(
    vscode.workspace.onDidChangeConfiguration(
      (event) => SETTINGS.some((id) => event.affectsConfiguration(id)) && revise(),
    ),
  );
  context.own(vscode.workspace.onDidGrantWorkspaceTrust(revise));
  context.own(secrets.onDidChange(({ key }) => key.startsWith('jms.connection.') && revise()));
  context.own(
    vscode.lm.registerMcpServerDefinitionProvider(MCP_PROVIDER_ID, {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => [definitionOf(context, { JMS_WORKBENCH_REVISION: revision })],
      // VS Code stores what `provide` returns, so the passwords are added only here, just before the start.
      async resolveMcpServerDefinition() {
        const { savedForAgents } = await import('./mcp-connections');
        return definitionOf(context, { JMS_WORKBENCH_CONNECTIONS: await savedForAgents(secrets) });
      },
    }),
  );
}

function definitionOf(
  { extension, broker }: Context,
  env: Record<string, string | number>,
): vscode.McpStdioServerDefinition {
  // The setting's scope keeps a workspace from setting it.
  const allowChanges = vscode.workspace.getConfiguration().get(ALLOW_CHANGES) === true;
  const { version } = extension.extension.packageJSON as { version: string };
  const { dataFolder } = broker.connection;
  const definition = new vscode.McpStdioServerDefinition(
    'JMS Workbench',
    process.execPath,
    [
      extension.asAbsolutePath('dist/cli.js'),
      'mcp',
      '--data',
      dataFolder,
      ...(allowChanges ? ['--allow-changes'] : []),
    ],
    { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: null, ...env },
    // A new version makes VS Code ask for the tools again.
    `${version}${allowChanges ? '+changes' : ''}`,
  );
  // The links tool reads the code in the server's working folder.
  definition.cwd = vscode.workspace.workspaceFolders?.[0]?.uri;
  return definition;
}
