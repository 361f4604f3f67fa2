import { expect, test } from 'vitest';
import { findSpringBrokers, problemIn } from '../../../src/bridge/external/spring.ts';

const find = (files: Record<string, string>) =>
  findSpringBrokers(Object.entries(files).map(([name, text]) => ({ name, text })));
const urls = (files: Record<string, string>) => find(files).map(({ profile, url }) => `${profile ?? '-'} ${url}`);

test.each([
  'spring.activemq.broker-url=tcp://a:1',
  '\ufeff  spring.activemq.brokerUrl : tcp\\://a\\:1  \r\n',
  'spring.activemq.broker_url tcp://\\\r\n    a:1',
  '# spring.activemq.broker-url=tcp://old:1 \\\nspring.activemq.broker-url=tcp://\\u0061:1\n! other',
  'path=C:\\\\\nspring.artemis.broker-url=tcp://a:1',
  'spring.activemq.broker-url=${MQ_URL:tcp://a:1}',
  'mq.host=a\nspring.activemq.broker-url=${MQ_URL:tcp://${mq.host:b}:${MQ_PORT:1}}',
])('properties: %j', (text) => {
  expect(urls({ 'application.properties': text })).toEqual(['- tcp://a:1']);
});

test.each([
  'spring:\r\n  activemq:\r\n    broker-url: tcp://a:1 # local\r\n',
  'spring.activemq:\n  brokerUrl: "${MQ_URL:tcp://a:1}"',
  'version: @project.version@\nspring:\n  activemq:\n    broker-url: tcp://a:1',
  'mq: &mq\n  broker-url: tcp://a:1\nspring:\n  activemq:\n    <<: *mq',
])('YAML: %j', (text) => {
  expect(urls({ 'application.yml': text })).toEqual(['- tcp://a:1']);
});

test('each profile sees the common values and its own', () => {
  const files = {
    'application.yml': `host: a
spring.activemq.broker-url: tcp://\${host}:1
---
spring.config.activate.on-profile: test
host: b
---
spring.profiles: legacy
host: c`,
    'application-prod.properties': 'spring.activemq.broker-url=ssl://d:2',
    'application-quiet.properties': 'logging.level.root=warn\n#---\nspring.config.activate.on-profile=e\nhost=e',
  };
  expect(urls(files)).toEqual(['- tcp://a:1', 'test tcp://b:1', 'legacy tcp://c:1', 'prod ssl://d:2', 'e tcp://e:1']);
});

test('finds the login as it is written', () => {
  const text = 'spring:\n  activemq:\n    broker-url: tcp://a:1\n    user: ann\n    password: 0123';
  expect(find({ 'application.yaml': text })).toEqual([
    { url: 'tcp://a:1', userName: 'ann', password: '0123', file: 'application.yaml' },
  ]);
});

test('never reads the environment, and survives placeholders that refer to themselves', () => {
  const text = 'spring.activemq.broker-url=tcp://${PATH}:1\nspring.activemq.password=${a}\na=${a}${a}';
  expect(find({ 'application.properties': text })).toMatchObject([{ url: 'tcp://${PATH}:1', password: undefined }]);
  expect(find({ 'application.yml': 'a: &a\n  b: *a' })).toEqual([]);
});

test.each([
  ['application.yml', 'spring:\r  activemq:\r    broker-url: tcp://a:1\r    password: a\u00a0b\r'],
  [
    'application.yml',
    'spring:\u00a0\n\u00a0 activemq:\n\u00a0 \u00a0 broker-url:\u00a0tcp://a:1\n    password: a\u00a0b',
  ],
  [
    'application.properties',
    'spring.activemq.broker-url\u00a0=\u00a0tcp://\\\r  a:1\rspring.activemq.password=a\u00a0b',
  ],
])('%s with bare CRs or no-break spaces: %j', (name, text) => {
  expect(find({ [name]: text })).toEqual([{ url: 'tcp://a:1', password: 'a\u00a0b', file: name }]);
  expect(problemIn({ name, text })).toBeUndefined();
});

test.each([
  ['spring:\n\tactivemq:\n\t\tbroker-url: tcp://a:1', 'Line 2 is indented with a tab. YAML needs spaces.'],
  ['spring.activemq:\n  password: s3cret: x\n  broker-url: tcp://a:1', 'Line 2 is not valid YAML.'],
  ['version: @project.version@\nspring.activemq.broker-url: tcp://a:1', undefined],
  ['server:\n\tport: 1', undefined],
])('the problem in %j is %s', (text, problem) => {
  expect(problemIn({ name: 'application.yml', text })).toBe(problem);
});
