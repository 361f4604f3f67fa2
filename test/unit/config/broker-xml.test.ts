import { pbkdf2Sync } from 'node:crypto';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readConfiguration, reportOn } from '../../../src/broker/config/read.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { addressSetting, anycast, brokerXml, everything, securitySetting } from '../../support/servers/broker-xml.ts';
import { saveConfig, subjects } from '../../support/servers/read-config.ts';

type Files = Record<string, string>;

const OPEN = '<security-enabled>false</security-enabled>';
const USERS = { 'artemis-users.properties': 'ann = s3cret', 'artemis-roles.properties': 'amq = ann' };
const JAAS = 'org.apache.activemq.artemis.spi.core.security.jaas';

// The root element tells the kind of a file, whatever its name.
const save = (elements: string, files: Files = {}, defines = {}) => saveConfig(brokerXml(elements), files, defines);
const read = (elements: string, files?: Files, defines = {}) => readConfiguration(save(elements, files, defines));
const settings = (...all: string[]) => `<address-settings>${all.join('')}</address-settings>`;
const secured = (...all: string[]) => `<security-settings>${all.join('')}</security-settings>`;
const acceptors = (...uris: string[]) =>
  `${OPEN}<acceptors>${uris.map((uri, index) => `<acceptor name="a${index}">${uri}</acceptor>`).join('')}</acceptors>`;

describe('address settings', () => {
  const attempts = (byMatch: Record<string, number>) =>
    settings(
      ...Object.entries(byMatch).map(([match, count]) => addressSetting(match, { 'max-delivery-attempts': count })),
    );

  it('has the defaults of Artemis’s code, not those of `artemis create`', () => {
    const { policyFor, like } = read(OPEN);
    expect(like).toBe('artemis');
    expect(policyFor(queue('a'))).toMatchObject({
      maxDeliveries: 10,
      rejected: { to: undefined },
      expired: { to: undefined },
      removeInactive: { checkEveryMs: 30_000 },
    });
    expect(policyFor(queue('DLQ')).takesDeadLetters).toBe(false);
  });

  it.each(
    Object.entries({
      z: 1,
      a: 2,
      'a.x.y.z': 2,
      ab: 1,
      'a.b': 4,
      'a.b.c': 6,
      'a.b.x': 3,
      'q.b': 5,
      'm.x': 7,
      mx: 1,
      'pre-1': 8,
      'a+b': -1,
    }),
  )('gives %s the setting of the most specific match', (name, expected) => {
    const all = { '#': 1, 'a.#': 2, 'a.b.#': 3, '*.b': 5, 'a.*': 4, 'a.b.c': 6, 'm#': 7, 'pre-*': 8, 'a+b': -1 };
    expect(read(OPEN + attempts(all)).policyFor(queue(name)).maxDeliveries).toBe(expected < 0 ? Infinity : expected);
  });

  it('matches with the characters of <wildcard-addresses>, and says that consumers do not', () => {
    const syntax = '<wildcard-addresses><delimiter>/</delimiter><single-word>+</single-word></wildcard-addresses>';
    const { policyFor, report } = read(OPEN + syntax + attempts({ 'a/+': 2 }));
    expect(['a/b.c', 'a/b/c'].map((name) => policyFor(queue(name)).maxDeliveries)).toEqual([2, 10]);
    expect(subjects(report, 'missing')).toEqual(['<delimiter>', '<single-word>']);
  });

  it('goes by a queue’s address, and never deletes a declared queue', () => {
    const addresses = '<addresses><address name="a"><anycast><queue name="q"/></anycast></address></addresses>';
    const { policyFor, destinations } = read(OPEN + addresses + attempts({ a: 2, q: 3 }));
    expect(destinations).toEqual([queue('q')]);
    expect(policyFor(queue('q'))).toMatchObject({ maxDeliveries: 2, removeInactive: undefined });
  });

  it('caps a redelivery delay at ten times the first', () => {
    const { policyFor } = read(OPEN + settings(addressSetting('#', { 'redelivery-delay': 500 })));
    expect(policyFor(topic('t')).redeliveryDelay).toMatchObject({ firstMs: 500, multiplier: 1, maxMs: 5000 });
  });

  it('knows the queues that take dead letters', () => {
    const own = { 'dead-letter-address': 'DLA', 'auto-create-dead-letter-resources': true };
    const { policyFor } = read(OPEN + settings(addressSetting('a.#', own)));
    expect(['DLA', 'DLQ.a.b', 'DLQ.b', 'a.b'].filter((name) => policyFor(queue(name)).takesDeadLetters)).toEqual([
      'DLA',
      'DLQ.a.b',
    ]);
  });
});

describe('security', () => {
  const one = secured(securitySetting('#', everything('amq')), securitySetting('closed', { consume: 'amq' }));
  const two = secured(securitySetting('#', { send: 'writers', consume: 'readers' }));
  const ann = { userName: 'ann', password: 's3cret' };

  it('without users, gives the only role to clients on this machine and says so', () => {
    const { access, report } = read(one);
    const { permits } = access!.authenticate({ userName: null, password: null }, true)!;
    expect([permits!('SEND', 'a'), permits!('SEND', 'closed')]).toEqual([true, false]);
    expect(subjects(report, 'missing')).toEqual(['<security-enabled>']);
    expect(access!.hasLogins).toBe(false);
    expect(() => access!.authenticate(ann, false)).toThrow('AMQ229031');
  });

  it('without users, refuses roles that differ', () => {
    expect(() => read(two)).toThrow(/unknown who has which role\. Add artemis-users\.properties/);
    expect(read(OPEN + two).access).toBeUndefined();
  });

  it('takes the two property files without a login.config, and then needs a login', () => {
    const { access } = read(one, USERS);
    expect(access!.authenticate(ann, true)!.permits!('SEND', 'a')).toBe(true);
    for (const password of ['wrong', null])
      expect(() => access!.authenticate({ ...ann, password }, true)).toThrow('AMQ229031');
  });

  it('names a member of a role who is no user', () => {
    const { report } = read(one, { ...USERS, 'artemis-roles.properties': 'amq = ann, ann' });
    expect(report!.entries.find(({ element }) => element === 'security-enabled')!.reason).toContain(
      '" ann", who is no user',
    );
  });

  it('grants nothing where users have no security setting', () => {
    expect(read('', USERS).access!.authenticate(ann, true)!.permits!('SEND', 'a')).toBe(false);
  });

  it('checks a hashed password, and does not take the hash for it', () => {
    const hash = `ENC(1024:AB12:${pbkdf2Sync('pässword', Buffer.from('AB12', 'hex'), 1024, 64, 'sha1').toString('hex')})`;
    const { access } = read(one, { ...USERS, 'artemis-users.properties': `ann = ${hash}` });
    expect(access!.authenticate({ ...ann, password: 'pässword' }, true)!.userName).toBe('ann');
    expect(() => access!.authenticate({ ...ann, password: hash }, true)).toThrow('AMQ229031');
  });

  it('admits no guest beyond loopback', () => {
    const { access } = read(one, { 'login.config': `activemq { ${JAAS}.GuestLoginModule sufficient; };` });
    expect(access!.authenticate(ann, true)).toBeDefined();
    expect(() => access!.authenticate(ann, false)).toThrow('AMQ229031');
  });

  it('guards a created dead-letter queue by the settings of its address', () => {
    const own = addressSetting('#', { 'dead-letter-address': 'DLA', 'auto-create-dead-letter-resources': true });
    const rules = secured(securitySetting('#', everything('amq')), securitySetting('DLA', { consume: 'operators' }));
    const rights = read(settings(own) + rules, USERS).access!.authenticate(ann, true)!;
    expect(['DLQ.a', 'a'].map((name) => rights.allows('read', queue(name)))).toEqual([false, true]);
  });

  it.each<[string, string, Files]>([
    ['LDAP settings', secured('<security-setting-plugin class-name="x.LegacyLDAPSecuritySettingPlugin"/>'), USERS],
    ['an LDAP login', one, { 'login.config': `activemq { ${JAAS}.LDAPLoginModule required; };` }],
    [
      'a domain that is not there',
      one,
      { 'login.config': 'a { x required; };', 'bootstrap.xml': '<broker><jaas-security domain="b"/></broker>' },
    ],
    ['a security manager', one, { 'bootstrap.xml': '<broker><security-manager class-name="x.Y"/></broker>' }],
    ['an unknown attribute', secured('<security-setting match="#" except="a"/>'), USERS],
    ['a plugin about access', '<broker-plugins><broker-plugin class-name="x.AuthPlugin"/></broker-plugins>', USERS],
    ['an absent include', '<xi:include href="security.xml"/>', USERS],
    ['an include from elsewhere', '<xi:include href="http://127.0.0.1/security.xml"/>', USERS],
    ['rules in broker.properties', one, { ...USERS, 'broker.properties': 'securityRoles.a.b.send=false' }],
    [
      'an acceptor’s own domain',
      '<acceptors><acceptor name="a">tcp://h:1?securityDomain=b</acceptor></acceptors>',
      USERS,
    ],
    ['client certificates without a trust store', acceptors('tcp://h:1?sslEnabled=true;needClientAuth=true'), {}],
  ])('refuses the start for %s', (_, elements, files) => {
    expect(subjects(reportOn(save(elements, files)), 'refused')).toHaveLength(1);
    expect(() => read(elements, files)).toThrow(/:\d+:\d+: /);
  });
});

describe('acceptors', () => {
  it('serves the listed protocols on each port, and keeps no host', () => {
    const { connectors, report } = read(
      acceptors(
        'tcp://0.0.0.0:1//',
        'tcp://${POD_IP}:${port:2}?protocols=STOMP,MQTT;\n connectionsAllowed=5',
        'tcp://[::]:3?protocols=AMQP',
        'vm://0',
      ),
    );
    expect(connectors).toEqual([
      { name: 'a0', port: 1, protocols: ['Core', 'OpenWire', 'STOMP'] },
      { name: 'a1', port: 2, protocols: ['STOMP'], maxConnections: 5 },
    ]);
    expect(subjects(report, 'missing')).toEqual(['<acceptor uri?protocols>', '<acceptor>']);
  });

  it('leaves the usual listeners to a file without sockets', () => {
    expect(read(acceptors('vm://0')).connectors).toBeUndefined();
  });
});

describe('the file', () => {
  it('includes files beside it, or the fallback', () => {
    const elements = `${OPEN}<addresses><xi:include href="\${artemis.instance.etc}/a.xml"/><xi:include href="/opt/etc/b.xml"/>
      <xi:include href="none.xml"><xi:fallback>${anycast('c')}</xi:fallback></xi:include></addresses>`;
    const { destinations, report } = read(
      elements,
      { 'a.xml': anycast('a'), 'b.xml': anycast('${name}') },
      { name: 'b' },
    );
    expect(destinations).toEqual(['a', 'b', 'c'].map(queue));
    expect(subjects(report, 'missing')).toEqual([]);
    expect(report!.files.map((file) => path.basename(file))).toEqual(
      expect.arrayContaining(['a.xml', 'b.xml', 'none.xml']),
    );
  });

  it('names each needed placeholder that has no value', () => {
    const elements = `<name>\${HOSTNAME}</name>${acceptors('tcp://h:${port}')}${settings(addressSetting('#', { 'redelivery-delay': '${delay}' }))}`;
    expect(subjects(reportOn(save(elements)), 'refused')).toEqual(['<acceptor>', '<redelivery-delay>']);
  });

  it('gives what it does not apply a true verdict', () => {
    const { report } =
      read(`${OPEN}<journal-type>NIO</journal-type><bridges><bridge name="b"/></bridges><federations/><new-thing>1</new-thing>
      <remoting-incoming-interceptors><class-name>x.SecurityInterceptor</class-name></remoting-incoming-interceptors>
      ${settings(addressSetting('a', { 'address-full-policy': 'PAGE' }), addressSetting('b', { 'address-full-policy': 'FAIL' }))}
      <addresses>${anycast('q', 'consumers-before-dispatch="2"', '<filter string="AMQSize > 1"/><durable>false</durable>')}</addresses>
      <diverts><divert name="d"><address>a</address><forwarding-address>b</forwarding-address><transformer/></divert></diverts>`);
    expect(subjects(report, 'no-effect')).toEqual(['<journal-type>', '<federations>', '<address-full-policy>']);
    expect(subjects(report, 'missing').join('')).toBe(
      '<bridges><new-thing><class-name><address-full-policy><queue consumers-before-dispatch><filter><durable><transformer>',
    );
  });

  it.each<[string, RegExp, Files?]>([
    [settings(addressSetting('#', { 'redelivery-delay': '5s' })), /<redelivery-delay> must be a whole number/],
    [settings(addressSetting('#', { 'redelivery-delay-multiplier': '1,5' })), /must be a number/],
    [settings(addressSetting('a.#.b', {})), /only at the end/],
    ['<security-enabled>no</security-enabled>', /true or false/],
    [secured() + secured(), /only one <security-settings>/],
    [`<addresses>${anycast('q', '', '<filter string="a = "/>')}</addresses>`, /./],
    ['<diverts><divert name="d"><address>a</address></divert></diverts>', /needs <forwarding-address>/],
    ['<xi:include href="loop.xml"/>', /At most 20 files/, { 'loop.xml': '<xi:include href="loop.xml"/>' }],
    [acceptors('s3cret'), /must be as in tcp:/],
    [acceptors('tcp://h:1?sslEnabled=true;keyStorePath=k.p12;keyStorePassword=ENC(s3cret)'), /masked/],
    [
      acceptors('tcp://h:1?sslEnabled=true;keyStorePath=k.p12;keyStorePassword=s3cret'),
      /cannot be read/,
      { 'k.p12': 'x' },
    ],
    ['', /encrypted passwords/, { ...USERS, 'artemis-users.properties': 'ann = ENC(s3cret)' }],
  ])('names the cause of a broken file, and no password: %#', (elements, cause, files) => {
    const report = reportOn(save(elements, files));
    expect(report.error?.cause).toMatch(cause);
    expect(JSON.stringify(report)).not.toContain('s3cret');
  });

  it('says that another kind of <configuration> is no broker.xml', () => {
    expect(reportOn(saveConfig('<configuration><appender/></configuration>')).error?.cause).toMatch(/no <core>/);
  });
});
