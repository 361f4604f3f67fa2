import { mkdir } from 'node:fs/promises';
import * as vscode from 'vscode';
import { springProperty } from '../../tree/rows/connections';
import { type Handlers, runCommand, type Target } from '../command';
import type { Context } from '../context';
import type { CommandId } from '../manifest';
import type { broker as feature } from '../manifest/broker';
import { type Choice, pick } from '../ui/prompts';
import { chooseConfigFile } from './config-choice';
import { describeReset } from './losses';
import { askForLogin, needsLogin } from './options';

export const brokerCommands: Handlers<typeof feature> = {
  'jms.startBroker': ({ broker }) => broker.start(),
  'jms.restartBroker': ({ broker }) => broker.restart(),

  async 'jms.stopBroker'({ broker, report }) {
    await broker.stop();
    report.done('The broker has stopped');
  },

  async 'jms.resetBroker'({ broker, report }) {
    const { connection } = broker;
    const loss = (await connection.attach())
      ? describeReset(await connection.management.overview(), await connection.control.request('stopWouldLose', {}))
      : 'This deletes every stored message, destination and durable subscription (start the broker to count them).';
    await report.confirm(`Reset ${connection.name}?`, 'Reset', `${loss} It cannot be undone.`);
    if (await broker.reset()) report.done('The broker is empty');
  },

  async 'jms.revealDataFolder'({ broker, report }) {
    const { dataFolder } = broker.connection;
    await mkdir(dataFolder, { recursive: true, mode: 0o700 });
    // On a remote host there is no file manager to show it in.
    if (!vscode.env.remoteName) return vscode.commands.executeCommand('revealFileInOS', vscode.Uri.file(dataFolder));
    report.info(`The broker keeps its data in ${dataFolder}`, {
      'Copy Path': () => vscode.env.clipboard.writeText(dataFolder),
      'Open in Terminal': () => vscode.window.createTerminal({ name: 'Broker data', cwd: dataFolder }).show(),
    });
  },

  async 'jms.setBrokerLogin'({ broker, extension, report }) {
    await askForLogin(extension.secrets);
    if (!broker.connection.identity || !needsLogin()) return report.done('The login is saved');
    report.info('The broker takes the new login when it restarts.', { 'Restart Broker': () => broker.restart() });
  },

  'jms.chooseBrokerConfig': ({ report }) => chooseConfigFile(report),

  'jms.showLog': ({ report }) => report.log.show(),
  'jms.openSettings': ({ extension }) =>
    vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${extension.extension.id}`),
  'jms.copyBrokerUrl': (context, target) => copy(context, urlOf(context, target)),
  'jms.copySpringProperty': (context, target) => copy(context, springProperty(urlOf(context, target))),

  async 'jms.showBrokerMenu'({ broker: { connection } }) {
    const choices: Choice<CommandId>[] = [
      { value: 'jms.sendMessage', label: 'Send Message', icon: 'send' },
      { value: 'jms.browse', label: 'Browse Messages', icon: 'list-flat' },
      { value: 'jms.beginTransaction', label: 'Begin Transaction', icon: 'git-commit' },
      { value: 'jms.copyBrokerUrl', label: 'Copy Broker URL', description: connection.url, icon: 'copy' },
      { value: 'jms.showLog', label: 'Show Log', icon: 'output' },
      { value: 'jms.restartBroker', label: 'Restart Broker', icon: 'debug-restart' },
      { value: 'jms.stopBroker', label: 'Stop Broker', icon: 'debug-stop' },
    ];
    await runCommand(await pick(choices, { title: connection.name }), { connection });
  },
};

const urlOf = ({ broker }: Context, { connection = broker.connection }: Target): string => connection.url;

async function copy({ report }: Context, text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  report.done(`Copied ${text}`);
}
