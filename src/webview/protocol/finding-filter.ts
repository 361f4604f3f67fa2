import { processIdOf } from '../../jms/application-names';
import type { Application } from '../../jms/applications';
import type { MessageSource } from '../../jms/browsing';
import type { TimelineFilter } from '../../jms/debugging';
import { type Destination, formatDestination, matchesWildcard, membersOf } from '../../jms/destination';
import type { Finding } from '../../jms/findings';

/** Whether a finding belongs in a timeline with this filter. The kinds of event do not matter. */
export function passesFilter(finding: Finding, filter: TimelineFilter): boolean {
  const { application, clientId, destination, messageId, transactionId } = filter;
  const search = filter.search?.trim().toLowerCase();
  const destinations = finding.subjects.flatMap((subject) =>
    subject.kind === 'destination' ? subject.destination : [],
  );
  const ids = idsOf(finding);
  const isWanted = (wanted: Destination): boolean =>
    mentions(finding, formatDestination(wanted)) || destinations.some((each) => matchesWildcard(wanted, each));
  const texts = [finding.title, finding.happened, ...ids, ...destinations.map(formatDestination)];
  return (
    (!application || concernsApplication(finding, application)) &&
    (!clientId || ids.includes(clientId) || mentions(finding, clientId)) &&
    (!destination || membersOf(destination).some(isWanted)) &&
    (!messageId || finding.messageId === messageId) &&
    (!transactionId || ids.includes(transactionId)) &&
    (!search || texts.some((text) => text.toLowerCase().includes(search)))
  );
}

/** Whether a finding names the application, or is about one of its consumers, transactions or messages. */
export function concernsApplication(finding: Finding, { id, name }: Application): boolean {
  return mentions(finding, name) || idsOf(finding).some((each) => processIdOf(each) === id);
}

/** The first queue or durable subscription that a finding is about. */
export function backlogOf({ subjects }: Finding): MessageSource | undefined {
  for (const subject of subjects) {
    if (subject.kind === 'durable') return subject;
    if (subject.kind === 'destination' && subject.destination.kind === 'queue')
      return { kind: 'queue', destination: subject.destination };
  }
  return undefined;
}

function idsOf({ subjects, messageId }: Finding): string[] {
  const ids = subjects.flatMap((subject) => {
    if ('connectionId' in subject) return subject.connectionId;
    if (subject.kind === 'durable') return subject.clientId;
    return subject.kind === 'transaction' ? subject.id : [];
  });
  return messageId ? [...ids, messageId] : ids;
}

/** Whether the whole name occurs: `orders` is not in `queue://orders`, `orders.eu` or `orders #2`. */
function mentions({ happened }: Finding, name: string): boolean {
  // A title names nobody, and "Consumer gave up" must not mark an application that is called Consumer.
  const parts = happened.split(name);
  return parts.some(
    (after, index) =>
      index > 0 && /(^|[\s("“])$/.test(parts[index - 1]!.slice(-1)) && !/^([.:/-]?[\p{L}\d_]| #\d)/u.test(after),
  );
}
