import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { ByteReader, ByteWriter } from '../../jms/bytes';
import { decodeCoreProperties } from '../../jms/core-format/properties';
import type { Destination } from '../../jms/destination';
import { formatMessageId, type Message } from '../../jms/message';
import { withProperties } from '../../jms/properties';
import type { TypedValue } from '../../jms/values';
import { type CoreMessage, headers } from '../../wire/artemis/message-layout';
import {
  Channel,
  CORE_MAGIC,
  decodePacket,
  type Fields,
  OLDEST_CORE_VERSION,
  type PacketName,
  writePacket,
} from '../../wire/artemis/packets';
import { FrameSplitter } from '../../wire/openwire/frames';
import type { Endpoint } from '../endpoint';
import { dial } from './dial';
import { TIMED_OUT, timeouts, within } from './waiting';

// Artemis hides from OpenWire the properties that say where a dead letter came from. Its own protocol, Core, shows
// them, and is served on the same port. So a Core browser reads along with the OpenWire one.

const HIDDEN = /^_AMQ_(ORIG_(ADDRESS|QUEUE|MESSAGE_ID|ROUTING_TYPE)|ACTUAL_EXPIRY|LVQ_NAME)$/;
const END_MARKER = '_hornetq.forced.delivery.seq';
const EMPTY_ANSWERS_AT_END = 5;
const ASK_AGAIN_MS = 40;
const DELIVER_LARGE = 76;
const DELIVER_CONTINUATION = 77;
/** A DeliverLarge has its type, channel, consumer id, delivery count and size before the message's headers. */
const BEFORE_LARGE_HEADERS = 1 + 8 + 8 + 4 + 8;

/**
 * Artemis's own number of a message that no OpenWire client sent. It makes up an id from that for OpenWire, which its
 * selectors do not know.
 */
export function artemisNumberIn(messageId: string): number | undefined {
  const digits = /^ID:[\da-f-]{36}:-1:-1:0:(\d+)$/.exec(messageId)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/**
 * Adds the hidden properties to the dead letters of an OpenWire browse, and Artemis's own number as the broker's
 * sequence. Where Core is not served, they come as they are.
 */
export async function* withOrigins(
  messages: AsyncIterable<Message>,
  { endpoint, queue, isArtemis }: { endpoint: Endpoint; queue: Destination; isArtemis(): boolean },
  signal: AbortSignal | undefined,
): AsyncGenerator<Message> {
  const core = browseHeaders(endpoint, queue, signal);
  /** What the Core browser has read ahead. Copies of an OpenWire client's message share its id. */
  const ahead = new Map<string | number, { number: number; hidden: Record<string, TypedValue> }[]>();
  try {
    for await (const message of messages) {
      const id = formatMessageId(message.id);
      const key = artemisNumberIn(id) ?? id;
      while (isArtemis() && !ahead.has(key)) {
        const next = await core.next().catch(() => undefined);
        if (!next || next.done) break;
        const [number, properties] = [Number(next.value.messageId), decodeCoreProperties(next.value.properties!)];
        const hidden = Object.fromEntries([...properties].filter(([name]) => HIDDEN.test(name)));
        const sentId = properties.get('__HDR_MESSAGE_ID');
        const its = sentId?.type === 'string' ? sentId.value : number;
        ahead.set(its, [...(ahead.get(its) ?? []), { number, hidden }]);
      }
      signal?.throwIfAborted();
      const found = ahead.get(key)?.shift();
      if (ahead.get(key)?.length === 0) ahead.delete(key);
      yield found
        ? withProperties({ ...message, id: { ...message.id, brokerSequence: found.number } }, found.hidden)
        : message;
    }
  } finally {
    await core.return(undefined);
  }
}

/** The headers and properties of the queue's dead letters. */
async function* browseHeaders(
  endpoint: Endpoint,
  { name }: Destination,
  signal: AbortSignal | undefined,
): AsyncGenerator<Pick<CoreMessage, 'messageId' | 'properties'>> {
  const socket = await dial(endpoint, signal, (opened) => Promise.resolve(opened));
  const send = <Name extends PacketName>(
    packet: Name,
    fields: Fields<Name>,
    channel: number = Channel.firstSession,
  ) => {
    const writer = new ByteWriter();
    writePacket(writer, channel, packet, fields);
    socket.write(writer.finish());
  };
  try {
    socket.write(CORE_MAGIC);
    // A browse stands still while the user reads a page, and Artemis must not take that for a dead client.
    send('Ping', { timeToLiveMs: -1 }, Channel.ping);
    send('CreateSession', sessionFor(endpoint), Channel.sessions);
    let [sequence, emptyAnswers, isInLargeBody] = [0, 0, false];
    for await (const frame of framesOf(socket, signal)) {
      const packet = frame[0] === DELIVER_LARGE ? undefined : decodePacket(frame);
      if (packet?.name === 'Exception') return;
      // A chunk ends with whether more follow, and the consumer id.
      if (!packet || frame[0] === DELIVER_CONTINUATION) isInLargeBody = !packet || frame.at(-9) !== 0;
      if (packet?.name === 'CreateSessionReply') {
        const filter = '_AMQ_ORIG_ADDRESS IS NOT NULL';
        send('CreateConsumer', { consumerId: 0, name, filter, browseOnly: true, wantsReply: false, priority: 0 });
        send('FlowCredit', { consumerId: 0, credits: -1 });
        send('ForceDelivery', { consumerId: 0, sequence });
      }
      if (packet && packet.name !== 'Deliver') continue;
      const message = packet?.fields.message ?? headers.read(new ByteReader(frame.subarray(BEFORE_LARGE_HEADERS)));
      if (!decodeCoreProperties(message.properties!).has(END_MARKER)) {
        emptyAnswers = 0;
        yield message;
        continue;
      }
      // Artemis also sends the marker while the socket is full, and between a large message and the next.
      emptyAnswers = isInLargeBody ? 0 : emptyAnswers + 1;
      if (emptyAnswers > EMPTY_ANSWERS_AT_END) return;
      await delay(ASK_AGAIN_MS, undefined, { signal });
      send('ForceDelivery', { consumerId: 0, sequence: ++sequence });
    }
  } finally {
    // Without the Close, Artemis logs a failed connection.
    if (socket.writable) send('Close', {});
    socket
      .end()
      .resume()
      .setTimeout(timeouts.connect, () => socket.destroy());
    socket.unref();
  }
}

function sessionFor({ login }: Endpoint): Fields<'CreateSession'> {
  return {
    name: randomUUID(),
    sessionChannel: Channel.firstSession,
    version: OLDEST_CORE_VERSION,
    userName: login?.userName ?? null,
    password: login?.password ?? null,
    minLargeMessageSize: 102_400,
    xa: false,
    autoCommitSends: true,
    autoCommitAcks: true,
    confirmationWindow: -1,
    preAcknowledge: false,
    defaultAddress: null,
  };
}

/** Ends when the socket does, or stays silent. */
async function* framesOf(socket: Socket, signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
  const frames = new FrameSplitter();
  const chunks = socket.iterator({ destroyOnReturn: false }) as AsyncIterableIterator<Buffer>;
  try {
    for (;;) {
      const next = await within(chunks.next(), timeouts.connect, signal);
      if (next === TIMED_OUT || next.done) return;
      frames.push(next.value);
      for (let frame; (frame = frames.next());) yield frame;
    }
  } finally {
    chunks.return!().catch(() => {});
  }
}
