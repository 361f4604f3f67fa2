import * as vscode from 'vscode';
import { parseDestination } from '../jms/destination';
import { TreeNode } from '../tree/provider';
import type { RowTarget } from '../tree/row';
import type { Context } from './context';
import { type CommandId, type CommandIdOf, commandIds } from './manifest';

/**
 * What a command already knows; it asks for the rest. It comes from a row of the tree, or from the arguments of a key
 * binding, where a connection, session or subscriber is given by its id and a destination as text.
 */
export interface Target extends RowTarget {
  /** From an editor's or the file explorer's menu. */
  uri?: vscode.Uri;
  selector?: string;
}

export interface Call {
  /** Every selected row, or just the target. */
  selection: Target[];
  /** As VS Code passed them. */
  args: unknown[];
}

/** Asks, calls one operation, and reports. What it throws is logged and shown, unless the user cancelled. */
export type Handler = (context: Context, target: Target, call: Call) => unknown;
export type Handlers<Feature> = Record<CommandIdOf<Feature>, Handler>;

export function registerCommands(context: Context): void {
  for (const id of commandIds) {
    const run = async (args: unknown[]): Promise<unknown> => {
      // Loading the handlers only now keeps activation short.
      const [{ table }] = await Promise.all([import('./table'), context.use()]);
      const target = targetOf(context, args[0]);
      const selection = Array.isArray(args[1]) ? args[1].map((each) => targetOf(context, each)) : [target];
      return table[id](context, target, { selection, args });
    };
    context.own(vscode.commands.registerCommand(id, (...args) => context.report.catching(() => run(args))));
  }
}

export async function runCommand(id: CommandId, target?: Target): Promise<void> {
  await vscode.commands.executeCommand(id, target);
}

function targetOf({ connections, sessions }: Context, argument: unknown): Target {
  if (argument instanceof TreeNode) return argument.row.target ?? {};
  if (argument instanceof vscode.Uri) return { uri: argument };
  if (typeof argument !== 'object' || argument === null) return {};

  const given = argument as Record<string, unknown>;
  const resolve = <T>(key: keyof Target, find: (text: string) => T | undefined): T | undefined => {
    const value = given[key];
    if (typeof value !== 'string') return value as T | undefined;
    const found = find(value);
    if (!found) throw new Error(`There is no ${key} "${value}".`);
    return found;
  };
  const session = resolve('session', (id) => sessions.get(id));
  const subscriber = resolve('subscriber', (id) => sessions.subscriber(id));
  const connection = resolve(
    'connection',
    (id) => connections.get(id) ?? connections.all().find(({ name }) => name === id),
  );
  return {
    ...given,
    session,
    subscriber,
    connection: (session ?? subscriber)?.connection ?? connection,
    destination: resolve('destination', parseDestination),
  };
}
