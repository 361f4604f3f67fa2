import { JmsError } from './errors';
import { counted } from './wording';

/** What a client or a configuration can set for one queue or named subscription. */
export interface QueueOptions {
  /** A send to the queue name `address` goes to one of the queues at that address. The default is the queue's own name. */
  address?: string | undefined;
  /** The queue takes only the messages that match. */
  selector?: string | undefined;
  /** Of the messages with one value of this property, only the newest waits. */
  lastValueKey?: string | undefined;
  /** One consumer gets every message. */
  exclusive?: boolean | undefined;
  /** A negative number is no limit, here and in `ringSize`. */
  maxConsumers?: number | undefined;
  /** Beyond this many messages, the oldest that waits is discarded. */
  ringSize?: number | undefined;
  /** These two are not supported. */
  nonDestructive?: boolean | undefined;
  purgeOnNoConsumers?: boolean | undefined;
}

export const NO_OPTIONS: QueueOptions = {};

/** Returns the options that are set. Throws for one that the broker lacks. */
export function checkQueueOptions(options: QueueOptions): QueueOptions {
  const lacking =
    (options.nonDestructive && 'non-destructive') || (options.purgeOnNoConsumers && 'purge-on-no-consumers');
  if (lacking) throw new JmsError('JMSException', `JMS Workbench does not support the queue option ${lacking}.`);
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

export function limitOf(option: number | undefined): number {
  return option === undefined || option < 0 ? Infinity : option;
}

/** Short lines for a tooltip. */
export function describeQueueOptions(options: QueueOptions): string[] {
  const [maxConsumers, ringSize] = [limitOf(options.maxConsumers), limitOf(options.ringSize)];
  return [
    options.address !== undefined && `At the address ${options.address}`,
    options.selector && `Takes only messages with ${options.selector}`,
    options.lastValueKey !== undefined && `Keeps only the newest message with each ${options.lastValueKey}`,
    options.exclusive && 'One consumer gets every message',
    maxConsumers !== Infinity && `At most ${counted(maxConsumers, 'consumer')}`,
    ringSize !== Infinity && `Keeps only the newest ${counted(ringSize)}`,
  ].flatMap((line) => line || []);
}
