import type * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import type { Message } from '../../jms/message';
import type { withSession } from '../with-session';
import type { MessageSummary } from '../../jms/summary';
import { cutTo } from '../../jms/wording';

/** What an operation does to the broker. `destroys` means that messages leave it for good. */
export type Effect = 'none' | 'changes' | 'destroys';

/** What a face (the command line, MCP or the test kit) gives an operation besides its input. */
export interface OperationContext {
  signal?: AbortSignal;
  /** Gets a line such as "Moved 200 of 1,000 messages" during long work. */
  progress?: (text: string) => void;
  /** Gets a remark that should not wait for the result. */
  note?: (text: string) => void;
  /** Asked once it is known what would be destroyed, and throws to refuse. Without it, the caller has agreed. */
  confirm?: (question: string) => Promise<void>;
  /** Set by a face that can show a result of any size. `limit` and `cursor` are then ignored. */
  unpaged?: boolean;
  /** The most characters of JSON that the face can show. What would be consumed beyond that is refused instead. */
  maxResultChars?: number;
  /**
   * Takes each whole message as it is read, in place of the result's `messages`. A received message is acknowledged
   * only after this has resolved.
   */
  onMessage?: (message: Message) => Promise<void>;
  /** Set by a face that keeps its sessions between operations. */
  withSession?: typeof withSession;
  /** Set beside `onMessage` if a summary will do. An operation may then call this instead. */
  onSummary?: (summary: MessageSummary) => Promise<void>;
}

export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  /** As in `why-waiting`. */
  name: string;
  /** Whole sentences. The first one stands alone as a summary. */
  description: string;
  /** A strict object whose fields each have a description. */
  input: Input;
  /** An object. */
  result: z.ZodType<Result>;
  effect: Effect;
  /** Set if it needs the embedded broker. `perform` refuses any other, so `connection.debugging` is there. */
  embeddedOnly?: boolean;
  /** Set if its input names a file to read or write, which only the command line may do. */
  usesFiles?: boolean;
  run(connection: Connection, input: z.output<Input>, context: OperationContext): Promise<Result>;
}

export type ResultOf<O> = O extends Operation<z.ZodObject, infer Result> ? Result : never;

/** Infers the types of `run` from the schemas. */
export function defineOperation<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
): Operation<Input, Result> {
  return operation;
}

/** The input was refused, and nothing has changed. */
export class InputError extends Error {
  constructor(
    /** The field of the input, as in `selector` or `properties.amount`. */
    readonly argument: string,
    /** What is wrong with it, in whole sentences. */
    readonly problem: string,
  ) {
    super(`Bad argument "${cutTo(argument, 100)}": ${problem}`);
  }
}
