import { syncBuiltinESMExports } from 'node:module';
import tls from 'node:tls';
import { describe, expect, test, vi } from 'vitest';
import { parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import { checkTlsIsUsed, parseJolokiaUrl, withPlainUrl } from '../../../src/bridge/external/profile.ts';
import { findBrokers } from '../../../src/project/brokers.ts';
import { tlsOptions } from '../../../src/bridge/tls/options.ts';
import { withoutPasswords } from '../../../src/bridge/url-options.ts';

/** OPTION stands for the option. */
const PLACES = [
  'tcp://a:1?OPTION',
  'a:1?x=1;OPTION;y=2',
  'tcp://a:1;OPTION',
  'tcp://a:1#OPTION',
  'tcp://a:1/#OPTION',
  'tcp://a:1?x=1?OPTION',
  'tcp://a:1?x=1&amp;OPTION',
  'tcp://a:1?x=1%26OPTION',
  'tcp://a:1?password=p;OPTION',
  'tcp://a:1?password=p#OPTION',
  'tcp://a:1?OPTION#tcp://b:2',
  'stomp://a:1?OPTION',
  'ws://a:1/stomp?OPTION',
  '(tcp://a:1,tcp://b:2)?OPTION',
  '(tcp://a:1,tcp://b:2)?ha=true;OPTION',
  '(tcp://a:1,tcp://b:2)#OPTION',
  '(tcp://a:1?OPTION,tcp://b:2)',
  '(tcp://a:1?sslEnabled=false,ssl://b:2)?OPTION',
  'failover:tcp://a:1,tcp://b:2?OPTION',
  'failover:(tcp://a:1,tcp://b:2?OPTION)?randomize=false',
];

describe.each(PLACES)('%s', (place) => {
  const parse = (option: string) => parseBrokerUrl(place.replace('OPTION', option));

  test('turns TLS on for every address', () => {
    const spellings =
      `sslEnabled=true SSLENABLED=TRUE ssl-enabled=yes sslEnabled nested.sslEnabled=true ssl=1 useSSL=true
      transport.sslEnabled=true socket.tls=on %73slEnabled=%74rue sslEnabled%3Dtrue`.split(/\s+/);
    for (const option of [...spellings, ' sslEnabled = true']) {
      const { addresses } = parseBrokerUrl(parse(option).url);
      expect(
        addresses.filter(({ secure }) => !secure),
        option,
      ).toEqual([]);
    }
  });

  test('is refused if it sets up TLS and does not turn it on', () => {
    const options =
      `trustStorePath=a.jks keyStorePassword=s3cret socket.verifyHostName=true transport.needClientAuth=true
      nested.socket.enabledProtocols=TLSv1.2 sniHost=mq javax.net.ssl.trustStore=a.jks encrypted=true
      enableEncryption=yes useSecure=true isHTTPSOnly=true protocol=ssl security.protocol=SASL_SSL`.split(/\s+/);
    for (const option of options) {
      expect(() => parse(option), option).toThrow(/is for TLS, but \w+:\/\/ is not encrypted/);
      expect(() => parse(option)).not.toThrow(/s3cret/);
    }
  });
});

test.each([
  'enabledCipherSuites=TLS_AES_256_GCM_SHA384',
  'socket.enabledProtocols=TLSv1.3',
  'crlPath=revoked.pem',
  'keyStoreAlias=me',
  'sslContext=mine',
  'trustManagerFactoryPlugin=a.B',
  'socksEnabled=true',
])('%s cannot be applied, and is refused by name', (option) => {
  expect(() => parseBrokerUrl(`ssl://a?${option}`)).toThrow(`cannot apply the option ${option.split('=')[0]}.`);
});

test.each([
  ['tcp://a:1?sslEnabled=false&verifyHost=false&trustStorePath=', 'tcp://a:1'],
  [
    'tcp://a:1?jms.trustAllPackages=true&keepAlive=true&connectionTTLSeconds=1&addressList=a&encrypted=no&jms.clientID=ssl',
    'tcp://a:1',
  ],
  ['ws://ssl:1/tls', 'ws://ssl:1/tls'],
  ['ssl://a:1?socket.verifyHostName=true&transport.enabledProtocols=TLSv1.2,TLSv1.3&trustAll=true', 'ssl://a:1'],
])('%s asks for nothing more than %s does', (text, url) => {
  expect(parseBrokerUrl(text)).toEqual(parseBrokerUrl(url));
});

test("a URL's stores become the connection's, unless it has its own", () => {
  const url = String.raw`(tcp://a:1)?sslEnabled=true;trustStorePath=C:\my%20ca.jks;trustStorePassword=a%26b;c&keyStorePath=me.p12&sniHost=mq`;
  expect(withPlainUrl({ name: 'A', url, tls: { keyStore: 'mine.p12', trustStore: undefined } })).toEqual({
    profile: {
      name: 'A',
      url: 'ssl://a:1',
      tls: { trustStore: 'C:\\my ca.jks', keyStore: 'mine.p12', serverName: 'mq' },
    },
    passwords: { trustStorePassword: 'a&b;c' },
  });
});

test.each(['sslEnabled:true', 'sslEnabled true'])('%s turns TLS on', (option) => {
  expect(parseBrokerUrl(`tcp://a:1?${option}&x=1`).url).toBe('ssl://a:1');
  expect(parseBrokerUrl(`tcp://a:1?${option.replace('true', 'false')}`).url).toBe('tcp://a:1');
});

test('an @ in an option does not turn the options before it into a password', () => {
  expect(parseBrokerUrl('tcp://a:1?sslEnabled=true&trustStorePath=/home/me@corp/ca.jks').url).toBe('ssl://a:1');
  expect(() => parseBrokerUrl('tcp://a:1?sslEnabled=true&owner=me@corp')).toThrow('Write it as %40');
});

test('TLS fields need a URL with TLS', () => {
  const profile = { name: 'A', url: 'tcp://a:1', tls: { trustStore: 'ca.pem' } };
  expect(() => checkTlsIsUsed(profile)).toThrow('tcp://a:1 is not encrypted');
  expect(() => checkTlsIsUsed({ ...profile, jolokia: { url: 'https://a/api/jolokia' } })).not.toThrow();
  expect(() => parseJolokiaUrl('http://a:8161?ssl=true')).toThrow('https://');
});

test.each([
  ['tcp://ann:p/w@${HOST}:1?sslEnabled=true', 'tcp://${HOST}:1?sslEnabled=true'],
  [
    '(tcp://${A},tcp://u:p@b)?password=a;b@c;sslEnabled=true&keyStorePassword=x',
    '(tcp://${A},tcp://b)?sslEnabled=true',
  ],
  ['ssl://a?keystorepass=x&keystore-pwd=x&ssl.keypassphrase=x&ssl.key=x&keystore=k.jks', 'ssl://a?keystore=k.jks'],
])('%s is shown without its passwords, and with its other options', (text, shown) => {
  expect(withoutPasswords(text)).toBe(shown);
});

test("Spring's keys beside the URL count as its options", () => {
  const parse = (keys: string) => {
    const text = `spring.activemq.broker-url=tcp://a:1?x=1\nspring.activemq.packages.trust-all=true\nserver.ssl.enabled=true\n${keys}`;
    return parseBrokerUrl(findBrokers([{ name: 'application.properties', text }])[0].url);
  };
  expect(parse('').url).toBe('tcp://a:1');
  expect(parse('spring.activemq.ssl.enabled=true\nspring.activemq.ssl.trust-store=a&b.jks')).toMatchObject({
    url: 'ssl://a:1',
    tlsSettings: { trustStore: 'a&b.jks' },
  });
  expect(() => parse('spring.activemq.trust-store=ca.jks')).toThrow(/is for TLS/);
});

test("the system's certificates are not read on the calling thread", async () => {
  const expected = new Set([...tls.getCACertificates('default'), ...tls.getCACertificates('system')]);
  const read = vi.spyOn(tls, 'getCACertificates');
  syncBuiltinESMExports();
  expect((await tlsOptions({}, {})).ca).toEqual([...expected]);
  expect(read).not.toHaveBeenCalled();
});
