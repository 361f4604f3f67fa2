import type { MessageSource } from '../../jms/browsing';
import type { Message } from '../../jms/message';
import { decodeMessage } from '../../wire/openwire/messages';
import { isPurged } from '../core/bundles';
import { ownMessageId, submit } from '../core/change';
import { hold, offerAgain } from '../core/holds';
import type { Broker, Delivery } from '../core/model';
import { admit } from '../core/producers';
import { changeableBacklog } from './browse';
import { privateKey } from './keys';
import type { Handlers } from './requests';

const KEYS_PER_WRITE = 500;

export interface Claims {
  handlers: Handlers<'claimMessages' | 'releaseMessages' | 'removeMessages' | 'moveMessages'>;
  dispose(): void;
}

/** The messages that one window has taken out of consumers' reach, to remove or move them. */
export function createClaims(broker: Broker): Claims {
  const claimed = new Map<string, Delivery>();

  const claim = (source: MessageSource, keys: string[]): string[] => {
    broker.journal.flush();
    const backlog = changeableBacklog(broker, source);
    return keys.filter((text) => {
      const key = backlog && privateKey(broker, backlog, text);
      const head = key === undefined || backlog!.held.has(key) ? undefined : backlog!.loadHead(key);
      if (head) claimed.set(text, hold(broker, backlog!, key!, head.message));
      return head !== undefined;
    });
  };

  const release = (keys: string[]): void => {
    for (const text of keys) {
      const delivery = claimed.get(text);
      claimed.delete(text);
      if (!delivery || isPurged(delivery)) continue;
      delivery.backlog.held.remove(delivery);
      offerAgain(broker, delivery.backlog, delivery.key);
    }
  };

  const take = (source: MessageSource, keys: string[], replacements?: Map<string, Message>): string[] => {
    const fresh = claim(source, keys);
    const taken = [...new Set(keys)].filter((text) => claimed.has(text) && !isPurged(claimed.get(text)!));
    try {
      const sends = replacements ? taken.map((text) => replacements.get(text)!) : [];
      for (const message of sends) admit(broker, undefined, message);
      let failure: Error | undefined;
      const removals = taken.map((text) => claimed.get(text)!);
      submit(broker, { sends, removals, outcome: replacements ? 'moved' : 'deleted' }, (error) => (failure = error));
      broker.journal.flush();
      if (failure) throw failure;
    } catch (error) {
      release(fresh);
      throw error;
    }
    for (const text of keys) claimed.delete(text);
    return taken;
  };

  return {
    handlers: {
      claimMessages: ({ source, keys }) => claim(source, keys),
      releaseMessages: ({ keys }) => release(keys),
      async removeMessages({ source, keys }) {
        const removed: string[] = [];
        for (let start = 0; start < keys.length; start += KEYS_PER_WRITE) {
          if (start > 0) await new Promise<void>((resolve) => broker.clock.soon(resolve));
          removed.push(...take(source, keys.slice(start, start + KEYS_PER_WRITE)));
        }
        return removed;
      },
      moveMessages({ source, moves }) {
        const asNew = (encoded: string): Message => ({
          ...decodeMessage(Buffer.from(encoded, 'base64')),
          id: ownMessageId(broker),
          redeliveries: 0,
          transactionId: null,
          brokerInTime: broker.clock.now(),
        });
        const replacements = new Map(moves.map(({ key, message }) => [key, asNew(message)]));
        return take(source, [...replacements.keys()], replacements);
      },
    },
    dispose: () => release([...claimed.keys()]),
  };
}
