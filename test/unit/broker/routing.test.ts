// What a configuration's routing does beyond the scenarios that also run on ActiveMQ: restarts, loops, limits and retry.
import { expect, test } from 'vitest';
import { startAdvisories } from '../../../src/broker/services/advisories.ts';
import { failedDestinationOf } from '../../../src/jms/dead-letter.ts';
import { DEAD_LETTER_QUEUE, queue, topic } from '../../../src/jms/destination.ts';
import { decodeProperties } from '../../../src/jms/properties.ts';
import { DEFAULT_FEATURES } from '../../../src/jms/routing-policy.ts';
import { long, string } from '../../../src/jms/values.ts';
import { asRetried } from '../../../src/operations/transfers/dead-letters.ts';
import { readBroker, subjects } from '../../support/servers/read-config.ts';
import { composite, configured, entries, interceptors, redelivery, SCHEDULER } from './configured.ts';
import { rigged, textOf } from './rig.ts';

const [A, B, C] = [queue('a'), queue('b'), queue('c')];
const JOBS = { kind: 'scheduled' };

function rejectFirst(rig, from, settings = {}) {
  const { consumer, received } = rig.consume(rig.connect(), from, settings);
  rig.settle();
  consumer.reject([received[0].key], 'no', () => {});
  rig.settle();
  consumer.close('unknown', 'closed');
}

function retryDeadLetter(rig) {
  const { admin, inspect } = rig.broker;
  const backlog = { kind: 'queue', destination: DEAD_LETTER_QUEUE };
  const ref = { backlog, key: [...inspect.messages(backlog)][0].key };
  const message = asRetried(inspect.load(ref), DEAD_LETTER_QUEUE, rig.now);
  admin.claim(ref);
  admin.remove([ref], () => ({ message }));
}

test('a loop of forwards ends where it closes, and no queue gets a message twice', () => {
  const [rig, client] = configured(interceptors(composite('a', ['b', 'c']), composite('b', ['a', 'c'])));
  rig.send(client, rig.message(A, 'x'));
  expect([A, B, C].map((each) => rig.texts(each))).toEqual([['x'], [], ['x']]);
});

test('a later interceptor that only forwards hides an earlier one', () => {
  const both = [composite('a', ['b']), composite('a', ['c'])].map(
    (rule) =>
      `<virtualDestinationInterceptor><virtualDestinations>${rule}</virtualDestinations></virtualDestinationInterceptor>`,
  );
  const [rig, client] = configured(`<destinationInterceptors>${both.join('')}</destinationInterceptors>`);
  rig.send(client, rig.message(A, 'x'));
  expect([B, C].map((each) => rig.texts(each))).toEqual([[], ['x']]);
});

test('a target that was deleted is made again for a commit, a job and a dead letter', () => {
  const [rig, client] = configured(interceptors(composite('a', ['b']), composite('ActiveMQ.DLQ', ['c'])), SCHEDULER);
  const transaction = client.begin('TX:1');
  rig.send(client, rig.message(A, 'committed'), transaction);
  rig.broker.admin.deleteDestination(B);
  transaction.commit(() => {});
  expect(rig.texts(B)).toEqual(['committed']);
  rig.send(client, rig.message(A, 'due', { properties: { AMQ_SCHEDULED_DELAY: long(10) } }));
  rig.broker.admin.deleteDestination(B);
  rig.advance(10);
  rejectFirst(rig, B);
  expect(rig.texts(C)).toEqual(['due']);
});

test("forwarded copies count towards a transaction's limit", () => {
  const [rig, client] = configured(interceptors(composite('a', ['b', 'c'])), '', { limits: { transactionCopies: 5 } });
  const transaction = client.begin('TX:1');
  for (const text of 'xyz') rig.send(client, rig.message(A, text), transaction);
  let failure;
  transaction.commit((error) => (failure = error));
  expect(failure.message).toContain('put 5 messages in queues and subscriptions');
  expect(rig.texts(B)).toEqual([]);
});

test('a retried dead letter of a composite queue is not forwarded again', () => {
  const [rig, client] = configured(interceptors(composite('a', ['b'], 'forwardOnly="false"')));
  rig.send(client, rig.message(A, 'x'));
  rejectFirst(rig, A);
  retryDeadLetter(rig);
  expect([A, B].map((each) => rig.texts(each))).toEqual([['x'], ['x']]);
  expect(failedDestinationOf(rig.messages({ kind: 'queue', destination: A })[0])).toBeUndefined();
});

test.each(['true', 'false'])('with setOriginalDestination="%s", a retry reaches only the queue that failed', (set) => {
  const [rig, client] = configured(
    interceptors(`<virtualTopic name="t" prefix="*." setOriginalDestination="${set}"/>`),
  );
  const queues = [queue('a.t'), queue('b.t')];
  for (const each of queues) rig.broker.admin.createDestination(each);
  rig.send(client, rig.message(topic('t'), 'x'));
  rig.restart();
  rejectFirst(rig, queues[0]);
  expect(rig.broker.inspect.destination(queues[0]).counters.dequeued).toBe(1);
  retryDeadLetter(rig);
  expect(queues.map((each) => rig.texts(each))).toEqual([['x'], ['x']]);
});

test('a kill at any turn of a redelivery leaves the message in exactly one place', () => {
  for (let turns = 0; turns < 6; turns++) {
    const [rig, client] = configured(
      interceptors(composite('a', ['b'], 'forwardOnly="false"')) + redelivery(),
      SCHEDULER,
    );
    rig.send(client, rig.message(A, 'x'));
    const { consumer, received } = rig.consume(client, A);
    rig.settle();
    consumer.reject([received[0].key], 'no', () => {});
    for (let turn = 0; turn < turns; turn++) {
      const [timer] = [...rig.timers].filter(({ at }) => at <= rig.now + 1000);
      if (rig.turns.length > 0) rig.turns.shift()();
      else if (timer && rig.timers.delete(timer)) {
        rig.now = timer.at;
        timer.run();
      }
    }
    rig.restart();
    rig.advance(2000);
    expect([rig.texts(A), rig.texts(B), rig.messages(JOBS), rig.texts(DEAD_LETTER_QUEUE)]).toEqual([
      ['x'],
      ['x'],
      [],
      [],
    ]);
    expect(rig.messages({ kind: 'queue', destination: A })[0].redeliveries).toBe(turns === 0 ? 0 : 1);
  }
});

test('a redelivery reaches only the durable subscription that failed', () => {
  const [rig, client] = configured(redelivery(), SCHEDULER);
  const [failing, other] = ['s1', 's2'].map((subscriptionName) =>
    rig.consume(client, topic('t'), { subscriptionName }),
  );
  rig.send(client, rig.message(topic('t'), 'x'));
  failing.consumer.reject([failing.received[0].key], 'no', () => {});
  rig.advance(1000);
  expect([failing, other].map(({ received }) => received.map(({ redeliveries }) => redeliveries))).toEqual([
    [0, 1],
    [0],
  ]);
});

test('delays grow up to their limit', () => {
  const policy =
    'maximumRedeliveries="-1" useExponentialBackOff="true" backOffMultiplier="3" maximumRedeliveryDelay="5000"';
  const [rig, client] = configured(redelivery(policy), SCHEDULER);
  rig.send(client, rig.message(A, 'x'));
  for (const delay of [1000, 3000, 5000, 5000]) {
    rejectFirst(rig, A);
    rig.advance(delay - 1);
    expect(rig.texts(A)).toEqual([]);
    rig.advance(1);
  }
  expect(rig.texts(A)).toEqual(['x']);
});

test.each([
  ['', 'a', ['x']],
  ['', 'b', ['x']],
  ['sendToDlqIfMaxRetriesExceeded="false"', 'a', []],
  ['sendToDlqIfMaxRetriesExceeded="false"', 'b', ['x']],
  ['fallbackToDeadLetter="false"', 'a', ['x']],
  ['fallbackToDeadLetter="false"', 'b', []],
])('with <redeliveryPlugin %s> for a, the dead letters of %s are %j', (attributes, name, dead) => {
  const map =
    '<redeliveryPolicyEntries><redeliveryPolicy queue="a" maximumRedeliveries="0"/></redeliveryPolicyEntries>';
  const plugin = `<redeliveryPlugin ${attributes}><redeliveryPolicyMap><redeliveryPolicyMap>${map}</redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin>`;
  const [rig, client] = configured(`<plugins>${plugin}</plugins>`, SCHEDULER);
  rig.send(client, rig.message(queue(name), 'x'));
  rejectFirst(rig, queue(name));
  expect([rig.texts(queue(name)), rig.texts(DEAD_LETTER_QUEUE)]).toEqual([[], dead]);
});

test("a sender cannot name another queue as its job's target", () => {
  const [rig, client] = rigged();
  const target = string(JSON.stringify({ kind: 'queue', destination: B }));
  rig.send(
    client,
    rig.message(A, 'x', { properties: { AMQ_SCHEDULED_DELAY: long(1), AMQ_SCHEDULED_REDELIVER_TO: target } }),
  );
  rig.advance(1);
  expect([rig.texts(A), rig.texts(B)]).toEqual([['x'], []]);
});

test('an inactive destination is removed for good, unless anything is in it or uses it', () => {
  const gc = 'gcInactiveDestinations="true" inactiveTimeoutBeforeGC="1000"';
  const [rig, client] = configured(
    entries(`<policyEntry queue=">" ${gc}/><policyEntry topic=">" ${gc}/>`),
    'schedulePeriodForDestinationPurge="100"',
  );
  const { admin } = rig.broker;
  const names = () =>
    rig.broker.inspect
      .destinations()
      .map(({ destination }) => destination.name)
      .sort();
  for (const name of ['empty', 'visited']) admin.createDestination(queue(name));
  admin.createDurable({ clientId: 'c', name: 's', topic: topic('durable'), selector: null, noLocal: false });
  rig.send(client, rig.message(queue('full'), 'x'));
  rig.send(client, rig.message(queue('uncommitted'), 'x'), client.begin('TX:1'));
  rig.consume(client, queue('read'));
  rig.advance(950);
  rig.consume(client, queue('visited')).consumer.close('unknown', 'closed');
  rig.advance(500);
  expect(names()).toEqual(['durable', 'full', 'read', 'uncommitted', 'visited']);
  rig.restart();
  expect(names()).not.toContain('empty');
  rig.advance(2000);
  expect(names()).toEqual(['durable', 'full']);
});

test('each queue is swept at its own period, or never', () => {
  const [rig, client] = configured(
    entries('<policyEntry queue="a" expireMessagesPeriod="100"/><policyEntry queue="b" expireMessagesPeriod="0"/>'),
  );
  for (const each of [A, B, C]) rig.send(client, rig.message(each, each.name, { expiration: rig.now + 1 }));
  rig.advance(100);
  expect(rig.texts(DEAD_LETTER_QUEUE)).toEqual(['a']);
  rig.advance(100_000);
  expect(rig.texts(DEAD_LETTER_QUEUE)).toEqual(['a', 'c']);
});

function restartWith(rig, features) {
  rig.parts.features = { ...DEFAULT_FEATURES, ...features };
  rig.restart();
  return rig.connect();
}

test('without a scheduler, the jobs of an earlier run wait for a run that has one', () => {
  const [rig, client] = rigged();
  const properties = { AMQ_SCHEDULED_DELAY: long(1000) };
  rig.send(client, rig.message(A, 'job', { properties }));
  rig.send(restartWith(rig, { schedulerSupport: false }), rig.message(A, 'at once', { properties }));
  rig.advance(5000);
  expect(rig.texts(A)).toEqual(['at once']);
  restartWith(rig, {});
  rig.advance(1);
  expect(rig.texts(A)).toEqual(['at once', 'job']);
});

test('without persistence new messages go with a restart, and stored ones stay, also edited, dead-lettered or retried', () => {
  const [rig, first] = rigged();
  for (const text of ['retried', 'dead', 'consumed']) rig.send(first, rig.message(B, text));
  for (const text of ['to edit', 'old']) rig.send(first, rig.message(A, text));
  const client = restartWith(rig, { persistent: false });
  rig.send(client, rig.message(A, 'new'));
  const backlog = { kind: 'queue', destination: A };
  const ref = { backlog, key: [...rig.broker.inspect.messages(backlog)][0].key };
  rig.broker.admin.claim(ref);
  rig.broker.admin.edit([ref], { content: rig.message(A, 'edited').content });
  rig.broker.admin.release([ref]);
  rejectFirst(rig, B);
  rejectFirst(rig, B);
  const reader = rig.consume(client, B);
  rig.settle();
  reader.acknowledge();
  reader.consumer.close('unknown', 'closed');
  retryDeadLetter(rig);
  expect(rig.texts(A)).toEqual(['edited', 'old', 'new']);
  restartWith(rig, { persistent: false });
  expect([A, B, DEAD_LETTER_QUEUE].map((each) => rig.texts(each))).toEqual([['edited', 'old'], ['retried'], ['dead']]);
});

test.each([undefined, 1])(
  'without persistence a job is on time and goes with a restart (memory: %s)',
  (memoryBytes) => {
    const [rig] = rigged({ limits: memoryBytes && { memoryBytes } });
    const client = restartWith(rig, { persistent: false });
    const properties = {
      AMQ_SCHEDULED_DELAY: long(1000),
      AMQ_SCHEDULED_PERIOD: long(1000),
      AMQ_SCHEDULED_REPEAT: long(5),
    };
    rig.send(client, rig.message(A, 'x', { properties }));
    rig.advance(2999);
    const delivered = rig.messages({ kind: 'queue', destination: A });
    expect(delivered.map((each) => [textOf(each), each.expiration, ...decodeProperties(each).keys()])).toEqual([
      ['x', 0, 'scheduledJobId'],
      ['x', 0, 'scheduledJobId'],
    ]);
    restartWith(rig, {});
    expect([rig.texts(A), rig.messages(JOBS)]).toEqual([[], []]);
  },
);

test("a destination's lines say only what differs from the default", () => {
  const strategy =
    '<deadLetterStrategy><individualDeadLetterStrategy queuePrefix="DLQ." processExpired="false"/></deadLetterStrategy>';
  const [rig] = configured(
    entries(`<policyEntry queue="a" advisoryForConsumed="true">${strategy}</policyEntry>`) +
      interceptors(composite('a', ['b'])) +
      redelivery(),
    SCHEDULER,
  );
  rig.broker.admin.createDestination(A);
  expect(rig.broker.inspect.destination(A).policyLines.slice(0, 6)).toEqual([
    'Forwards to queue://b',
    'Keeps no message itself',
    'The broker redelivers up to 6 times, after 1,000 ms',
    'Rejected messages go to queue://DLQ.a',
    'Expired messages are dropped',
    'Advisories: MessageConsumed',
  ]);
  const [plain] = rigged();
  for (const each of [A, DEAD_LETTER_QUEUE, topic('VirtualTopic.t'), queue('Consumer.a.VirtualTopic.t')]) {
    plain.broker.admin.createDestination(each);
    expect(plain.broker.inspect.destination(each).policyLines).toEqual([]);
  }
});

test.each([
  [redelivery(), '', /needs schedulerSupport="true"/],
  [redelivery('redeliveryDelay="10"'), SCHEDULER, /redeliveryDelay must be at least 1000/],
  [interceptors('<compositeQueue/>'), '', /<compositeQueue> needs name/],
  [
    interceptors(
      '<compositeQueue name="a"><forwardTo><filteredDestination queue="b" selector="a ="/></forwardTo></compositeQueue>',
    ),
    '',
    /selector/i,
  ],
  [
    entries(
      '<policyEntry queue=">"><deadLetterStrategy><individualDeadLetterStrategy queuePrefix="a,"/></deadLetterStrategy></policyEntry>',
    ),
    '',
    /queuePrefix cannot contain/,
  ],
])('a file that cannot work is refused (%#)', (elements, attributes, cause) => {
  expect(() => readBroker(elements, attributes)).toThrow(cause);
});

test('what is not applied is reported, and a composite with such a target keeps its messages', () => {
  const elements =
    entries(
      '<policyEntry queue=">" advisoryWhenFull="true" advisoryForFastProducers="false" gcInactiveDestinations="true"/>',
    ) + interceptors(composite('a', ['b.*']));
  const { report } = readBroker(elements);
  expect(subjects(report, 'missing')).toEqual(['<policyEntry advisoryWhenFull>', '<queue>']);
  expect(subjects(report, 'no-effect')).toEqual(['<policyEntry gcInactiveDestinations>']);
  const [rig, client] = configured(elements);
  rig.send(client, rig.message(A, 'x'));
  expect(rig.texts(A)).toEqual(['x']);
});

test("a comma in a subscription's name does not make its dead-letter queue a list", () => {
  const strategy = '<individualDeadLetterStrategy topicPrefix="dead." destinationPerDurableSubscriber="true"/>';
  const [rig] = configured(
    entries(`<policyEntry topic=">"><deadLetterStrategy>${strategy}</deadLetterStrategy></policyEntry>`),
  );
  const client = rig.connect('app');
  const { consumer, received } = rig.consume(client, topic('t'), { subscriptionName: 'a,b' });
  rig.send(client, rig.message(topic('t'), 'x'));
  consumer.reject([received[0].key], 'no', () => {});
  expect(rig.texts(queue('dead.t.app:a_b'))).toEqual(['x']);
});

test.each([true, false])('with includeBodyForAdvisory="%s", advisories have the body accordingly', (included) => {
  const [rig, client] = configured(
    entries(`<policyEntry queue="a" advisoryForConsumed="true" includeBodyForAdvisory="${included}"/>`),
  );
  startAdvisories(rig.broker, { openWireUrl: '' });
  const { received } = rig.consume(client, topic('ActiveMQ.Advisory.*.Queue.a'), { selector: 'consumerCount IS NULL' });
  for (const text of ['the body 1', 'the body 2']) rig.send(client, rig.message(A, text));
  rejectFirst(rig, A);
  const reader = rig.consume(client, A);
  rig.settle();
  reader.acknowledge();
  rig.settle();
  const advised = received.map(({ message }) => [
    message.destination.name.split('.')[2],
    Buffer.from(message.dataStructure).includes('the body'),
  ]);
  expect(advised).toEqual(['MessageDLQd', 'MessageConsumed', 'MessageConsumed'].map((kind) => [kind, included]));
});
