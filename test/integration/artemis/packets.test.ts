import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { decodeBody } from '../../../src/jms/body.ts';
import { string } from '../../../src/jms/values.ts';
import { CORE_MAGIC } from '../../../src/wire/artemis/packets.ts';
import { startBroker } from '../../support/broker.ts';
import { rawSocket } from '../broker/raw-openwire.ts';
import { rawStomp } from '../broker/raw-stomp.ts';
import { coreMessage, createSession, packet, rawCore, SESSION } from './raw-core.ts';

let broker;
beforeAll(async () => (broker = await startBroker()));
afterAll(() => broker.stop());
afterEach(async () => {
  // Whatever happened cost only that connection.
  const bystander = await rawCore(broker.port);
  expect(await bystander.send(coreMessage(randomUUID(), 'still here'))).toMatchObject({ packet: 'Ok' });
  expect(broker.output).not.toContain('The broker failed');
});

const logged = (text) => expect.poll(() => broker.output).toContain(text);
const waiting = async (name) => (await rawStomp(broker.stompPort)).browse(`/queue/${name}`);
const firstIn = async (name) => {
  const client = await rawStomp(broker.stompPort);
  client.write('SUBSCRIBE', { id: 1, destination: `/queue/${name}`, browser: true });
  return client.message();
};
const frame = (size, ...bytes) => Buffer.from([size >> 24, size >> 16, size >> 8, size, ...bytes]);
const SESSION_BYTES = [0, 0, 0, 0, 0, 0, 0, SESSION];
const TRANSACTED = { autoCommitSends: false, autoCommitAcks: false };
const tooLong = { JMSType: string('x'.repeat(70_000)) };

const QUEUE_DEFAULTS = {
  wantsReply: true,
  autoCreated: false,
  routingType: 1,
  maxConsumers: -1,
  purgeOnNoConsumers: false,
};

test('a peer that says nothing is greeted in OpenWire, and the log explains if it then speaks Core', async () => {
  const socket = rawSocket(broker.port);
  const [greeting] = await once(socket, 'data');
  expect(greeting.toString('latin1', 5, 13)).toBe('ActiveMQ');
  socket.write(CORE_MAGIC);
  await expect.poll(() => broker.output).toContain("it is Artemis's client, but was silent for so long");
});

test('so is one that ends its output at once', async () => {
  const [greeting] = await once(rawSocket(broker.port).end(), 'data');
  expect(greeting.toString('latin1', 5, 13)).toBe('ActiveMQ');
});

test('the first bytes may arrive one by one', async () => {
  const socket = rawSocket(broker.port).setNoDelay();
  for (const byte of Buffer.concat([CORE_MAGIC, packet(0, 'Ping', { timeToLiveMs: 60_000 })]))
    await new Promise((written) => socket.write(Buffer.of(byte), () => setTimeout(written, 2)));
  expect((await once(socket, 'data'))[0]).toEqual(packet(0, 'Ping', { timeToLiveMs: 60_000 }));
});

test.each([
  [frame(101 * 2 ** 20), 'announces 105906176 bytes; the limit is 100 MiB'],
  [frame(10, 71, ...SESSION_BYTES, 0), 'The data ends early'],
  [packet(0, 'SubscribeTopology', { isCluster: false, version: 130 }), 'it needs a client from 2.18 on'],
  [packet(0, 'SubscribeTopology', { isCluster: true, version: 136 }), 'does not support clusters'],
  [frame(9, 125, 0, 0, 0, 0, 0, 0, 0, 2), 'a packet of type 125 on channel 2'],
])('bad bytes %# close the connection, and the cause is logged', async (bytes, cause) => {
  const socket = rawSocket(broker.port).resume();
  socket.write(Buffer.concat([CORE_MAGIC, bytes]));
  await socket.ended;
  await logged(cause);
});

test('an unknown packet is refused by its type, on a connection that lives on', async () => {
  const client = await rawCore(broker.port);
  client.socket.write(frame(9, 99, ...SESSION_BYTES));
  expect(await client.next()).toMatchObject({ code: 1, text: expect.stringContaining('packet of type 99') });
  expect(await client.send(coreMessage('after', 'x'))).toEqual({ packet: 'Ok', correlationId: -2 });
});

test('a damaged conversation never harms the broker', async () => {
  // This fills the log, which then leaves out lines that the other tests wait for.
  const target = await startBroker();
  onTestFinished(() => target.stop());
  const xid = { formatId: 1, globalId: 'aa', branchQualifier: 'bb' };
  const queue = { address: 'fuzz', name: 'fuzz', filter: null, durable: true, temporary: false, wantsReply: true };
  const end = { wantsReply: true, correlationId: -2, producerId: 1 };
  const message = coreMessage(
    'fuzz',
    'hi',
    { JMSReplyTo: string('queue://r'), a: string('b') },
    { userId: null, timestamp: 1 },
  );
  const steps = Object.entries({
    AddUniqueMetaData: { key: 'jms-client-id', value: 'fuzzer', wantsReply: true },
    CreateQueue: { ...queue, autoCreated: true, routingType: 1, maxConsumers: -1, purgeOnNoConsumers: false },
    CreateSharedQueue: { ...queue, address: 'topic', name: 'c.s', filter: 'a = 1', routingType: 0 },
    CreateProducer: { producerId: 1, address: 'fuzz' },
    XaStart: { xid },
    Send: { message, ...end },
    SendLarge: { message },
    SendContinuation: { chunk: message.body, bodySize: 9, ...end },
    CreateConsumer: { consumerId: 0, name: 'fuzz', filter: 'AMQPriority = 4', browseOnly: false, wantsReply: true },
    FlowCredit: { consumerId: 0, credits: 500 },
    Start: {},
    ForceDelivery: { consumerId: 0, sequence: 0 },
    Acknowledge: { consumerId: 0, messageId: 1, wantsReply: false },
    Expired: { consumerId: 0, messageId: 2 },
    XaEnd: { xid, failed: false },
    XaCommit: { xid, onePhase: true },
    Rollback: { lastAsDelivered: true },
    Commit: {},
    DeleteQueue: { name: 'c.s' },
    Close: {},
  }).map(([name, fields]) => packet(SESSION, name, fields));
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const session = fc.record({
    xa: fc.boolean(),
    autoCommitSends: fc.boolean(),
    autoCommitAcks: fc.boolean(),
    preAcknowledge: fc.boolean(),
  });
  const order = fc.oneof(fc.subarray(steps, { minLength: 15 }), fc.shuffledSubarray(steps, { minLength: 10 }));
  await fc.assert(
    fc.asyncProperty(session, order, damage, async (settings, packets, changes) => {
      const bytes = Buffer.concat(packets);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      await rawSocket(target.port)
        .resume()
        .end(Buffer.concat([CORE_MAGIC, createSession(settings), bytes])).ended;
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(await (await rawCore(target.port)).send(coreMessage('after', 'x'))).toMatchObject({ packet: 'Ok' });
  expect(target.output).not.toContain('The broker failed');
});

test('a large message beyond the limit is refused after its last chunk, and the connection lives on', async () => {
  const [client, name] = [await rawCore(broker.port), randomUUID()];
  const chunk = Buffer.alloc(2 ** 20);
  client.write('SendLarge', { message: coreMessage(name, '') });
  for (let count = 0; count < 100; count++)
    client.write('SendContinuation', { chunk, wantsReply: false, correlationId: -1 });
  const answer = await client.ask('SendContinuation', {
    chunk,
    bodySize: 101 * 2 ** 20,
    wantsReply: true,
    correlationId: -5,
  });
  expect(answer).toMatchObject({
    packet: 'Exception',
    correlationId: -5,
    text: expect.stringContaining('limit of 100 MiB'),
  });
  await client.send(coreMessage(name, 'small'));
  expect(await waiting(name)).toEqual(['small']);
});

test('so is a compressed one that would inflate beyond it', async () => {
  const client = await rawCore(broker.port);
  const stating = (value) => ({
    _AMQ_LARGE_COMPRESSED: { type: 'boolean', value: true },
    _AMQ_LARGE_SIZE: { type: 'long', value },
  });
  const limit = 100n * 2n ** 20n;
  expect(await client.send(coreMessage('inflated', '', stating(limit)))).toMatchObject({ packet: 'Ok' });
  expect((await client.send(coreMessage('inflated', '', stating(limit + 1n)))).text).toContain('limit of 100 MiB');
});

test('a message without a routing type reaches the queue at its address, whatever that is named', async () => {
  const client = await rawCore(broker.port);
  const queue = { address: 'untyped', name: 'untyped-1', filter: null, durable: true, temporary: false };
  await client.ask('CreateQueue', { ...QUEUE_DEFAULTS, ...queue });
  await client.send(coreMessage('untyped', 'm0', {}, { properties: null }));
  expect(await client.ask('QueueQuery', { name: 'untyped-1' })).toMatchObject({ messages: 1 });
});

test('a second consumer of a temporary multicast queue is refused, since it would get copies', async () => {
  const client = await rawCore(broker.port);
  const queue = { address: 'news', name: 'news-1', filter: null, durable: false, temporary: true, routingType: 0 };
  await client.ask('CreateQueue', { ...QUEUE_DEFAULTS, ...queue });
  await client.consume('news-1');
  const second = { consumerId: 1, name: 'news-1', filter: null, browseOnly: false, wantsReply: true };
  expect((await client.ask('CreateConsumer', second)).text).toContain('does not support a second consumer');
});

test('a one-way send that is refused fails the commit of its transaction', async () => {
  const [client, name] = [await rawCore(broker.port, TRANSACTED), randomUUID()];
  client.sendOneWay(coreMessage(name, 'good'));
  client.sendOneWay(coreMessage(name, 'bad', tooLong));
  const answer = await client.ask('Commit', { correlationId: -3 });
  expect(answer).toMatchObject({ code: 111, correlationId: -3, text: expect.stringContaining('may take 65535') });
  client.sendOneWay(coreMessage(name, 'next'));
  expect(await client.ask('Commit', { correlationId: -4 })).toEqual({ packet: 'Ok', correlationId: -4 });
  expect(await waiting(name)).toEqual(['next']);
});

test('outside a transaction it ends the connection, which is all that reaches the application', async () => {
  const client = await rawCore(broker.port);
  client.sendOneWay(coreMessage('q', 'bad', tooLong));
  await client.socket.ended;
  await logged('a message was refused, and the client was not waiting to hear that');
});

test('a send is confirmed only after its answer, and a one-way Commit is not answered', async () => {
  const client = await rawCore(broker.port, { confirmationWindow: 0 });
  expect(await client.send(coreMessage(randomUUID(), 'x'))).toMatchObject({ packet: 'Ok' });
  expect(await client.next()).toEqual({ packet: 'PacketsConfirmed', index: 0 });
  expect(await client.ask('Commit', {})).toEqual({ packet: 'PacketsConfirmed', index: 1 });
});

test('a client that is back before its old socket has closed takes over its client id', async () => {
  const clientId = { key: 'jms-client-id', value: randomUUID(), wantsReply: true };
  const old = await rawCore(broker.port, { name: 'old session' });
  await old.ask('AddUniqueMetaData', clientId);
  const back = await rawCore(broker.port);
  expect(await back.ask('AddUniqueMetaData', clientId)).toMatchObject({ code: 114 });
  back.socket.write(packet(1, 'Reattach', { name: 'old session', lastConfirmed: -1 }));
  expect(await back.next()).toMatchObject({ reattached: false });
  expect(await back.ask('AddMetaData', clientId)).toMatchObject({ packet: 'Ok' });
  await old.socket.ended;
});

test('messages that went through the spill file are byte for byte the same', async () => {
  const [client, name] = [await rawCore(broker.port), randomUUID()];
  // Together they are twice the broker's memory for messages.
  const sent = Array.from({ length: 48 }, (_, n) =>
    coreMessage(name, `${n}队`.padEnd(2 ** 19, '\ud800'), { JMSType: string('t') }, { durable: false }),
  );
  for (const message of sent) await client.send(message);
  await client.consume(name);
  for (const { body, ...rest } of sent) {
    const { body: gotBody, ...got } = (await client.next()).message;
    expect({ ...got, messageId: 0, sameBody: gotBody.equals(body) }).toEqual({ ...rest, sameBody: true });
  }
});

test('after a restart a message is byte for byte the same, and a reply still finds its STOMP request', async () => {
  const [kept, requests, replies] = [randomUUID(), randomUUID(), randomUUID()];
  const sent = coreMessage(kept, 'a\0队', { JMSCorrelationID: { type: 'bytes', value: Buffer.of(0xff) } });
  await (await rawStomp(broker.stompPort)).send(`/queue/${requests}`, ['request']);
  const { headers } = await firstIn(requests);
  const service = await rawCore(broker.port);
  await service.consume(requests);
  const { message: request } = await service.next();
  expect(decodeBody({ bodyType: 'text', content: request.body, bodyFormat: 'core' })).toEqual({
    type: 'text',
    text: 'request',
  });
  await service.ask('Acknowledge', { consumerId: 0, messageId: request.messageId, wantsReply: true });
  await service.send(sent);

  await broker.restart();
  const client = await rawCore(broker.port);
  await client.send(coreMessage(replies, 'reply 队', { JMSCorrelationID: string(request.userId) }));
  const reply = await firstIn(replies);
  expect([reply.text, reply.headers['correlation-id']]).toEqual(['reply 队', headers['message-id']]);
  await client.consume(kept);
  expect({ ...(await client.next()).message, messageId: 0 }).toEqual(sent);
});

test('beyond loopback, each session needs the login', async () => {
  const guarded = await startBroker({ args: ['--host', '0.0.0.0'], env: { JMS_USER: 'app', JMS_PASSWORD: 'secret' } });
  onTestFinished(() => guarded.stop());
  const refused = await rawCore(guarded.port, { userName: 'app', password: 'wrong' });
  expect(refused.login).toMatchObject({ packet: 'Exception', code: 105 });
  refused.sendOneWay(coreMessage('q', 'without a session'));
  refused.socket.write(frame(2 ** 21));
  await refused.socket.ended;

  const client = await rawCore(guarded.port, { userName: 'app', password: 'secret' });
  client.socket.write(createSession({ sessionChannel: 11, userName: 'app', password: 'wrong' }));
  expect(await client.next()).toMatchObject({ packet: 'Exception' });
  expect(await client.ask('QueueQuery', { name: 'q' })).toMatchObject({ exists: false });
});
