import type { Connection, Connections } from '../bridge/connection';
import { type Disposable, Emitter } from '../bridge/events';

interface Entry {
  connection: Connection;
  connect: () => Promise<unknown>;
  listening: Disposable;
}

/** The connections of this window, in the order they were added. It does not close them: whoever adds one does. */
export class ConnectionList implements Connections {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;

  all(): Connection[] {
    return Array.from(this.entries.values(), ({ connection }) => connection);
  }

  get(id: string): Connection | undefined {
    return this.entries.get(id)?.connection;
  }

  /** `connect` is called when a command needs the connection while it is down. One of the same id is replaced in place. */
  add(connection: Connection, connect: () => Promise<unknown>): void {
    this.entries.get(connection.id)?.listening.dispose();
    this.entries.set(connection.id, {
      connection,
      connect,
      listening: connection.onDidChange(() => this.changed.fire()),
    });
    this.changed.fire();
  }

  remove(id: string): void {
    this.entries.get(id)?.listening.dispose();
    if (this.entries.delete(id)) this.changed.fire();
  }

  async connect({ id, state }: Connection): Promise<void> {
    if (state.status !== 'connected') await this.entries.get(id)?.connect();
  }
}
