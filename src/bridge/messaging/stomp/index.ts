import type { Endpoint } from '../../endpoint';
import { newLifetime } from '../link';
import { checkBrowsable, checkListenable } from '../browse-checks';
import type { Messaging, ServerInfo } from '../messaging';
import { TIMED_OUT } from '../waiting';
import { checkAble, whyNot, whyNotCarry } from './abilities';
import { StompLink } from './link';
import { browseHeaders, endsBrowse, messageIn } from './messages';
import { StompSession } from './session';

/**
 * `server`, from a probe, lets `whyNot` answer before the first connection. What is unsafe is refused in any case,
 * by what the server says of itself on the very connection that would do it.
 */
export function createStompMessaging(endpoint: Endpoint, server?: ServerInfo): Messaging {
  const { lifetime, close } = newLifetime();
  const webSocket = endpoint.addresses.some(({ webSocketPath }) => webSocketPath !== undefined);

  async function open(signal: AbortSignal | undefined, clientId?: string): Promise<StompLink> {
    const link = await StompLink.open(endpoint, { clientId, signal, lifetime });
    server = link.server;
    return link;
  }

  return {
    protocol: 'STOMP',
    whyNot: (action) => whyNot(action, server),
    whyNotCarry: (message) => whyNotCarry(message, server, webSocket),
    openSession: async ({ mode, clientId, signal }) => new StompSession(await open(signal, clientId), mode, clientId),

    async *browse(queue, options = {}) {
      const { signal } = options;
      checkBrowsable(queue);
      const link = await open(signal);
      try {
        checkAble('browse', link.server);
        const headers = { ...browseHeaders(queue, options, link.server), browser: 'true', ack: 'auto' };
        const { inbox } = await link.subscribe(headers, signal);
        link.onMessage = () => link.throttle(inbox);
        for (let frame; !endsBrowse((frame = await link.expect(inbox, signal)));) {
          link.throttle(inbox);
          yield messageIn(frame, queue);
        }
      } finally {
        await link.close();
      }
    },

    async *listen(topic, { signal, onReady, ...options }) {
      checkListenable(topic);
      const link = await open(signal);
      try {
        const headers = { ...browseHeaders(topic, options, link.server), ack: 'auto' };
        const { inbox } = await link.subscribe(headers, signal);
        link.onMessage = () => link.throttle(inbox);
        onReady?.();
        for (let frame; (frame = await inbox.take(Infinity, signal)) !== TIMED_OUT;) {
          link.throttle(inbox);
          yield messageIn(frame, topic);
        }
      } catch (error) {
        if (!signal?.aborted) throw error;
      } finally {
        await link.close();
      }
    },
    close,
  };
}
