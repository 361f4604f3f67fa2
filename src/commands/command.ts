import * as vscode from 'vscode';
import type { RowTarget } from '../tree/row';
import type { Context } from './context';
import type { CommandId, CommandIdOf } from './manifest';

/**
 * The arguments that a command starts with; it prompts for any that are missing. They come from a row of the tree, or from the arguments of a key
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
  /** The command's arguments as VS Code passed them. */
  args: unknown[];
}

/**
 * A command's code: it prompts, calls one operation, and reports. An error is logged and shown, unless the user
 * cancelled.
 */
export type Handler = (context: Context, target: Target, call: Call) => unknown;
export type Handlers<Feature> = Record<CommandIdOf<Feature>, Handler>;

export async function runCommand(id: CommandId, target?: Target): Promise<void> {
  await vscode.commands.executeCommand(id, target ?? {});
}
