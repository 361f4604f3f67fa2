import * as vscode from 'vscode';
import type { Context } from '../context';

/** Offers the task `jms: start broker`, which ends once the broker listens and so serves as a `preLaunchTask`. */
export function registerBrokerTask(context: Context): void {
  const taskFor = (definition: vscode.TaskDefinition, scope: vscode.Task['scope']): vscode.Task => {
    const execution = new vscode.CustomExecution(async () => startingTerminal(context));
    const task = new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, 'start broker', 'jms', execution, []);
    task.detail = 'Starts the embedded JMS broker, unless it is running';
    task.presentationOptions = { reveal: vscode.TaskRevealKind.Silent, showReuseMessage: false };
    return task;
  };
  context.own(
    vscode.tasks.registerTaskProvider('jms', {
      provideTasks: () => [taskFor({ type: 'jms' }, vscode.TaskScope.Workspace)],
      resolveTask: ({ definition, scope }) => taskFor(definition, scope),
    }),
  );
}

function startingTerminal(context: Context): vscode.Pseudoterminal {
  const { broker, report } = context;
  const written = new vscode.EventEmitter<string>();
  const closed = new vscode.EventEmitter<number>();
  return {
    onDidWrite: written.event,
    onDidClose: closed.event,
    async open() {
      await context.use();
      const started = await report.catching(() => broker.start());
      const { state, url } = broker.connection;
      const problem = (state.status !== 'connected' && state.problem) || 'The broker did not start.';
      written.fire(`${started ? `The broker listens on ${url}` : problem}\r\n`);
      closed.fire(started ? 0 : 1);
    },
    close() {},
  };
}
