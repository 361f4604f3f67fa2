import { formatDestination } from '../../jms/destination';
import { describeListener } from '../../jms/listeners';
import { capitalized, counted } from '../../jms/wording';
import type { ListenerFailure } from '../listeners/failures';
import { MOST_FAILURES } from '../listeners/listeners';
import { type Context, onDestination } from './context';
import { type Detector, REMEMBERED_MS } from './findings';

const CHANGE =
  "Make the listener's session transacted, so that an exception brings the message back and in the end makes it a dead letter. " +
  "With Spring Boot's own container factory, leave spring.jms.listener.session.transacted at true. " +
  'On a factory or container of your own, call setSessionTransacted(true). An ErrorHandler does not bring the message back.';

const idOf = ({ method, destination }: ListenerFailure): string =>
  `lost-after-exception ${describeListener(method, true)} ${formatDestination(destination)}`;

/** Only the Spring add-on can tell of this: to the broker, such a message is acknowledged like any other. */
export function lostAfterException({ listeners, clock, nameOf }: Context): Detector {
  return {
    *look() {
      const { failures } = listeners;
      const lost = failures.filter(({ lost, time }) => lost && clock.now() < time + REMEMBERED_MS);
      for (const [id, group] of Map.groupBy(lost, idOf)) {
        const { method, destination, connection, messageId, summary, exception, time } = group.at(-1)!;
        const isOne = group.length === 1;
        const count = `${failures.length === MOST_FAILURES ? 'at least ' : ''}${counted(group.length)}`;
        const listener = `${describeListener(method)} in ${nameOf(connection)}`;
        const message = `${messageId ?? 'the message'} from ${formatDestination(destination)}`;
        yield {
          id,
          kind: 'lost-after-exception',
          subjects: [onDestination(destination)],
          clients: [connection],
          title: `Listener threw and lost ${isOne ? 'a message' : count}`,
          happened:
            `${capitalized(listener)} threw ${summary.replace(/\.$/, '')}. ` +
            `Its session is not transacted, so ${message} is acknowledged regardless and is not delivered again.` +
            (isOne ? '' : ` This listener has lost ${count} that way.`),
          change: CHANGE,
          messageId: messageId ?? undefined,
          listener: method,
          exception,
          // A dismissed finding returns with the next loss.
          progress: time,
        };
      }
    },
  };
}
