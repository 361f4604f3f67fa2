import * as vscode from 'vscode';
import type { Connection } from '../../bridge/connection';
import { Emitter } from '../../bridge/events';
import type { Context } from '../context';

// The user chooses a connection for each file. A file cannot name one, so it cannot send itself to a broker of its
// choice.

const keyOf = (uri: vscode.Uri): string => `jms.fileConnection:${uri.toString()}`;

const chosen = new Emitter();
export const onDidChooseConnection = chosen.event;

/** The embedded broker, unless another was chosen and still exists. */
export function connectionFor({ connections, broker, extension }: Context, uri: vscode.Uri): Connection {
  return connections.get(extension.workspaceState.get(keyOf(uri), '')) ?? broker.connection;
}

export async function chooseConnection({ extension }: Context, uri: vscode.Uri, { id }: Connection): Promise<void> {
  await extension.workspaceState.update(keyOf(uri), id);
  chosen.fire();
}
