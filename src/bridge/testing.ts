import type { Message } from '../jms/message';
import type { AdvanceResult, IdleAnswer, ResetResult, SentRequest } from '../jms/testing';
import type { CallOptions } from './endpoint';

/** What tests do with a broker that has a debugger. docs/commands.md says what each guarantees. */
export interface Testing {
  /** This and the next outlast a crash of the broker. Neither throws when its time runs out. */
  awaitIdle(timeoutMs: number, options?: CallOptions): Promise<IdleAnswer>;
  /** The messages that have arrived since the last reset, consumed or not, oldest first. */
  sentTo(request: SentRequest, options?: CallOptions): Promise<Message[]>;
  /** The JMSMessageIDs of the last messages that arrived anywhere, the newest first. */
  latestMessageIds(): Promise<string[]>;
  /** The last warnings and errors in the broker's log since the last reset, oldest first. */
  latestProblems(): Promise<string[]>;
  reset(): Promise<ResetResult>;
  advanceTime(ms: number): Promise<AdvanceResult>;
}
