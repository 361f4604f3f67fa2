// One activemq.xml routes, dead-letters, redelivers and advises alike on ActiveMQ and on our broker.
import { expect, it } from 'vitest';
import { describeWithSameFile, type Side } from '../../support/servers/same-file.ts';
import { rawStomp } from '../broker/raw-stomp.ts';
import { cli } from '../connections/support.ts';

const strategy = (match: string, element: string) =>
  `<policyEntry ${match}><deadLetterStrategy>${element}</deadLetterStrategy></policyEntry>`;

const elements = `
<destinationPolicy><policyMap><policyEntries>
  ${strategy('queue="own.>"', '<individualDeadLetterStrategy/>')}
  ${strategy('queue="named.>"', '<individualDeadLetterStrategy queuePrefix="dead." queueSuffix=".q" processNonPersistent="true" expiration="3600000"/>')}
  ${strategy('queue="to-topic"', '<individualDeadLetterStrategy queuePrefix="dead." useQueueForQueueMessages="false"/>')}
  ${strategy('topic="news"', '<individualDeadLetterStrategy topicPrefix="dead." topicSuffix=".t" destinationPerDurableSubscriber="true"/>')}
  ${strategy('queue="shared"', '<sharedDeadLetterStrategy processExpired="false"><deadLetterQueue><queue physicalName="failures"/></deadLetterQueue></sharedDeadLetterStrategy>')}
  ${strategy('queue="discarding"', '<discarding/>')}
  ${strategy('queue="again.>"', '<individualDeadLetterStrategy queuePrefix="dead."/>')}
  ${strategy('queue="keep.>"', '<sharedDeadLetterStrategy><deadLetterQueue><queue physicalName="dead.copies"/></deadLetterQueue></sharedDeadLetterStrategy>')}
  <policyEntry queue="swept" expireMessagesPeriod="100">
    <deadLetterStrategy><individualDeadLetterStrategy queuePrefix="dead."/></deadLetterStrategy>
  </policyEntry>
  <policyEntry queue="advised" advisoryForDelivery="true" advisoryForConsumed="true" advisoryForDispatched="true"
    sendAdvisoryIfNoConsumers="true" includeBodyForAdvisory="true"/>
  <policyEntry topic="advised" sendAdvisoryIfNoConsumers="true" advisoryForDelivery="true"/>
  <policyEntry topic="slow" advisoryForDiscardingMessages="true">
    <pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit="1"/></pendingMessageLimitStrategy>
  </policyEntry>
  <policyEntry queue="idle.>" gcInactiveDestinations="true" inactiveTimoutBeforeGC="200"/>
</policyEntries></policyMap></destinationPolicy>
<destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
  <virtualTopic name="events.>" prefix="app.*." postfix=".in"/>
  <virtualTopic name="picky" prefix="picky.*." selectorAware="true"/>
  <virtualTopic name="as-sent" prefix="keep.*." setOriginalDestination="false"/>
  <compositeQueue name="fan"><forwardTo><queue physicalName="fan.a"/><topic physicalName="fan.t"/></forwardTo></compositeQueue>
  <compositeQueue name="tap" forwardOnly="false"><forwardTo><queue physicalName="tap.copy"/></forwardTo></compositeQueue>
  <compositeQueue name="own.tap" forwardOnly="false"><forwardTo><queue physicalName="tapped"/></forwardTo></compositeQueue>
  <compositeQueue name="sort"><forwardTo>
    <filteredDestination selector="colour = 'red'" queue="sort.red"/>
    <filteredDestination selector="colour = 'blue'" queue="sort.blue"/>
  </forwardTo></compositeQueue>
  <compositeQueue name="rest" sendWhenNotMatched="true"><forwardTo>
    <filteredDestination selector="colour = 'red'" queue="rest.red"/>
  </forwardTo></compositeQueue>
  <compositeTopic name="blog.*"><forwardTo><queue physicalName="all-posts"/></forwardTo></compositeTopic>
  <compositeTopic name="blog.new"><forwardTo><queue physicalName="new-posts"/></forwardTo></compositeTopic>
  <compositeQueue name="chain.1"><forwardTo><queue physicalName="chain.2"/></forwardTo></compositeQueue>
  <compositeQueue name="chain.2"><forwardTo><topic physicalName="events.chained"/></forwardTo></compositeQueue>
  <compositeQueue name="atomic"><forwardTo><queue physicalName="atomic.a"/><queue physicalName="atomic.b"/></forwardTo></compositeQueue>
</virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>
<plugins>
  <discardingDLQBrokerPlugin dropAll="false" dropOnly="noise\\.[0-9]+"/>
  <redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap><redeliveryPolicyEntries>
    <redeliveryPolicy queue="again.twice" maximumRedeliveries="2" useExponentialBackOff="true" backOffMultiplier="1.1"/>
    <redeliveryPolicy queue="again.>" maximumRedeliveries="1"/>
  </redeliveryPolicyEntries></redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin>
</plugins>`;

/** A STOMP client whose subscriptions are named for their destinations. */
async function connect(side: Side, headers = {}) {
  const client = await rawStomp(side.broker.stompPort, headers);
  const subscribe = (destination: string, fields = {}) =>
    client.do('SUBSCRIBE', { id: destination, destination, ...fields });
  const nack = async (from: string) => {
    const message = await client.message(from);
    await client.do('NACK', { id: message.headers.ack });
    return message;
  };
  return Object.assign(client, {
    subscribe,
    nack,
    async first(destination: string) {
      await subscribe(destination);
      return client.message(destination);
    },
    /** Sends a message, and rejects it as its consumer. */
    async reject(destination: string, text: string, fields = {}) {
      await client.send(destination, [text], fields);
      await subscribe(destination, { ack: 'client-individual' });
      await nack(destination);
      await client.do('UNSUBSCRIBE', { id: destination });
    },
    /** Creates a queue by using it. */
    create: (destination: string) => client.browse(destination),
  });
}

const attributes = 'schedulerSupport="true" schedulePeriodForDestinationPurge="100"';

describeWithSameFile('routing', { attributes, elements }, (side) => {
  it('gives a queue its own dead-letter queue, for persistent messages only', async () => {
    const client = await connect(side);
    await client.reject('/queue/own.a', 'fleeting', { persistent: false });
    await client.reject('/queue/own.a', 'kept');
    expect(await client.first('/queue/ActiveMQ.DLQ.Queue.own.a')).toMatchObject({
      text: 'kept',
      headers: { 'original-destination': '/queue/own.a', originalExpiration: '0', expires: '0' },
    });
  });

  it('names a dead-letter queue by prefix and suffix, keeps a non-persistent message, and lets it expire', async () => {
    const client = await connect(side);
    const before = Date.now();
    await client.reject('/queue/named.a', 'x', { persistent: false });
    const { headers } = await client.first('/queue/dead.named.a.q');
    expect(headers).toMatchObject({ persistent: 'true', originalDeliveryMode: 'NON_PERSISTENT' });
    expect(headers).not.toHaveProperty('originalExpiration');
    expect(Number(headers.expires) - 3_600_000).toSatisfy((at: number) => at >= before && at <= Date.now());
  });

  it('publishes dead letters to a topic', async () => {
    const client = await connect(side);
    await client.subscribe('/topic/dead.to-topic');
    await client.reject('/queue/to-topic', 'x');
    expect((await client.message('/topic/dead.to-topic')).text).toBe('x');
  });

  it('gives a durable subscription its own dead-letter queue', async () => {
    const client = await connect(side, { 'client-id': 'reader' });
    await client.subscribe('/topic/news', { ack: 'client-individual', 'activemq.subscriptionName': 'daily' });
    await client.send('/topic/news', ['x']);
    await client.nack('/topic/news');
    expect((await client.first('/queue/dead.news.reader:daily.t')).text).toBe('x');
  });

  it('uses the shared queue, but not for an expired message', async () => {
    const client = await connect(side);
    await client.send('/queue/shared', ['expired'], { expires: 1 });
    await client.reject('/queue/shared', 'rejected');
    expect(await client.browse('/queue/failures')).toEqual(['rejected']);
  });

  it('discards by strategy and by plugin, and keeps the rest', async () => {
    const client = await connect(side);
    for (const name of ['discarding', 'noise.1', 'noise.x']) await client.reject(`/queue/${name}`, name);
    expect(await client.browse('/queue/ActiveMQ.DLQ')).toEqual(['noise.x']);
    expect(await client.browse('/queue/discarding')).toEqual([]);
  });

  it('expires a message that no consumer reaches, sooner than the default period', async () => {
    const client = await connect(side);
    await client.send('/queue/swept', ['x'], { expires: Date.now() + 500 });
    const { headers } = await client.first('/queue/dead.swept');
    expect(headers.dlqDeliveryFailureCause).toContain('Message Expired');
  });

  it('redelivers with a growing delay, and then dead-letters', async () => {
    const client = await connect(side);
    await client.subscribe('/queue/again.twice', { ack: 'client-individual' });
    await client.send('/queue/again.twice', ['x']);
    const seen = [];
    for (let n = 0; n < 3; n++) seen.push((await client.nack('/queue/again.twice')).headers);
    expect(seen.map(({ redeliveryDelay, redelivered }) => [redeliveryDelay, redelivered])).toEqual([
      [undefined, undefined],
      ['1000', 'true'],
      ['1100', 'true'],
    ]);
    expect(new Set(seen.map((headers) => headers['message-id'])).size).toBe(1);
    expect(Object.keys(seen[2]).filter((name) => /scheduled/i.test(name))).toEqual(['scheduledJobId']);
    expect((await client.first('/queue/dead.again.twice')).text).toBe('x');
  });

  it('redelivers what a Java client gives up on', async () => {
    const url = `${side.broker.url}?jms.redeliveryPolicy.maximumRedeliveries=0`;
    const java = await side.clients.connect(url, `again-${side.real}`, 'SESSION_TRANSACTED');
    const id = await java.send('again.java', 'x');
    await java.call('commit');
    await java.consume('again.java');
    for (const redelivered of [false, true]) {
      expect(await java.receive()).toEqual({ text: 'x', id, redelivered });
      await java.call('rollback');
    }
    expect((await (await connect(side)).first('/queue/dead.again.java')).text).toBe('x');
    await java.call('close');
  });

  it('copies to the queues of its own virtual topic, which replaces the default one', async () => {
    const client = await connect(side);
    const queues = ['app.a.events.x.in', 'app.b.events.x.in', 'app.a.events.x', 'Consumer.a.VirtualTopic.x'];
    for (const name of queues) await client.create(`/queue/${name}`);
    await client.subscribe('/topic/events.x');
    await client.send('/topic/events.x', ['event']);
    await client.send('/topic/VirtualTopic.x', ['default']);
    const contents = [];
    for (const name of queues) contents.push(await client.browse(`/queue/${name}`));
    expect(contents).toEqual([['event'], ['event'], [], []]);
    expect((await client.message('/topic/events.x')).text).toBe('event');
    expect((await client.first('/queue/app.a.events.x.in')).headers).toMatchObject({
      destination: '/queue/app.a.events.x.in',
      'original-destination': '/topic/events.x',
    });
  });

  it('copies only what an open consumer selects, where it is selector-aware', async () => {
    const client = await connect(side);
    await client.create('/queue/picky.away.picky');
    await client.subscribe('/queue/picky.red.picky', { selector: "colour = 'red'", ack: 'client-individual' });
    for (const colour of ['blue', 'red']) await client.send('/topic/picky', [colour], { colour });
    await client.message('/queue/picky.red.picky');
    await client.do('UNSUBSCRIBE', { id: '/queue/picky.red.picky' });
    expect(await client.browse('/queue/picky.red.picky')).toEqual(['red']);
    expect(await client.browse('/queue/picky.away.picky')).toEqual([]);
  });

  it("leaves the topic as a copy's destination without setOriginalDestination", async () => {
    const client = await connect(side);
    await client.subscribe('/queue/keep.a.as-sent');
    await client.send('/topic/as-sent', ['x']);
    const { headers } = await client.message('/queue/keep.a.as-sent');
    expect([headers.destination, headers['original-destination']]).toEqual(['/topic/as-sent', undefined]);
  });

  it('forwards to queues and topics, and keeps a copy only without forwardOnly', async () => {
    const client = await connect(side);
    await client.subscribe('/topic/fan.t');
    await client.send('/queue/fan', ['x']);
    await client.send('/queue/tap', ['y']);
    expect((await client.message('/topic/fan.t')).headers['original-destination']).toBe('/queue/fan');
    const contents = [];
    for (const name of ['fan', 'fan.a', 'tap', 'tap.copy']) contents.push(await client.browse(`/queue/${name}`));
    expect(contents).toEqual([[], ['x'], ['y'], ['y']]);
  });

  it('filters, and keeps what matches nothing only with sendWhenNotMatched', async () => {
    const client = await connect(side);
    for (const to of ['/queue/sort', '/queue/rest']) {
      for (const colour of ['red', 'green', 'blue']) await client.send(to, [colour], { colour });
    }
    const contents = [];
    for (const name of ['sort', 'sort.red', 'sort.blue', 'rest', 'rest.red'])
      contents.push(await client.browse(`/queue/${name}`));
    expect(contents).toEqual([[], ['red'], ['blue'], ['green', 'blue'], ['red']]);
  });

  it('applies every composite topic that matches, and gives its subscribers nothing', async () => {
    const client = await connect(side);
    await client.subscribe('/topic/blog.>');
    for (const name of ['new', 'old', 'not.forwarded']) await client.send(`/topic/blog.${name}`, [name]);
    expect((await client.message('/topic/blog.>')).text).toBe('not.forwarded');
    expect(await client.browse('/queue/all-posts')).toEqual(['new', 'old']);
    expect(await client.browse('/queue/new-posts')).toEqual(['new']);
  });

  it('follows a chain of composites into a virtual topic', async () => {
    const client = await connect(side);
    await client.subscribe('/queue/app.a.events.chained.in');
    await client.send('/queue/chain.1', ['x']);
    const { headers } = await client.message('/queue/app.a.events.chained.in');
    expect(headers['original-destination']).toBe('/topic/events.chained');
  });

  it('forwards only what a transaction commits', async () => {
    const java = await side.clients.connect(side.broker.url, `atomic-${side.real}`, 'SESSION_TRANSACTED');
    for (const end of ['rollback', 'commit']) {
      await java.send('atomic', end);
      await java.call(end);
    }
    await java.call('close');
    const client = await connect(side);
    expect([await client.browse('/queue/atomic.a'), await client.browse('/queue/atomic.b')]).toEqual([
      ['commit'],
      ['commit'],
    ]);
  });

  it("advises of a message's arrival, dispatch and consumption, and that it found no consumer", async () => {
    const client = await connect(side);
    const advisory = (name: string) => `/topic/ActiveMQ.Advisory.${name}.advised`;
    const kinds = ['MessageDelivered.Queue', 'MessageDispatched.Queue', 'MessageConsumed.Queue'];
    for (const kind of [...kinds, 'NoConsumer.Queue', 'NoConsumer.Topic']) await client.subscribe(advisory(kind));
    for (const to of ['/queue/advised', '/topic/advised']) {
      await client.send(to, ['stored']);
      await client.send(to, ['fleeting'], { persistent: false });
    }
    for (const kind of ['NoConsumer.Queue', 'NoConsumer.Topic'])
      expect((await client.message(advisory(kind))).text).toBe('fleeting');
    await client.subscribe('/queue/advised');
    const ids = (await client.messages(2, '/queue/advised')).map(({ headers }) => headers['message-id']).sort();
    for (const kind of kinds) {
      const headers = (await client.messages(2, advisory(kind))).map((each) => each.headers);
      expect(headers.map((each) => each.orignalMessageId).sort(), kind).toEqual(ids);
      expect(headers[0].orignalDestination).toBe('queue://advised');
    }
  });

  it('advises of a message that a slow subscriber loses', async () => {
    const client = await connect(side);
    const advisory = '/topic/ActiveMQ.Advisory.MessageDiscarded.Topic.slow';
    await client.subscribe(advisory);
    await client.subscribe('/topic/slow', { ack: 'client-individual', 'activemq.prefetchSize': 1 });
    await client.send('/topic/slow', ['1', '2', '3', '4'], { persistent: false });
    expect((await client.message(advisory)).headers).toMatchObject({
      discardedCount: '1',
      orignalDestination: 'topic://slow',
    });
  });

  it('removes an inactive queue, but not one with a message or a consumer', async () => {
    const client = await connect(side);
    await client.send('/queue/idle.full', ['x']);
    await client.subscribe('/queue/idle.read');
    const advisories = '/topic/ActiveMQ.Advisory.Queue';
    await client.subscribe(advisories);
    await client.create('/queue/idle.empty');
    const removed = async (): Promise<string> => {
      const { DestinationInfo: info } = JSON.parse((await client.message(advisories)).text);
      return info.operationType === 1 ? JSON.stringify(info.destination) : removed();
    };
    expect(await removed()).toContain('idle.empty');
    expect(await client.browse('/queue/idle.full')).toEqual(['x']);
  });

  // The rest is what only the embedded broker promises.
  if (side.real) return;

  it('retries a dead letter only where it failed', async () => {
    const client = await connect(side);
    await client.reject('/queue/own.tap', 'tapped');
    for (const name of ['keep.failing.as-sent', 'keep.other.as-sent']) await client.create(`/queue/${name}`);
    await client.send('/topic/as-sent', ['copied']);
    await client.subscribe('/queue/keep.failing.as-sent', { ack: 'client-individual' });
    await client.nack('/queue/keep.failing.as-sent');
    await client.do('UNSUBSCRIBE', { id: '/queue/keep.failing.as-sent' });
    for (const queue of ['ActiveMQ.DLQ.Queue.own.tap', 'dead.copies']) {
      expect(await cli(['retry', queue, '--url', side.broker.url])).toMatchObject({ code: 0 });
    }
    const contents = [];
    for (const name of ['own.tap', 'tapped', 'keep.failing.as-sent', 'keep.other.as-sent'])
      contents.push(await client.browse(`/queue/${name}`));
    expect(contents).toEqual([['tapped'], ['tapped'], ['copied'], ['copied']]);
  });
});

const switchedOff = {
  attributes: 'persistent="false" advisorySupport="false" useVirtualTopics="false"',
};

describeWithSameFile('with persistence, advisories, virtual topics and the scheduler off', switchedOff, (side) => {
  it('delivers a delayed message at once, with its properties and delivery mode', async () => {
    const client = await connect(side);
    await client.send('/queue/now', ['x'], { AMQ_SCHEDULED_DELAY: 3_600_000 });
    const { headers } = await client.first('/queue/now');
    expect(headers).toMatchObject({ AMQ_SCHEDULED_DELAY: '3600000', persistent: 'true' });
    expect(headers).not.toHaveProperty('scheduledJobId');
  });

  it('sends no advisory and feeds no consumer queue', async () => {
    const client = await connect(side);
    await client.subscribe('/topic/ActiveMQ.Advisory.Queue,/topic/VirtualTopic.x');
    await client.create('/queue/Consumer.a.VirtualTopic.x');
    await client.send('/topic/VirtualTopic.x', ['x']);
    expect((await client.message('/topic/ActiveMQ.Advisory.Queue,/topic/VirtualTopic.x')).text).toBe('x');
    expect(await client.browse('/queue/Consumer.a.VirtualTopic.x')).toEqual([]);
  });

  it('still makes a dead letter of a persistent message', async () => {
    const client = await connect(side);
    await client.reject('/queue/q', 'x');
    expect(await client.browse('/queue/ActiveMQ.DLQ')).toEqual(['x']);
  });

  if (side.real) return;

  it('still advises of a temporary queue, which a Java client waits for before it replies', async () => {
    const client = await connect(side);
    await client.subscribe('/topic/ActiveMQ.Advisory.TempQueue');
    await client.send('/queue/requests', ['x'], { 'reply-to': '/temp-queue/replies' });
    expect((await client.message('/topic/ActiveMQ.Advisory.TempQueue')).text).toContain('DestinationInfo');
  });
});
