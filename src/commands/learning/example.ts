import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { writeExampleProject } from '../../operations/example-project';
import { runCommand } from '../command';
import type { Context } from '../context';
import { answered, input, pickUnlessOne, required } from '../ui/prompts';

const LAST_PROJECT = 'jms.exampleProject';
const PRODUCER = 'src/main/java/example/Producer.java';
const TITLE = 'New Example Project';

export async function newExampleProject(context: Context): Promise<void> {
  const { extension, broker, report } = context;
  const parent = await askForParent();
  const folder = await input({
    title: TITLE,
    prompt: `The name of a new folder in ${parent}`,
    value: freeName(parent),
    parse: (text) => folderIn(parent, text),
  });
  const { url } = broker.connection;
  await writeExampleProject(extension.asAbsolutePath('examples'), folder, url);
  await extension.workspaceState.update(LAST_PROJECT, folder);
  await vscode.commands.executeCommand('setContext', 'jms.exampleWritten', true);

  const producer = vscode.Uri.file(path.join(folder, PRODUCER));
  // Open the source beside the walkthrough, if that is where the user came from.
  const beside = vscode.window.tabGroups.activeTabGroup.activeTab && !vscode.window.activeTextEditor;
  await vscode.window.showTextDocument(producer, { viewColumn: beside ? vscode.ViewColumn.Beside : undefined });
  const login = broker.connection.identity?.login ? ' Add your broker login to its createConnection calls.' : '';
  report.info(`${path.basename(folder)} is ready, and connects to ${url}.${login}`, {
    'Run Producer': () => runCommand('jms.runExampleProducer'),
    'Open in New Window': () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true }),
  });
}

export async function runExample(context: Context, program: 'producer' | 'consumer'): Promise<void> {
  const { connections, broker } = context;
  const cwd = await findProject(context);
  await connections.connect(broker.connection);
  // A terminal, unlike a task, needs no open folder. It leaves the command in view, to run again.
  const name = `JMS example: ${path.basename(cwd)}`;
  const terminal =
    vscode.window.terminals.find((each) => each.name === name) ?? vscode.window.createTerminal({ name, cwd });
  terminal.show(true);
  // The project's sources name the port that the broker had when they were written.
  terminal.sendText(`mvn -q compile exec:java@${program} "-Dexec.args=${broker.connection.url}"`);
}

/** The project that this workspace wrote last, or else one that lies in the workspace. */
async function findProject({ extension }: Context): Promise<string> {
  const isProject = (folder: string): boolean => existsSync(path.join(folder, 'pom.xml'));
  const last = extension.workspaceState.get<string>(LAST_PROJECT);
  if (last && isProject(last)) return last;
  const producers = await vscode.workspace.findFiles(`**/${PRODUCER}`);
  const folders = producers.map(({ fsPath }) => path.resolve(fsPath.slice(0, -PRODUCER.length))).filter(isProject);
  return pickUnlessOne(
    folders.sort().map((value) => ({ value, label: path.basename(value), description: value })),
    { title: 'Example Project', none: 'There is no example project yet. Run New Example Project first.' },
  );
}

async function askForParent(): Promise<string> {
  const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === 'file') ?? [];
  if (folders.length === 1) return folders[0]!.uri.fsPath;
  const options = { title: TITLE, openLabel: 'Create Here', canSelectFolders: true, canSelectFiles: false };
  return answered(await vscode.window.showOpenDialog({ ...options, defaultUri: folders[0]?.uri }))[0]!.fsPath;
}

function freeName(parent: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'jms-example' : `jms-example-${number}`;
    if (!existsSync(path.join(parent, name))) return name;
  }
}

function folderIn(parent: string, text: string): string {
  const name = required('a name')(text);
  if (/[\\/:*?"<>|]/.test(name)) throw new Error('A folder name cannot contain \\ / : * ? " < > or |.');
  const folder = path.join(parent, name);
  if (existsSync(folder)) throw new Error(`${name} already exists, and nothing is ever overwritten.`);
  return folder;
}
