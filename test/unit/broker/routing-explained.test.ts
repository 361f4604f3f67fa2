// The debugger explains what a configuration did with a message, and its findings stay true under one.
import { expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { long, string } from '../../../src/jms/values.ts';
import { outline } from '../../support/flows.ts';
import { attachDebugger } from './attach-debugger.ts';
import { composite, configured, entries, interceptors, redelivery, SCHEDULER } from './configured.ts';

const A = queue('a');

function debugged(elements: string, attributes = '') {
  const [rig, client] = configured(elements, attributes);
  const { debug } = attachDebugger(rig);
  return {
    rig,
    client,
    send(to, fields = {}, transaction?) {
      const message = rig.message(to, 'x', fields);
      rig.send(client, message, transaction);
      return formatMessageId(message.id);
    },
    reject({ consumer, received }) {
      consumer.reject([received.at(-1).key], 'no', () => {});
      rig.settle();
    },
    steps: (id: string) =>
      debug
        .messageHistory(id)
        .steps.map(({ text }) => text)
        .join('\n'),
    now: (id: string) => debug.messageHistory(id).now,
    flow: (text: string) => debug.flows.find({ text }).flow,
    findings: () => (rig.advance(20_000), debug.state().findings),
  };
}

const strategy = (xml: string) =>
  entries(`<policyEntry queue="a"><deadLetterStrategy>${xml}</deadLetterStrategy></policyEntry>`);
const FILTERED = interceptors(
  '',
  `<compositeQueue name="a"><forwardTo>
    <filteredDestination queue="b" selector="colour = 'red'"/></forwardTo></compositeQueue>`,
  composite('b', ['c', 'd']),
);

test.each([false, true])(
  'a chain of forwards is one flow, and names its rules (in a transaction: %s)',
  (transacted) => {
    const { rig, client, send, steps, now, flow, findings } = debugged(FILTERED);
    const readers = ['c', 'd'].map((name) => rig.consume(client, queue(name)));
    const transaction = transacted ? client.begin('TX:1') : undefined;
    const id = send(A, { properties: { colour: string('red') } }, transaction);
    transaction?.commit(() => {});
    rig.settle();
    expect(steps(id)).toContain('it was forwarded to queue://b by <filteredDestination> at activemq.xml:3');
    expect(steps(id)).toContain('it was forwarded to queue://c, queue://d by <compositeQueue> at activemq.xml:4');
    for (const reader of readers) reader.acknowledge();
    rig.settle();
    expect(now(id)).toMatch(/^It is gone/);
    const found = flow(id);
    expect(outline(found)).toEqual([
      'a: copied',
      '  copy > b: copied',
      '    copy > c: consumed',
      '    copy > d: consumed',
    ]);
    expect(found.chain[1].remarks.join()).toContain('activemq.xml:4');
    expect(findings()).toEqual([]);
  },
);

test('a message that no filter selects is shown as dropped', () => {
  const { send, now, flow, findings } = debugged(FILTERED);
  const id = send(A);
  const why = `does not match the selector "colour = 'red'" of <filteredDestination> at activemq.xml:3`;
  expect(now(id)).toContain(why);
  expect(flow(id).chain).toMatchObject([{ state: 'dropped', why: expect.stringContaining(why) }]);
  expect(findings()).toMatchObject([
    { kind: 'dropped-by-policy', messageId: id, happened: expect.stringContaining(why) },
  ]);
});

test('a selector-aware virtual topic says which queue got no copy', () => {
  const rule = '<virtualTopic name="t" prefix="*." selectorAware="true" setOriginalDestination="false"/>';
  const { rig, client, send, steps, now, flow } = debugged(interceptors(rule));
  rig.consume(client, queue('all.t'));
  rig.broker.admin.createDestination(queue('away.t'));
  const id = send(topic('t'));
  expect(steps(id)).toContain('not copied to queue://away.t, since no open consumer there selects it');
  expect(steps(id)).toContain('sent to queue://all.t');
  expect(now(id)).toMatch(/^It is held by/);
  expect(outline(flow(id))).toEqual(['t: copied', '  copy > all.t: held']);
});

test('a redelivery by the broker is no loss, and the dead letter after it names the rule', () => {
  const { rig, client, send, reject, steps, now, flow, findings } = debugged(
    redelivery('maximumRedeliveries="1"'),
    SCHEDULER,
  );
  const reader = rig.consume(client, A);
  const id = send(A);
  reject(reader);
  expect(steps(id)).toContain('redelivery 1 of 1, after 1,000 ms, by <redeliveryPolicy> at activemq.xml:1');
  expect(now(id)).toBe('It is waiting in the scheduler.');
  expect(flow(id).tone).toBe('active');
  expect(findings().map(({ kind }) => kind)).not.toContain('dead-letter');
  reject(reader);
  expect(steps(id)).toContain('has had all redeliveries that <redeliveryPolicy> at activemq.xml:1 allows (1)');
  expect(flow(id).chain.map(({ state }) => state)).toEqual(['rescheduled', 'fell due', 'dead-lettered', 'waiting']);
  expect(findings()).toMatchObject([{ kind: 'dead-letter' }]);
});

test.each([
  ['<discarding/>', 'was dropped by <discarding> at activemq.xml:1', 'was dropped by <discarding>'],
  [
    '<individualDeadLetterStrategy queuePrefix="dead."/>',
    'by <individualDeadLetterStrategy> at activemq.xml:1',
    'is in queue://dead.a',
  ],
])('a message that is rejected under %s is explained', (xml, step, finding) => {
  const { rig, client, send, reject, steps, findings } = debugged(strategy(xml));
  const reader = rig.consume(client, A);
  const id = send(A);
  reject(reader);
  expect(steps(id)).toContain(step);
  expect(findings()).toMatchObject([{ kind: 'dead-letter', happened: expect.stringContaining(finding) }]);
});

test('a dead letter that is published to nobody is shown as dropped', () => {
  const { rig, client, send, reject, now } = debugged(
    strategy('<individualDeadLetterStrategy useQueueForQueueMessages="false"/>'),
  );
  const reader = rig.consume(client, A);
  const id = send(A);
  reject(reader);
  expect(now(id)).toContain('the topic had no subscriber');
});

test("a pending limit's discard names the limit", () => {
  const limit =
    '<pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit="1"/></pendingMessageLimitStrategy>';
  const { rig, client, send, now, findings } = debugged(entries(`<policyEntry topic=">">${limit}</policyEntry>`));
  rig.consume(client, topic('t'), { prefetch: 1 });
  const ids = Array.from({ length: 4 }, () => send(topic('t'), { persistent: false }));
  expect(now(ids[1])).toMatch(/was discarded, since .*<constantPendingMessageLimitStrategy> at/);
  expect(findings().map(({ kind }) => kind)).toContain('dropped-by-policy');
});

test.each([
  ['', ['schedule-ignored'], 'its schedule was ignored'],
  [SCHEDULER, [], 'fell due'],
])('a delay under <broker %s> gives the findings %j', (attributes, kinds, step) => {
  const { rig, client, send, steps, findings } = debugged('', attributes);
  const reader = rig.consume(client, A);
  const id = send(A, { properties: { AMQ_SCHEDULED_DELAY: long(10) } });
  rig.advance(10);
  reader.acknowledge();
  expect(steps(id)).toContain(step);
  expect(findings().map(({ kind }) => kind)).toEqual(kinds);
});

test('without persistence, a persistent message is not said to be on disk', () => {
  const { send, steps } = debugged('', 'persistent="false"');
  expect(steps(send(A))).toContain('the broker has persistent="false", so a restart loses it');
});

test.each([
  ['<virtualTopic name=">" prefix="VirtualTopic.*."/>', 'VirtualTopic.app.orders', 'orders', undefined],
  [
    '<virtualTopic name="VirtualTopic.>" prefix="Consumer.*.*."/>',
    'Consumer.a.eu.VirtualTopic.x',
    'VirtualTopic.x',
    undefined,
  ],
  ['<compositeTopic name="x"><forwardTo><queue physicalName="x"/></forwardTo></compositeTopic>', 'x', 'x', undefined],
  [
    '<virtualTopic name="VirtualTopic.>" prefix="App.*."/>',
    'Consumer.a.VirtualTopic.x',
    'VirtualTopic.x',
    'Listen on the queue App.a.VirtualTopic.x.',
  ],
  [composite('p', ['q']), 'Consumer.a.VirtualTopic.x', 'VirtualTopic.x', 'Add <virtualTopic name="VirtualTopic.>"/>'],
])('under %s, a consumer of %s and a publisher to %s are advised: %s', (rule, listened, published, change) => {
  const { rig, client, send, findings } = debugged(interceptors(rule));
  const reader = rig.consume(client, queue(listened));
  send(topic(published));
  reader.acknowledge();
  expect(findings()).toMatchObject(change ? [{ change: expect.stringContaining(change) }] : []);
});

test("a publication to nobody is advised with the configuration's prefix", () => {
  const { send, findings } = debugged(interceptors('<virtualTopic name="t" prefix="App.*." postfix=".in"/>'));
  send(topic('t'));
  expect(findings()).toMatchObject([{ change: expect.stringContaining('create App.NAME.t.in first') }]);
});

test('a consumer queue that is named like the default virtual topic is not taken for a misdirected send', () => {
  const { rig, send, findings } = debugged(interceptors('<virtualTopic name=">" prefix="VirtualTopic.*."/>'));
  rig.broker.admin.createDestination(queue('VirtualTopic.app.orders'));
  send(topic('orders'));
  expect(findings().map(({ kind }) => kind)).not.toContain('virtual-topic-name');
});

test('a send that authorisation refuses is a finding', () => {
  const { client, findings } = debugged('');
  client.noteRefusal({
    destination: A,
    messageId: undefined,
    cause: 'User guest is not authorized to write to: queue://a',
  });
  expect(findings()).toMatchObject([{ kind: 'not-authorized', happened: expect.stringContaining('User guest') }]);
});
