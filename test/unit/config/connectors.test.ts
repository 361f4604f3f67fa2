import { X509Certificate } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { loadConfiguration, reportOn } from '../../../src/broker/config/read.ts';
import type { BrokerOptions } from '../../../src/broker/control/start.ts';
import { originCheck } from '../../../src/broker/servers/origins.ts';
import { titleOf } from '../../../src/broker/servers/listeners.ts';
import { planConnectors } from '../../../src/broker/servers/plan.ts';
import { writeJksTrustStore } from '../../../src/wire/key-stores/jks.ts';
import { selfSignedForLoopback } from '../../../src/wire/key-stores/self-signed.ts';
import { readBroker, saveConfig, subjects } from '../../support/servers/read-config.ts';

const connectors = (...uris: string[]) =>
  `<transportConnectors>${uris.map((uri) => `<transportConnector uri="${uri.replaceAll('&', '&amp;')}"/>`).join('')}</transportConnectors>`;
const sslContext = (attributes: string) => `<sslContext><sslContext ${attributes}/></sslContext>`;
const identity = selfSignedForLoopback(Date.now());
const stores = {
  'broker.pem': identity.key + identity.cert,
  'trust.jks': writeJksTrustStore(new X509Certificate(identity.cert), 'right'),
};

describe('what the broker listens on', () => {
  const plan = (elements: string, options: Partial<BrokerOptions> = {}) =>
    planConnectors({ dataFolder: '', host: '127.0.0.1', ...options }, readBroker(elements).connectors);
  const usual = ['OpenWire 61616', 'STOMP 61613'];
  const amazon = '<transportConnectors><transportConnector name="openwire"/></transportConnectors>';
  const full = connectors(
    'nio://0.0.0.0:1',
    'tcp://[::]:2',
    'stomp://a_host:3/',
    'ws://0.0.0.0:4',
    'auto+nio+ssl://h:5',
  );
  const fullAt = (...ports: number[]) =>
    ['OpenWire', 'OpenWire', 'STOMP', 'STOMP over WebSocket', 'OpenWire and STOMP over TLS'].map(
      (title, index) => `${title} ${ports[index]}`,
    );

  test.each([
    ['no connectors', '', {}, usual],
    ['names without addresses', amazon, {}, usual],
    ['several kinds', full, {}, fullAt(1, 2, 3, 4, 5)],
    ['flags', full, { openWirePort: 11, stompPort: 13, wsPort: 14, tlsPort: 15 }, fullAt(11, 2, 13, 14, 15)],
    ['free ports', full, { freePorts: true, wsPort: 14 }, fullAt(0, 0, 0, 14, 0)],
    ['--no-stomp', full, { stompPort: null }, ['OpenWire 1', 'OpenWire 2', 'OpenWire over TLS 5']],
    ['only STOMP', connectors('stomp://h:3'), {}, ['STOMP 3', 'OpenWire 0']],
    ['only TLS, and a flag', connectors('ssl://h:5'), { openWirePort: 1 }, ['OpenWire over TLS 5', 'OpenWire 1']],
    ['one port on two hosts', connectors('tcp://a:1', 'nio://b:1'), {}, ['OpenWire 1']],
    ['only what is not served', connectors('amqp://h:1', 'vm://localhost'), {}, ['OpenWire 0']],
    ['URIs alone', '<transportConnectorURIs><value>tcp://h:1</value></transportConnectorURIs>', {}, ['OpenWire 1']],
  ])('with %s', (_, elements, options, expected) =>
    expect(plan(elements, options).map((connector) => `${titleOf(connector)} ${connector.port}`)).toEqual(expected),
  );

  test('after a crash each listener has its port again, even if their names are alike', () => {
    const file = connectors('stomp://h:0', 'stomp://h:0');
    const formerPorts = Object.fromEntries(plan(file).map(({ name }, index) => [name, 100 + index]));
    expect(plan(file, { formerPorts, stompPort: 0 }).map(({ port }) => port)).toEqual([100, 101, 102]);
  });
});

describe('verdicts', () => {
  const reportFor = (elements: string) => reportOn(saveConfig(`<broker>${elements}</broker>`, stores));

  test.each([
    ['amqp+ssl://h:1', 'missing', '<transportConnector>'],
    ['mqtt://h:1', 'missing', '<transportConnector>'],
    ['vm://localhost', 'no-effect', '<transportConnector>'],
    ['tcp://h:1?transport.soWriteTimeout=5', 'no-effect', '<transportConnector uri?transport.soWriteTimeout>'],
    ['tcp://h:1?needClientAuth=true', 'no-effect', '<transportConnector uri?needClientAuth>'],
    ['tcp://h:1?allowLinkStealing=true', 'missing', '<transportConnector uri?allowLinkStealing>'],
    ['tcp://h:1?unheardOf=1', 'missing', '<transportConnector uri?unheardOf>'],
    ['auto://h:1?auto.protocols=default,amqp', 'missing', '<transportConnector uri?auto.protocols>'],
    ['ssl://h:1?needClientAuth=true', 'refused', '<transportConnector uri?needClientAuth>'],
  ] as const)('%s is %s', (uri, verdict, subject) =>
    expect(subjects(reportFor(connectors(uri)), verdict)).toEqual([subject]),
  );

  test('a check of client certificates that cannot be made refuses the start', () => {
    const context = sslContext('keyStore="broker.pem" trustStore="trust.jks" crlPath="revoked.crl"');
    const report = reportFor(context + connectors('ssl://h:1?needClientAuth=true&transport.verifyHostName=true'));
    expect(subjects(report, 'refused')).toEqual([
      '<sslContext crlPath>',
      '<transportConnector uri?transport.verifyHostName>',
    ]);
  });

  test('the report says that the plain port asks for no client certificate', () => {
    const context = sslContext('keyStore="broker.pem" trustStore="trust.jks"');
    const { entries } = reportFor(context + connectors('ssl://h:1?needClientAuth=true'));
    expect(entries.find(({ attribute }) => attribute === 'uri?needClientAuth')).toMatchObject({
      verdict: 'applied',
      reason: expect.stringContaining('asks for no certificate'),
    });
  });

  test('a start loads the parser of key stores itself', async () => {
    const xml = `<broker>${sslContext('keyStore="broker.pem"') + connectors('ssl://h:1')}</broker>`;
    const { file } = saveConfig(xml, stores);
    const { connectors: read } = await loadConfiguration({ file, defines: {} }, {});
    expect(read![0]!.tls!.identity!.cert).toContain('BEGIN CERTIFICATE');
  });

  test('a store that no connector needs is not opened', () => {
    const report = reportFor(sslContext('keyStore="/no/such.ks"') + connectors('tcp://h:1'));
    expect(subjects(report, 'no-effect')).toEqual(['<sslContext keyStore>']);
  });

  test.each([
    ['keyStore="absent.ks"', 'ssl://h:1', /There is no file .*absent\.ks/],
    ['keyStore="https://example.com/broker.ks"', 'ssl://h:1', /must be a file on this machine/],
    ['keyStore="trust.jks"', 'ssl://h:1', /no private key/],
    ['trustStore="trust.jks" trustStorePassword="s3cret"', 'ssl://h:1?needClientAuth=true', /its password is wrong/],
    ['', 'tcp://user:s3cret@h', /needs a port/],
    ['', 'tcp://h:1?maximumConnections=s3cret', /maximumConnections must be a whole number/],
  ])('%s with %s is an error that names its cause, and no password', (attributes, uri, cause) => {
    const report = reportFor(sslContext(attributes) + connectors(uri));
    expect(report.error?.cause).toMatch(cause);
    expect(JSON.stringify(report)).not.toContain('s3cret');
  });
});

describe('origins', () => {
  const isAllowed = originCheck(['https://app.example.com:443/page']);
  test.each([
    undefined,
    'http://localhost:3000',
    'https://127.0.0.2',
    'http://[::1]:1',
    'http://shop.localhost',
    'https://app.example.com',
  ])('%s is admitted', (origin) => expect(isAllowed(origin)).toBe(true));
  test.each([
    'null',
    '',
    'file://',
    'http://localhost.example.com',
    'http://127.0.0.1.example.com',
    'http://localhost@example.com',
    'http://0.0.0.0',
    'http://app.example.com',
    'https://app.example.com:8443',
  ])('"%s" is refused', (origin) => expect(isAllowed(origin)).toBe(false));
  test.each(['*', 'https://*.example.com', 'example.com:80'])('%s cannot be allowed', (text) =>
    expect(() => originCheck([text])).toThrow('is not an origin'),
  );
});
