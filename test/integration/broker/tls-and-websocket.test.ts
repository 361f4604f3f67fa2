import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchOptions } from '../../../scripts/setup/browser.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import { root } from '../../support/cache.ts';
import { Program } from '../../support/program.ts';
import { saveConfig } from '../../support/servers/read-config.ts';
import { rawSocket } from './raw-openwire.ts';
import { rawStomp } from './raw-stomp.ts';
import { CONNECT, firstLine, openWebSocket, startRoundTrips } from './transports.ts';

const home = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
const env = { JMS_WORKBENCH_HOME: home };
const inTlsFolder = (name: string) => path.join(home, 'tls', name);
const portOf = (url: string) => Number(new URL(url).port);
const trusting = () => ({ ca: readFileSync(inTlsFolder('localhost.pem')) });
let broker: Broker;
let wsUrl: string;
let sslUrl: string;
/** They connect first, so that the other tests run while their handshakes time out. */
let silentPeers: Promise<string>[];

beforeAll(async () => {
  const args = ['--ws-port', '0', '--tls-port', '0', '--allow-origin', 'https://App.example.com/'];
  broker = await startBroker({ args, env });
  [wsUrl, sslUrl] = /^ready tcp:\S+ stomp:\S+ (ws:\S+) (ssl:\S+)$/m.exec(broker.output)!.slice(1) as [string, string];
  silentPeers = [wsUrl, sslUrl].map((url) => firstLine(portOf(url), ''));
});
afterAll(async () => {
  await broker?.stop();
  rmSync(home, { recursive: true });
});

async function startTemporary(args: string[]): Promise<string[]> {
  const words = [cliPath, 'broker', '--temporary', ...args];
  const program = new Program('The broker', process.execPath, words, { env: { ...process.env, ...env } });
  onTestFinished(() => program.kill('SIGTERM'));
  await program.ready(/^ready/);
  return /^ready (.*)$/m.exec(program.output)![1]!.split(' ');
}

async function connected() {
  const socket = await openWebSocket(wsUrl);
  socket.send(CONNECT);
  await expect.poll(() => socket.messages.length).toBe(1);
  return socket;
}

describe('--tls-port', () => {
  test('the Java client needs only the trust store that the log names, and checks the host name', async () => {
    expect(broker.output).toContain(inTlsFolder('truststore.jks'));
    const java = await startRoundTrips(inTlsFolder('truststore.jks'));
    onTestFinished(() => java.stop());
    for (const url of [sslUrl, sslUrl.replace('127.0.0.1', 'localhost')]) {
      expect(await java.send(`${url}?socket.verifyHostName=true`, { size: 3_000_000 })).toBe('ok');
    }
  });

  test('the certificate is for loopback alone, is no CA, and its key is private', () => {
    const { ca, subjectAltName } = new X509Certificate(trusting().ca);
    expect([ca, subjectAltName]).toEqual([false, 'DNS:localhost, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1']);
    expect(statSync(inTlsFolder('localhost-key.pem')).mode & 0o077).toBe(0);
  });

  test('a temporary broker has the same certificate, and serves STOMP on that port too', async () => {
    const before = trusting();
    const urls = await startTemporary(['--openwire-port', '0', '--stomp-port', '0', '--tls-port', '0']);
    expect(await firstLine(portOf(urls[2]!), CONNECT, before)).toBe('CONNECTED');
  });

  test('a peer that waits to be greeted gets the OpenWire greeting', async () => {
    expect(await firstLine(portOf(sslUrl), '', trusting())).toContain('ActiveMQ');
  });

  test('a client without TLS, or with garbage inside it, costs only its connection', async () => {
    await firstLine(portOf(sslUrl), CONNECT);
    await expect.poll(() => broker.output).toContain('it does not speak TLS');
    await firstLine(portOf(sslUrl), 'AMQP\0\x01\0\0', trusting());
    await expect.poll(() => broker.output).toContain('it sent AMQP');
    expect(await firstLine(portOf(sslUrl), CONNECT, trusting())).toBe('CONNECTED');
  });
});

test('a file with only TLS gets a free plain port for our own tools, and its host is not used', async () => {
  const { file } = saveConfig(
    '<broker><transportConnectors><transportConnector uri="ssl://0.0.0.0:0"/></transportConnectors></broker>',
  );
  const urls = await startTemporary(['--config', file]);
  expect(urls.map((url) => url.replace(/\d+$/, ''))).toEqual(['tcp://127.0.0.1:', 'ssl://127.0.0.1:']);
  expect(portOf(urls[0]!)).not.toBe(61_616);
  const list = new Program('list', process.execPath, [cliPath, 'list', '--json', '--url', urls[0]!], {
    env: { ...process.env, ...env },
  });
  expect((await list.finish()).join('')).toContain('"destinations":[]');
});

describe('--ws-port', () => {
  test('stompjs in a browser sends and receives text and bytes with heartbeats, unless its page is foreign', async () => {
    const script = readFileSync(path.join(root, 'node_modules/@stomp/stompjs/bundles/stomp.umd.min.js'), 'utf8');
    const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<p>A page'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void site.close());
    const options = launchOptions();
    // The foreign name leads to our own page on loopback, as it does after DNS rebinding.
    const args = options.args!.map((arg) => arg.replace('rules=', 'rules=MAP rebound.test 127.0.0.1, '));
    const browser = await chromium.launch({ ...options, args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();

    const visit = async (host: string) => {
      await page.goto(`http://${host}:${(site.address() as AddressInfo).port}/`);
      await page.addScriptTag({ content: script });
      return page.evaluate(
        (brokerURL) =>
          new Promise((resolve) => {
            const seen = [];
            const destination = '/queue/browser';
            const client = new globalThis.StompJs.Client({
              brokerURL,
              reconnectDelay: 0,
              splitLargeFrames: true,
              // The broker beats often, and the client's patience is a thousand times that.
              heartbeatIncoming: 100,
              heartbeatToleranceMultiplier: 1000,
              heartbeatOutgoing: 100,
              onWebSocketClose: () => resolve('refused'),
              onHeartbeatReceived: () => seen.length === 4 && resolve(seen),
              onConnect() {
                seen.push(client.webSocket.protocol);
                client.publish({ destination, body: 'héllo 😀' });
                client.publish({ destination, binaryBody: Uint8Array.of(0, 255, 128) });
                client.publish({ destination, body: 'x'.repeat(2_000_000) });
                client.subscribe(destination, ({ body, binaryBody }) => {
                  seen.push([body, [...binaryBody.slice(0, 9)], binaryBody.length][seen.length - 1]);
                });
              },
            });
            client.activate();
          }),
        wsUrl.replace('127.0.0.1', host),
      );
    };
    expect(await visit('127.0.0.1')).toEqual(['v12.stomp', 'héllo 😀', [0, 255, 128], 2_000_000]);
    expect(await visit('rebound.test')).toBe('refused');
    await expect.poll(() => broker.output).toContain('its page is from http://rebound.test');
  });

  test('an allowed origin is admitted, and null is not', async () => {
    expect((await openWebSocket(wsUrl, ['stomp'], { origin: 'https://app.example.com' })).protocol).toBe('stomp');
    await expect(openWebSocket(wsUrl, [], { origin: 'null' })).rejects.toThrow('403');
  });

  test('a subscriber that does not read gets only what fits, and then misses nothing', async () => {
    const [socket, other, destination] = [await connected(), await rawStomp(broker.stompPort), '/queue/stalled'];
    socket.send(`SUBSCRIBE\nid:1\ndestination:${destination}\nreceipt:r\n\n\0`);
    await expect.poll(() => socket.messages.length).toBe(2);
    socket.pause();
    const texts = Array.from({ length: 40 }, (_, n) => `${n}`.padEnd(1_000_000));
    await other.send(destination, texts, { persistent: false });
    await other.do('SUBSCRIBE', { id: 'rest', destination, ack: 'client', 'activemq.prefetchSize': 1 });
    expect(Number((await other.message()).text)).toBeLessThan(39);
    await other.do('UNSUBSCRIBE', { id: 'rest' });
    socket.resume();
    await expect.poll(() => socket.messages.length).toBe(42);
    const numbers = socket.messages.slice(2).map(({ text }) => parseInt(text.split('\n\n')[1]!));
    expect(numbers.sort((a, b) => a - b)).toEqual(texts.map(Number));
  });

  test('a large frame arrives as one message, which is binary if any of it is', async () => {
    const [socket, other, destination] = [await connected(), await rawStomp(broker.stompPort), '/queue/large'];
    const bodies = [Buffer.alloc(600_000, 'a'), Buffer.alloc(600_000, 255), Buffer.from('small')];
    for (const body of bodies) await other.do('SEND', { destination, 'content-length': body.length }, body);
    socket.send(`SUBSCRIBE\nid:1\ndestination:${destination}\n\n\0`);
    await expect.poll(() => socket.messages.length).toBe(4);
    const isWhole = (text: string, n: number) =>
      text.startsWith('MESSAGE\n') && text.endsWith(`\n\n${bodies[n]!.toString('latin1')}\0\n`);
    expect(socket.messages.slice(1).map(({ text, binary }, n) => [isWhole(text, n), binary])).toEqual([
      [true, false],
      [true, true],
      [true, false],
    ]);
  });

  test('what a client sends before it closes is kept, and it is sent nothing afterwards', async () => {
    const [socket, other] = [await connected(), await rawStomp(broker.stompPort)];
    // One write carries the frames and the close, so the broker has seen all once the SEND has had its effect.
    socket.tcp.cork();
    socket.send('SUBSCRIBE\nid:1\ndestination:/queue/after\n\n\0');
    socket.send('SEND\ndestination:/queue/last\n\nwords\0');
    // Paused, it never completes the closing handshake.
    socket.pause();
    socket.close();
    socket.tcp.uncork();
    await expect.poll(() => other.browse('/queue/last')).toEqual(['words']);
    await other.send('/queue/after', ['kept']);
    expect(await other.browse('/queue/after')).toEqual(['kept']);
  });

  test('bad input costs only its connection, and the log names the cause', async () => {
    const bystander = await connected();
    expect(await firstLine(portOf(wsUrl), 'GET / HTTP/1.1\r\nHost: a\r\n\r\n')).toContain('426');
    expect(await firstLine(portOf(wsUrl), CONNECT)).toContain('400');
    await expect(openWebSocket(wsUrl, ['mqtt'])).rejects.toThrow('400');

    const [garbled, early, huge] = [await connected(), await openWebSocket(wsUrl), rawSocket(portOf(wsUrl))];
    garbled.send('nonsense\n');
    early.send(Buffer.alloc(2_000_000));
    const key = 'Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==';
    huge.resume().write(`GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${key}\r\n\r\n`);
    huge.write(Buffer.from('82ff000000001000000000000000', 'hex')); // A frame that announces 256 MiB.
    await Promise.all([garbled.closed, early.closed, huge.ended]);
    expect(garbled.messages[1]!.text).toMatch(/^ERROR\n.*not a STOMP command/);
    for (const cause of ['a plain HTTP request', 'too much before its CONNECT', 'Max payload size exceeded']) {
      await expect.poll(() => broker.output).toContain(cause);
    }
    bystander.send('DISCONNECT\nreceipt:bye\n\n\0');
    expect(await bystander.closed).toBe(1000);
    expect(bystander.messages[1]!.text).toMatch(/^RECEIPT/);
  });
});

test('a peer that never begins its TLS or WebSocket handshake is dropped', async () => {
  expect(await Promise.all(silentPeers)).toEqual(['closed', 'closed']);
  await expect.poll(() => broker.output.match(/did not finish its handshake/g)?.length).toBeGreaterThanOrEqual(2);
  expect(broker.output).not.toContain('The broker failed');
});
