import { expect, it, onTestFinished } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { DestinationOp } from '../../../src/wire/openwire/commands.ts';
import { describeWithSameFile } from '../../support/servers/same-file.ts';
import { rawOpenWire } from '../broker/raw-openwire.ts';
import { rawStomp } from '../broker/raw-stomp.ts';

const all = (groups: string) => `read="${groups}" write="${groups}" admin="${groups}"`;

const file = {
  attributes: 'brokerName="${name:shop} 1" populateJMSXUserID="true"',
  defines: { 'ann.password': 'loses-to-the-file', 'bob.password': 'bob-secret' },
  files: { 'credentials.properties': 'admin.password=admin-secret\nann.password=ann-${suffix}\nsuffix=secret\n' },
  beans: `
    <bean class="org.springframework.beans.factory.config.PropertyPlaceholderConfigurer">
      <property name="locations"><value>file:\${activemq.conf}/credentials.properties</value></property>
    </bean>
    <bean id="bob" class="org.apache.activemq.security.AuthenticationUser">
      <constructor-arg value="bob"/><constructor-arg value="\${bob.password}"/><constructor-arg value="readers"/>
    </bean>
    <amq:authorizationMap id="rights" xmlns:amq="http://activemq.apache.org/schema/core">
      <amq:authorizationEntries>
        <amq:authorizationEntry queue=">" ${all('admins')}/>
        <amq:authorizationEntry topic=">" ${all('admins')}/>
        <amq:authorizationEntry topic="ActiveMQ.Advisory.>" ${all('writers,readers,anonymous')}/>
        <amq:authorizationEntry queue="orders.>" read="readers" write="writers"/>
        <amq:authorizationEntry queue="own.>" ${all('writers')}/>
        <amq:authorizationEntry queue="open.>" ${all('*')}/>
        <amq:authorizationEntry queue="mixed.public" read="readers"/>
        <amq:authorizationEntry topic="mixed.public" read="readers"/>
        <amq:authorizationEntry topic="VirtualTopic.>" write="writers" admin="writers"/>
        <amq:authorizationEntry queue="Consumer.bob.>" read="readers" admin="readers"/>
      </amq:authorizationEntries>
      <amq:tempDestinationAuthorizationEntry>
        <amq:tempDestinationAuthorizationEntry read="writers" write="writers,readers" admin="writers"/>
      </amq:tempDestinationAuthorizationEntry>
    </amq:authorizationMap>`,
  elements: `
    <destinations>
      <queue physicalName="orders.new"/><queue physicalName="orders.old"/>
      <queue physicalName="secret"/><topic physicalName="mixed.public"/>
    </destinations>
    <destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
      <virtualTopic name="VirtualTopic.>"/>
      <compositeQueue name="own.to-secret"><forwardTo><queue physicalName="secret"/></forwardTo></compositeQueue>
      <compositeQueue name="own.to-absent"><forwardTo><queue physicalName="absent"/></forwardTo></compositeQueue>
    </virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>
    <plugins>
      <simpleAuthenticationPlugin anonymousAccessAllowed="true"><users>
        <authenticationUser username="admin" password="\${admin.password}" groups="admins"/>
        <authenticationUser username="ann" password="\${ann.password}" groups="staff, writers"/>
        <authenticationUser username="eve" password="eve-secret" groups="outsiders"/>
        <ref xmlns="http://www.springframework.org/schema/beans" bean="bob"/>
      </users></simpleAuthenticationPlugin>
      <authorizationPlugin map="#rights"/>
      <statisticsBrokerPlugin/>
    </plugins>`,
};

describeWithSameFile('simple authentication and authorisation', file, (side) => {
  let count = 0;
  async function java(user: string, password = `${user}-secret`) {
    const login = user ? `?jms.userName=${user}&jms.password=${password}` : '';
    const client = await side.clients.connect(side.broker.url + login, `client${++count}`);
    onTestFinished(async () => void (await client.call('close')));
    return client;
  }
  const stomp = (login: string, passcode = `${login}-secret`) => rawStomp(side.broker.stompPort, { login, passcode });
  const openWire = (userName: string) => rawOpenWire(side.broker.port, { userName, password: `${userName}-secret` });
  const refused = (user: string, what: string) => `JMSSecurityException: User ${user} is not authorized to ${what}`;

  it('refuses a wrong password, an unknown user, and the value that lost to the property file', async () => {
    for (const [user, password] of [
      ['ann', 'wrong'],
      ['nobody', 'ann-secret'],
      ['ann', 'loses-to-the-file'],
    ]) {
      const message = `User name [${user}] or password is invalid.`;
      await expect(java(user!, password)).rejects.toThrow(`JMSSecurityException: ${message}`);
      expect((await stomp(user!, password)).greeting).toMatchObject({ command: 'ERROR', headers: { message } });
    }
  });

  it('gives a client without a login the anonymous group', async () => {
    const client = await java('');
    await client.send('open.a', 'hello');
    await expect(client.send('orders.new', 'x')).rejects.toThrow(refused('anonymous', 'write to: queue://orders.new'));
  });

  it('needs the advisory topics for a Java client to connect', async () => {
    await expect(java('eve')).rejects.toThrow(
      /JMSSecurityException: User eve is not authorized to read from: .*TempQueue/,
    );
  });

  it('needs no right to the advisories that the broker sends about a client', async () => {
    const eve = await stomp('eve');
    await eve.do('SUBSCRIBE', { id: 1, destination: '/queue/open.eve' });
    await eve.send('/queue/open.eve', ['hello']);
    expect((await eve.message()).text).toBe('hello');
  });

  it('separates writing from reading, keeps the connection, and stamps the sender', async () => {
    const [ann, bob] = [await java('ann'), await stomp('bob')];
    await expect(ann.consume('orders.new')).rejects.toThrow(refused('ann', 'read from: queue://orders.new'));
    await ann.send('orders.new', 'first');
    const answer = await bob.ask('SEND', { destination: '/queue/orders.new' }, 'x');
    expect(answer.headers.message).toBe('User bob is not authorized to write to: queue://orders.new');
    await bob.do('SUBSCRIBE', { id: 1, destination: '/queue/orders.new' });
    expect(await bob.message()).toMatchObject({ text: 'first', headers: { JMSXUserID: 'ann' } });
  });

  it('needs the admin right only for a destination that does not exist', async () => {
    const [ann, bob, admin] = [await java('ann'), await java('bob'), await java('admin')];
    await expect(ann.send('orders.later', 'x')).rejects.toThrow(refused('ann', 'create: queue://orders.later'));
    await expect(bob.consume('orders.later')).rejects.toThrow(refused('bob', 'create: queue://orders.later'));
    await admin.send('orders.later', 'a');
    await ann.send('orders.later', 'b');
    await bob.consume('orders.later');
    expect(await bob.texts(2)).toEqual(['a', 'b']);
  });

  it('checks a producer when it opens, and the removal of a destination', async () => {
    const ann = await openWire('ann');
    await ann.ask({ command: 'SessionInfo', sessionId: { connectionId: ann.connectionId, value: 1 } });
    const refusalOf = async (command) => (await ann.ask(command)).exception?.message;
    const remove = (destination) =>
      refusalOf({ command: 'DestinationInfo', connectionId: ann.connectionId, destination, op: DestinationOp.remove });
    expect(await refusalOf({ command: 'ProducerInfo', producerId: ann.producerId, destination: topic('news') })).toBe(
      'User ann is not authorized to write to: topic://news',
    );
    expect(await remove(queue('orders.old'))).toBe('User ann is not authorized to remove: queue://orders.old');
    expect(await remove(queue('never.made'))).toBeUndefined();
  });

  it('needs one entry for all members of a composite', async () => {
    const ann = await java('ann');
    await ann.send('own.a,own.b', 'x');
    for (const name of ['own.a,secret', 'orders.old,own.a']) {
      await expect(ann.send(name, 'x')).rejects.toThrow(refused('ann', `write to: ${name}`));
    }
  });

  it('gives a wildcard consumer only what its user may read', async () => {
    const [admin, bob] = [await stomp('admin'), await stomp('bob')];
    const deeper = await bob.ask('SUBSCRIBE', { id: 0, destination: '/queue/mixed.>' });
    expect(deeper.headers.message).toBe('User bob is not authorized to read from: queue://mixed.>');
    for (const kind of ['queue', 'topic']) {
      await admin.send(`/${kind}/mixed.before`, ['private']);
      await bob.do('SUBSCRIBE', { id: kind, destination: `/${kind}/mixed.*` });
      for (const name of ['before', 'after']) await admin.send(`/${kind}/mixed.${name}`, ['private']);
      await admin.send(`/${kind}/mixed.public`, ['public']);
      expect((await bob.message(kind)).text).toBe('public');
    }
    expect(await admin.browse('/queue/mixed.after')).toEqual(['private']);
  });

  it('asks for no right to write where a virtual destination leads, but for the right to create it', async () => {
    const [ann, bob, admin] = [await java('ann'), await java('bob'), await java('admin')];
    await bob.consume('Consumer.bob.VirtualTopic.orders');
    await ann.send('topic://VirtualTopic.orders', 'published');
    expect(await bob.texts(1)).toEqual(['published']);
    await ann.send('own.to-secret', 'forwarded');
    await admin.consume('secret');
    expect(await admin.texts(1)).toEqual(['forwarded']);
    await expect(ann.send('own.to-absent', 'x')).rejects.toThrow(refused('ann', 'create: queue://absent'));
  });

  it('applies the entry for temporary destinations', async () => {
    const create = async (user: string) => {
      const client = await openWire(user);
      const destination = { kind: 'temp-queue', name: `${client.connectionId}:1` };
      const { connectionId } = client;
      return (await client.ask({ command: 'DestinationInfo', connectionId, destination, op: DestinationOp.add }))
        .exception;
    };
    expect(await create('ann')).toBeUndefined();
    expect((await create('admin')).message).toMatch(/^User admin is not authorized to create: temp-queue:/);
  });

  it('refuses a commit after a send in it was refused', async () => {
    const ann = await side.clients.connect(
      `${side.broker.url}?jms.userName=ann&jms.password=ann-secret`,
      'tx',
      'SESSION_TRANSACTED',
    );
    await ann.send('own.tx', 'a');
    await ann.send('secret', 'b');
    await expect(ann.call('commit')).rejects.toThrow(/RolledBack|rollback/i);
    expect(await (await stomp('admin')).browse('/queue/own.tx')).toEqual([]);
  });

  it('names the broker in statistics, advisories and errors', async () => {
    const admin = await stomp('admin');
    await admin.do('SUBSCRIBE', { id: 1, destination: '/queue/answers', transformation: 'jms-map-json' });
    await admin.send('/queue/ActiveMQ.Statistics.Broker', [''], { 'reply-to': '/queue/answers' });
    expect((await admin.message('1')).text).toContain('shop_1');
    await admin.do('SUBSCRIBE', { id: 2, destination: '/topic/ActiveMQ.Advisory.Queue' });
    expect((await admin.message('2')).headers.originBrokerName).toBe('shop_1');
    await side.clients.connect(side.broker.url, 'twice');
    await expect(side.clients.connect(side.broker.url, 'twice')).rejects.toThrow('Broker: shop_1 - Client: twice');
  });
});
