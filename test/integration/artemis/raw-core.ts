// A client that speaks Artemis Core packet by packet, for what the Java client never sends.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { encodeCoreBody } from '../../../src/jms/body.ts';
import { ByteWriter } from '../../../src/jms/bytes.ts';
import { changeCoreProperties } from '../../../src/jms/core-format/properties.ts';
import { CORE_MAGIC, decodePacket, writePacket } from '../../../src/wire/artemis/packets.ts';
import { FrameSplitter } from '../../../src/wire/openwire/frames.ts';
import { rawSocket } from '../broker/raw-openwire.ts';

export const SESSION = 10;

export function packet(channel, name, fields = {}) {
  const writer = new ByteWriter();
  writePacket(writer, channel, name, fields);
  return writer.finish();
}

export const createSession = (settings = {}) =>
  packet(1, 'CreateSession', {
    name: randomUUID(),
    sessionChannel: SESSION,
    version: 136,
    userName: null,
    password: null,
    minLargeMessageSize: 102_400,
    xa: false,
    autoCommitSends: true,
    autoCommitAcks: true,
    confirmationWindow: -1,
    preAcknowledge: false,
    defaultAddress: null,
    ...settings,
  });

/** A text message for a queue. */
export const coreMessage = (address, text, entries = {}, fields = {}) => ({
  body: encodeCoreBody({ type: 'text', text }).content,
  messageId: 0,
  address,
  userId: `ID:${randomUUID()}`,
  type: 3,
  durable: true,
  expiration: 0,
  timestamp: Date.now(),
  priority: 4,
  properties: changeCoreProperties(
    null,
    new Map(Object.entries({ ...entries, _AMQ_ROUTING_TYPE: { type: 'byte', value: 1 } })),
  ),
  ...fields,
});

/** Connects, and opens one session. */
export async function rawCore(port, settings = {}) {
  const socket = rawSocket(port);
  const frames = new FrameSplitter();
  const received = [];
  socket.on('data', (chunk) => {
    frames.push(chunk);
    for (let frame; (frame = frames.next());) received.push(decodePacket(frame));
  });
  const next = async () => {
    await expect.poll(() => received.length, { interval: 5 }).toBeGreaterThan(0);
    const { name, fields } = received.shift();
    return { ...fields, packet: name };
  };
  const write = (name, fields) => socket.write(packet(SESSION, name, fields));
  const ask = (name, fields) => (write(name, fields), next());
  socket.write(Buffer.concat([CORE_MAGIC, createSession(settings)]));
  return {
    socket,
    login: await next(),
    next,
    write,
    ask,
    send: (message) => ask('Send', { message, wantsReply: true, correlationId: -2 }),
    sendOneWay: (message) => write('Send', { message, wantsReply: false, correlationId: -1 }),
    /** Starts the session, with a consumer that has no window. */
    async consume(name) {
      expect(
        await ask('CreateConsumer', { consumerId: 0, name, filter: null, browseOnly: false, wantsReply: true }),
      ).toMatchObject({ exists: true });
      write('FlowCredit', { consumerId: 0, credits: -1 });
      write('Start');
    },
  };
}
