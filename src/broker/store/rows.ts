import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { Destination } from '../../jms/destination';
import type { Message } from '../../jms/message';
import { decodeMessage, encodeMessage } from '../../wire/openwire/messages';

// Between messages and the columns that schema.ts describes.

export type Row = Record<string, unknown>;

export function encodeHead(message: Message): Uint8Array {
  return encodeMessage({ ...message, content: null });
}

export function correlationOf({ correlationId }: Message): number | null {
  return correlationId === null ? null : crc32(correlationId) | 0;
}

/** An entry's `destination` and `head`, for a copy of the message in the `message` row. */
export function differences(copy: Message, stored: Message): [destination: string | null, head: Uint8Array | null] {
  const differs = (field: keyof Message): boolean => {
    const [a, b] = [copy[field], stored[field]];
    return a instanceof Uint8Array && b instanceof Uint8Array ? Buffer.compare(a, b) !== 0 : !isDeepStrictEqual(a, b);
  };
  const fields = copy === stored ? [] : (Object.keys(copy) as (keyof Message)[]);
  const changed = fields.filter((field) => field !== 'content' && differs(field));
  if (changed.length === 0) return [null, null];
  return changed.join() === 'destination' ? [JSON.stringify(copy.destination), null] : [null, encodeHead(copy)];
}

/** From the columns `message`, `destination`, `head` and `content`. */
export function toMessage(row: Row): Message {
  const message = decodeMessage(row.head as Uint8Array);
  // A head that was migrated from format 1 does not have its row's id.
  Object.assign(message.id, { brokerSequence: row.message });
  const destination = row.destination ? (JSON.parse(row.destination as string) as Destination) : message.destination;
  return Object.assign(message, { destination, content: row.content ?? null });
}
