import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { certificates } from '../../support/servers/certificates.ts';
import { sslContext } from '../../support/servers/activemq-xml.ts';
import { describeWithSameFile } from '../../support/servers/same-file.ts';
import { rawStomp } from '../broker/raw-stomp.ts';

const stores = await certificates();

/** Pairs of a policy entry and the queues for which it wins. Each entry has a dead-letter queue of its own. */
const WINNERS = {
  default: ['z.z'],
  'a.>': ['a', 'a.x.y'],
  'a.b.>': ['a.b.x'],
  'a.b.c': ['a.b.c'],
  'b.*.c': ['b.x.c'],
  // Neither matches the other, so the order of their names decides.
  '*.k': ['c.k'],
  'c.*': ['c.x'],
  'd.1,d.2.>': ['d.2.x'],
};
const [defaultEntry, ...entries] = Object.keys(WINNERS).map(
  (name, index) => `<policyEntry queue="${name}"><deadLetterStrategy><sharedDeadLetterStrategy>
    <deadLetterQueue><queue physicalName="open.dead${index}"/></deadLetterQueue>
  </sharedDeadLetterStrategy></deadLetterStrategy></policyEntry>`,
);

const file = {
  attributes: 'advisorySupport="false" persistent="false"',
  ports: ['tls.port'],
  connectors: '<transportConnector name="tls" uri="stomp+ssl://127.0.0.1:${tls.port}?wantClientAuth=true"/>',
  files: {
    'login.config': `/* Users first, then guests. */
      shop {
        org.apache.activemq.jaas.PropertiesLoginModule sufficient
          debug=true // Not quoted.
          org.apache.activemq.jaas.properties.user="users.properties"
          org.apache.activemq.jaas.properties.group="groups.properties";
        org.apache.activemq.jaas.GuestLoginModule sufficient credentialsInvalidate=true;
      };
      certificates {
        org.apache.activemq.jaas.TextFileCertificateLoginModule required
          org.apache.activemq.jaas.textfiledn.user="subjects.properties"
          org.apache.activemq.jaas.textfiledn.group="groups.properties";
      };`,
    'users.properties': 'ann=ann-secret\nbob : bob-secret\n',
    'groups.properties': 'admins=ann,billing, bob\n',
    'subjects.properties': 'billing=CN=client\n',
  },
  elements: `
    <destinationPolicy><policyMap><policyEntries>${entries.join('')}</policyEntries>
      <defaultEntry>${defaultEntry}</defaultEntry></policyMap></destinationPolicy>
    <plugins>
      <jaasDualAuthenticationPlugin configuration="shop" sslConfiguration="certificates"/>
      <authorizationPlugin><map><authorizationMap>
        <authorizationEntries>
          <authorizationEntry queue="open.>" read="guests" write="guests" admin="guests"/>
          <authorizationEntry topic="ActiveMQ.Advisory.>" read="*" write="*" admin="*"/>
        </authorizationEntries>
        <defaultEntry><authorizationEntry read="admins" write="admins" admin="admins"/></defaultEntry>
      </authorizationMap></map></authorizationPlugin>
    </plugins>
    ${sslContext(stores)}`,
};

describeWithSameFile('JAAS, policy entries and services that are off', file, (side) => {
  const stomp = (login: string, passcode = `${login}-secret`) => rawStomp(side.broker.stompPort, { login, passcode });
  const refusalOf = async (client, destination: string) => (await client.ask('SEND', { destination })).headers.message;

  it('logs in the users of the property files, with their groups', async () => {
    const ann = await side.clients.connect(`${side.broker.url}?jms.userName=ann&jms.password=ann-secret`, 'ann');
    await ann.send('orders', 'x');
    // The space before "bob" is part of the name.
    expect(await refusalOf(await stomp('bob'), '/queue/orders')).toBe(
      'User bob is not authorized to write to: queue://orders',
    );
    expect((await stomp('ann', 'wrong')).greeting.headers.message).toBe('User name [ann] or password is invalid.');
  });

  it('takes a client without a password for a guest', async () => {
    const guest = await side.clients.connect(side.broker.url, 'guest');
    await guest.send('open.a', 'x');
    await expect(guest.send('orders', 'x')).rejects.toThrow('User null is not authorized to write to: queue://orders');
  });

  it('logs in by certificate over TLS', async () => {
    async function answerTo(identity?: { pem: string; keyPem: string }) {
      const own = identity && { cert: readFileSync(identity.pem), key: readFileSync(identity.keyPem) };
      const socket = connect({
        host: '127.0.0.1',
        port: side.ports['tls.port'],
        ca: readFileSync(stores.trust.pem),
        ...own,
      });
      onTestFinished(() => void socket.destroy());
      socket.on('error', () => {}).setEncoding('utf8');
      socket.write('CONNECT\n\n\0');
      const [greeting] = await once(socket, 'data');
      if (!greeting.startsWith('CONNECTED')) return greeting;
      socket.write('SEND\ndestination:/queue/orders\nreceipt:1\n\n\0');
      return (await once(socket, 'data'))[0];
    }
    expect(await answerTo(stores.client)).toMatch(/^\s*RECEIPT/);
    expect(await answerTo(stores.server)).toContain(
      'or password is invalid. No user for client certificate: CN=server',
    );
    expect(await answerTo()).toContain('Unable to authenticate transport without SSL certificate.');
  });

  it('picks one policy entry of several that match', async () => {
    const ann = await stomp('ann');
    await ann.do('SUBSCRIBE', { id: 'dead', destination: '/queue/open.*', selector: 'probe IS NOT NULL' });
    const winners = {};
    for (const name of Object.values(WINNERS).flat()) {
      await ann.send(`/queue/${name}`, [name], { probe: 1 });
      await ann.do('SUBSCRIBE', { id: name, destination: `/queue/${name}`, ack: 'client-individual' });
      await ann.do('NACK', { id: (await ann.message(name)).headers.ack });
      const index = (await ann.message('dead')).headers.destination.replace('/queue/open.dead', '');
      (winners[Object.keys(WINNERS)[index]!] ??= []).push(name);
    }
    expect(winners).toEqual(WINNERS);
  });

  it('has no scheduler and no statistics', async () => {
    const ann = await stomp('ann');
    await ann.send('/queue/later', ['now'], { AMQ_SCHEDULED_DELAY: 3_600_000 });
    expect(await ann.browse('/queue/later')).toEqual(['now']);
    await ann.send('/queue/ActiveMQ.Statistics.Broker', ['request'], { 'reply-to': '/queue/answers' });
    expect(await ann.browse('/queue/ActiveMQ.Statistics.Broker')).toEqual(['request']);
  });

  it('sends no advisories', async () => {
    const ann = await stomp('ann');
    await ann.do('SUBSCRIBE', { id: 1, destination: '/topic/ActiveMQ.Advisory.Connection,/topic/marker' });
    await (await stomp('ann')).send('/topic/marker', ['first']);
    expect((await ann.message()).text).toBe('first');
  });

  it('has no message after a restart', async () => {
    const ann = await stomp('ann');
    await ann.send('/queue/fleeting', ['x']);
    expect(await ann.browse('/queue/fleeting')).toEqual(['x']);
    await side.broker.restart();
    expect(await (await stomp('ann')).browse('/queue/fleeting')).toEqual([]);
  });
});
