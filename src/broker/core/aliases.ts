import type { BrokerState } from './model';

const SCOPE = 'alias';
const STORED = 100_000;
const CACHED = 10_000;

/** A table in which servers keep what the names that they show their clients stand for. It survives a restart. */
export class Aliases {
  readonly #broker: BrokerState;
  readonly #cache = new Map<string, string>();

  constructor(broker: BrokerState) {
    this.#broker = broker;
  }

  get(key: string): string | undefined {
    return this.#cache.get(key) ?? this.#broker.store.recentKeys.get(SCOPE, key);
  }

  /** The entry joins the next write of the journal. A `MessageListener` may call this. */
  set(key: string, value: string): void {
    const { journal, store } = this.#broker;
    const isNew = this.get(key) !== value;
    this.#cache.set(key, value);
    if (this.#cache.size > CACHED) this.#cache.delete(this.#cache.keys().next().value!);
    // If the write fails, the entry still holds while it is cached.
    if (isNew) journal.submit({ write: () => store.recentKeys.add(SCOPE, key, value, STORED), done() {} });
  }
}
