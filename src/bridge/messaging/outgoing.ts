import { randomUUID } from 'node:crypto';
import { JmsError, messageOf } from '../../jms/errors';
import type { Message } from '../../jms/message';
import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { InDoubtError, type SendOptions } from './messaging';

export function newConnectionId(): string {
  return `${OWN_CONNECTION_PREFIX}${randomUUID().replaceAll('-', '').slice(-15)}`;
}

/** The message as a fresh send, without what its earlier deliveries left on it. */
export function stamped(message: Message, { timeToLive, keepTimestamp }: SendOptions): Message {
  const now = Date.now();
  if (timeToLive !== undefined && !(timeToLive >= 0 && Number.isSafeInteger(timeToLive))) {
    throw new JmsError('JMSException', `A time to live is a whole number of milliseconds, not ${timeToLive}.`);
  }
  const expiration = timeToLive === undefined ? message.expiration : timeToLive && now + timeToLive;
  return {
    ...message,
    timestamp: keepTimestamp ? message.timestamp : now,
    expiration,
    redeliveries: 0,
    brokerInTime: 0,
  };
}

/** For a request that has gone out: anything but the broker's own refusal leaves its outcome open. */
export function inDoubtUnlessRefused(error: unknown, what: string): Error {
  if (error instanceof JmsError) return error;
  return new InDoubtError(`${messageOf(error)} The broker may or may not have ${what}.`, { cause: error });
}
