import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { cliPath, startBroker } from '../../support/broker.ts';
import { saveConfig } from '../../support/servers/read-config.ts';
import { rawOpenWire } from '../broker/raw-openwire.ts';
import { rawStomp } from '../broker/raw-stomp.ts';

const secured = `<broker dataDirectory="elsewhere">
  <networkConnectors><networkConnector uri="static:(tcp://\${peer})" password="hunter2"/></networkConnectors>
  <plugins>
    <simpleAuthenticationPlugin><users><authenticationUser username="ann" password="hunter2" groups="staff"/></users></simpleAuthenticationPlugin>
    <authorizationPlugin><map><authorizationMap><authorizationEntries>
      <authorizationEntry queue="orders" write="staff" admin="staff"/>
      <authorizationEntry topic="news.*" read="staff"/>
    </authorizationEntries></authorizationMap></map></authorizationPlugin>
  </plugins>
</broker>`;

function cli(...args: string[]) {
  const env = { ...process.env, JMS_USER: '', JMS_PASSWORD: '' };
  return spawnSync(process.execPath, [cliPath, ...args], { encoding: 'utf8', env, timeout: 60_000 });
}

async function start(file: string) {
  const broker = await startBroker({ args: ['--config', file] });
  onTestFinished(() => broker.stop());
  return broker;
}

it('reports on a file as text and as JSON', () => {
  const { file } = saveConfig(secured);
  const [text, json] = [cli('config', file), cli('config', file, '--json')];
  expect(text.status).toBe(0);
  expect(text.stdout).toMatch(
    /No effect here:\n.*activemq\.xml:1:9: <broker dataDirectory> The broker has its own store/,
  );
  expect(text.stdout).toMatch(/Missing, and changes behaviour:\n.*activemq\.xml:2:4: <networkConnectors>/);
  expect(JSON.parse(json.stdout).entries).toContainEqual(
    expect.objectContaining({ file, line: 2, column: 4, element: 'networkConnectors', verdict: 'missing' }),
  );
  expect(text.stdout + json.stdout).not.toContain('hunter2');
});

it('refuses a broken file before it opens a store', () => {
  const { file } = saveConfig('<broker\n  persistent="${mode}"/>');
  const data = path.join(path.dirname(file), 'data');
  const cause = `${file}:2:3: persistent must be true or false.\n`;
  expect(cli('config', file, '--define', 'mode=maybe')).toMatchObject({ status: 2, stderr: cause });
  const start = cli(
    'broker',
    '--data',
    data,
    '--openwire-port',
    '0',
    '--no-stomp',
    '--config',
    file,
    '--define',
    'mode=maybe',
  );
  expect(start).toMatchObject({ status: 1, stderr: cause });
  expect(existsSync(data)).toBe(false);
});

it('does not listen beyond loopback for a file that has only guests', () => {
  const { file } = saveConfig(
    '<broker><plugins><simpleAuthenticationPlugin anonymousAccessAllowed="true"/></plugins></broker>',
  );
  const { status, stderr } = cli(
    'broker',
    '--temporary',
    '--openwire-port',
    '0',
    '--no-stomp',
    '--host',
    '0.0.0.0',
    '--config',
    file,
  );
  expect(status).toBe(1);
  expect(stderr).toContain('needs a user name and a password');
});

it('says what is missing, and lets the command line in but not a client that claims its id', async () => {
  const { file } = saveConfig(secured);
  const broker = await start(file);
  const ann = await rawStomp(broker.stompPort, { login: 'ann', passcode: 'hunter2', 'client-id': 'ann' });
  await ann.send('/queue/orders', ['first']);
  const durable = await ann.ask('SUBSCRIBE', {
    id: 1,
    destination: '/topic/news.>',
    'activemq.subscriptionName': 'all',
  });
  expect(durable.headers.message).toBe('User ann is not authorized to read from: topic://news.>');

  expect(cli('receive', 'orders', '--data', broker.dataFolder).stdout).toContain('first');
  const pretender = await rawOpenWire(broker.port, { connectionId: 'ID:jms-workbench-1', userName: 'jms-workbench' });
  expect(pretender.welcome.exception.className).toBe('java.lang.SecurityException');
  await expect.poll(() => broker.output).toContain('activemq.xml:2:4: <networkConnectors> is not applied.');
  expect(broker.output).not.toContain('hunter2');
});

it('connects to nothing that the file names', async () => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy())).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { file } = saveConfig(`<!DOCTYPE beans SYSTEM "http://${address}/beans.dtd"><beans>
    <property-placeholder location="http://${address}/a.properties"/><import resource="http://${address}/more.xml"/>
    <broker><networkConnectors><networkConnector uri="static:(tcp://${address})"/></networkConnectors></broker>
  </beans>`);
  const broker = await start(file);
  await (await rawStomp(broker.stompPort)).send('/queue/orders', ['first']);
  await expect
    .poll(() => broker.output)
    .toContain('<import> is not applied. A file on another machine is never fetched.');
  expect(connections).toBe(0);
});

it('keeps stored messages through every change of the file', async () => {
  const { file } = saveConfig('<broker/>');
  const broker = await start(file);
  await (await rawStomp(broker.stompPort)).send('/queue/orders', ['kept']);
  for (const attributes of ['persistent="false" deleteAllMessagesOnStartup="true"', '']) {
    writeFileSync(file, `<broker ${attributes}/>`);
    await broker.restart();
    expect(await (await rawStomp(broker.stompPort)).browse('/queue/orders')).toEqual(['kept']);
  }
});
