import type { Message } from '../../jms/message';
import type { Client, Reader, Transaction } from './model';

/** The places where something outside the core can hold a message or make an operation fail. */
export interface Gates {
  /** Throw to refuse a client's send. */
  enqueue(client: Client, message: Message): void;
  /** Throw to roll the transaction back instead. */
  commit(transaction: Transaction): void;
  /** Return false to make the reader wait at this message until its backlog is woken. */
  dispatch(reader: Reader, key: number, message: Message): boolean;
  /** The send or commit has happened. Call `answer` now, later or never. */
  reply(client: Client, to: Message | Transaction, answer: () => void): void;
}

export const openGates: Gates = {
  enqueue() {},
  commit() {},
  dispatch: () => true,
  reply: (_client, _to, answer) => answer(),
};
