/** The property in which ActiveMQ says why a message became a dead letter. */
export const FAILURE_CAUSE = 'dlqDeliveryFailureCause';

/** Puts the application's exception first, and leaves out the settings of the redelivery policy that hide it. */
export function condenseFailureCause(cause: string): string {
  const text = cause.replace(/^java\.lang\.Throwable: /, '');
  const exceeded = /^Delivery\[(\d+)\] exceeds redelivery policy limit/.exec(text);
  if (!exceeded) return text;
  const thrown = /, cause:(.+)$/s.exec(text)?.[1];
  const limit = `Gave up after ${exceeded[1]} ${exceeded[1] === '1' ? 'delivery' : 'deliveries'}`;
  return thrown && thrown !== 'null' ? `${thrown} (${limit.toLowerCase()})` : limit;
}
