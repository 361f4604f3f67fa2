import { networkInterfaces } from 'node:os';
import { hostOf, type Program } from '../../jms/application-names';
import type { ConnectionInfo } from '../../jms/broker-state';
import type { Processes } from './processes';
import { programOf } from './programs';

/** A process of this machine. One process is always the same object. */
export interface LocalProcess {
  pid: number;
  /** Undefined if its command line could not be read. */
  program: Program | undefined;
}

/** Searches may take a tenth of the time, after a first allowance. That matters when connections never stop coming. */
const COST_FACTOR = 10;
const ALLOWANCE_MS = 2000;

type Found = (process: LocalProcess | undefined) => void;

/** Finds the processes behind connections. One search serves all that wait, and a command line is read once. */
export class ProcessFinder {
  private readonly processes: Processes;
  private readonly waiting = new Map<ConnectionInfo, Found>();
  /** By process id. Undefined for a process that only forwards connections. */
  private readonly known = new Map<number, Promise<LocalProcess | undefined>>();
  private searching = false;
  /** When the searches so far will have been paid for. */
  private paidAt = 0;
  private ownAddresses: Set<string> | undefined;

  constructor(processes: Processes) {
    this.processes = processes;
  }

  isLocal({ address }: ConnectionInfo): boolean {
    const host = hostOf(address);
    if (host.startsWith('127.') || host === '::1') return true;
    this.ownAddresses ??= new Set(
      Object.values(networkInterfaces()).flatMap((all = []) => all.map((each) => each.address)),
    );
    return this.ownAddresses.has(host);
  }

  /** Calls `found` later, with undefined if the process cannot be found. */
  find(connection: ConnectionInfo, found: Found): void {
    this.waiting.set(connection, found);
    this.searchSoon();
  }

  /** Gives up on a connection that has closed. Returns false if its search has begun or is over. */
  cancel(connection: ConnectionInfo): boolean {
    return this.waiting.delete(connection);
  }

  private searchSoon(): void {
    if (this.searching || this.waiting.size === 0) return;
    this.searching = true;
    const wait = this.paidAt - ALLOWANCE_MS - performance.now();
    if (wait > 0) setTimeout(() => void this.search(), wait).unref();
    else void this.search();
  }

  private async search(): Promise<void> {
    const batch = [...this.waiting].map(([{ address }, found]) => ({ port: Number(/\d+$/.exec(address)?.[0]), found }));
    this.waiting.clear();
    // The id of a process that has ended may be given to another.
    for (const pid of this.known.keys()) if (!this.processes.isRunning(pid)) this.known.delete(pid);
    const began = performance.now();
    const ports = batch.map(({ port }) => port);
    // If the system will not tell, the application is named by other evidence.
    const owners =
      ports.length > 0
        ? await this.processes.ownersOf(ports, [...this.known.keys()]).catch(() => undefined)
        : undefined;
    this.paidAt = Math.max(this.paidAt, began) + COST_FACTOR * (performance.now() - began);
    for (const { port, found } of batch) {
      const pid = owners?.get(port);
      if (pid === undefined) found(undefined);
      else void this.describe(pid).then(found);
    }
    this.searching = false;
    this.searchSoon();
  }

  private describe(pid: number): Promise<LocalProcess | undefined> {
    let described = this.known.get(pid);
    if (!described) {
      described = this.processes
        .commandLineOf(pid)
        .then(programOf)
        .then(
          (program) => program && { pid, program },
          () => ({ pid, program: undefined }),
        );
      this.known.set(pid, described);
    }
    return described;
  }
}
