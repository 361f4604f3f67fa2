import { KeyMap } from './key-map';

const BITS = 3;
const KEYS_PER_WORD = 10;
const FULL = 2 ** BITS - 1;

/** A count for each key. Small ones are packed, since one rollback can raise those of a million messages. */
export class Tally {
  private readonly words = new KeyMap<number>();
  /** What is beyond `FULL`. */
  private readonly excess = new KeyMap<number>();

  get(key: number): number {
    if (this.words.size === 0) return 0;
    const count = this.packed(key);
    return count < FULL ? count : FULL + (this.excess.get(key) ?? 0);
  }

  raise(key: number): void {
    if (this.packed(key) < FULL) this.add(key, 1);
    else this.excess.set(key, (this.excess.get(key) ?? 0) + 1);
  }

  delete(key: number): void {
    if (this.words.size === 0) return;
    this.add(key, -this.packed(key));
    this.excess.delete(key);
  }

  clear(): void {
    this.words.clear();
    this.excess.clear();
  }

  private packed(key: number): number {
    return ((this.words.get(wordOf(key)) ?? 0) >> shiftOf(key)) & FULL;
  }

  private add(key: number, change: number): void {
    const word = (this.words.get(wordOf(key)) ?? 0) + (change << shiftOf(key));
    if (word === 0) this.words.delete(wordOf(key));
    else this.words.set(wordOf(key), word);
  }
}

const wordOf = (key: number): number => 1 + Math.floor(key / KEYS_PER_WORD);
const shiftOf = (key: number): number => BITS * (key % KEYS_PER_WORD);
