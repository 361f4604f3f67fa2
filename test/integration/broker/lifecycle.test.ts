import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Log } from '../../../src/broker/log.ts';
import { stopWhenUnused } from '../../../src/broker/managed.ts';
import { runBroker } from '../../../src/broker/run.ts';
import { queue } from '../../../src/jms/destination.ts';
import { cliPath, startBroker } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';
import { rawOpenWire } from './raw-openwire.ts';
import { rawStomp } from './raw-stomp.ts';

const FREE_PORTS = ['--openwire-port', '0', '--stomp-port', '0'];

function folder() {
  const made = mkdtempSync(path.join(tmpdir(), 'jms-test-'));
  onTestFinished(() => rmSync(made, { recursive: true, force: true }));
  return made;
}

function run(args, { env, command = [process.execPath] } = {}) {
  const words = [...command.slice(1), cliPath, 'broker', ...args];
  const program = new Program('The broker', command[0], words, { env: { ...process.env, ...env } });
  onTestFinished(() => program.kill());
  return program;
}

async function portsOf(program) {
  const urls = (await program.ready(/^ready/)).split(' ').slice(1);
  return urls.map((url) => Number(new URL(url).port));
}

async function started(options) {
  const broker = await startBroker(options);
  onTestFinished(() => broker.stop());
  return broker;
}

async function takenPort() {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address().port;
}

test('a taken port is named, and a free one offered', async () => {
  const port = await takenPort();
  const refused = run(['--temporary', '--openwire-port', `${port}`, '--no-stomp']);
  expect(await refused.exited).toBe(1);
  expect(refused.output).toMatch(new RegExp(`^Port ${port} for OpenWire is taken.* add --openwire-port \\d+\\.\\n$`));
});

test('a taken STOMP port does not keep OpenWire from starting', async () => {
  const port = await takenPort();
  const broker = run(['--temporary', '--openwire-port', '0', '--stomp-port', `${port}`]);
  const ports = await portsOf(broker);
  expect(ports).toHaveLength(1);
  expect((await rawOpenWire(ports[0])).welcome.command).toBe('Response');
  await expect.poll(() => broker.output).toContain(`Port ${port} for STOMP is taken`);
});

test('a second broker on the same folder is refused, and the first is none the worse', async () => {
  const first = await started();
  const stomp = await rawStomp(first.stompPort);
  await stomp.send('/queue/q', ['before']);
  const second = run(['--data', first.dataFolder, ...FREE_PORTS]);
  expect(await second.exited).toBe(1);
  expect(second.output).toContain(`Another broker is using the data folder ${first.dataFolder}`);
  expect(JSON.parse(readFileSync(path.join(first.dataFolder, 'broker.json'), 'utf8')).pid).toBe(first.pid);
  await stomp.send('/queue/q', ['after']);
  await first.restart();
  expect(await (await rawStomp(first.stompPort)).browse('/queue/q')).toEqual(['before', 'after']);
});

test('only its user can read the control file, and an orderly stop removes it', async () => {
  const broker = await started();
  const file = path.join(broker.dataFolder, 'broker.json');
  expect(statSync(file).mode & 0o077).toBe(0);
  await broker.kill('SIGTERM');
  expect(existsSync(file)).toBe(false);
});

test('beyond loopback it needs a login, and checks it on both protocols', async () => {
  const args = ['--temporary', '--host', '0.0.0.0', ...FREE_PORTS];
  const refused = run(args, { env: { JMS_USER: 'app', JMS_PASSWORD: '' } });
  expect(await refused.exited).toBe(1);
  expect(refused.output).toContain('needs a user name and a password. Set JMS_USER and JMS_PASSWORD.');

  const broker = run(args, { env: { JMS_USER: 'app', JMS_PASSWORD: 'se\\cret', TMPDIR: folder() } });
  const [port, stompPort] = await portsOf(broker);
  const stranger = await rawOpenWire(port, { userName: 'app', password: 'guess' });
  expect(stranger.welcome.exception.className).toBe('java.lang.SecurityException');
  await stranger.socket.ended;
  expect((await rawStomp(stompPort)).greeting.command).toBe('ERROR');
  expect((await rawOpenWire(port, { userName: 'app', password: 'se\\cret' })).welcome.command).toBe('Response');
  expect((await rawStomp(stompPort, { login: 'app', passcode: 'se\\cret' })).greeting.command).toBe('CONNECTED');
  expect(broker.output).not.toMatch(/cret|guess/);
});

/** Sends until one is refused; returns what was confirmed and the refusal. */
async function fill(stomp) {
  const confirmed = [];
  for (;;) {
    const text = `${confirmed.length}`.padEnd(100_000);
    const answer = await stomp.ask('SEND', { destination: '/queue/q', persistent: true }, text);
    if (answer.command === 'ERROR') return { confirmed, refusal: answer.headers.message };
    expect(confirmed.push(text)).toBeLessThan(200);
  }
}

test('a disk that takes no more refuses sends and commits, and keeps what was stored', async () => {
  const data = folder();
  const limited = run(['--data', data, ...FREE_PORTS], {
    command: ['sh', '-c', 'ulimit -f 4000; exec "$@"', 'sh', process.execPath],
  });
  const stomp = await rawStomp((await portsOf(limited))[1]);
  const { confirmed, refusal } = await fill(stomp);
  expect(refusal).toContain(`could not write to ${path.join(data, 'store.db')}`);
  expect(confirmed.length).toBeGreaterThan(0);

  await stomp.do('BEGIN', { transaction: 't' });
  await stomp.send('/queue/q', ['small', 'large'.padEnd(300_000)], { transaction: 't' });
  expect((await stomp.ask('COMMIT', { transaction: 't' })).headers.message).toContain('rolled back');
  expect(await stomp.browse('/queue/q')).toEqual(confirmed);
  await limited.kill();
  expect(await (await rawStomp((await started({ dataFolder: data })).stompPort)).browse('/queue/q')).toEqual(confirmed);
});

test('at its disk limit it refuses sends until messages are consumed', async () => {
  const stomp = await rawStomp((await started({ args: ['--disk-limit', '2'] })).stompPort);
  const { confirmed, refusal } = await fill(stomp);
  expect(refusal).toContain('disk limit of 2 MiB');
  await stomp.do('SUBSCRIBE', { id: 's', destination: '/queue/q' });
  expect((await stomp.messages(confirmed.length)).map(({ text }) => text)).toEqual(confirmed);
  await stomp.do('UNSUBSCRIBE', { id: 's' });
  await stomp.send('/queue/q', [confirmed[0]]);
});

test.each([
  ['--dead-letter-prefix', 'DLQ.', 'DLQ.orders'],
  ['--dead-letter-suffix', '.dead', 'orders.dead'],
])('%s gives a queue its own dead-letter queue', async (flag, value, name) => {
  const stomp = await rawStomp((await started({ args: [flag, value] })).stompPort);
  await stomp.send('/queue/orders', ['poison']);
  await stomp.do('SUBSCRIBE', { id: 's', destination: '/queue/orders', ack: 'client' });
  await stomp.do('NACK', { id: (await stomp.message()).headers.ack });
  expect([await stomp.browse(`/queue/${name}`), await stomp.browse('/queue/ActiveMQ.DLQ')]).toEqual([['poison'], []]);
});

test('a send that a failover client repeats after a crash is stored once', async () => {
  const broker = await started();
  const first = await rawOpenWire(broker.port, { faultTolerant: true });
  const send = first.message(queue('q'), 'once');
  await first.ask(send);
  await broker.restart();
  const again = await rawOpenWire(broker.port, { faultTolerant: true, connectionId: first.connectionId });
  expect((await again.ask(send)).command).toBe('Response');
  await again.ask(again.message(queue('q'), 'next'));
  expect(await (await rawStomp(broker.stompPort)).browse('/queue/q')).toEqual(['once', 'next']);
});

test("an editor's broker stays for its last client, and then stops", async () => {
  const options = { dataFolder: folder(), host: '127.0.0.1', openWirePort: 0, stompPort: null };
  const running = await runBroker(options, new Log(), true);
  onTestFinished(() => (running.stop(), running.stopped));
  const client = await rawOpenWire(Number(new URL(running.identity.openWireUrl).port));
  let checks = 0;
  stopWhenUnused({ ...running, inUse: () => (checks++, running.inUse()) }, 20);
  await expect.poll(() => checks).toBeGreaterThan(30);
  expect((await client.ask(client.message(queue('q'), 'x'))).command).toBe('Response');
  client.socket.destroy();
  await running.stopped;
});
