// Sends, dispatches and acknowledges 1 KiB messages through the OpenWire server, and prints the
// microseconds of CPU that each took. With no socket and no client, nothing dilutes the debugger's share.
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { serveOpenWire } from '../src/broker/servers/openwire/connection.ts';
import { encodeBody } from '../src/jms/body.ts';
import { queue } from '../src/jms/destination.ts';
import { createMessage, type MessageId } from '../src/jms/message.ts';
import { encodeCommand, greeting } from '../src/wire/openwire/codec.ts';
import { AckType } from '../src/wire/openwire/commands.ts';
import { openBenchBroker } from './history-broker.ts';

const [dataFolder, mode, debug] = process.argv.slice(2) as [string, string, string];
const persistent = mode === 'persistent';
const BATCH = 50;
const WARM_UP = 800;
const BATCHES = persistent ? 1600 : 4000;

const { broker, serving } = openBenchBroker(dataFolder, debug);

const write = (_bytes: Buffer, written: () => void): void => written();
let paused = false;
const flow = { pause: () => (paused = true), resume: () => (paused = false) };
const socket = Object.assign(new EventEmitter(), { remoteAddress: '127.0.0.1', writableLength: 0, write, ...flow });
serveOpenWire(serving, socket as unknown as Socket);

const connectionId = 'ID:a-developers-laptop-40211-1767225600000-1:1';
const destination = queue('orders');
const consumerId = { connectionId, sessionId: 1, value: 1 };
const body = encodeBody({ type: 'text', text: 'x'.repeat(1024) });
const idOf = (place: number, brokerSequence: number): MessageId => ({
  producerId: consumerId,
  sequence: place,
  brokerSequence,
  text: null,
});
const batchOf = (frame: (place: number) => Buffer): Buffer =>
  Buffer.concat(Array.from({ length: BATCH }, (_, index) => frame(index + 1)));

const sends = batchOf((place) =>
  encodeCommand({
    command: 'Message',
    message: createMessage({ id: idOf(place, 0), destination, persistent, ...body }),
  }),
);
const acknowledgements = Array.from({ length: BATCHES }, (_, batch) =>
  batchOf((place) => {
    const id = idOf(place, batch * BATCH + place);
    const range = { firstMessageId: id, lastMessageId: id, messageCount: 1 };
    return encodeCommand({ command: 'MessageAck', consumerId, destination, ackType: AckType.standard, ...range });
  }),
);

socket.emit('data', encodeCommand(greeting({ inactivityMs: 0, maxFrameBytes: 2 ** 30 })));
socket.emit('data', encodeCommand({ command: 'ConnectionInfo', connectionId, clientId: connectionId }));
socket.emit('data', encodeCommand({ command: 'ConsumerInfo', consumerId, destination, prefetch: 1000 }));

let start = process.cpuUsage();
for (const [batch, acknowledgement] of acknowledgements.entries()) {
  if (batch === WARM_UP) start = process.cpuUsage();
  socket.emit('data', Buffer.from(sends));
  const dispatched = (): number => broker.inspect.destination(destination)!.counters.dispatched;
  do await nextTurn();
  while (paused || dispatched() < (batch + 1) * BATCH);
  socket.emit('data', acknowledgement);
  do await nextTurn();
  while (paused);
}
const { user, system } = process.cpuUsage(start);
const { dequeued } = broker.inspect.destination(destination)!.counters;
if (dequeued !== BATCHES * BATCH) throw new Error(`Only ${dequeued} messages were consumed.`);
console.log((user + system) / ((BATCHES - WARM_UP) * BATCH));
process.exit();
