// The dispatch attributes of a <policyEntry>, with one file on real ActiveMQ and on our broker.
import { expect, it, onTestFinished } from 'vitest';
import type { Mode } from '../../support/java-clients.ts';
import { describeWithSameFile } from '../../support/servers/same-file.ts';
import { rawStomp } from '../broker/raw-stomp.ts';

const limit = (strategy: string, eviction = '') =>
  `<pendingMessageLimitStrategy><${strategy}/></pendingMessageLimitStrategy>` +
  (eviction && `<messageEvictionStrategy><${eviction}/></messageEvictionStrategy>`);
const THREE = 'constantPendingMessageLimitStrategy limit="3"';

const elements = `<destinationPolicy><policyMap><policyEntries>
  <policyEntry queue="priority.>" prioritizedMessages="true"/>
  <policyEntry topic="priority.>" prioritizedMessages="true" topicPrefetch="1" durableTopicPrefetch="1"/>
  <policyEntry topic="cursor.>" prioritizedMessages="true" topicPrefetch="1">
    <pendingSubscriberPolicy><vmCursor/></pendingSubscriberPolicy>
  </policyEntry>
  <policyEntry queue="prefetch.>" queuePrefetch="2" queueBrowserPrefetch="3"/>
  <policyEntry queue="pull.>" queuePrefetch="0" queueBrowserPrefetch="0"/>
  <policyEntry queue="exclusive.>" allConsumersExclusiveByDefault="true"/>
  <policyEntry queue="strict.>" strictOrderDispatch="true" queuePrefetch="3"/>
  <policyEntry queue="page.>" maxPageSize="5" maxBrowsePageSize="7"/>
  <policyEntry queue="usual.>"/>
  <policyEntry topic="retroactive.>" alwaysRetroactive="true"/>
  <policyEntry topic="constant.>" topicPrefetch="2">${limit(THREE)}</policyEntry>
  <policyEntry topic="zero.>" topicPrefetch="2">${limit('constantPendingMessageLimitStrategy limit="0"')}</policyEntry>
  <policyEntry topic="rate.>" topicPrefetch="2">${limit('prefetchRatePendingMessageLimitStrategy multiplier="2"')}</policyEntry>
  <policyEntry topic="lowest.>" topicPrefetch="1">${limit(THREE, 'oldestMessageWithLowestPriorityEvictionStrategy')}</policyEntry>
  <policyEntry topic="unique.>" topicPrefetch="1">${limit(THREE, 'uniquePropertyMessageEvictionStrategy propertyName="stock"')}</policyEntry>
</policyEntries></policyMap></destinationPolicy>`;

describeWithSameFile('dispatch policies', { elements }, (side) => {
  let clients = 0;
  async function connect(options = '', mode?: Mode) {
    const url = side.broker.url + (options && `?${options}`);
    const client = await side.clients.connect(url, `${side.real}-${++clients}`, mode);
    onTestFinished(async () => void (await client.call('close')));
    return client;
  }
  type Client = Awaited<ReturnType<typeof connect>>;

  async function consumer(from: string, selector = '', options = '', durable = '') {
    const client = await connect(options);
    await client.consume(from, selector, durable);
    return client;
  }
  /** Each send is answered before the next, also if it is not persistent. */
  const sender = () => connect('jms.alwaysSyncSend=true');
  /** Sends a message for each word, whose first digit is its priority. */
  async function sendPriorities(to: string, words: string, ...options: string[]) {
    const client = await sender();
    for (const word of words.split(' ')) await client.send(to, word, `priority=${word[0]}`, ...options);
  }
  /** Sends "m1", "m2" and so on in one transaction. */
  async function sendMany(to: string, count: number, ...options: string[]) {
    const client = await connect('', 'SESSION_TRANSACTED');
    await client.sendMany(to, count, ...options);
    await client.call('commit');
  }
  async function expectAll(client: Client, words: string) {
    const expected = words ? words.split(' ') : [];
    expect(await client.texts(expected.length)).toEqual(expected);
    expect(await client.more()).toBeNull();
  }

  it.for([[], ['non-persistent']])(
    'a queue gives higher priorities first to browsers and consumers %s',
    async (options) => {
      const queue = `priority.queue${options.length}`;
      await sendPriorities(queue, '1a 9a 4a 9b 1b', ...options);
      expect(await (await connect()).call('browse', queue)).toBe('9a 9b 4a 1a 1b');
      await expectAll(await consumer(queue), '9a 9b 4a 1a 1b');
    },
  );

  it('a queue without the attribute keeps the order of arrival', async () => {
    await sendPriorities('usual.order', '1a 9a 4a');
    await expectAll(await consumer('usual.order'), '1a 9a 4a');
  });

  it('a durable subscriber gets higher priorities first', async () => {
    const topic = 'topic://priority.durable';
    const client = await consumer(topic, '', '', 'durable');
    await client.call('close-consumer');
    await sendPriorities(topic, '1a 9a 4a 9b');
    await client.consume(topic, '', 'durable');
    await expectAll(client, '9a 9b 4a 1a');
  });

  it.for([
    ['priority.plain', '2a 1a 9a 4a'],
    ['cursor.plain', '2a 9a 4a 1a'],
  ])(
    'a subscriber that is not durable gets them first only with a pendingSubscriberPolicy: %s',
    async ([name, order]) => {
      const client = await consumer(`topic://${name}`);
      await sendPriorities(`topic://${name}`, '2a 1a 9a 4a');
      await expectAll(client, order!);
    },
  );

  it('durableTopicPrefetch leaves the later messages on the broker, where they are sorted', async () => {
    const client = await consumer('topic://priority.online', '', '', 'durable');
    await sendPriorities('topic://priority.online', '2a 1a 9a 4a');
    await expectAll(client, '2a 9a 4a 1a');
  });

  it.for([
    ['', 'm3 m4 m5'],
    ['jms.prefetchPolicy.queuePrefetch=1000', 'm3 m4 m5'],
    ['jms.prefetchPolicy.queuePrefetch=4', 'm5'],
  ])("queuePrefetch replaces only the client's default: %s", async ([options, rest]) => {
    const queue = `prefetch.${clients}`;
    await sendMany(queue, 5);
    const holder = await connect(options, 'CLIENT_ACKNOWLEDGE');
    await holder.consume(queue);
    expect(await holder.texts(1)).toEqual(['m1']);
    await expectAll(await consumer(queue, '', 'jms.prefetchPolicy.queuePrefetch=0'), rest!);
  });

  it.for([
    ['consumer', { ack: 'client' }, ['m1', 'm2']],
    ['browser', { ack: 'client', browser: true }, ['m1', 'm2', 'm3']],
  ] as const)("a STOMP %s has the policy's prefetch", async ([kind, headers, prefetched]) => {
    await sendMany(`prefetch.${kind}`, 5);
    const stomp = await rawStomp(Number(new URL(side.broker.stompUrl).port));
    stomp.write('SUBSCRIBE', { id: kind, destination: `/queue/prefetch.${kind}`, ...headers });
    expect((await stomp.messages(prefetched.length)).map(({ text }) => text)).toEqual(prefetched);
    await stomp.do('SUBSCRIBE', { id: 'marker', destination: `/queue/marker.${kind}` });
    await stomp.send(`/queue/marker.${kind}`, ['nothing came before this']);
    expect((await stomp.next()).text).toBe('nothing came before this');
  });

  it('a prefetch of 0 makes a client ask for each message', async () => {
    await sendMany('pull.queue', 3);
    const [idle, busy] = [await consumer('pull.queue'), await consumer('pull.queue')];
    expect(await busy.texts(2)).toEqual(['m1', 'm2']);
    await expectAll(idle, 'm3');
  });

  it('a browser with a prefetch of 0 lists the queue', async () => {
    await sendMany('pull.browsed', 3);
    expect(await (await connect()).call('browse', 'pull.browsed')).toBe('m1 m2 m3');
  });

  it('every consumer is exclusive, and the next takes over', async () => {
    const [first, second] = [await consumer('exclusive.queue'), await consumer('exclusive.queue')];
    await sendMany('exclusive.queue', 4);
    expect(await first.texts(2)).toEqual(['m1', 'm2']);
    await expectAll(second, '');
    await first.call('close');
    await expectAll(second, 'm3 m4');
  });

  it("strictOrderDispatch fills one consumer's prefetch first", async () => {
    const [first, second] = [await consumer('strict.queue'), await consumer('strict.queue')];
    await sendMany('strict.queue', 5);
    await expectAll(second, 'm4 m5');
    await expectAll(first, 'm1 m2 m3');
  });

  it.for([
    ['page.short', 4, 'wanted'],
    ['page.full', 5, ''],
    ['unmatched.short', 199, 'wanted'],
    ['unmatched.full', 200, ''],
  ] as const)('a selector looks no further than a page: %s', async ([queue, ahead, found]) => {
    await sendMany(queue, ahead);
    await (await sender()).send(queue, 'wanted', 'n=1');
    const client = await consumer(queue, 'n = 1');
    await expectAll(client, found);
    if (found) return;
    await (await consumer(queue, 'n IS NULL')).texts(ahead);
    await expectAll(client, 'wanted');
  });

  it('a page that is not full takes in a whole page more', async () => {
    const client = await sender();
    for (const word of 'a x x x x x x x x b c'.split(' ')) await client.send('page.batch', word, `kind='${word}'`);
    await expectAll(await consumer('page.batch', "kind <> 'x'"), 'a b');
  });

  it.for([
    ['page.browsed', 10, 7],
    ['usual.browsed', 410, 400],
    ['unmatched.browsed', 410, 410],
  ] as const)('a browser stops at maxBrowsePageSize where an entry matches: %s', async ([queue, sent, listed]) => {
    await sendMany(queue, sent);
    expect((await (await connect()).call('browse', queue)).split(' ')).toHaveLength(listed);
  });

  it('alwaysRetroactive gives every subscriber the retained message', async () => {
    await (await sender()).send('topic://retroactive.topic', 'kept', "ActiveMQ.Retain='true'");
    await expectAll(await consumer('topic://retroactive.topic'), 'kept');
  });

  it.for([
    ['constant.a', '', 'm1 m2 m6 m7 m8'],
    ['constant.b', '?consumer.maximumPendingMessageLimit=1', 'm1 m2 m8'],
    ['zero.a', '', 'm1 m2'],
    ['rate.a', '', 'm1 m2 m5 m6 m7 m8'],
  ])('a slow subscriber loses the oldest beyond its limit: %s%s', async ([name, options, kept]) => {
    const client = await consumer(`topic://${name}${options}`);
    await (await sender()).sendMany(`topic://${name}`, 8, 'non-persistent');
    await expectAll(client, kept!);
  });

  it('a persistent message that is evicted becomes a dead letter', async () => {
    await consumer('topic://zero.persistent');
    await sendPriorities('topic://zero.persistent', '4x 4y 4z');
    await consumer('topic://constant.persistent');
    await sendPriorities('topic://constant.persistent', '4a 4b 4c 4d 4e 4f');
    await expectAll(await consumer('ActiveMQ.DLQ', "dlqDeliveryFailureCause LIKE '%iscard. ID:%'"), '4c');
  });

  it('a durable subscriber has no such limit', async () => {
    const client = await consumer(
      'topic://constant.durable',
      '',
      'jms.prefetchPolicy.durableTopicPrefetch=1',
      'durable',
    );
    await sendMany('topic://constant.durable', 6);
    await expectAll(client, 'm1 m2 m3 m4 m5 m6');
  });

  it('the oldest of the lowest priority can go first', async () => {
    const client = await consumer('topic://lowest.topic');
    await sendPriorities('topic://lowest.topic', '1a 9a 2a 5a 2b 9b', 'non-persistent');
    await expectAll(client, '1a 9a 5a 9b');
  });

  it('messages that a newer one supersedes can go first', async () => {
    const [client, prices] = [await consumer('topic://unique.topic'), await sender()];
    for (const word of ['x1', 'a1', 'b1', 'a2', 'b2']) {
      // Of two messages with one timestamp, the first counts as the newer.
      const sentAfter = Date.now() + 1;
      await expect.poll(Date.now, { interval: 1 }).toBeGreaterThan(sentAfter);
      await prices.send('topic://unique.topic', word, 'non-persistent', `stock='${word[0]}'`);
    }
    await expectAll(client, 'x1 a2 b2');
  });
});
