// stomp.py makes each mistake, and gets advice in STOMP's own words.
import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { brokerHere } from './support.ts';

const like = (text: string) => expect.stringContaining(text);
const destination = '/queue/q';

async function start() {
  const broker = await brokerHere();
  return { broker, client: await broker.stomp('script') };
}

test('selectors with the names of STOMP headers are found, and stay when the program is killed', async () => {
  const { broker, client } = await start();
  const selectors = ["correlation-id = 'a'", "type = 'a'", "file-name = 'a'", "JMSType = 'a' AND size-1 = 1"];
  for (const [id, selector] of selectors.entries()) {
    const destination = `/queue/q.${id}`;
    await client.frame('SUBSCRIBE', { destination, id, selector });
    await client.frame('SEND', { destination, 'correlation-id': 'a', type: 'a', 'file-name': 'a', size: 2 });
  }
  const found = [
    { happened: like("The selector correlation-id = 'a' of script"), change: like('Write JMSCorrelationID') },
    { change: like('Write JMSType') },
    { happened: like('a hyphen is a minus'), change: like('file_name') },
  ];
  expect(await broker.findings()).toMatchObject(found);
  await client.kill();
  await expect.poll(() => broker.counts('q.0')).toMatchObject({ consumers: 0 });
  expect(await broker.findings()).toMatchObject(found);
});

test('a finding about a live consumer outlives its process, until a message is dequeued', async () => {
  const { broker, client } = await start();
  await client.frame('SUBSCRIBE', { destination, id: 1, selector: "region = 'us'" });
  await client.frame('SEND', { destination, region: 'eu' });
  await broker.pass(11);
  expect(await broker.kinds()).toEqual(['selector-matches-nothing']);
  await client.kill();
  await expect.poll(broker.findings).toMatchObject([{ happened: like('That consumer has since closed') }]);
  await (await broker.stomp('fixed')).frame('SUBSCRIBE', { destination, id: 1 });
  await expect.poll(broker.findings).toEqual([]);
});

test.each([
  [{ 'activemq.prefetchSize': 1 }, 5, [{ kind: 'auto-ack-drains', change: like('ack:client-individual') }]],
  [{ 'activemq.prefetchSize': 1, ack: 'client-individual' }, 0, []],
  [{}, 5, []],
])('subscribing with %j takes %i of 5 messages', async (headers, dequeued, found) => {
  const { broker, client } = await start();
  for (let left = 5; left > 0; left--) await client.frame('SEND', { destination });
  await client.frame('SUBSCRIBE', { destination, id: 1, ...headers });
  await client.receive();
  await expect.poll(() => broker.counts('q')).toMatchObject({ dequeued });
  expect(await broker.findings()).toMatchObject(found);
});

test('an expires header in the wrong unit is found in place of its dead letter', async () => {
  const { broker, client } = await start();
  const times = { right: Date.now() + 60_000, duration: 60_000, seconds: Math.round(Date.now() / 1000) + 60 };
  for (const [name, expires] of Object.entries(times)) {
    await client.frame('SUBSCRIBE', { destination: `/queue/${name}`, id: name });
    await client.frame('SEND', { destination: `/queue/${name}`, expires, persistent: 'true' });
  }
  await expect.poll(() => broker.counts('ActiveMQ.DLQ')).toMatchObject({ pending: 2 });
  expect(await broker.findings()).toMatchObject([
    { kind: 'expiration-unit', happened: like('looks like a duration'), change: like('The expires header') },
    { kind: 'expiration-unit', happened: like('looks like a time in seconds') },
  ]);
});

test('a message without persistent:true is lost to a NACK and to a restart', async () => {
  const { broker, client } = await start();
  await client.frame('SEND', { destination: '/queue/waits' });
  await client.frame('SEND', { destination });
  await client.frame('SUBSCRIBE', { destination, id: 1, ack: 'client' });
  await client.frame('NACK', { id: (await client.receive()).ack });
  const onlyStomp = expect.stringMatching(/^(?!.*Java).*persistent:true/);
  expect(await broker.findings()).toMatchObject([{ happened: like('its consumer sent NACK'), change: onlyStomp }]);
  await broker.restart();
  expect(await broker.findings()).toMatchObject([{ kind: 'lost-in-restart', change: onlyStomp }]);
});

test.each([
  ['DISCONNECT', [{ change: like('Send COMMIT before DISCONNECT') }]],
  ['ABORT', []],
])('a transaction that ends with %s', async (end, found) => {
  const { broker, client } = await start();
  await client.frame('BEGIN', { transaction: 't' });
  await client.frame('SEND', { destination, transaction: 't' });
  if (end === 'ABORT') await client.frame(end, { transaction: 't' });
  await client.frame('DISCONNECT');
  await broker.pass(15);
  expect(await broker.findings()).toMatchObject(found);
});

test.each([
  [false, [{ kind: 'redelivery-loop', change: like('Send ACK for each message') }]],
  [true, []],
])('taking one message for each subscription, with ACK: %s', async (acknowledges, found) => {
  const { broker, client } = await start();
  for (let left = 6; left > 0; left--) await client.frame('SEND', { destination });
  for (let id = 0; id < 4; id++) {
    await client.frame('SUBSCRIBE', { destination, id, ack: 'client-individual' });
    let first = await client.receive();
    while (first.subscription !== `${id}`) first = await client.receive();
    if (acknowledges) await client.frame('ACK', { id: first.ack });
    await client.frame('UNSUBSCRIBE', { id });
  }
  expect(await broker.findings()).toMatchObject(found);
});

test('a reply to a shared queue is found if its requester has given up', async () => {
  const { broker, client } = await start();
  for (const id of ['prompt', 'late']) {
    await client.frame('SUBSCRIBE', { destination, id, selector: `JMSCorrelationID = '${id}'` });
    if (id === 'late') await client.frame('UNSUBSCRIBE', { id });
    await client.frame('SEND', { destination, 'correlation-id': id });
    if (id === 'prompt') await client.receive().then(() => client.frame('UNSUBSCRIBE', { id }));
    await broker.pass(6);
    expect(await broker.kinds()).toEqual(id === 'late' ? ['late-reply'] : []);
  }
});

test('every refused SEND is in the timeline', async () => {
  const { broker, client } = await start();
  const frames = [
    { destination, expires: 'soon' },
    { destination, transaction: 'none' },
    { destination: '/queue/>' },
    {},
  ];
  const errors = [];
  for (const headers of frames) errors.push((await client.frame('SEND', headers as Record<string, string>)).error);
  const { events } = await broker.debugging.timeline({ filter: { kinds: ['dropped'] }, limit: 9 });
  expect(events.map(({ text }) => text)).toEqual(errors.map((error) => like(`refused: ${error.slice(0, -1)}`)));
  expect(events.map((event) => event.destination)).toEqual([queue('q'), queue('q'), queue('>'), null]);
});

test.each([
  ['is killed with its responder', false, []],
  ['disconnects', true, ['late-reply']],
])('a requester that %s', async (_, disconnects, kinds) => {
  const { broker, client } = await start();
  await client.frame('SUBSCRIBE', { destination, id: 1 });
  await client.frame('SUBSCRIBE', { destination: '/temp-queue/replies', id: 2 });
  await client.frame('SEND', { destination, 'reply-to': '/temp-queue/replies' });
  await client.receive();
  await (disconnects ? client.frame('DISCONNECT') : client.kill());
  await expect.poll(() => broker.counts('q')).toMatchObject({ consumers: 0 });
  expect(await broker.kinds()).toEqual(kinds);
});
