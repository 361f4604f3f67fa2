import type { LocalProcess, ProcessFinder } from './process-finder';
import type { Tracked } from './tracked';

/** How often the search for a process may miss: in all, and while the connection stays open. */
const SEARCHES = { any: 100, whileOpen: 4 };

/** Finds the process of an application whose connections are grouped by their ids. */
export class ProcessSearch {
  private readonly finder: ProcessFinder;
  private readonly onFound: (application: Tracked, process: LocalProcess) => void;
  private readonly searching = new WeakSet<Tracked>();
  private readonly searchesLeft = new WeakMap<Tracked, number>();

  constructor(finder: ProcessFinder, onFound: (application: Tracked, process: LocalProcess) => void) {
    this.finder = finder;
    this.onFound = onFound;
  }

  /** Looks behind one open connection at a time, and again after a miss, since that one may have closed too soon. */
  start(application: Tracked): void {
    const [connection] = application.connections;
    const left = this.searchesLeft.get(application) ?? SEARCHES.any;
    if (!connection || this.searching.has(application) || left <= 0 || !this.finder.isLocal(connection)) return;
    this.searching.add(application);
    this.finder.find(connection, (found) => {
      const cost = application.connections.has(connection) ? SEARCHES.any / SEARCHES.whileOpen : 1;
      this.searchesLeft.set(application, found ? 0 : left - cost);
      if (found) this.onFound(application, found);
      this.restart(application);
    });
  }

  /** Goes on after the last look has ended or was cancelled. */
  restart(application: Tracked): void {
    this.searching.delete(application);
    this.start(application);
  }
}
