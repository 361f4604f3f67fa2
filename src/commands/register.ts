import * as vscode from 'vscode';
import { parseDestination } from '../jms/destination';
import { TreeNode } from '../tree/provider';
import type { Target } from './command';
import type { Context } from './context';
import { allFeatures, type CommandId, commandIds } from './manifest';

export function registerCommands(context: Context): void {
  for (const id of commandIds) {
    const run = async (args: unknown[]): Promise<unknown> => {
      if (!checkRow(context, id, args)) return undefined;
      // Loading the handlers only now keeps activation short.
      const [{ table }] = await Promise.all([import('./table'), context.use()]);
      const target = targetOf(context, args[0]);
      const selection = Array.isArray(args[1]) ? args[1].map((each) => targetOf(context, each)) : [target];
      return table[id](context, target, { selection, args });
    };
    context.own(vscode.commands.registerCommand(id, (...args) => context.report.catching(() => run(args))));
  }
}

/**
 * While VS Code fetches a list again, it passes `undefined` for a row of that list. Without its row, a command would
 * guess, for example at the only open transaction, so it is refused. One in a view's title never has a row.
 */
function checkRow({ report }: Context, id: CommandId, args: unknown[]): boolean {
  const [row, selection] = args;
  if (args.length === 0 || (row !== undefined && !(row instanceof TreeNode))) return true;
  const { title, rows, menus } = allFeatures.flatMap(({ commands }) => commands?.[id] ?? [])[0]!;
  const lost = row ? Array.isArray(selection) && selection.includes(undefined) : rows && !menus?.['view/title'];
  if (lost) report.warn(`The list was being redrawn, so ${title} did nothing. Choose it again.`);
  else report.log.info(`Running ${title}`);
  return !lost;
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
