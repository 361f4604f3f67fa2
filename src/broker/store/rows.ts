import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import { type Destination, sameDestination } from '../../jms/destination';
import { type Message, type MessageId, sameProducer } from '../../jms/message';
import { decodeMessage, encodeHead } from '../../wire/openwire/messages';

// Between messages and the columns that schema.ts describes.

export type Row = Partial<Record<'message' | 'destination' | 'head' | 'omitted' | 'shared' | 'content', unknown>>;

export function correlationOf({ correlationId }: Pick<Message, 'correlationId'>): number | null {
  return correlationId === null ? null : crc32(correlationId) | 0;
}

/** The columns of an entry that say how its copy differs from the `message` row. */
interface Differences {
  destination: string | null;
  head: Uint8Array | null;
  omitted: number | null;
}

export const NO_DIFFERENCES: Differences = { destination: null, head: null, omitted: null };

/** Encoded properties begin with their number. */
const COUNT_BYTES = 4;

export function differences(copy: Message, stored: Message): Differences {
  const differs = (field: keyof Message): boolean => {
    const [a, b] = [copy[field], stored[field]];
    if (a === b) return false;
    return a instanceof Uint8Array && b instanceof Uint8Array ? Buffer.compare(a, b) !== 0 : !isDeepStrictEqual(a, b);
  };
  const fields = copy === stored ? [] : (Object.keys(copy) as (keyof Message)[]);
  const changed = fields.filter((field) => field !== 'content' && differs(field));
  if (changed.length === 0) return NO_DIFFERENCES;
  if (changed.join() === 'destination') return { ...NO_DIFFERENCES, destination: JSON.stringify(copy.destination) };

  // A dead letter's properties are the original's, followed by a few more.
  const [own, shared] = [copy.properties ?? Buffer.of(), stored.properties ?? Buffer.of()];
  let end = changed.includes('properties') ? COUNT_BYTES : own.length;
  while (end < own.length && own[end] === shared[end]) end++;
  if (end <= COUNT_BYTES) return { ...NO_DIFFERENCES, head: encodeHead(copy) };
  const properties = Buffer.concat([own.subarray(0, COUNT_BYTES), own.subarray(end)]);
  return { destination: null, head: encodeHead({ ...copy, properties }), omitted: end - COUNT_BYTES };
}

type Writable<Value> = { -readonly [Field in keyof Value]: Value[Field] };

/** The names in the last row read. Each message in flight keeps these, so rows that agree share one copy. */
let last: { producerId: MessageId['producerId']; destination: Destination } | undefined;

/** From the columns `message`, `destination`, `head`, `omitted` and `content`. `shared` is the `message` row's head. */
export function toMessage(row: Row): Message {
  const message: Writable<Message> = decodeMessage(row.head as Uint8Array);
  let { producerId } = message.id;
  let destination = row.destination ? (JSON.parse(row.destination as string) as Destination) : message.destination;
  if (last && sameProducer(last.producerId, producerId)) producerId = last.producerId;
  if (last && sameDestination(last.destination, destination)) destination = last.destination;
  last = { producerId, destination };
  // A head that was migrated from format 1 does not have its row's id.
  const id: Writable<MessageId> = message.id;
  id.producerId = producerId;
  id.brokerSequence = row.message as number;
  const { properties } = message;
  if (properties && row.omitted) {
    const shared = decodeMessage(row.shared as Uint8Array).properties!;
    const omitted = shared.subarray(COUNT_BYTES, COUNT_BYTES + (row.omitted as number));
    message.properties = Buffer.concat([
      properties.subarray(0, COUNT_BYTES),
      omitted,
      properties.subarray(COUNT_BYTES),
    ]);
  }
  message.destination = destination;
  message.content = (row.content as Uint8Array | null | undefined) ?? null;
  return message;
}
