import type { Connection, Connections } from '../bridge/connection';
import { type Disposable, Emitter } from '../bridge/events';
import type { Overview } from '../jms/overview';

interface Followed {
  following: Disposable | undefined;
  overview: Overview | undefined;
}

/** The latest overview of each connected broker. Overviews are updated only while the view is visible. */
export class Overviews implements Disposable {
  private readonly changed = new Emitter<Connection>();
  readonly onDidChange = this.changed.event;
  private readonly followed = new Map<Connection, Followed>();
  private readonly listening: Disposable;
  private visible = false;

  constructor(private readonly connections: Connections) {
    this.listening = connections.onDidChange(() => this.follow());
  }

  get(connection: Connection): Overview | undefined {
    return this.followed.get(connection)?.overview;
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    this.follow();
  }

  dispose(): void {
    this.listening.dispose();
    this.setVisible(false);
  }

  private follow(): void {
    const connected = this.connections.all().filter(({ state }) => state.status === 'connected');
    for (const [connection, entry] of this.followed) {
      if (this.visible && connected.includes(connection)) continue;
      entry.following?.dispose();
      entry.following = undefined;
      // A hidden view keeps its rows, so that it comes back as it was left.
      if (!connected.includes(connection)) this.followed.delete(connection);
    }
    if (!this.visible) return;
    for (const connection of connected) {
      const entry = this.followed.get(connection) ?? { following: undefined, overview: undefined };
      this.followed.set(connection, entry);
      entry.following ??= connection.management.follow((overview) => {
        entry.overview = overview;
        this.changed.fire(connection);
      });
    }
  }
}
