import type * as vscode from 'vscode';

const KEY = 'jms.connections.ids';

/**
 * Open tabs and message files remember a connection by its id, also across a reload. An id is made from the connection's
 * first name, so the ids of renamed connections are kept here.
 */
export class ConnectionIds {
  constructor(private readonly state: vscode.Memento) {}

  /** The id for a connection that has appeared in the settings. It is never that of another connection. */
  async idOf(name: string, inUse: string[]): Promise<string> {
    const ids = this.read();
    const taken = new Set([...inUse, ...[...ids].filter(([other]) => other !== name).map(([, id]) => id)]);
    const preferred = ids.get(name) ?? `external:${name}`;
    let id = preferred;
    for (let number = 2; taken.has(id); number++) id = `external:${name}#${number}`;
    if (id !== preferred) await this.state.update(KEY, [...ids.set(name, id)]);
    return id;
  }

  async rename(oldName: string, newName: string, id: string): Promise<void> {
    const ids = this.read();
    ids.delete(oldName);
    await this.state.update(KEY, [...ids.set(newName, id)]);
  }

  private read(): Map<string, string> {
    return new Map(this.state.get<[name: string, id: string][]>(KEY, []));
  }
}
