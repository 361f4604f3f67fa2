import type * as z from 'zod';
import type { Message } from '../../jms/message';
import type { MessageSummary } from '../../jms/summary';
import type { Operation, OperationContext } from '../../operations/catalogue';
import type { EXIT } from '../exit-codes';
import type { Line } from '../terminal';

/** How one operation appears on the command line. Its options and their help come from the operation's input. */
export interface CatalogueCommand<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  /** One word, or two as in `stub add`. */
  name: string;
  operation: Operation<Input, Result>;
  /** The fields of the input that are arguments and not options, in their order. */
  positional?: string[];
  /** Prints each message as it is read, in place of the result. With --json, a message is a line of JSON. */
  messageLine?(message: Message): Line;
  /** The same line from a summary, for which the broker need not hand over the whole message. */
  summaryLine?(summary: MessageSummary): string;
  /** The result as text. With --json, the result is printed as it is. */
  lines?(result: Result, input: z.output<Input>): Line[];
  /** Remarks for standard error, with or without --json. Those that are not strings are left out. */
  notes?(result: Result, input: z.output<Input>, json: boolean): unknown[];
  /** Undefined for success. */
  exit?(result: Result): keyof typeof EXIT | undefined;
  /** When each exit code but the usual 0 and 1 is given, for the help and the reference. */
  exits?: Partial<Record<keyof typeof EXIT, string>>;
  /** Set if it may ask before it acts. */
  asks?: boolean;
  /** Asked before the operation runs, for one that does not ask by itself. */
  question?(brokerName: string): string;
  /** Set if Ctrl+C is the usual way to end it. */
  endless?: boolean;
  /** Runs in place of the operation if this input needs no broker, and else returns undefined. */
  withoutBroker?(input: z.output<Input>, context: OperationContext): Promise<Result> | undefined;
  /** Replaces an error that needs a remedy in the command line's terms. */
  explain?(error: unknown): unknown;
}

/** Infers the types of the functions from the operation. */
export function defineCommand<Input extends z.ZodObject, Result>(
  command: CatalogueCommand<Input, Result>,
): CatalogueCommand {
  return command as unknown as CatalogueCommand;
}
