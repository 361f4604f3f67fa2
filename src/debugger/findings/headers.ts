import { formatDestination, membersOf } from '../../jms/destination';
import { formatMessageId, type Long } from '../../jms/message';
import { decodeProperties, mayHaveProperty } from '../../jms/properties';
import { CRON, DELAY, JOB_ID, PERIOD } from '../../jms/schedule';
import { formatValue } from '../../jms/values';
import { adviceFor } from './advice';
import { type Context, onDestination, isCoreClient } from './context';
import type { Detector } from './findings';

// Headers and properties that do not do what their sender meant.

const JOB_ID_BYTES = Buffer.from(JOB_ID);
/** In milliseconds this is in 1973, and in seconds more than 3,000 years from now. */
const EARLIEST_EXPIRATION = 1e11;

export function ignoredSchedules({ findings, features, nameOf }: Context): Detector {
  if (!features.schedulerSupport) return {};
  return {
    on: {
      enqueued({ message, connection }) {
        if (!connection || isCoreClient(connection)) return;
        if (!mayHaveProperty(message, JOB_ID_BYTES)) return;
        const properties = decodeProperties(message);
        const asked = [DELAY, PERIOD, CRON].find((name) => {
          const value = properties.get(name);
          return value && value.type !== 'null' && formatValue(value) !== '0';
        });
        if (!asked || !properties.has(JOB_ID)) return;
        const { destination } = message;
        const name = formatDestination(destination);
        const id = `schedule-ignored ${name}`;
        const messageId = formatMessageId(message.id);
        findings.remember('schedule-ignored', id, () => ({
          id,
          kind: 'schedule-ignored',
          subjects: [onDestination(destination)],
          clients: [connection],
          title: 'Scheduled message arrived at once',
          happened: `${nameOf(connection)} sent a message to ${name} with ${asked}, but it also has the ${JOB_ID} of an earlier delivery. The broker takes such a message for one that has fallen due, as ActiveMQ does, and delivered it at once.`,
          change: `Leave out ${JOB_ID} when you resend a message or copy its properties.`,
          messageId,
        }));
      },
    },
  };
}

/** What an expiration that is not in milliseconds since 1970 seems to be in. */
function wrongUnitOf(expiration: Long, now: number): string | undefined {
  const isNear = (time: number): boolean => expiration > time * 0.9 && expiration < time * 1.1;
  if (expiration <= 0) return undefined;
  if (expiration < EARLIEST_EXPIRATION) return isNear(now / 1000) ? 'a time in seconds' : 'a duration';
  return isNear(now * 1e3) ? 'a time in microseconds' : isNear(now * 1e6) ? 'a time in nanoseconds' : undefined;
}

export function wrongExpirations({ findings, nameOf }: Context): Detector {
  return {
    on: {
      enqueued(event) {
        if (event.message.expiration === 0 || !event.connection) return;
        const { connection } = event;
        const { expiration, brokerInTime, destination, originalDestination } = event.message;
        const unit = wrongUnitOf(expiration, brokerInTime);
        if (!unit) return;
        const target = originalDestination ?? destination;
        const name = formatDestination(target);
        const id = `expiration-unit ${name}`;
        const messageId = formatMessageId(event.message.id);
        const isPast = expiration < brokerInTime;
        findings.remember('expiration-unit', id, () => ({
          id,
          kind: 'expiration-unit',
          subjects: membersOf(target).map(onDestination),
          clients: [connection],
          title: isPast ? 'Message expired before it was sent' : 'Message never expires',
          happened: `${nameOf(connection)} sent a message to ${name} that expires at ${expiration}, which looks like ${unit}. The broker reads it as milliseconds since 1970, so ${isPast ? 'the message had expired already and no consumer gets it' : 'the message never expires'}.`,
          change: adviceFor(connection).setExpiration,
          messageId,
          explains: (other) => isPast && other.id === `dead-letter expired ${name}`,
        }));
      },
    },
  };
}
