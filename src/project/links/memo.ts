/** Remembers results by key, and forgets those that were computed from something that has changed. */
export class Memo {
  private readonly results = new Map<string, unknown>();
  /** By key, the results that were computed from it. */
  private readonly users = new Map<string, Set<string>>();
  private computing: string | undefined;

  get<Result>(key: string, compute: () => Result): Result {
    this.use(key);
    if (this.results.has(key)) return this.results.get(key) as Result;
    const outer = this.computing;
    this.computing = key;
    try {
      const result = compute();
      this.results.set(key, result);
      return result;
    } finally {
      this.computing = outer;
    }
  }

  /** Notes that the result that is being computed depends on `key`. */
  use(key: string): void {
    if (this.computing === undefined) return;
    const users = this.users.get(key);
    if (users) users.add(this.computing);
    else this.users.set(key, new Set([this.computing]));
  }

  forget(key: string): void {
    const users = this.users.get(key) ?? [];
    this.results.delete(key);
    this.users.delete(key);
    for (const user of users) this.forget(user);
  }
}
