import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { selfSignedForLoopback } from '../../../src/wire/key-stores/self-signed.ts';
import { cliPath } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';
import { certificates } from '../../support/servers.ts';
import { describeWithSameFile } from '../../support/servers/same-file.ts';
import { rawOpenWire } from './raw-openwire.ts';
import { rawStomp } from './raw-stomp.ts';
import { CONNECT, firstLine, openWebSocket, startRoundTrips } from './transports.ts';

const stores = await certificates();
const trusting = { ca: readFileSync(stores.trust.pem) };
const known = { ...trusting, cert: readFileSync(stores.client.pem), key: readFileSync(stores.client.keyPem) };
const stranger = { ...trusting, ...selfSignedForLoopback(Date.now()) };

const URIS = {
  nio: 'nio://?wireFormat.maxFrameSize=100000',
  few: 'stomp+nio://?maximumConnections=1&transport.defaultHeartBeat=7000,0',
  old: 'tcp://?wireFormat.version=11&wireFormat.maxInactivityDuration=90000',
  auto: 'auto://',
  autoNio: 'auto+nio://?auto.protocols=stomp',
  autoSsl: 'auto+ssl://',
  ssl: 'ssl://',
  need: 'nio+ssl://?needClientAuth=true',
  stompNeed: 'stomp+ssl://?transport.needClientAuth=true',
  want: 'stomp+ssl://?wantClientAuth=true&transport.enabledProtocols=TLSv1.2',
  ws: 'ws://?wireFormat.maxFrameSize=1000',
  wss: 'wss://?websocket.maxTextMessageSize=200000',
};
const file = {
  attributes: 'persistent="false"',
  elements: `<sslContext><sslContext keyStore="file:\${activemq.conf}/broker.ks" keyStorePassword="\${secret}"
    trustStore="\${activemq.conf}/clients.p12" trustStoreType="pkcs12" trustStorePassword="\${secret}"/></sslContext>`,
  connectors: Object.entries(URIS)
    .map(([name, uri]) => [name, uri.replace('://', () => `://127.0.0.1:\${${name}}`).replaceAll('&', '&amp;')])
    .map(([name, uri]) => `<transportConnector name="${name}" uri="${uri}"/>`)
    .join('\n'),
  files: { 'broker.ks': readFileSync(stores.server.jks), 'clients.p12': readFileSync(stores.trust.pkcs12) },
  defines: { secret: stores.password },
  ports: Object.keys(URIS),
};

let java: Awaited<ReturnType<typeof startRoundTrips>>;
beforeAll(async () => void (java = await startRoundTrips(stores.trust.jks)));
afterAll(() => java?.stop());

describeWithSameFile('connectors', file, (side) => {
  const port = (name: keyof typeof URIS) => side.ports[name]!;

  test.each([
    ['tcp', 'nio'],
    ['tcp', 'auto'],
    ['ssl', 'ssl'],
    ['ssl', 'autoSsl'],
  ] as const)('the Java client connects with %s: to the connector %s', async (scheme, name) => {
    expect(await java.send(`${scheme}://localhost:${port(name)}`)).toBe('ok');
  });

  test('auto serves STOMP too, and only the protocols that it lists', async () => {
    expect(await firstLine(port('auto'), CONNECT)).toBe('CONNECTED');
    expect(await firstLine(port('autoSsl'), CONNECT, trusting)).toBe('CONNECTED');
    expect(await firstLine(port('autoNio'), CONNECT)).toBe('CONNECTED');
    expect(await java.send(`tcp://localhost:${port('autoNio')}`)).toBe('refused');
  });

  test('needClientAuth admits only a trusted certificate', async () => {
    const url = `ssl://localhost:${port('need')}`;
    expect(await java.send(url, { keyStore: stores.client.jks })).toBe('ok');
    expect(await java.send(url)).toBe('refused');
    expect(await firstLine(port('stompNeed'), CONNECT, known)).toBe('CONNECTED');
    expect(await firstLine(port('stompNeed'), CONNECT, trusting)).toBe('closed');
    expect(await firstLine(port('stompNeed'), CONNECT, stranger)).toBe('closed');
  });

  test('wantClientAuth admits a client without a certificate, and none with a foreign one', async () => {
    expect(await firstLine(port('want'), CONNECT, trusting)).toBe('CONNECTED');
    expect(await firstLine(port('want'), CONNECT, known)).toBe('CONNECTED');
    expect(await firstLine(port('want'), CONNECT, stranger)).toBe('closed');
  });

  test('enabledProtocols refuses another version of TLS', async () => {
    expect(await firstLine(port('want'), CONNECT, { ...trusting, minVersion: 'TLSv1.3' })).toBe('closed');
  });

  test('maxFrameSize refuses a larger message', async () => {
    expect(await java.send(`tcp://localhost:${port('nio')}`, { size: 90_000 })).toBe('ok');
    expect(await java.send(`tcp://localhost:${port('nio')}`, { size: 110_000 })).toBe('refused');
  });

  test('maximumConnections refuses one more, and defaultHeartBeat stands in for a missing header', async () => {
    expect((await rawStomp(port('few'))).greeting.headers['heart-beat']).toBe('0,7000');
    expect(await firstLine(port('few'), CONNECT)).toBe('closed');
  });

  test('the greeting offers the version and the inactivity of the URI', async () => {
    const { version, options } = await (await rawOpenWire(port('old'))).take((sent) => sent.version);
    expect([version, Number(options.get('MaxInactivityDuration').value)]).toEqual([11, 90_000]);
  });

  test.each([
    ['ws', 65_536],
    ['wss', 200_000],
  ] as const)('%s takes a text message of %i bytes, and closes for a longer one', async (name, limit) => {
    const socket = await openWebSocket(`${name}://localhost:${port(name)}`, ['v12.stomp'], trusting);
    const send = (bytes: number) =>
      socket.send(`${'SEND\ndestination:/topic/large\nreceipt:1\n\n'.padEnd(bytes - 1)}\0`);
    socket.send(CONNECT);
    send(limit);
    await expect.poll(() => socket.messages[1]?.text).toMatch(/^RECEIPT/);
    send(limit + 1);
    await socket.closed;
    expect(socket.messages).toHaveLength(2);
  });

  test.each(['ws', 'wss'] as const)('%s carries a STOMP frame in each message, on any path', async (name) => {
    const socket = await openWebSocket(`${name}://localhost:${port(name)}/stomp`, ['v11.stomp', 'v12.stomp'], trusting);
    expect(socket.protocol).toBe('v12.stomp');
    const destination = `destination:/queue/${name}`;
    socket.send(CONNECT);
    for (const text of ['one', 'two']) socket.send(`SEND\n${destination}\n\n${text}\0`);
    socket.send(`SUBSCRIBE\nid:1\n${destination}\n\n\0`);
    await expect
      .poll(() => socket.messages.map(({ text, binary }) => [text.replace(/\n.*\n\n|\0\n?$/gs, ' ').trim(), binary]))
      .toEqual(['CONNECTED', 'MESSAGE one', 'MESSAGE two'].map((text) => [text, false]));
  });
});

test('if every connector needs a certificate, the plain port admits only our own tools', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [config, data] = [path.join(folder, 'activemq.xml'), ['--data', path.join(folder, 'data')]];
  const connector = '<transportConnector uri="ssl://127.0.0.1:0?needClientAuth=true"/>';
  const xml = `<broker xmlns="http://activemq.apache.org/schema/core">${file.elements}
    <transportConnectors>${connector}</transportConnectors></broker>`;
  for (const [name, content] of Object.entries({ ...file.files, 'activemq.xml': xml }))
    writeFileSync(path.join(folder, name), content);
  const cli = (...args: string[]) => new Program(args[0], process.execPath, [cliPath, ...args, ...data]);
  const broker = cli('broker', '--config', config, '--define', `secret=${stores.password}`);
  onTestFinished(() => broker.kill());
  const [, plain, secure] = (await broker.ready(/^ready/)).split(' ');

  expect(await java.send(plain)).toBe('refused');
  expect(await java.send(secure, { keyStore: stores.client.jks })).toBe('ok');
  expect(await cli('receive', 'empty', '--timeout', '1ms').exited).toBe(4);
});
