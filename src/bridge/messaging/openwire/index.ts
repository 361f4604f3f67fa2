import { hasDeadLetterName } from '../../../jms/dead-letter';
import type { Destination } from '../../../jms/destination';
import { type Message, payloadSize } from '../../../jms/message';
import { AckType } from '../../../wire/openwire/commands';
import type { Endpoint } from '../../endpoint';
import { withOrigins } from '../artemis-origins';
import { newLifetime } from '../link';
import { checkBrowsable, checkListenable, listingAvoidsCreation } from '../browse-checks';
import type { BrowseOptions, Messaging, ServerInfo } from '../messaging';
import { redelivered } from '../session';
import { anyOf, TIMED_OUT } from '../waiting';
import { ackOf } from './acknowledge';
import { OpenWireLink, whyTooLarge } from './link';
import { OpenWireSession } from './session';

const BROWSE_PREFETCH = 200;
/**
 * The Java client's topic prefetch. With less, a broker's limit for slow subscribers cuts the replay of advisories
 * short.
 */
const LISTEN_PREFETCH = 32_766;
const ACK_EVERY = 100;

/** With `redeliveryLimit`, a rollback or recover rejects a message that has been redelivered that often. */
export function createOpenWireMessaging(
  endpoint: Endpoint,
  { redeliveryLimit }: { redeliveryLimit?: number } = {},
): Messaging {
  const { lifetime, close } = newLifetime();
  let maxFrameBytes = Infinity;
  let server: ServerInfo | undefined;

  async function open(signal: AbortSignal | undefined, clientId?: string): Promise<OpenWireLink> {
    const link = await OpenWireLink.open(endpoint, { clientId, signal, lifetime });
    ({ maxFrameBytes, server } = link);
    return link;
  }

  /** Each browse or listen has a link of its own, so a reader that falls behind can simply let the socket fill. */
  async function* browseOrListen(
    destination: Destination,
    browser: boolean,
    { selector, mayNotExist, signal, onReady }: BrowseOptions & { onReady?: () => void },
  ): AsyncGenerator<Message> {
    const link = await open(signal);
    try {
      const prefetch = browser ? BROWSE_PREFETCH : LISTEN_PREFETCH;
      const asList = mayNotExist && listingAvoidsCreation(destination, link.server);
      const name = asList ? `${destination.name},${destination.name}` : destination.name;
      const fields = {
        destination: { ...destination, name },
        browser,
        prefetch,
        selector: selector?.trim() ? selector : null,
      };
      const { consumerId, inbox } = await link.attach(fields, signal);
      link.onDispatch = () => link.throttle(inbox);
      onReady?.();
      // A browser's acknowledgements consume nothing; they only keep the messages coming.
      const seen: Pick<Message, 'id' | 'destination'>[] = [];
      for (;;) {
        const message = await (browser ? link.expect(inbox, signal) : inbox.take(Infinity, signal));
        if (message === null || message === TIMED_OUT) return;
        link.throttle(inbox);
        seen.push({ id: message.id, destination: message.destination });
        if (seen.length === ACK_EVERY) link.post(ackOf(AckType.standard, consumerId, seen.splice(0)));
        // Artemis counts the delivery that a browse does not make, and so reports one too few.
        const isShort = browser && link.server.product === 'ActiveMQ Artemis';
        yield isShort ? redelivered(message) : message;
      }
    } catch (error) {
      if (browser || !signal?.aborted) throw error;
    } finally {
      await link.close();
    }
  }

  return {
    protocol: 'OpenWire',
    whyNot(action) {
      const isLikeClassic = server?.product === 'ActiveMQ Classic' || server?.product === 'JMS Workbench';
      if (isLikeClassic) return undefined;
      if (action === 'returnUndelivered') return 'This server may count a delivery for each message that is returned.';
      return action === 'browseHeld' ? 'This server does not list what consumers hold.' : undefined;
    },
    whyNotCarry: (message) => whyTooLarge(payloadSize(message), maxFrameBytes),
    async openSession({ mode, clientId, signal }) {
      const link = await open(signal, clientId);
      return new OpenWireSession(link, mode, { clientId, redeliveryLimit });
    },
    async *browse(queue, options = {}) {
      checkBrowsable(queue);
      const messages = browseOrListen(queue, true, options);
      if (!hasDeadLetterName(queue)) return yield* messages;
      const isArtemis = (): boolean => server?.product === 'ActiveMQ Artemis';
      yield* withOrigins(messages, { endpoint, queue, isArtemis }, anyOf(options.signal, lifetime));
    },
    async *listen(topic, options) {
      checkListenable(topic);
      yield* browseOrListen(topic, false, options);
    },
    close,
  };
}
