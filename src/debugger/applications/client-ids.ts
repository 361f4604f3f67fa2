/** Who had a client id from a time on. */
export interface Holder {
  readonly since: number;
}

/** The history's 100,000 events come from fewer connections than this, if each sends or receives anything. */
const GENERATION = 25_000;
const MOST_HOLDERS = 100;

/** The latest holders of each client id, since the history knows a client only by its id. */
export class ClientIds<T extends Holder> {
  private newer = new Map<string, T[]>();
  private older = new Map<string, T[]>();
  private readonly connected: () => Iterable<string>;

  /** The ids that `connected` gives are never forgotten. */
  constructor(connected: () => Iterable<string>) {
    this.connected = connected;
  }

  get size(): number {
    return this.newer.size + this.older.size;
  }

  /** `isSame` says which neighbours can be kept as one. */
  add(clientId: string, holder: T, isSame: (a: T, b: T) => boolean): void {
    const holders = this.holdersOf(clientId);
    if (holders.length > 1 && isSame(holders.at(-2)!, holders.at(-1)!)) holders.pop();
    if (this.newer.size >= GENERATION) {
      const kept = Array.from(this.connected(), (id) => [id, this.holdersOf(id)] as const);
      [this.older, this.newer] = [this.newer, new Map(kept)];
    }
    this.newer.set(clientId, [...holders.slice(1 - MOST_HOLDERS), holder]);
  }

  at(clientId: string, time: number): T | undefined {
    return this.holdersOf(clientId).findLast(({ since }) => since <= time);
  }

  private holdersOf(clientId: string): T[] {
    return this.newer.get(clientId) ?? this.older.get(clientId) ?? [];
  }
}
