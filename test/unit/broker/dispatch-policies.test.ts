import { describe, expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { describeDispatch } from '../../../src/jms/dispatch-policy.ts';
import { formatMessageId } from '../../../src/jms/message.ts';
import { OWN_CONNECTION_PREFIX } from '../../../src/jms/overview.ts';
import { DEFAULT_FEATURES } from '../../../src/jms/routing-policy.ts';
import { int } from '../../../src/jms/values.ts';
import { readBroker, subjects } from '../../support/servers/read-config.ts';
import { attachDebugger } from './attach-debugger.ts';
import { rigged } from './rig.ts';

const [Q, T] = [queue('q'), topic('t')];
const source = { kind: 'queue', destination: Q } as const;
const like = (text: string) => expect.stringContaining(text);
const texts = ({ received }) => received.map(({ text }) => text).join(' ');
const read = (entries: string) =>
  readBroker(`<destinationPolicy><policyMap><policyEntries>${entries}</policyEntries></policyMap></destinationPolicy>`);
const limited = (limit: number, prefetch = 2) => `<policyEntry topic=">" topicPrefetch="${prefetch}">
  <pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit="${limit}"/></pendingMessageLimitStrategy></policyEntry>`;

function under(entries: string, limits = {}) {
  const features = { ...DEFAULT_FEATURES, file: 'activemq.xml' };
  const [rig, sender] = rigged({ policyFor: read(entries).policyFor, features, limits });
  const { debug } = attachDebugger(rig);
  return {
    rig,
    sender,
    send(text: string, fields = {}, to = Q) {
      const message = rig.message(to, text, { brokerInTime: rig.now, ...fields });
      rig.send(sender, message);
      return formatMessageId(message.id);
    },
    consume(settings = {}, from = Q, client = rig.connect()) {
      const reader = rig.consume(client, from, settings);
      rig.settle();
      return reader;
    },
    editor: () => rig.connect('editor', { connectionId: `${OWN_CONNECTION_PREFIX}1` }),
    why: (messageId?: string) => debug.whyWaiting.answer({ source, messageId }),
    findingsAfter: (seconds: number) => (rig.advance(seconds * 1000), debug.state().findings),
    debug,
  };
}

describe('a full page', () => {
  function stalled() {
    const scene = under('<policyEntry queue=">" maxPageSize="3" maxBrowsePageSize="2"/>');
    for (const text of 'abcd') scene.send(text, { properties: { n: int(0) } });
    const wanted = scene.send('wanted', { properties: { n: int(1) } });
    const reader = scene.consume({ selector: 'n = 1' });
    expect(texts(reader)).toBe('');
    const keys = Array.from(scene.rig.broker.inspect.messages(source), ({ key }) => key);
    return { ...scene, wanted, reader, keys };
  }

  test('is the answer for the message, for its queue and in the findings', () => {
    const { why, wanted, findingsAfter } = stalled();
    expect(why(wanted)).toMatchObject({ reason: 'page-full', text: like('3 messages'), change: like('maxPageSize') });
    expect(why()).toMatchObject({ reason: 'page-full', messageId: wanted });
    expect(findingsAfter(30)).toMatchObject([{ kind: 'waits-beside-idle-consumer', happened: like('maxPageSize') }]);
  });

  test('opens after a purge of its first messages', () => {
    const { rig, reader, keys } = stalled();
    rig.broker.admin.purge(source, keys[1]);
    rig.settle();
    expect(texts(reader)).toBe('wanted');
  });

  test('opens when one of its messages is deleted', () => {
    const { rig, reader, keys } = stalled();
    const ref = { backlog: source, key: keys[0] };
    rig.broker.admin.claim(ref);
    rig.broker.admin.remove([ref]);
    rig.settle();
    expect(texts(reader)).toBe('wanted');
  });

  test('counts a message again that was claimed and released', () => {
    const { rig, reader, keys } = stalled();
    const ref = { backlog: source, key: keys[0] };
    rig.broker.admin.claim(ref);
    rig.broker.admin.release([ref]);
    rig.settle();
    expect(texts(reader)).toBe('');
  });

  test('still holds a message that comes back', () => {
    const { consume, reader } = stalled();
    const other = consume({ selector: 'n = 0', prefetch: 1 });
    other.consumer.close('none', 'it left');
    reader.consumer.close('none', 'it left');
    expect(texts(consume({ selector: 'n = 1' }))).toBe('wanted');
  });

  test('does not shut out its first message when an edit changes its priority', () => {
    const { rig, consume, reader, keys } = stalled();
    const other = consume({ prefetch: 10 });
    reader.consumer.close('none', 'it left');
    other.consumer.close('none', 'it left');
    const ref = { backlog: source, key: keys[0] };
    rig.broker.admin.claim(ref);
    rig.broker.admin.edit([ref], { priority: 9 });
    rig.broker.admin.release([ref]);
    expect(texts(consume())).toBe('a b c d wanted');
  });

  test('does not limit the editor', () => {
    const { consume, editor } = stalled();
    const own = editor();
    expect(texts(consume({ browser: true }))).toBe('a b');
    expect(texts(consume({ browser: true }, Q, own))).toBe('a b c d wanted');
    expect(texts(consume({ selector: 'n = 1' }, Q, own))).toBe('wanted');
  });

  test('of low priorities lets a higher one in', () => {
    const { send, consume } = under('<policyEntry queue=">" maxPageSize="2" prioritizedMessages="true"/>');
    const reader = consume({ selector: 'JMSPriority > 4' });
    for (const text of 'abc') send(text);
    send('urgent', { priority: 9 });
    expect(texts(reader)).toBe('urgent');
    expect(texts(consume())).toBe('a b c');
  });
});

describe('in priority order', () => {
  const PRIORITIZED = '<policyEntry queue=">" prioritizedMessages="true" queuePrefetch="1"/>';

  test('the answer names the higher priorities, and the policy that set the prefetch', () => {
    const { send, consume, why } = under(PRIORITIZED);
    const [low, , high] = [1, 9, 9].map((priority) => send('x', { priority }));
    consume();
    expect(why(low)).toMatchObject({
      reason: 'prefetch-full',
      text: like("prefetch of 1 (set by the broker's policy)"),
      details: [like('has priority 1, and waits behind')],
    });
    expect(why(high).details).toEqual([]);
  });

  test('a message is not about to be delivered while a higher one is held up', () => {
    const { send, consume, why, debug } = under(PRIORITIZED);
    const low = send('low', { priority: 1 });
    send('held', { priority: 5 });
    send('high', { priority: 9 });
    debug.breakpoints.add({ destination: Q, selector: 'JMSPriority = 5' });
    expect(texts(consume())).toBe('');
    expect(why(low).reason).toBe('higher-priority');
  });

  test('only the messages that failed wait for their redelivery', () => {
    const { send, consume, why } = under(PRIORITIZED);
    const ids = [9, 1, 8].map((priority) => send('x', { priority }));
    const { consumer, received } = consume({ prefetch: 10 });
    consumer.noteRedelivering([received[0].key, received[1].key]);
    expect(ids.map((id) => why(id).reason)).toEqual(['redelivery-delay', 'behind-redelivery', 'redelivery-delay']);
  });
});

describe('where every consumer is exclusive', () => {
  const EXCLUSIVE = '<policyEntry queue=">" allConsumersExclusiveByDefault="true" queuePrefetch="1"/>';

  test('the standby is explained, is no finding, and does not keep the editor out', () => {
    const { send, consume, why, findingsAfter, editor } = under(EXCLUSIVE);
    const [, standby] = [consume(), consume()];
    const [, waiting] = [send('a'), send('b')];
    expect(why(waiting)).toMatchObject({
      reason: 'exclusive-consumer',
      change: like('allConsumersExclusiveByDefault'),
    });
    expect(findingsAfter(30)).toEqual([]);
    expect([texts(consume({}, Q, editor())), texts(standby)]).toEqual(['b', '']);
  });

  test('the first stays so although it owns message groups', () => {
    const { rig, send, consume } = under(EXCLUSIVE);
    const first = consume({ prefetch: 10 });
    send('a', { groupId: 'g' });
    rig.advance(1);
    consume();
    send('b');
    expect(texts(first)).toBe('a b');
  });
});

describe('a pending limit', () => {
  const publish = ({ rig, sender }, count: number) => {
    const transaction = sender.begin('TX:1');
    for (let n = 1; n <= count; n++) sender.send(rig.message(T, `${n}`, { persistent: false }), transaction, () => {});
    transaction.commit(() => {});
    rig.settle();
  };

  test('keeps the newest of a burst that reaches the disk, and the debugger names the policy', () => {
    const scene = under(limited(3), { memoryBytes: 50_000 });
    const reader = scene.consume({ prefetch: 32_767 }, T);
    publish(scene, 2500);
    reader.consumer.addCredit(2);
    scene.rig.settle();
    reader.acknowledge();
    scene.rig.settle();
    expect(texts(reader)).toBe('1 2 2498 2499 2500');
    expect(scene.findingsAfter(2)).toContainEqual(
      expect.objectContaining({ happened: like('<constantPendingMessageLimitStrategy> at activemq.xml:2') }),
    );
  });

  test('follows the prefetch that a failover client restores', () => {
    const rate =
      '<pendingMessageLimitStrategy><prefetchRatePendingMessageLimitStrategy/></pendingMessageLimitStrategy>';
    const scene = under(`<policyEntry topic=">">${rate}</policyEntry>`);
    const { consumer } = scene.consume({ prefetch: 0 }, T);
    consumer.setPrefetch(10);
    publish(scene, 20);
    expect(scene.rig.broker.inspect.consumer(consumer.info).pending).toBe(5);
  });

  test('takes nothing from a subscriber with room, however large the burst, nor from the editor', () => {
    const scene = under(limited(3, 5000));
    const readers = [scene.consume({ prefetch: 32_767 }, T), scene.consume({ prefetch: 1 }, T, scene.editor())];
    publish(scene, 2500);
    expect(readers[0].received).toHaveLength(2500);
    expect(scene.rig.broker.inspect.consumer(readers[1].consumer.info).pending).toBe(2499);
  });
});

test("a failover client's restored prefetch is the policy's again", () => {
  const { rig, send, consume } = under('<policyEntry queue=">" queuePrefetch="2"/>');
  for (const text of 'abc') send(text);
  const reader = consume({ prefetch: 0 });
  reader.consumer.setPrefetch(1000);
  rig.settle();
  expect(texts(reader)).toBe('a b');
});

describe('reading an entry', () => {
  test.for([
    ['queue=">" producerFlowControl="false" memoryLimit="1mb" useCache="false" enableAudit="false"', '', []],
    ['queue=">" useConsumerPriority="true" consumersBeforeDispatchStarts="0"', '', []],
    ['queue=">" memoryLimit="1mb"', '', ['<policyEntry memoryLimit>']],
    ['queue=">" usePrefetchExtension="false"', '', ['<policyEntry usePrefetchExtension>']],
    ['queue=">"', '<pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>', []],
    ['topic=">"', '<pendingSubscriberPolicy><vmCursor/></pendingSubscriberPolicy>', []],
    ['topic=">"', '<dispatchPolicy><strictOrderDispatchPolicy/></dispatchPolicy>', []],
    ['topic=">"', '<dispatchPolicy><priorityDispatchPolicy/></dispatchPolicy>', ['<dispatchPolicy>']],
    [
      'topic=">"',
      '<slowConsumerStrategy><abortSlowConsumerStrategy/></slowConsumerStrategy>',
      ['<slowConsumerStrategy>'],
    ],
  ] as const)('finds what is missing of %s %s', ([attributes, children, missing]) => {
    expect(subjects(read(`<policyEntry ${attributes}>${children}</policyEntry>`).report, 'missing')).toEqual(missing);
  });

  test('says that an attribute for topics has no effect on queues', () => {
    const { report } = read('<policyEntry queue=">" topicPrefetch="1" queuePrefetch="1"/>');
    expect(subjects(report, 'no-effect')).toEqual(['<policyEntry topicPrefetch>']);
  });

  test('refuses a negative prefetch', () => {
    expect(() => read('<policyEntry queue=">" queuePrefetch="-1"/>')).toThrow('queuePrefetch must be at least 0');
  });

  test('describes only what holds for the destination', () => {
    const { policyFor } = read(`<policyEntry queue="q" prioritizedMessages="true" queuePrefetch="1"/>${limited(1000)}`);
    expect([Q, queue('other'), T].map((each) => describeDispatch(policyFor(each)))).toEqual([
      ['Higher priorities first', like('Prefetch of a consumer: 1'), like('behind 200'), like('at most 400')],
      [like('behind 200')],
      [like('Prefetch of a subscriber: 2'), like('1,000, then the oldest are discarded')],
    ]);
  });
});
