import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import path from 'node:path';
import { Client, Versions } from '@stomp/stompjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { startPython } from '../../support/python.ts';
import { startReferenceActiveMq } from '../../support/servers.ts';
import { rawStomp } from './raw-stomp.ts';

/** stompjs speaks WebSocket, so this dresses a TCP socket as one. */
function connectStompJs(port, version) {
  const webSocketFactory = () => {
    const socket = connect(port, '127.0.0.1');
    const web = { url: '', readyState: 0, send: (data) => socket.write(Buffer.from(data)), close: () => socket.end() };
    socket.on('connect', () => ((web.readyState = 1), web.onopen()));
    socket.on('data', (chunk) => web.onmessage({ data: new Uint8Array(chunk).buffer }));
    socket.on('error', () => {}).on('close', () => ((web.readyState = 3), web.onclose({})));
    return web;
  };
  return new Promise((resolve, reject) => {
    const settings = { webSocketFactory, stompVersions: new Versions([version]), reconnectDelay: 0 };
    const stompjs = new Client({ ...settings, onConnect: () => resolve(stompjs), onStompError: reject });
    stompjs.activate();
  });
}

const texts = (frames) => frames.map((frame) => frame.text);

// Every expectation here holds on ActiveMQ too, which is what makes it the right one.
describe.each([
  ['the embedded broker', startBroker],
  ['ActiveMQ', startReferenceActiveMq],
])('STOMP on %s', (_, start) => {
  let server;
  beforeAll(async () => (server = await start()));
  afterAll(() => server.stop());
  const client = (headers) => rawStomp(Number(new URL(server.stompUrl).port), headers);
  const fresh = (kind = 'queue') => `/${kind}/${randomUUID()}`;

  test('a stray NUL between frames is passed over', async () => {
    const [stomp, destination] = [await client(), fresh()];
    stomp.socket.write('\0');
    await stomp.send(destination, ['after']);
    expect(await stomp.browse(destination)).toEqual(['after']);
  });

  test.each(['topic://', 'queue://', '/Topic/', 'topic/'])('%s is part of a queue name', async (prefix) => {
    const [stomp, name] = [await client(), randomUUID()];
    await stomp.send(prefix + name, ['literal']);
    expect(await stomp.browse(`/queue/${prefix}${name}`)).toEqual(['literal']);
    expect(await stomp.browse(`/queue/${name}`)).toEqual([]);
  });

  test.each(['activemq.subcriptionName', 'durable-subscription-name'])('%s is not durable', async (header) => {
    const [stomp, destination] = [await client({ 'client-id': randomUUID() }), fresh('topic')];
    const subscribe = () => stomp.do('SUBSCRIBE', { id: 's', destination, [header]: 'audit' });
    await subscribe();
    await stomp.do('UNSUBSCRIBE', { id: 's' });
    await stomp.send(destination, ['missed']);
    await subscribe();
    await stomp.send(destination, ['seen']);
    expect((await stomp.message()).text).toBe('seen');
  });

  test('refuses an UNSUBSCRIBE without an id', async () => {
    const [stomp, destination] = [await client({ 'client-id': randomUUID() }), fresh('topic')];
    const durable = { 'activemq.subscriptionName': 'audit' };
    await stomp.do('SUBSCRIBE', { id: 's', destination, ...durable });
    await stomp.do('UNSUBSCRIBE', { id: 's' });
    expect((await stomp.ask('UNSUBSCRIBE', durable)).headers.message).toContain('without a subscription id');
  });

  test('agrees on the highest version and mirrors heart-beats', async () => {
    const { greeting } = await client({ 'accept-version': '1.0,1.2,1.1', 'heart-beat': '60000,70000' });
    expect(greeting.headers).toMatchObject({ version: '1.2', 'heart-beat': '70000,60000' });
    expect((await client({ version: '1.0' })).greeting.headers.version).toBe('1.0');
    const refused = await client({ 'accept-version': '2.0' });
    expect(refused.greeting.headers.message).toContain('Invalid Protocol version');
    await refused.closed;
  });

  test('sends heart-beats while idle', async () => {
    const idle = await client({ 'heart-beat': '0,100' });
    const before = idle.bytesRead;
    await expect.poll(() => idle.bytesRead - before).toBeGreaterThanOrEqual(3);
  });

  test('refuses a client id that is in use', async () => {
    const id = randomUUID();
    await client({ 'client-id': id });
    const second = await client({ 'client-id': id });
    expect(second.greeting.headers.message).toContain('already connected');
    await second.closed;
  });

  test('maps headers, escapes and body types', async () => {
    const [stomp, destination] = [await client(), fresh()];
    const expires = Date.now() + 600_000;
    const fields = {
      'correlation-id': 'c:1',
      type: 't',
      priority: 12,
      expires,
      'reply-to': '/topic/r',
      odd: 'a\\b\nc\r',
    };
    await stomp.send(destination, ['café'], fields);
    await stomp.do('SEND', { destination, 'content-length': 3, 'reply-to': 'bare' }, Buffer.of(0, 255, 0));
    await stomp.do('SUBSCRIBE', { id: 's', destination });
    const messages = await stomp.messages(2);
    const [text, bytes] = [messages.find((m) => m.headers.persistent), messages.find((m) => !m.headers.persistent)];
    expect(text.text).toBe('café');
    expect(text.headers).toMatchObject({
      ...fields,
      priority: '9',
      expires: `${expires}`,
      destination,
      subscription: 's',
    });
    expect(text.headers).not.toHaveProperty('content-length');
    expect([...bytes.body]).toEqual([0, 255, 0]);
    expect(bytes.headers).toMatchObject({ 'content-length': '3', priority: '4', expires: '0', 'reply-to': 'bare' });
  });

  test.each(['1.0', '1.1', '1.2'])(
    'client acknowledgement is cumulative in %s, and the rest comes back',
    async (version) => {
      const [stomp, observer, destination] = [await client({ version }), await client(), fresh()];
      await stomp.send(destination, ['a', 'b', 'c']);
      await stomp.do('SUBSCRIBE', { id: 's', destination, ack: 'client' });
      const { headers } = (await stomp.messages(3))[1];
      await stomp.do(
        'ACK',
        version === '1.2' ? { id: headers.ack } : { 'message-id': headers['message-id'], subscription: 's' },
      );
      await stomp.do('UNSUBSCRIBE', { id: 's' });
      await observer.do('SUBSCRIBE', { id: 's', destination });
      expect(await observer.message()).toMatchObject({ text: 'c', headers: { redelivered: 'true' } });
    },
  );

  test.each(['1.0', '1.1', '1.2'])('an ACK in %s finds its own among several subscriptions', async (version) => {
    const [stomp, observer, destinations] = [await client({ version }), await client(), [fresh(), fresh(), fresh()]];
    for (const [id, destination] of destinations.entries()) {
      await stomp.send(destination, ['a']);
      await stomp.do('SUBSCRIBE', { id, destination, ack: 'client' });
    }
    const { headers } = await stomp.message('1');
    const subscription = version === '1.1' && { subscription: 1 };
    await stomp.do(
      'ACK',
      version === '1.2' ? { id: headers.ack } : { 'message-id': headers['message-id'], ...subscription },
    );
    for (const id of destinations.keys()) await stomp.do('UNSUBSCRIBE', { id });
    expect(await Promise.all(destinations.map((each) => observer.browse(each)))).toEqual([['a'], [], ['a']]);
  });

  test('individual acknowledgement takes one, NACK dead-letters one, and prefetch holds the rest', async () => {
    const [stomp, destination, mark] = [await client(), fresh(), randomUUID()];
    await stomp.send(destination, ['a', 'b', 'c', 'd'], { mark });
    await stomp.do('SUBSCRIBE', { id: 's', destination, ack: 'client-individual', 'activemq.prefetchSize': 2 });
    const [a, b] = await stomp.messages(2);
    await stomp.do('ACK', { id: b.headers.ack });
    await stomp.do('NACK', { id: a.headers.ack });
    expect(texts(await stomp.messages(2))).toEqual(['c', 'd']);
    expect((await stomp.ask('ACK', { id: b.headers.ack })).headers.message).toContain('Unexpected ACK');
    expect(await stomp.browse(destination)).toEqual(['c', 'd']);
    expect(await stomp.browse('/queue/ActiveMQ.DLQ', { selector: `mark = '${mark}'` })).toEqual(['a']);
  });

  test('a transaction hides its sends, and an aborted ACK can be made again', async () => {
    const [stomp, from, to] = [await client(), fresh(), fresh()];
    await stomp.send(from, ['job']);
    await stomp.do('SUBSCRIBE', { id: 's', destination: from, ack: 'client-individual' });
    const id = (await stomp.message()).headers.ack;
    for (const end of ['ABORT', 'COMMIT']) {
      await stomp.do('BEGIN', { transaction: 't' });
      await stomp.do('ACK', { id, transaction: 't' });
      await stomp.send(to, [end], { transaction: 't' });
      expect([await stomp.browse(from), await stomp.browse(to)]).toEqual([[], []]);
      await stomp.do(end, { transaction: 't' });
    }
    expect([await stomp.browse(from), await stomp.browse(to)]).toEqual([[], ['COMMIT']]);
  });

  test('survives a bad selector, transaction or subscription', async () => {
    const [stomp, destination] = [await client(), fresh()];
    expect((await stomp.ask('SUBSCRIBE', { id: 's', destination, selector: 'n =' })).command).toBe('ERROR');
    expect((await stomp.ask('COMMIT', { transaction: 'x' })).headers.message).toBe('Invalid transaction id: x');
    expect((await stomp.ask('UNSUBSCRIBE', { id: 'none' })).headers.message).toBe('No subscription matched.');
    expect((await stomp.ask('SEND', { destination: '/remote-temp-queue/ID:gone:1' })).command).toBe('ERROR');
    await stomp.send(destination, ['low'], { n: 9 });
    await stomp.send(destination, ['high'], { n: 10 });
    expect(await stomp.browse(destination, { selector: 'n > 9' })).toEqual(['high']);
  });

  test('a durable subscription collects while offline, until it is removed', async () => {
    const [id, destination, publisher] = [randomUUID(), fresh('topic'), await client()];
    const subscription = { id: 's', destination, 'activemq.subscriptionName': 'd' };
    const first = await client({ 'client-id': id });
    await first.do('SUBSCRIBE', subscription);
    await first.do('DISCONNECT');
    await publisher.send(destination, ['while away']);
    const second = await client({ 'client-id': id });
    await second.do('SUBSCRIBE', subscription);
    expect((await second.message()).text).toBe('while away');
    expect((await second.ask('UNSUBSCRIBE', subscription)).command).toBe('ERROR');
    await second.do('UNSUBSCRIBE', { id: 's' });
    await second.do('UNSUBSCRIBE', subscription);
    expect((await second.ask('UNSUBSCRIBE', subscription)).command).toBe('ERROR');
  });

  test('request and reply over a temporary queue', async () => {
    const [asker, service, destination] = [await client(), await client(), fresh()];
    await asker.do('SUBSCRIBE', { id: 'replies', destination: '/temp-queue/mine' });
    await asker.send(destination, ['ping'], { 'reply-to': '/temp-queue/mine' });
    await service.do('SUBSCRIBE', { id: 's', destination });
    const replyTo = (await service.message()).headers['reply-to'];
    expect(replyTo).toMatch(/^\/remote-temp-queue\/ID:/);
    await service.send(replyTo, ['pong']);
    expect(await asker.message()).toMatchObject({ text: 'pong', headers: { destination: '/temp-queue/mine' } });
  });

  test('composite sends, wildcards and a scheduled delay', async () => {
    const [stomp, base] = [await client(), randomUUID()];
    await stomp.do('SUBSCRIBE', { id: 's', destination: `/topic/${base}.*` });
    await stomp.send(`/queue/${base},/topic/${base}.a`, ['both'], { AMQ_SCHEDULED_DELAY: 50 });
    expect((await stomp.message()).headers).toMatchObject({
      destination: `/topic/${base}.a`,
      scheduledJobId: expect.any(String),
    });
    await expect.poll(() => stomp.browse(`/queue/${base}`)).toEqual(['both']);
  });

  test.each(['1.0', '1.1', '1.2'])('stompjs works in %s', async (version) => {
    const stompjs = await connectStompJs(Number(new URL(server.stompUrl).port), version);
    const destination = fresh();
    const transaction = stompjs.begin();
    const headers = { transaction: transaction.id, persistent: 'true', note: 'café' };
    stompjs.publish({ destination, headers, binaryBody: Uint8Array.of(0, 1, 255) });
    stompjs.publish({ destination, headers, body: 'left', skipContentLengthHeader: true });
    transaction.commit();
    const first = await new Promise((resolve) => stompjs.subscribe(destination, resolve, { ack: 'client-individual' }));
    expect([[...first.binaryBody], first.headers.note]).toEqual([[0, 1, 255], 'café']);
    first.ack();
    await stompjs.deactivate();
    const stomp = await client();
    await expect.poll(() => stomp.browse(destination)).toEqual(['left']);
  });

  test('stomp.py works in every version', async () => {
    const name = randomUUID();
    const program = await startPython(path.join(import.meta.dirname, 'stomp_client.py'), [
      new URL(server.stompUrl).port,
      name,
    ]);
    const versions = ['1.0', '1.1', '1.2'];
    expect((await program.finish()).map((line) => JSON.parse(line))).toEqual(
      versions.map((version) => ({ version, body: 'café 队列', note: 'a:b' })),
    );
    const stomp = await client();
    for (const version of versions)
      await expect.poll(() => stomp.browse(`/queue/${name}-${version}`)).toEqual(['skipped']);
  });
});
