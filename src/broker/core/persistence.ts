import type { Message } from '../../jms/message';

/** Says which messages are in the store while persistence is off: those of earlier runs, and what is made from them. */
export class StoredEarlier {
  readonly #lastSequence: number;
  readonly #successors = new Set<number>();

  constructor(lastSequence: number) {
    this.#lastSequence = lastSequence;
  }

  has({ id: { brokerSequence } }: Message): boolean {
    return brokerSequence <= this.#lastSequence || this.#successors.has(brokerSequence);
  }

  /** A stored message that is edited or moved by hand gets a new `brokerSequence`, and must stay stored under it. */
  add(brokerSequence: number): void {
    this.#successors.add(brokerSequence);
  }
}
