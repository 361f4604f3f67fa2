import * as vscode from 'vscode';
import { type Handlers, runCommand } from '../command';
import { commandIds } from '../manifest';
import type { learning as feature } from '../manifest/learning';
import { newExampleProject, runExample } from './example';
import { runExperiment } from './experiment';

export const learningCommands: Handlers<typeof feature> = {
  'jms.getStarted': ({ extension }) =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.extension.id}#jms.getStarted`),
  'jms.runExperiment': runExperiment,
  'jms.newExampleProject': newExampleProject,
  'jms.runExampleProducer': (context) => runExample(context, 'producer'),
  'jms.runExampleConsumer': (context) => runExample(context, 'consumer'),

  async 'jms.runBeside'(_context, _target, { args }) {
    const id = commandIds.find((each) => each === args[0]);
    if (!id) throw new Error(`There is no command "${String(args[0])}".`);
    const alone = vscode.window.tabGroups.all.length === 1;
    await vscode.commands.executeCommand(alone ? 'workbench.action.newGroupRight' : 'workbench.action.focusNextGroup');
    // The walkthrough does not hear of a command that the extension runs itself, so this ticks the step.
    await vscode.commands.executeCommand('setContext', 'jms.ranBeside', id);
    await runCommand(id);
  },
};
