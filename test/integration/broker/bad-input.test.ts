import { randomUUID } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { long, string } from '../../../src/jms/values.ts';
import { encodeCommand } from '../../../src/wire/openwire/codec.ts';
import { startBroker } from '../../support/broker.ts';
import { GREETING, rawOpenWire, rawSocket } from './raw-openwire.ts';
import { rawStomp } from './raw-stomp.ts';

let broker;
beforeAll(async () => (broker = await startBroker()));
afterAll(() => broker.stop());
afterEach(async () => {
  // Whatever happened cost only that connection.
  const [bystander, destination] = [await rawStomp(broker.stompPort), `/queue/${randomUUID()}`];
  await bystander.send(destination, ['still here']);
  expect(await bystander.browse(destination)).toEqual(['still here']);
  expect(broker.output).not.toContain('The broker failed');
});

const logged = (text) => expect.poll(() => broker.output).toContain(text);
const frame = (size, ...bytes) => Buffer.from([size >> 24, size >> 16, size >> 8, size, ...bytes]);
const greeted = (bytes) => Buffer.concat([GREETING, bytes]);
const CONNECT = 'CONNECT\naccept-version:1.2\n\n\0';

test.each([
  ['port', 'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n', 'it sent an HTTP request, and this port speaks OpenWire'],
  ['port', CONNECT, 'it sent STOMP'],
  ['port', Buffer.from([0x16, 3, 1, 2, 0]), 'it sent a TLS handshake'],
  ['port', 'just some words', 'did not begin with an OpenWire greeting'],
  ['port', encodeCommand({ command: 'WireFormatInfo', version: 8 }), 'OpenWire version 8'],
  ['port', greeted(frame(101 * 2 ** 20)), 'announces 105906176 bytes; the limit is 100 MiB'],
  ['port', greeted(frame(3, 28, 0, 0)), 'The data ends early'],
  ['stompPort', 'POST / HTTP/1.1\r\n\r\n', 'sent an HTTP request, and this port speaks STOMP'],
  ['stompPort', GREETING, 'sent OpenWire, and this port speaks STOMP'],
  ['stompPort', 'SEND\ndestination:a\n\n\0', 'SEND came before CONNECT'],
  ['stompPort', `${CONNECT}SEND\ncontent-length:999999999\n\n`, 'announces 999999999 bytes'],
  ['stompPort', `${CONNECT}SEND\ncontent-length:1\n\nabc\0`, 'No NUL byte follows'],
  ['stompPort', `${CONNECT}SEND\n${'x'.repeat(70_000)}`, 'A line is longer than 65535 bytes'],
  ['stompPort', `${CONNECT}SEND\n${'a:b\n'.repeat(1001)}`, 'more than 1000 headers'],
])('%s closes on bad bytes %#, and logs the cause', async (port, bytes, cause) => {
  const socket = rawSocket(broker[port]).resume();
  socket.write(bytes);
  await socket.ended;
  await logged(cause);
});

test('a truncated frame is logged', async () => {
  await rawSocket(broker.port)
    .resume()
    .end(greeted(frame(100, 28))).ended;
  await logged('was lost in the middle of a frame');
});

test('an unknown command is refused by name, on a connection that lives on', async () => {
  const client = await rawOpenWire(broker.port);
  client.socket.write(frame(6, 15, 0, 0, 0, 77, 1));
  expect((await client.take(({ correlationId }) => correlationId === 77)).exception.message).toContain('of type 15');
  expect((await client.ask(client.message(queue('after'), 'x'))).command).toBe('Response');
});

let nested = new Map();
for (let depth = 0; depth < 200; depth++) nested = new Map([['inner', { type: 'map', value: nested }]]);

const nulls = { type: 'list', value: Array(600_000).fill({ type: 'null' }) };

test.each([
  [queue('q'), { properties: encodeProperties(new Map(Object.entries({ a: nulls, b: nulls }))) }, '1200002 entries'],
  [queue('q'), { properties: encodeProperties(nested) }, 'nested more than 100 deep'],
  [queue('q'), { properties: Buffer.of(0x7f, 0, 0, 0) }, 'the limit is 1000000'],
  [queue('q'), { properties: encodeProperties(new Map([['AMQ_SCHEDULED_DELAY', string('soon')]])) }, 'whole number'],
  [
    queue('q'),
    { properties: encodeProperties(new Map([['AMQ_SCHEDULED_CRON', string('0 0 30 2 *')]])) },
    'no such date',
  ],
  [queue('a.*'), {}, 'wildcard'],
  [queue(''), {}, 'needs a name'],
])('a message that could never be delivered is refused %#', async (destination, fields, cause) => {
  const client = await rawOpenWire(broker.port);
  expect((await client.ask(client.message(destination, 'x', fields))).exception.message).toContain(cause);
});

test('an id that could not be written back costs only its connection', async () => {
  const client = await rawOpenWire(broker.port);
  const consumerId = { ...client.producerId, connectionId: '~'.repeat(30_000) };
  const browse = { command: 'ConsumerInfo', consumerId, destination: queue('none'), browser: true, prefetch: 1 };
  client.socket.write(encodeCommand(browse).map((byte) => (byte === 0x7e ? 0x80 : byte)));
  await client.socket.ended;
  await logged('takes more than 65535 bytes as modified UTF-8');
});

test('STOMP names that OpenWire could not carry are refused', async () => {
  const stomp = await rawStomp(broker.stompPort);
  const [list, wide] = [Array(8000).fill('q').join(), '😀'.repeat(12_000)];
  for (const [command, headers] of [
    ['SEND', { destination: list }],
    ['SEND', { destination: 'q', 'reply-to': `/queue/${list}` }],
    ['SUBSCRIBE', { id: 's', destination: wide }],
  ]) {
    expect((await stomp.ask(command, headers)).headers.message).toContain('longer than 65535 bytes');
  }
  expect((await rawStomp(broker.stompPort, { 'client-id': wide })).greeting.headers.message).toContain('client-id');
});

test('a STOMP subscription that could never get a message is refused', async () => {
  const stomp = await rawStomp(broker.stompPort);
  const answer = await stomp.ask('SUBSCRIBE', { id: 's', destination: 'q', 'activemq.prefetchSize': 0 });
  expect(answer.headers.message).toContain('activemq.prefetchSize:0');
});

test('an unknown operation on a destination does not delete it', async () => {
  const [client, destination] = [await rawOpenWire(broker.port), queue(randomUUID())];
  await client.ask(client.message(destination, 'kept'));
  expect((await client.ask({ command: 'DestinationInfo', destination, op: 2 })).exception.message).toContain(
    'operation 2',
  );
  expect(await (await rawStomp(broker.stompPort)).browse(destination.name)).toEqual(['kept']);
});

test('a send past the frame limit gets an exception, and the connection lives on', async () => {
  const client = await rawOpenWire(broker.port);
  const answer = await client.ask(client.message(queue('huge'), '', { content: Buffer.alloc(100 * 2 ** 20) }));
  expect(answer.exception.message).toContain('the limit is 100 MiB');
  expect((await client.ask(client.message(queue('huge'), 'small'))).command).toBe('Response');
  expect(await (await rawStomp(broker.stompPort)).browse('/queue/huge')).toEqual(['small']);
});

test.each([4, 5, 12, 60])('an oversize send is refused also if its first %i bytes come alone', async (cut) => {
  const client = await rawOpenWire(broker.port);
  const send = client.message(queue('huge'), '', { content: Buffer.alloc(100 * 2 ** 20) });
  const bytes = encodeCommand({ ...send, commandId: 77, responseRequired: true });
  // The answer to the first command shows that the broker has read the start of the second.
  const first = encodeCommand({
    command: 'SessionInfo',
    commandId: 76,
    responseRequired: true,
    sessionId: { connectionId: client.connectionId, value: 1 },
  });
  client.socket.write(Buffer.concat([first, bytes.subarray(0, cut)]));
  await client.take(({ correlationId }) => correlationId === 76);
  client.socket.write(bytes.subarray(cut));
  const answer = await client.take(({ correlationId }) => correlationId === 77);
  expect(answer.exception.message).toContain('the limit is 100 MiB');
  expect((await client.ask(client.message(queue(randomUUID()), 'small'))).command).toBe('Response');
});

test('the placeholder that a failover client replays is ignored', async () => {
  const client = await rawOpenWire(broker.port);
  expect((await client.ask({ command: 'Response', correlationId: 0 })).command).toBe('Response');
});

test('the log says why a STOMP name or header does not do what it seems to', async () => {
  const stomp = await rawStomp(broker.stompPort);
  // ActiveMQ does not take this one either.
  await stomp.ask('SEND', { destination: '/queue/q', priority: ' 4' });
  await logged('The priority header must be a whole number');
  await stomp.send('topic://prices', ['literal']);
  await logged('named "topic://prices". As in ActiveMQ, that is a queue with exactly this name');
  await stomp.do('SUBSCRIBE', { id: 's', destination: '/topic/prices', 'activemq.subcriptionName': 'audit' });
  await logged('the header activemq.subcriptionName, which ActiveMQ ignores');
});

test('a refused one-way send makes its transaction fail whole', async () => {
  const [client, name] = [await rawOpenWire(broker.port), randomUUID()];
  const transactionId = { kind: 'local', value: 1, connectionId: client.connectionId };
  client.tell({ command: 'TransactionInfo', transactionId, op: 0 });
  for (const destination of [queue(name), queue('a.*')])
    client.tell({ ...client.message(destination, 'x'), transactionId });
  const answer = await client.ask({ command: 'TransactionInfo', transactionId, op: 2 });
  expect(answer.exception.className).toBe('javax.jms.TransactionRolledBackException');
  expect(await (await rawStomp(broker.stompPort)).browse(`/queue/${name}`)).toEqual([]);
});

test('a body that inflates past the limit is dead-lettered, not sent to STOMP', async () => {
  const [client, stomp, name] = [await rawOpenWire(broker.port), await rawStomp(broker.stompPort), randomUUID()];
  const content = deflateSync(Buffer.alloc(101 * 2 ** 20), { level: 1 });
  await client.ask(client.message(queue(name), '', { content, compressed: true }));
  await client.ask(client.message(queue(name), 'next'));
  stomp.write('SUBSCRIBE', { id: 's', destination: `/queue/${name}` });
  expect((await stomp.message()).text).toBe('next');
  expect((await stomp.next()).headers.message).toContain('inflates to more than 100 MiB');
  await logged('was moved to queue://ActiveMQ.DLQ');
});

test('a subscriber that never reads holds nobody up, and misses nothing', async () => {
  const [stalled, producer, name] = [await rawStomp(broker.stompPort), await rawOpenWire(broker.port), randomUUID()];
  await stalled.do('SUBSCRIBE', { id: 's', destination: `/topic/${name}` });
  stalled.socket.pause();
  // More than the sockets and the broker's memory hold together.
  for (let i = 0; i < 60; i++) {
    const answer = await producer.ask(producer.message(topic(name), `${i}`.padEnd(2 ** 20), { persistent: false }));
    expect(answer.command).toBe('Response');
  }
  stalled.socket.resume();
  expect((await stalled.messages(60)).map(({ text }) => Number(text))).toEqual([...Array(60).keys()]);
});

test('a client that keeps asking and never reads is cut off', async () => {
  const socket = rawSocket(broker.stompPort);
  socket.write(CONNECT);
  const pair = `BEGIN\ntransaction:t\nreceipt:${'r'.repeat(60_000)}\n\n\0ABORT\ntransaction:t\n\n\0`;
  while (!socket.destroyed) await new Promise((resolve) => socket.write(pair, resolve));
  await logged('it keeps sending and never reads the answers');
});

test('commands with a few bytes changed never fail the broker', async () => {
  const properties = encodeProperties(new Map([['n', long(1)]]));
  const mutations = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 4 });
  for (const changes of fc.sample(mutations, { seed: 1, numRuns: 150 })) {
    const client = await rawOpenWire(broker.port);
    const { connectionId, producerId } = client;
    const [consumerId, destination] = [producerId, queue('fuzzed')];
    const transactionId = { kind: 'local', value: 1, connectionId };
    const send = client.message(destination, 'x', { properties, persistent: false });
    const bytes = Buffer.concat(
      [
        { command: 'ProducerInfo', producerId, destination, windowSize: 1 },
        { command: 'ConsumerInfo', consumerId, destination, prefetch: 1, selector: 'n = 1' },
        { command: 'TransactionInfo', transactionId, op: 0 },
        { ...send, transactionId },
        { command: 'TransactionInfo', transactionId, op: 2 },
        { command: 'MessageAck', consumerId, ackType: 2, lastMessageId: send.message.id, messageCount: 1 },
        { command: 'MessagePull', consumerId, timeout: 1 },
        { command: 'RemoveInfo', objectId: { kind: 'consumer', id: consumerId } },
      ].map(encodeCommand),
    );
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    await client.socket.end(bytes).ended;
  }
});

test('a client that never finishes its handshake is dropped', async () => {
  const silent = [rawSocket(broker.port).resume(), rawSocket(broker.stompPort).resume()];
  await Promise.all(silent.map((socket) => socket.ended));
  await logged('did not finish its handshake in 10 s');
});
