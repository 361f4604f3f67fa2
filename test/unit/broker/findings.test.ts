// Mistakes, each beside the correct program that looks most like it.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { attachDebugger } from './attach-debugger.ts';
import { Rig } from './rig.ts';

const [IN, OUT, NEWS] = [queue('in'), queue('out'), topic('news')];

function debugged() {
  const rig = new Rig();
  onTestFinished(() => rig.dispose());
  const { debug } = attachDebugger(rig);
  /** A connection of the process with this number. */
  const connect = (process = 1, protocol = 'OpenWire') => {
    const connectionId = `ID:host-4000${process}-1767225600000-1:${++rig.counter}`;
    const login = { connectionId, clientId: connectionId, userName: null, faultTolerant: false };
    return rig.broker.connect(login, { protocol, address: 'test', congested: false, cut() {} });
  };
  const send = (client, to, text = 'x', fields = {}) => {
    const message = rig.message(to, text, { brokerInTime: rig.now, ...fields });
    const producerId = { connectionId: client.info.connectionId, sessionId: 1, value: 1 };
    rig.send(client, { ...message, id: { ...message.id, producerId } });
  };
  const findingsAfter = (seconds: number) => {
    rig.advance(seconds * 1000);
    return debug.state().findings;
  };
  const kindsAfter = (seconds: number) => findingsAfter(seconds).map(({ kind }) => kind);
  return { rig, connect, send, findingsAfter, kindsAfter, app: connect(), other: connect(2) };
}

test('a slow transacted listener is not told that it forgot to commit, nor blamed when it is killed', () => {
  const { rig, app, other, send, findingsAfter } = debugged();
  const listener = rig.consume(app, IN);
  send(other, IN);
  const first = app.begin('TX:1');
  expect(findingsAfter(55)).toEqual([]);
  expect(findingsAfter(10)).toMatchObject([{ change: expect.stringMatching(/^This may be a slow listener/) }]);
  listener.acknowledge(first);
  first.commit(() => {});
  send(other, IN);
  app.begin('TX:2');
  expect(findingsAfter(100)).toEqual([]);
  app.close('unknown', 'killed');
  expect(findingsAfter(10)).toEqual([]);
});

test.each([
  [25, []],
  [40, ['never-acknowledges']],
])('a STOMP worker that reports its progress and ends after %i s without an ACK gives %j', (seconds, kinds) => {
  const { rig, connect, other, send, kindsAfter } = debugged();
  const worker = connect(3, 'STOMP');
  rig.consume(worker, IN);
  for (const correlationId of ['a', 'b', 'c']) {
    send(other, IN, 'job', { correlationId });
    send(worker, OUT, 'started', { correlationId });
  }
  expect(kindsAfter(seconds)).toEqual([]);
  worker.close('unknown');
  expect(kindsAfter(5)).toEqual(kinds);
});

const property = (name: string, value: string) => ({ properties: { [name]: { type: 'string', value } } });
const stamped = (now: number) => `{"at":"${new Date(now).toISOString()}"}`;
test.each([
  ['a time in the body and an order id', true, (now) => [stamped(now), property('orderId', 'A-17')]],
  ['a time in a property', true, (now) => ['ship A-17', property('sentAt', String(now))]],
  ['a fresh correlation id', true, () => ['ship A-17', { correlationId: randomUUID() }]],
  ['nothing but a time', false, (now) => [stamped(now), property('instanceId', 'a')]],
  ['a heartbeat', false, (now) => ['heartbeat', property('sentAt', String(now))]],
  ['another order id', false, (now) => [stamped(now), property('orderId', randomUUID())]],
])('a send with %s, made before and after a rollback, is a duplicate: %s', (_what, isDuplicate, make) => {
  const { rig, app, other, send, kindsAfter } = debugged();
  const listener = rig.consume(app, IN);
  send(other, IN);
  const transaction = app.begin('TX:1');
  send(app, OUT, ...make(rig.now));
  listener.acknowledge(transaction);
  rig.broker.admin.rollBack('TX:1', 'the listener threw');
  rig.advance(1000);
  send(app, OUT, ...make(rig.now));
  expect(kindsAfter(1).includes('duplicate-send')).toBe(isDuplicate);
});

test.each([
  [3, ['topic-concurrency']],
  [2, []],
])('%i threads that open a connection for each poll of a topic give %j', (threads, kinds) => {
  const { rig, connect, other, send, kindsAfter } = debugged();
  const poll = () => {
    const client = connect();
    rig.consume(client, NEWS);
    return client;
  };
  const clients = Array.from({ length: threads }, poll);
  send(other, NEWS);
  for (const client of clients) {
    client.close('unknown');
    poll();
  }
  poll();
  expect(kindsAfter(2)).toEqual(kinds);
});

test.each([
  ['the same', ['topic-concurrency']],
  ['different', []],
])('subscribers with a connection each that send %s messages give %j', (what, kinds) => {
  const { rig, connect, other, send, kindsAfter } = debugged();
  const clients = [connect(), connect(), connect()];
  for (const client of clients) rig.consume(client, NEWS);
  send(other, NEWS);
  clients.forEach((client, n) => send(client, OUT, what === 'different' ? `step ${n}` : 'mail'));
  expect(kindsAfter(2)).toEqual(kinds);
});

test.each([
  ['gave up', ['late-reply']],
  ['collects it later', []],
])('a reply in a named queue, whose requester %s, gives %j', (how, kinds) => {
  const { rig, app, other, send, kindsAfter } = debugged();
  if (how === 'gave up') rig.consume(app, OUT);
  send(app, IN, 'request', { replyTo: OUT, correlationId: 'r1' });
  rig.advance(1000);
  app.close('unknown');
  send(other, OUT, 'reply', { correlationId: 'r1' });
  expect(kindsAfter(7)).toEqual(kinds);
});

test('a misspelled virtual topic is compared with the topic of a consumer queue', () => {
  const { rig, app, other, send, findingsAfter } = debugged();
  rig.consume(app, queue('Consumer.a.VirtualTopic.Orders'));
  send(other, topic('VirtualTopic.Order'));
  const change = expect.stringContaining('"VirtualTopic.Orders" or "VirtualTopic.Order"');
  expect(findingsAfter(2)).toMatchObject([{ kind: 'near-miss-name', change }]);
});

test.each([
  [1, ['unheard-topic']],
  [10, []],
])('a subscriber that just missed a publication and gets %i more gives %j', (more, kinds) => {
  const { rig, app, other, send, kindsAfter } = debugged();
  send(other, NEWS);
  rig.advance(300);
  rig.consume(app, NEWS);
  for (let n = 0; n < more; n++) {
    send(other, NEWS);
    expect(kindsAfter(1.5)).toEqual([]);
  }
  expect(kindsAfter(10)).toEqual(kinds);
});
