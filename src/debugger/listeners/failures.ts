import type { ConnectionInfo } from '../../jms/broker-state';
import type { Destination } from '../../jms/destination';
import { describeListener, describeThrown, type ExceptionChain, type ListenerMethod } from '../../jms/listeners';
import type { Step } from '../history/history';
import { shorten } from '../words';

/** One exception out of a listener. */
export interface ListenerFailure {
  time: number;
  connection: ConnectionInfo;
  listenerId: string;
  method: ListenerMethod;
  /** What the listener consumes. */
  destination: Destination;
  messageId: string | null;
  /** The exception and its innermost cause, in one line. */
  summary: string;
  /** Undefined once newer failures have taken its room. The history keeps the rest for longer. */
  exception: ExceptionChain | undefined;
  /** True if the message is acknowledged regardless, and is not delivered again. */
  lost: boolean;
}

export function summarizeException(chain: ExceptionChain): string {
  const ends = chain.length > 1 ? [chain[0], chain.at(-1)!] : chain;
  return ends
    .map((thrown) =>
      shorten(
        describeThrown(thrown)
          .replace(/[\s\p{Cc}]+/gu, ' ')
          .trim(),
      ),
    )
    .join(', caused by ');
}

/** `Billing.charge threw java.lang.IllegalStateException: no card`. */
export function describeFailure({ method, summary }: ListenerFailure): string {
  return `${describeListener(method)} threw ${summary}`;
}

export const THREW: Step<ListenerFailure> = {
  kind: 'threw',
  words: ({ detail }) =>
    `${describeFailure(detail)}${detail.lost ? '; its session is not transacted, so the message is lost' : ''}`,
  failure: ({ detail }) => detail,
};
