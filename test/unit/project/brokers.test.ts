import { expect, test } from 'vitest';
import { findBrokers, problemIn } from '../../../src/project/brokers.ts';

const find = (files: Record<string, string>) =>
  findBrokers(Object.entries(files).map(([name, text]) => ({ name, text })));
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

const logins = (files: Record<string, string>) =>
  find(files).map(({ url, userName, password }) => [url, userName, password].filter(Boolean).join(' '));
const JNDI = 'java.naming.factory.initial = org.apache.activemq.jndi.ActiveMQInitialContextFactory\n';

test.each([
  ['spring.artemis.host=a \nspring.artemis.port=1\nspring.artemis.user=u\nspring.artemis.password=p', 'tcp://a:1 u p'],
  ['spring.artemis.host=a', 'tcp://a:61616'],
  ['spring.artemis.port=${PORT:1}', 'tcp://localhost:1'],
  ['spring.artemis.host=old\nspring.artemis.broker-url=tcp://a:1', 'tcp://a:1'],
  ['camel.component.activemq.broker-u-r-l=tcp://a:1\ncamel.component.activemq.username=u', 'tcp://a:1 u'],
  ['camel.component.activemq6.brokerURL=tcp://a:1', 'tcp://a:1'],
  ['camel.component.jms.connection-factory.brokerURL=tcp://a:1', 'tcp://a:1'],
  ['camel.beans.connectionFactory.brokerURL=tcp://a:1\ncamel.beans.connectionFactory.user=u', 'tcp://a:1 u'],
  [
    'camel.beans.artemisCF=#class:org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory\ncamel.beans.artemisCF.brokerURL=tcp://a:1',
    'tcp://a:1',
  ],
  ['quarkus.artemis.url=tcp://a:1\nquarkus.artemis.username=u\nquarkus.artemis.password=p', 'tcp://a:1 u p'],
  ['quarkus.artemis."eu".url=tcp://a:1\nquarkus.artemis."eu".username=u\nquarkus.artemis.username=x', 'tcp://a:1 u'],
  ['quarkus.ironjacamar.ra.config.connection-parameters=host=a;port=1;sslEnabled=true', 'tcp://a:1?sslEnabled=true'],
  ['micronaut.jms.activemq.classic.connection-string=tcp://a:1', 'tcp://a:1'],
  [`${JNDI}java.naming.provider.url = tcp://a:1\nuserName=u\npassword=p\nqueue.secure=orders`, 'tcp://a:1 u p'],
  [`${JNDI}java.naming.provider.url=tcp://a:1\njava.naming.security.principal=u`, 'tcp://a:1 u'],
  [`${JNDI}connectionFactory.ConnectionFactory=tcp://a:1`, 'tcp://a:1'],
  [`${JNDI}connection.xa.brokerURL=tcp://a:1\nconnection.xa.userName=u`, 'tcp://a:1 u'],
])('other frameworks: %j', (text, expected) => {
  expect(logins({ 'application.properties': text })).toEqual([expected]);
});

test.each([
  'spring.artemis.mode=EMBEDDED\nspring.artemis.host=a',
  'camel.component.paho.broker-url=tcp://mqtt:1883',
  'camel.beans.sensors=#class:com.shop.MqttSettings\ncamel.beans.sensors.brokerUrl=tcp://mqtt:1883',
  'java.naming.factory.initial=com.tibco.tibjms.naming.TibjmsInitialContextFactory\njava.naming.provider.url=tcp://a:1',
])('not a broker to reach: %j', (text) => {
  expect(find({ 'jndi.properties': text })).toEqual([]);
});

test("Quarkus's profiles stand before the key", () => {
  const text = 'quarkus.artemis.url=tcp://a:1\n%dev,test.quarkus.artemis.url=tcp://b:1';
  expect(urls({ 'application.properties': text })).toEqual(['- tcp://a:1', 'dev tcp://b:1']);
  expect(urls({ 'application.yml': '"%prod":\n  quarkus.artemis.url: tcp://c:1' })).toEqual(['prod tcp://c:1']);
});

test.each([
  ['ports: ["8161:8161", 61613:61613, 1:61616]', 'tcp://localhost:1'],
  ['ports: ["127.0.0.2:1:61616/tcp"]', 'tcp://127.0.0.2:1'],
  ['ports: ["[::1]:1:61616"]', 'tcp://[::1]:1'],
  ['ports: ["0.0.0.0:100-103:61613-61616"]', 'tcp://localhost:103'],
  ['ports: [{ target: 61616, published: "1" }]', 'tcp://localhost:1'],
  ['ports: ["${MQ_PORT}:61616"]', 'tcp://localhost:7'],
  ['ports: ["${OTHER:-2}:61616"]', 'tcp://localhost:2'],
  ['ports: ["$OTHER:61616"]', 'tcp://localhost:${OTHER}'],
  ['ports: ["1:61613"]', 'stomp://localhost:1'],
  ['network_mode: host\n    environment: [ARTEMIS_USER=u, ARTEMIS_PASSWORD=a=$$b]', 'tcp://localhost:61616 u a=$b'],
  ['ports: [1:61616]\n    environment: { AMQ_USER: u, AMQ_PASSWORD: "${PATH}" }', 'tcp://localhost:1 u'],
  ['ports: ["61616"]', undefined],
  ['expose: ["61616"]', undefined],
])('compose: %j', (lines, expected) => {
  const text = `services:\n  db:\n    image: postgres\n    ports: ["5:61616"]\n  mq:\n    image: apache/activemq-artemis\n    ${lines}`;
  expect(logins({ 'compose.yaml': text, '.env': 'MQ_PORT=7\r\n' })).toEqual(expected ? [expected] : []);
});
