import type { ConnectionInfo } from '../../jms/broker-state';
import { type Destination, formatDestination, membersOf } from '../../jms/destination';
import { formatMessageId, type MessageId } from '../../jms/message';
import { asksForSchedule } from '../../jms/schedule';
import { shorten } from '../words';
import { type Context, onDestination, isCoreClient } from './context';
import type { Candidate, Detector } from './findings';

// Messages that a configuration file dropped, refused or did not delay.

type Wording = Pick<Candidate, 'title' | 'happened' | 'change'>;

export function policyEffects({ findings, features, nameOf }: Context): Detector {
  const report = (
    kind: 'dropped-by-policy' | 'schedule-ignored' | 'not-authorized',
    about: { destination: Destination; messageId: MessageId | undefined; connection: ConnectionInfo | undefined },
    word: (name: string, client: string) => Wording,
  ): void => {
    const { destination, messageId, connection } = about;
    const name = formatDestination(destination);
    const id = `${kind} ${name}`;
    findings.remember(kind, id, () => ({
      id,
      kind,
      subjects: membersOf(destination).map(onDestination),
      clients: [connection],
      messageId: messageId && formatMessageId(messageId),
      ...word(name, nameOf(connection)),
    }));
  };

  if (features.file === undefined) return {};
  return {
    on: {
      enqueued({ routing, backlogs, connection, message }) {
        const { destination, id: messageId } = message;
        if (routing?.copies === 0 && backlogs.length === 0) {
          report('dropped-by-policy', { destination, messageId, connection }, (name) => ({
            title: 'Message routed nowhere',
            happened: `A message to ${name} reached no queue or subscription: it ${routing.explanation}.`,
            change: isCoreClient(connection)
              ? 'Give the address that it is routed to a queue whose filter selects it, or change the rule.'
              : routing.bypassed
                ? 'Send what a filter selects, add a destination without a filter, or set sendWhenNotMatched="true" to keep such messages.'
                : 'Have a consumer that selects it open before it is published, or change the rule.',
          }));
        } else if (!features.schedulerSupport && connection && !isCoreClient(connection) && asksForSchedule(message)) {
          report('schedule-ignored', { destination, messageId, connection }, (name, client) => ({
            title: 'Scheduler is off',
            happened: `${client} scheduled a message for ${name}, and it was delivered at once: ${features.file} leaves the scheduler off, so the schedule is ignored, as in ActiveMQ.`,
            change: `Set schedulerSupport="true" on the broker element of ${features.file}.`,
          }));
        }
      },
      undeliverable({ outcome, delivery: { backlog, destination, messageId }, explanation }) {
        // A last-value or ring queue discards too, but that is what it is for.
        if (outcome !== 'discarded' || backlog.kind !== 'subscriber') return;
        report('dropped-by-policy', { destination, messageId, connection: undefined }, (name) => ({
          title: 'Slow subscriber lost a message',
          happened: `A message published to ${name} ${explanation}.`,
          change: 'Make the subscriber faster or durable, or raise the limit of pending messages.',
        }));
      },
      refused({ destination, messageId, connection, cause }) {
        if (!destination || !cause.includes('is not authorized to')) return;
        report('not-authorized', { destination, messageId, connection }, (name, client) => ({
          title: 'Send not authorized',
          happened: `The broker refused ${client} a send to ${name}: ${shorten(cause).replace(/\.$/, '')}.`,
          change: `Log in as a user who has that right, or give it to one of this user's groups in ${features.file}.`,
        }));
      },
    },
  };
}
