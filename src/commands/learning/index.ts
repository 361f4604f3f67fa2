import * as vscode from 'vscode';
import type { Handlers } from '../command';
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
};
