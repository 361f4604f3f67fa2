// The broker.xml of broker-xml.test.ts, and the files beside it.
import {
  addressSetting,
  anycast,
  brokerXml,
  elementsOf,
  everything,
  securitySetting,
} from '../../support/servers/broker-xml.ts';
import type { Certificates } from '../../support/servers/certificates.ts';

export const PORTS = ['main', 'core', 'small', 'tls'];
const JAAS = 'org.apache.activemq.artemis.spi.core.security.jaas';

const addresses = [
  ...['dead', 'morgue', 'expired', 'lapsed', 'unrouted', 'orders', 'express', 'audit', 'billing', 'vault', 'lobby'].map(
    (name) => anycast(name),
  ),
  anycast('prices', 'last-value-key="symbol"'),
  anycast('ring', 'ring-size="2"'),
  anycast('solo', 'exclusive="true"'),
  anycast('one', 'max-consumers="1"'),
  `<address name="fixed.work"><anycast>
    <queue name="fixed.urgent"><filter string="AMQPriority = 9"/></queue>
    <queue name="fixed.work"><filter string="AMQPriority &lt; 9"/></queue>
  </anycast></address>`,
  '<address name="jobs"><anycast><queue name="job-queue"/></anycast></address>',
  `<address name="news"><multicast>
    <queue name="archive0.all"/><queue name="archive1.all"/><queue name="europe"/>
    <queue name="asia"><filter string="region = 'asia'"/></queue>
  </multicast></address>`,
  '<address name="team.chat"><multicast/></address>',
];

const settings = [
  addressSetting('retry.#', { 'max-delivery-attempts': '${attempts:2}', 'dead-letter-address': 'dead' }),
  addressSetting('retry.*', { 'max-delivery-attempts': 3 }),
  addressSetting('retry.once', { 'max-delivery-attempts': 1 }),
  addressSetting('retry.lost', { 'max-delivery-attempts': 2, 'dead-letter-address': 'nowhere' }),
  addressSetting('own.#', {
    'max-delivery-attempts': 1,
    'dead-letter-address': 'morgue',
    'auto-create-dead-letter-resources': true,
    'dead-letter-queue-prefix': 'failed.',
    'dead-letter-queue-suffix': '.q',
  }),
  addressSetting('slow', { 'redelivery-delay': 200, 'redelivery-delay-multiplier': 3000, 'max-redelivery-delay': 600 }),
  addressSetting('brief.#', { 'expiry-delay': 50, 'expiry-address': 'expired' }),
  addressSetting('capped', {
    'max-expiry-delay': 50,
    'expiry-address': 'lapsed',
    'auto-create-expiry-resources': true,
  }),
  addressSetting('lasting', { 'min-expiry-delay': 600_000 }),
  addressSetting('single.#', { 'default-max-consumers': 1 }),
  addressSetting('team.passing', { 'auto-delete-addresses': true }),
  addressSetting('timeless', { 'no-expiry': true }),
  addressSetting('forgetful', { 'id-cache-size': 2 }),
  addressSetting('unheard', { 'send-to-dla-on-no-route': true, 'dead-letter-address': 'unrouted' }),
  // For a name that it may not create, the client tries Artemis 1's jms.queue.NAME and jms.topic.NAME.
  ...['fixed.#', 'jms.#'].map((match) =>
    addressSetting(match, { 'auto-create-queues': false, 'auto-create-addresses': false }),
  ),
  addressSetting('latest.#', { 'default-last-value-queue': true }),
  addressSetting('exclusive.#', { 'default-exclusive-queue': true }),
  addressSetting('#', { 'auto-delete-queues': false, 'auto-delete-addresses': false }),
  addressSetting('passing', { 'auto-delete-queues': true }),
];

function divert(name: string, from: string, to: string, more = ''): string {
  return `<divert name="${name}">${elementsOf({ address: from, 'forwarding-address': to })}${more}</divert>`;
}

const diverts = [
  divert(
    'to-express',
    'orders',
    'express',
    `<filter string="AMQPriority > 6 AND AMQDurable = 'DURABLE'"/><exclusive>true</exclusive>`,
  ),
  divert('copies', 'orders', 'audit, billing'),
  divert('typed', 'events', 'created', '<routing-type>ANYCAST</routing-type>'),
  divert('stripped', 'events', 'not-created'),
  divert('relayed', 'relay', 'jobs,undeclared'),
];

const security = [
  securitySetting('#', { ...everything('amq'), browse: 'amq,viewers' }),
  securitySetting('vault', { send: 'writers', consume: 'readers', browse: 'viewers' }),
  securitySetting('lobby', { send: 'visitors' }),
  securitySetting('news::europe', { consume: 'readers' }),
  securitySetting('team.*', {
    createAddress: 'amq',
    createNonDurableQueue: 'amq',
    deleteNonDurableQueue: 'amq',
    send: 'writers',
    consume: 'readers, writers,amq',
    createDurableQueue: 'readers',
  }),
  '<role-mapping from="staff" to="viewers"/>',
];

export function scenarioFile({ server, trust, password }: Certificates): string {
  const stores = `keyStorePath=${server.pkcs12};keyStorePassword=${password};trustStorePath=${trust.jks};trustStorePassword=${password}`;
  return brokerXml(
    `${elementsOf({ 'journal-type': 'NIO', 'journal-file-size': '1M', 'max-disk-usage': -1, 'populate-validated-user': true, 'message-expiry-scan-period': 100, 'address-queue-scan-period': 100 })}
    <acceptors>
      <acceptor name="main">tcp://127.0.0.1:\${main.port}?protocols=CORE,OPENWIRE;supportAdvisory=false</acceptor>
      <acceptor name="core">tcp://127.0.0.1:\${core.port}?protocols=CORE</acceptor>
      <acceptor name="small">tcp://127.0.0.1:\${small.port}?protocols=OPENWIRE;connectionsAllowed=1;supportAdvisory=false</acceptor>
      <acceptor name="tls">tcp://127.0.0.1:\${tls.port}?protocols=CORE;sslEnabled=true;
        needClientAuth=true;${stores}</acceptor>
    </acceptors>
    <security-settings>${security.join('\n')}</security-settings>
    <address-settings>${settings.join('\n')}</address-settings>
    <addresses>${addresses.join('\n')}</addresses>
    <queues><queue name="old-queue"><address>fixed.old</address></queue></queues>
    <xi:include href="\${artemis.instance}/etc/diverts.xml"/>`,
    '<jms xmlns="urn:activemq:jms"><queue name="fixed.jms"><selector string="size > 5"/></queue></jms>',
  );
}

/** What is added to the files of `artemis create`. */
export const besideTheFile = {
  'diverts.xml': `<diverts xmlns="urn:activemq:core">${diverts.join('\n')}</diverts>`,
  'artemis-users.properties': '\nwriter = writer-secret\nreader = reader-secret\nviewer = viewer-secret\n',
  'artemis-roles.properties': '\nwriters = writer,billing\nreaders = reader\nstaff = viewer\n',
  'subjects.properties': 'billing = CN=client\n',
  'login.config': `
    shop {
      ${JAAS}.PropertiesLoginModule sufficient
        org.apache.activemq.jaas.properties.user="artemis-users.properties"
        org.apache.activemq.jaas.properties.role="artemis-roles.properties";
      ${JAAS}.TextFileCertificateLoginModule sufficient
        org.apache.activemq.jaas.textfiledn.user="subjects.properties"
        org.apache.activemq.jaas.textfiledn.role="artemis-roles.properties";
      ${JAAS}.GuestLoginModule sufficient
        credentialsInvalidate=true
        org.apache.activemq.jaas.guest.user="visitor"
        org.apache.activemq.jaas.guest.role="visitors";
    };`,
};
