/** The property in which ActiveMQ says why a message became a dead letter. */
export const FAILURE_CAUSE = 'dlqDeliveryFailureCause';

/** How the cause ends if a user's own session reached the redelivery limit. */
export const BY_HAND = 'given back by hand in JMS Workbench';

export interface FailureCause {
  /** Set if the message reached its redelivery limit: how often it was delivered. */
  deliveries?: number;
  /** The innermost exception that the application threw, if the client sent one. */
  exception?: string;
}

const THROWABLE = /^java\.lang\.Throwable: /;
/** A client reaches its limit on a rollback (`Delivery`), or finds it passed when the message arrives (`Dispatch`). */
const LIMIT_REACHED = /^(?:Delivery|(?:listener )?dispatch)\[(\d+)\] (?:to \S+ )?exceeds redelivery policy limit/i;
/** What comes before a wrapped exception: Spring 5's words, a stack trace's, or the class of a plain wrapper. */
const WRAPPER = /(?:nested exception is|Caused by:|(?:Exception|Error):) (?=(?:[a-z_][\w$]*\.)+[A-Z][\w$]*(?::|;|$))/gm;

export function parseFailureCause(cause: string): FailureCause {
  const text = cause.replace(THROWABLE, '');
  const deliveries = LIMIT_REACHED.exec(text)?.[1];
  if (deliveries === undefined) return {};
  if (text.endsWith(BY_HAND)) return { deliveries: Number(deliveries), exception: `It was ${BY_HAND}` };
  const thrown = /, cause:(.+)$/s.exec(text)?.[1];
  return { deliveries: Number(deliveries), exception: thrown && thrown !== 'null' ? innermost(thrown) : undefined };
}

/** Adds an exception to the cause of a message that reached its redelivery limit, where the Java client would write it. */
export function withException(cause: string, exception: string): string {
  return `${cause.replace(/, cause:null$/, '')}, cause:${exception}`;
}

/** Puts the application's innermost exception first, and leaves out the settings of the redelivery policy. */
export function condenseFailureCause(cause: string): string {
  const { deliveries, exception } = parseFailureCause(cause);
  if (deliveries === undefined) return innermost(cause.replace(THROWABLE, ''));
  const limit = `gave up after ${deliveries} ${deliveries === 1 ? 'delivery' : 'deliveries'}`;
  if (exception) return `${exception} (${limit})`;
  return `No exception was sent (${limit}). A client that only rolls back, as Spring's default container does, sends none: see the application's log.`;
}

function innermost(exception: string): string {
  const wrapper = [...exception.matchAll(WRAPPER)].findLast(({ 0: words, index }) =>
    /^\S*(Exception|Error|Throwable)\b/.test(exception.slice(index + words.length, index + words.length + 300)),
  );
  const inner = wrapper ? exception.slice(wrapper.index + wrapper[0].length) : exception;
  return inner.replace(/\r?\n\s+at .*/s, '');
}

/** Replaces the ids and numbers in a cause with `#`, so that causes that differ only in those are equal. */
export function causePattern(cause: string): string {
  const isClassName = (word: string): boolean => /^[A-Z]\w*(Exception|Error)$/.test(word);
  return cause
    .replace(/[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu, (word) => (/\d/.test(word) && !isClassName(word) ? '#' : word))
    .replace(/[-+]?#(?:(?:[.,:/+ ]|, )-?#)*/g, '#');
}
