import type { MessageRef } from '../../jms/broker-state';
import type { MessageSource } from '../../jms/browsing';
import { privateKey, publicKey } from '../../jms/public-keys';
import { decodeMessage } from '../../wire/openwire/messages';
import type { Broker } from '../core';
import { changeable } from './browse';
import type { Handlers } from './handlers';

const KEYS_PER_WRITE = 500;

export interface Claims {
  handlers: Handlers<'claimMessages' | 'releaseMessages' | 'removeMessages' | 'moveMessages'>;
  dispose(): void;
}

/**
 * One window's claims: messages that it has reserved, so that no consumer gets them, in order to remove or move them.
 */
export function createClaims(broker: Broker): Claims {
  const { admin } = broker;
  const claimed = new Map<string, MessageRef>();
  const refsOf = (keys: string[]): MessageRef[] => keys.flatMap((text) => claimed.get(text) ?? []);

  const claim = (source: MessageSource, keys: string[]): string[] => {
    const backlog = changeable(broker, source);
    return keys.filter((text) => {
      const key = privateKey(broker.id, text);
      return key !== undefined && admin.claim({ backlog, key }) && claimed.set(text, { backlog, key });
    });
  };

  const release = (keys: string[]): void => {
    admin.release(refsOf(keys));
    for (const text of keys) claimed.delete(text);
  };

  const remove = (
    source: MessageSource,
    keys: string[],
    replacement?: Parameters<typeof admin.remove>[1],
  ): string[] => {
    const fresh = claim(source, keys);
    try {
      const removed = admin.remove(refsOf(keys), replacement);
      for (const text of keys) claimed.delete(text);
      return removed.map((key) => publicKey(broker.id, key));
    } catch (error) {
      release(fresh);
      throw error;
    }
  };

  return {
    handlers: {
      claimMessages: ({ source, keys }) => claim(source, keys),
      releaseMessages: ({ keys }) => release(keys),
      async removeMessages({ source, keys }) {
        const removed: string[] = [];
        for (let start = 0; start < keys.length; start += KEYS_PER_WRITE) {
          if (start > 0) await new Promise<void>((resolve) => broker.clock.soon(resolve));
          removed.push(...remove(source, keys.slice(start, start + KEYS_PER_WRITE)));
        }
        return removed;
      },
      moveMessages({ source, moves, attached }) {
        const byKey = new Map(moves.map((move, at) => [move.key, { ...move, message: attached[at]! }]));
        return remove(source, [...byKey.keys()], (key) => {
          const { message, subscription } = byKey.get(publicKey(broker.id, key))!;
          return { message: { ...decodeMessage(message), redeliveries: 0, transactionId: null }, subscription };
        });
      },
    },
    dispose: () => release([...claimed.keys()]),
  };
}
