import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isLoopback, parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import { parseJolokiaUrl } from '../../../src/bridge/external/profile.ts';

describe('a broker URL', () => {
  test.each([
    ['tcp://localhost:61616', 'tcp://localhost:61616'],
    ['  TCP://MQ.Example.com : 61616/ \r\n', 'tcp://mq.example.com:61616'],
    ['\ufefftcp://mq\u00a0', 'tcp://mq:61616'],
    ['"tcp://mq:1";', 'tcp://mq:1'],
    ['tcp\\://mq\\:1', 'tcp://mq:1'],
    ['mq:1', 'tcp://mq:1'],
    ['mq:61613', 'stomp://mq:61613'],
    ['my_broker', 'tcp://my_broker:61616'],
    ['nio://0.0.0.0:1?maximumConnections=1000&amp;wireFormat.maxFrameSize=1', 'tcp://127.0.0.1:1'],
    ['auto+nio+ssl://mq', 'ssl://mq:61617'],
    ['tcp://mq:1?sslEnabled=true;trustStorePath=a.jks;trustStorePassword=secret', 'ssl://mq:1'],
    ['stomp+nio+ssl://mq:1', 'stomp+ssl://mq:1'],
    ['tcp://[::1]:1', 'tcp://[::1]:1'],
    ['tcp://mq:1/localhost:60606', 'tcp://mq:1'],
    ['WSS://mq/Stomp?token=secret', 'wss://mq:443/Stomp'],
    ['ws://mq:61614/', 'ws://mq:61614'],
    ['failover:(tcp://a:1, ssl://b:2?soTimeout=5)?randomize=false', 'failover:(tcp://a:1,ssl://b:2)'],
    ['Failover://( tcp://a:1 )', 'tcp://a:1'],
    ['failover:tcp://a:1,tcp://b:2?timeout=3', 'failover:(tcp://a:1,tcp://b:2)'],
    ['failover:(tcp://a:1,tcp://b:2)?priorityURIs=tcp://a:1,tcp://b:2', 'failover:(tcp://a:1,tcp://b:2)'],
    ['(tcp://a:1,tcp://b:2)?ha=true', 'failover:(tcp://a:1,tcp://b:2)'],
  ])('%j is %s', (text, url) => {
    const parsed = parseBrokerUrl(text);
    expect(parsed.url).toBe(url);
    expect(parseBrokerUrl(url)).toEqual({ ...parsed, tlsSettings: undefined, storePasswords: undefined });
  });

  test('gives the protocol and each address', () => {
    expect(parseBrokerUrl('failover:(wss://[::1]:1/a,stomp://b)')).toMatchObject({
      protocol: 'stomp',
      addresses: [
        { host: '::1', port: 1, secure: true, webSocketPath: '/a' },
        { host: 'b', port: 61613, secure: false },
      ],
    });
  });

  test.each([
    ['stomp://ann:s3cret@mq:1', 's3cret'],
    ['tcp://ann:p@ss:w/rd#,(x)@mq:1', 'p@ss:w/rd#,(x)'],
    ['tcp://ann:a%40b@mq:1', 'a@b'],
    ['tcp://ann:100%@mq:1', '100%'],
    ['tcp://ann:12?ab=c@mq:1', '12?ab=c'],
    ['tcp://mq:1?jms.userName=ann&jms.password=p@ss', 'p@ss'],
    ['tcp://mq:1?user=ann;password=a;b', 'a;b'],
    ['failover:(tcp://mq:1)?jms.password=S3cret&jms.userName=ann', 'S3cret'],
    ['failover:(tcp://ann:S3cret@mq:1)', 'S3cret'],
  ])('%s gives up its login', (text, password) => {
    expect(parseBrokerUrl(text)).toMatchObject({
      url: expect.stringMatching(/^\w+:\/\/mq:1$/),
      userName: 'ann',
      password,
    });
  });

  test.each([
    ['', /Enter a broker URL/],
    ['vm://localhost', /inside a Java program/],
    ['amqp://ann:s3cret@mq', /amqp:\/\/ is not supported/],
    ['http://mq:8161', /web console/],
    ['tcp://ann:s3cret@', /names a host/],
    ['tcp://mq:65536', /1 to 65535/],
    ['tcp://mq:port', /names a host and a port/],
    ['failover:(tcp://a:1,stomp://b:2)', /all OpenWire or all STOMP/],
    ['failover:(tcp://a:1', /closing parenthesis/],
    ['failover:(tcp://a:1,b:2)', /names a host/],
    ['tcp://${MQ_HOST}:61616', /Replace \$\{MQ_HOST\}/],
    ['a'.repeat(5000), /4096 characters/],
  ])('refusal %#', (text, cause) => {
    expect(() => parseBrokerUrl(text)).toThrow(cause);
    expect(() => parseBrokerUrl(text)).not.toThrow(/s3cret/);
  });

  test('never keeps any of a password', () => {
    const password = fc.string({ unit: fc.constantFrom(...'Z7@:/?#&=,;()% ') }).map((text) => `${text}Z`);
    fc.assert(
      fc.property(password, (secret) => {
        expect(parseBrokerUrl(`tcp://ann:${secret}@mq:1`).url).toBe('tcp://mq:1');
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test('is loopback only by its whole host', () => {
    const hosts = ['localhost', '127.0.0.2', '::1', 'localhost.example.com', '127.0.0.1.example.com'];
    expect(hosts.map((host) => isLoopback({ host }))).toEqual([true, true, true, false, false]);
  });
});

describe('a Jolokia URL', () => {
  test.each(['http://mq:8161', ' HTTP://MQ:8161/api/jolokia/ ', 'http://mq:8161/admin/queues.jsp?x=1'])(
    '%j',
    (text) => {
      expect(parseJolokiaUrl(text).url).toBe('http://mq:8161/api/jolokia');
    },
  );

  test('gives up its login, and must be HTTP', () => {
    expect(parseJolokiaUrl('https://ann:p%40ss@mq/j')).toEqual({
      url: 'https://mq/j',
      userName: 'ann',
      password: 'p@ss',
    });
    expect(() => parseJolokiaUrl('mq:8161')).toThrow(/looks like http/);
  });
});
