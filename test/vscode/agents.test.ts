import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually, run, useBroker } from './support/by-hand';

const SERVER_ID = 'jms-workbench.jms-workbench/JMS Workbench';
const { Global, Workspace } = vscode.ConfigurationTarget;
const set = (id: string, value: unknown, target = Global) =>
  vscode.workspace.getConfiguration().update(id, value, target);

/** VS Code puts a prefix before each name. The shortest match is `list` itself, and not `stub_list`. */
const toolNamed = (name: string) =>
  vscode.lm.tools
    .filter((tool) => new RegExp(`^mcp_jms.*_${name}$`).test(tool.name))
    .sort((a, b) => a.name.length - b.name.length)[0];

/** Starts the server as VS Code does for a chat, and says which of these tools agents then have. */
async function offered(...names: string[]) {
  await vscode.commands.executeCommand('workbench.mcp.startServer', SERVER_ID);
  return names.filter(toolNamed);
}

async function call(name: string, input: object) {
  const { content } = await vscode.lm.invokeTool(toolNamed(name).name, { input, toolInvocationToken: undefined });
  return JSON.parse((content[0] as vscode.LanguageModelTextPart).value).data;
}

describe("The editor's agents", () => {
  useBroker();
  after(async () => {
    await vscode.commands.executeCommand('workbench.mcp.stopServer', SERVER_ID);
    for (const id of ['jms.agents.allowChanges', 'jms.connections']) await set(id, undefined);
  });

  it("look at the window's broker and connections, and get changing tools only by a user setting", async function () {
    this.timeout(160_000);
    await run('jms.createQueue', { destination: 'seen.by.agents' });
    await eventually(() => offered('list', 'send'), ['list']);
    const { destinations } = await call('list', { limit: 200 });
    assert.ok(destinations.some(({ name }) => name === 'seen.by.agents'));

    // VS Code stops the server when the connections change, so the next one knows of the read-only mark.
    const saved = { name: 'Prod ${workspaceFolder}', url: 'tcp://127.0.0.1:1', readOnly: true };
    await set('jms.connections', [saved]);
    await eventually(async () => (await call('connections', {}).catch(() => ({})))?.connections, [saved]);

    await assert.rejects(async () => set('jms.agents.allowChanges', true, Workspace));
    await set('jms.agents.allowChanges', true);
    await eventually(() => offered('list', 'send'), ['list', 'send']);
  });
});
