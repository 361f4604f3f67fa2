import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import { ExternalConnection } from '../../../src/bridge/external/connection.ts';
import { createOpenWireMessaging } from '../../../src/bridge/messaging/openwire';
import { encodeBody } from '../../../src/jms/body.ts';
import { queue, topic } from '../../../src/jms/destination.ts';
import { MiB } from '../../../src/jms/limits.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { string } from '../../../src/jms/values.ts';
import { operationNamed, perform } from '../../../src/operations/catalogue';
import { toJson } from '../../../src/operations/catalogue/message-json.ts';
import { openConnection } from '../../../src/operations/connections/open.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import { freePort } from '../../support/ports.ts';
import { Program } from '../../support/program.ts';
import { startStockActiveMq } from '../../support/servers.ts';
import { rawStomp } from '../broker/raw-stomp.ts';
import { cli, sendAll, sendTexts } from './support.ts';

const LOGIN = { JMS_USER: 'app', JMS_PASSWORD: 's3cret' };
const folder = mkdtempSync(path.join(tmpdir(), 'jms-commands-'));
const numbers = (count: number) => Array.from({ length: count }, (_, n) => `${n}`);
const jsonLines = (text: string) => text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

let broker: Broker, activeMq, embedded, external, jolokiaEnv;
beforeAll(async () => {
  const config = path.join(folder, 'activemq.xml');
  const users = '<users><authenticationUser username="app" password="s3cret" groups="users"/></users>';
  const plugins = `<plugins><simpleAuthenticationPlugin>${users}</simpleAuthenticationPlugin></plugins>`;
  writeFileSync(
    config,
    `<broker xmlns="http://activemq.apache.org/schema/core" schedulerSupport="true">${plugins}</broker>`,
  );
  await Promise.all([
    startBroker({ args: ['--config', config] }).then((it) => (broker = it)),
    startStockActiveMq().then((it) => (activeMq = it)),
  ]);
  embedded = await openConnection({ data: broker.dataFolder });
  const { url, jolokia } = activeMq;
  external = new ExternalConnection({ name: 'ActiveMQ', url, jolokia }, async () => ({
    jolokiaPassword: jolokia.password,
  }));
  await external.connect();
  jolokiaEnv = { JMS_JOLOKIA_USER: activeMq.jolokia.user, JMS_JOLOKIA_PASSWORD: activeMq.jolokia.password };
});
afterAll(async () => {
  await Promise.all([embedded?.close(), external?.dispose()]);
  await Promise.all([broker?.stop(), activeMq?.stop()]);
  rmSync(folder, { recursive: true });
});

/** Also checks the result against the operation's schema. */
async function performed(name: string, input: object, connection = embedded.connection) {
  const result = await perform(name, input, connection);
  expect(operationNamed(name).result.parse(result)).toEqual(result);
  return result;
}

async function messagesIn({ messaging }, name: string) {
  return Array.fromAsync(messaging.browse(queue(name)), (message) => toJson(message));
}
const bodiesIn = async (connection, name: string) => (await messagesIn(connection, name)).map(({ body }) => body);

function start(args: string[], env = {}, cwd = folder) {
  const program = new Program('The command', process.execPath, [cliPath, ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => program.kill());
  return program;
}

/** Runs a command on a pseudo-terminal, and waits for its question. */
async function asked(args: string[], env = {}) {
  const script = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const program = new Program('The terminal', 'python3', ['-c', script, process.execPath, cliPath, ...args], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => program.kill());
  await expect.poll(() => program.output).toContain('[y/N]');
  return program;
}

const deadLetter = (name: string, origin, text: string) =>
  createMessage({
    destination: queue(name),
    originalDestination: origin,
    properties: encodeProperties(new Map([['dlqDeliveryFailureCause', string('It failed.')]])),
    ...encodeBody({ type: 'text', text }),
  });

describe.each([
  ['the embedded broker', () => ({ connection: embedded.connection, url: broker.url, env: LOGIN, quick: [] })],
  [
    'ActiveMQ',
    () => ({ connection: external, url: activeMq.url, env: jolokiaEnv, quick: ['--jolokia', activeMq.jolokia.url] }),
  ],
])('on %s', (_name, side) => {
  const runWithoutCounts = (...args: string[]) => cli([...args, '--url', side().url], side().env);
  // Without Jolokia, each look at ActiveMQ's destinations waits for its advisories to end.
  const run = (...args: string[]) => runWithoutCounts(...args, ...side().quick);
  const fill = (name: string, texts: string[]) => sendTexts(side().connection, queue(name), texts);
  const bodies = (name: string) => bodiesIn(side().connection, name);

  test('receive prints whole messages, and leaves the others undelivered', async () => {
    const long = 'x'.repeat(5000);
    await fill('receive', [long, '1', '2', '3']);
    expect(await run('receive', 'receive')).toMatchObject({ code: 0, stdout: expect.stringContaining(`${long}\n`) });
    expect(jsonLines((await run('receive', 'receive', '--count', '2', '--json')).stdout)).toMatchObject([
      { body: '1' },
      { body: '2' },
    ]);
    expect(await messagesIn(side().connection, 'receive')).toMatchObject([{ body: '3', deliveryCount: 1 }]);
    const none = await run('receive', 'receive', '--selector', 'n = 1', '--timeout', '50');
    expect(none).toEqual({ code: 4, stdout: '', stderr: 'Received 0 of 1 message, then none for 50 ms.\n' });
  });

  test('a line of many blocks is printed whole, with and without --json', async () => {
    const large = `x${'😀"\n'.repeat(50_000)}`;
    await fill('blocks', [large, large]);
    expect(jsonLines((await run('receive', 'blocks', '--json')).stdout).map(({ body }) => body === large)).toEqual([
      true,
    ]);
    expect((await run('receive', 'blocks')).stdout.endsWith(`  ${large.replaceAll('\n', '\\n')}\n`)).toBe(true);
  });

  test('receive consumes nothing that it could not write', async () => {
    // No pipe takes this much unread.
    const large = 'x'.repeat(1_000_000);
    await fill('unwritten', [large, '1']);
    const receive = () => {
      const words = [cliPath, 'receive', 'unwritten', '--count', '2', '--url', side().url];
      const child = spawn(process.execPath, words, { env: { ...process.env, ...side().env } });
      onTestFinished(() => void child.kill('SIGKILL'));
      return child;
    };
    const closed = receive();
    closed.stdout.destroy();
    expect(await once(closed, 'exit')).toEqual([0, null]);

    const stalled = receive();
    await once(stalled.stdout, 'readable');
    stalled.kill('SIGINT');
    expect(await once(stalled, 'exit')).toEqual([1, null]);
    const left = await messagesIn(side().connection, 'unwritten');
    expect(left.map(({ body, deliveryCount }) => [body.length, deliveryCount])).toEqual([
      [large.length, 1],
      [1, 1],
    ]);
  });

  test('tail shows what a selector matches on a topic, and ends cleanly on Ctrl+C', async () => {
    const publish = (n: number) =>
      performed('send', { destination: 'topic://prices', body: `p${n}`, properties: { n } }, side().connection);
    await publish(9);
    const tail = start(['tail', 'topic://prices', '--selector', 'n > 1', '--json', '--url', side().url], side().env);
    await expect.poll(() => tail.output).toContain('Watching topic://prices');
    for (const n of [1, 2]) await publish(n);
    expect(JSON.parse(await tail.nextLine()).body).toBe('p2');
    await tail.kill('SIGINT');
    expect(await tail.exited).toBe(0);
  });

  test('tail shows every message of a burst', async () => {
    await sendTexts(side().connection, topic('burst'), ['before']);
    const tail = start(['tail', 'topic://burst', '--count', '1500', '--json', '--url', side().url], side().env);
    await expect.poll(() => tail.output).toContain('Watching');
    await sendTexts(side().connection, topic('burst'), numbers(1500));
    expect((await tail.finish()).map((line) => JSON.parse(line).body)).toEqual(numbers(1500));
  });

  test('move takes what the selector matches, and a queue that is longer than a browse shows', async () => {
    await fill('from', numbers(410));
    await performed('send', { destination: 'few', body: 'a', properties: { n: 1 } }, side().connection);
    await performed('send', { destination: 'few', body: 'b', properties: { n: 2 } }, side().connection);
    const selected = await run('move', 'few', 'chosen', '--selector', 'n = 2');
    expect(selected).toMatchObject({ code: 0, stdout: `Moved 1 message to queue chosen on ${side().url}.\n` });
    expect([await bodies('few'), await bodies('chosen')]).toEqual([['a'], ['b']]);

    const all = await runWithoutCounts('move', 'from', 'to', '--json');
    expect(JSON.parse(all.stdout)).toMatchObject({ count: 410, left: 0, complete: true });
    expect(await bodies('from')).toEqual([]);
    const received = await run('receive', 'to', '--count', '410', '--json');
    expect(jsonLines(received.stdout).map(({ body }) => body)).toEqual(numbers(410));
  });

  test('retry takes more than fits in one round, in order, and nothing that arrives meanwhile', async () => {
    const { connection } = side();
    const letter = (type: string, text: string) => ({ ...deadLetter('dead.large', queue('large'), text), type });
    const others = numbers(3).map((text) => letter('other', text));
    await sendAll(connection, [...others, ...numbers(14).map((text) => letter('chosen', text.padEnd(4 * MiB)))]);
    let arrival: Promise<unknown> | undefined;
    const progress = (text: string) => {
      if (text.startsWith('Retried')) arrival ??= sendAll(connection, [letter('chosen', 'later')]);
    };
    const result = await perform('retry', { queue: 'dead.large', selector: "JMSType = 'chosen'" }, connection, {
      progress,
    });
    await arrival;
    expect(result).toMatchObject({ count: 14, complete: true });
    expect((await bodies('large')).map((body) => body.trim())).toEqual(numbers(14));
    expect(await bodies('dead.large')).toEqual([...numbers(3), 'later']);
  });

  test('a move at a low rate stops on Ctrl+C, and reports what it did', async () => {
    await fill('slow', numbers(3));
    await fill('slow.to', ['first']);
    const move = start(
      ['move', 'slow', 'slow.to', '--rate', '0.001', '--url', side().url, ...side().quick],
      side().env,
    );
    await expect.poll(() => bodies('slow.to')).toEqual(['first', '0']);
    await move.kill('SIGINT');
    expect([await move.exited, move.output]).toEqual([3, expect.stringContaining('Moved 1 of 3 messages')]);
    expect(await bodies('slow')).toEqual(['1', '2']);
  });

  test('retry sends dead letters back, and names those that it leaves', async () => {
    await sendAll(side().connection, [deadLetter('dead', queue('origin'), 'a'), deadLetter('dead', null, 'b')]);
    expect(await run('retry', 'dead')).toEqual({
      code: 3,
      stdout: '',
      stderr: expect.stringMatching(/^Retried 1 of 2 messages .* does not say where it came from/),
    });
    expect([await bodies('origin'), await bodies('dead')]).toEqual([['a'], ['b']]);
  });

  test('purge needs --yes without a terminal', async () => {
    await fill('purge', numbers(3));
    const refused = await run('purge', 'purge');
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/deletes 3 messages.*--yes/s) });
    expect(await bodies('purge')).toHaveLength(3);
    expect(JSON.parse((await run('purge', 'purge', '--yes', '--json')).stdout)).toMatchObject({ removed: 3 });
    expect(await bodies('purge')).toEqual([]);
  });

  test('a face that cannot stream gets pages, and receives into its result', async () => {
    const { connection } = side();
    await fill('paged', numbers(5));
    const first = await performed('browse', { destination: 'paged', limit: 3 }, connection);
    const second = await performed('browse', { destination: 'paged', limit: 3, cursor: first.next }, connection);
    expect([...first.messages, ...second.messages].map(({ body }) => body)).toEqual(numbers(5));
    expect(second.next).toBeUndefined();
    const received = await performed('receive', { destination: 'paged', count: 2 }, connection);
    expect(received).toMatchObject({ messages: [{ body: '0' }, { body: '1' }], timedOut: false });
    const tooLarge = perform('receive', { destination: 'paged', count: 3 }, connection, { maxResultChars: 500 });
    await expect(tooLarge).rejects.toThrow('none was consumed');
    expect(await bodies('paged')).toEqual(['2', '3', '4']);
  });
});

describe('on ActiveMQ alone', () => {
  const run = (...args: string[]) => cli([...args, '--url', activeMq.url], jolokiaEnv);

  test('tail refuses a queue, and inspect a broker without a debugger', async () => {
    await sendTexts(external, queue('kept'), ['a']);
    expect(await run('tail', 'kept')).toMatchObject({ code: 1, stderr: expect.stringContaining('would consume') });
    expect(await run('inspect')).toMatchObject({ code: 1, stderr: expect.stringContaining('Only the embedded') });
    expect(await bodiesIn(external, 'kept')).toEqual(['a']);
  });

  test('retry asks before it publishes to subscribers that it cannot count', async () => {
    await sendAll(external, [deadLetter('dead.news', topic('news'), 'a')]);
    expect(await run('retry', 'dead.news')).toMatchObject({ code: 1, stderr: expect.stringMatching(/lost.*--yes/s) });
    expect(await bodiesIn(external, 'dead.news')).toEqual(['a']);
  });

  test('a transfer in rounds stops at a failure, so that no message overtakes another', async () => {
    const letters = numbers(14).map((text) => deadLetter('dead.rounds', queue('rounds'), text.padEnd(4 * MiB)));
    await sendAll(external, letters);
    const progress = (text: string) => {
      if (text.startsWith('Retried 1 of')) throw new Error('It broke.');
    };
    const result = await perform('retry', { queue: 'dead.rounds' }, external, { progress });
    expect(result).toMatchObject({
      count: 1,
      complete: false,
      text: expect.stringMatching(/broke.*The rest was left/),
    });
    expect((await bodiesIn(external, 'dead.rounds')).map((body) => body.trim())).toEqual(numbers(14).slice(1));
  });

  test('without counts, retry goes past the browse limit, and leaves those that have failed again', async () => {
    const letters = numbers(405).map((text) => deadLetter('ActiveMQ.DLQ', queue('fails'), text));
    await sendAll(external, letters);
    const { addresses } = parseBrokerUrl(activeMq.url);
    const rejecting = createOpenWireMessaging({ protocol: 'openwire', addresses }, { redeliveryLimit: 0 });
    onTestFinished(() => rejecting.close());
    const session = await rejecting.openSession({ mode: 'transacted' });
    const consumer = await session.createConsumer({ destination: queue('fails') });
    // The rate leaves time for the first message to come back before the second round.
    const retry = start(['retry', 'ActiveMQ.DLQ', '--rate', '200', '--url', activeMq.url]);
    await consumer.receive({ waitMs: 60_000 });
    expect((await session.rollBack()).rejected).toHaveLength(1);
    expect([await retry.exited, retry.output]).toEqual([0, expect.stringContaining('Retried 405 messages')]);
    expect(await bodiesIn(external, 'ActiveMQ.DLQ')).toEqual(['0']);
  });

  test('retry goes past the browse limit once, though the dead letters come back', async () => {
    const letters = numbers(405).map((text) => deadLetter('dead.many', queue('works'), text));
    await sendAll(external, letters);
    const retry = start(['retry', 'dead.many', '--url', activeMq.url, '--jolokia', activeMq.jolokia.url], jolokiaEnv);
    const retried = () => bodiesIn(external, 'works').catch(() => []);
    await expect.poll(retried, { timeout: 90_000, interval: 500 }).not.toEqual([]);
    await sendAll(external, [deadLetter('dead.many', queue('works'), 'again')]);
    expect([await retry.exited, retry.output]).toEqual([0, expect.stringContaining('Retried 405 messages')]);
    expect(await bodiesIn(external, 'dead.many')).toEqual(['again']);
  });
});

describe('on the embedded broker alone', () => {
  const run = (...args: string[]) => cli([...args, '--data', broker.dataFolder]);
  const bodies = (name: string) => bodiesIn(embedded.connection, name);

  test('purge asks on a terminal, and deletes only what it counted', async () => {
    await sendTexts(embedded.connection, queue('asked'), ['a', 'b']);
    const declined = await asked(['purge', 'asked', '--data', broker.dataFolder]);
    declined.send('');
    expect(await declined.exited).toBe(1);

    const agreed = await asked(['purge', 'asked', '--data', broker.dataFolder]);
    expect(agreed.output).toContain('This deletes 2 messages.');
    await sendTexts(embedded.connection, queue('asked'), ['later']);
    agreed.send('y');
    expect(await agreed.exited).toBe(0);
    expect(await bodies('asked')).toEqual(['later']);
  });

  test('tail leaves a queue as it is, and recent shows what was consumed', async () => {
    const tail = start(['tail', 'watched.>', '--count', '2', '--url', broker.url], LOGIN);
    await expect.poll(() => tail.output).toContain('Watching');
    await sendTexts(embedded.connection, queue('watched.a'), ['one', 'two']);
    expect((await tail.finish()).map((line) => line.split(' ').at(-1))).toEqual(['one', 'two']);
    const received = await performed('receive', { destination: 'watched.a', count: 2 });
    expect(received.messages).toMatchObject([{ deliveryCount: 1 }, { deliveryCount: 1 }]);
    expect(jsonLines((await run('recent', 'watched.a', '--json')).stdout)).toMatchObject([
      { body: 'one' },
      { body: 'two' },
    ]);
    expect(await performed('tail', { destination: 'quiet', count: 1, timeout: 1 })).toMatchObject({ timedOut: true });
  });

  test('move asks before it sends to a topic that nobody hears', async () => {
    await sendTexts(embedded.connection, queue('unmoved'), ['a']);
    expect(await run('move', 'unmoved', 'topic://typo')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('lost'),
    });
    expect(await bodies('unmoved')).toEqual(['a']);
  });

  test('receive over STOMP leaves a body that STOMP cannot show', async () => {
    await performed('send', { destination: 'maps', body: { a: 1 } });
    const { code, stderr } = await cli(['receive', 'maps', '--url', broker.stompUrl], LOGIN);
    expect([code, stderr]).toEqual([1, expect.stringContaining('was not consumed')]);
    expect(await bodies('maps')).toEqual([{ a: 1 }]);
  });

  test('list shows scheduled messages, clients a connection, and why-waiting the reason', async () => {
    await performed('send', { destination: 'later', body: 'a', properties: { AMQ_SCHEDULED_DELAY: 3_600_000 } });
    await performed('send', { destination: 'unheard', body: 'a' });
    expect((await run('list')).stdout).toMatch(/^SCHEDULED FOR +MESSAGES +NEXT DUE\nqueue:\/\/later +1 +\d{4}-/m);
    expect(await performed('list', {})).toMatchObject({ scheduled: 1, scheduledTo: [{ count: 1 }] });
    expect(JSON.parse((await run('why-waiting', 'unheard', '--json')).stdout).reason).toBe('no-consumer');
    for (const name of ['inspect', 'clients']) await performed(name, {});
    await performed('flow', { text: 'a' });

    const client = await rawStomp(broker.stompPort, { login: 'app', passcode: 's3cret', 'client-id': 'billing' });
    await client.do('SUBSCRIBE', { id: '1', destination: '/queue/bills', selector: 'n > 1' });
    expect((await run('clients')).stdout).toMatch(/^queue:\/\/bills +billing +\d+ +0 .*n > 1$/m);
  });

  test('send keeps to a rate, and says how far it got', async () => {
    writeFileSync(path.join(folder, 'three.jms.yaml'), 'to: rated\ncopies: 3\ntext: a\n');
    await sendTexts(embedded.connection, queue('rated'), ['first']);
    const send = start(['send', 'three.jms.yaml', '--rate', '0.001', '--json', '--data', broker.dataFolder]);
    await expect.poll(() => bodies('rated')).toEqual(['first', 'a']);
    await send.kill('SIGINT');
    expect([await send.exited, JSON.parse(send.lines[0])]).toMatchObject([3, { count: 3, sent: 1 }]);
  });

  test('bad input is named before any broker is needed', async () => {
    const cases = [
      [['receive', 'a', '--count', ''], '--count: It must be a number.'],
      [['move', 'a', 'b.>'], 'TO: "b.>" has a wildcard'],
      [['tail', 'a', '--timeout', 'soon'], '--timeout: A duration is'],
    ];
    for (const [args, error] of cases) {
      const result = await cli([...args, '--data', path.join(folder, 'none')]);
      expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(error) });
    }
  });

  test('a URL or JMS_URL finds the broker, and a JMS_URL whose broker has gone finds no other', async () => {
    const url = `tcp://localhost:${broker.port}`;
    expect(await cli(['inspect', '--url', url])).toMatchObject({ code: 0 });
    const env = { JMS_WORKBENCH_HOME: process.env.JMS_WORKBENCH_HOME };
    const found = await openConnection({}, { env: { ...env, JMS_URL: url } });
    onTestFinished(found.close);
    expect(found.connection.dataFolder).toBe(embedded.connection.dataFolder);
    const gone = openConnection({}, { env: { JMS_URL: `tcp://127.0.0.1:${await freePort()}` } });
    await expect(gone).rejects.toThrow('No embedded broker is running at JMS_URL');
  });
});

describe('the commands for tests', () => {
  const run = (...args: string[]) => cli([...args, '--url', broker.url]);
  const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);

  test('a stub answers, wait tells when, and a time-out exits with 4', async () => {
    const stub = await json('stub', 'add', 'ask', '--body', 'Re: ${body}', '--property', 'a=b=c', '--delay', '1h');
    expect(stub).toMatchObject({ properties: { a: 'b=c' }, delayMs: 3_600_000 });
    await performed('send', { destination: 'ask', body: 'hi', replyTo: 'answers' });
    expect(await run('wait', 'ask', '--pending', '0', '--timeout', '1m')).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(await run('wait', 'answers', '--pending', '1', '--timeout', '1')).toMatchObject({ code: 4, stdout: '' });
    expect(await run('advance-time', '1h', '--yes')).toMatchObject({ code: 0 });
    expect((await run('receive', 'answers', '--timeout', '1m')).stdout).toMatch(/a=b=c} +Re: hi\n$/);
    expect((await run('stub', 'list')).stdout).toMatch(new RegExp(`^${stub.id} +1 `, 'm'));
    expect((await run('stub', 'remove', stub.id)).stdout).toBe('Removed 1 stub.\n');
  });

  test('faults and breakpoints are armed, and only a reset with --yes clears them', async () => {
    expect(await json('fault', 'add', 'fail', 'commit', 'payments')).toMatchObject({ once: true });
    expect(await json('fault', 'add', 'delay', 'send', 'x', '--delay', '2s', '--no-once')).toMatchObject({
      once: false,
    });
    expect((await run('fault', 'add', 'delay', 'send')).stderr).toMatch(/^--delay: /);
    await run('breakpoint', 'add', 'orders', '--selector', 'n > 1');
    expect((await run('wait')).stderr).toMatch(/^Say what to wait for/);
    expect((await run('breakpoint', 'resume', 'typo')).stderr).toBe('QUEUE: queue://typo is not paused.\n');
    expect(await run('reset')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
    expect((await run('breakpoint', 'list')).stdout).toContain('queue://orders where n > 1');
    expect(await run('reset', '--yes')).toMatchObject({ code: 0 });
    expect(await performed('inspect', {})).toMatchObject({ faults: [], breakpoints: [], waiting: [] });
  });
});

test('the broker command loads neither zod nor the catalogue', async () => {
  const lister = path.join(folder, 'list-modules.cjs');
  writeFileSync(
    lister,
    `const fs = require('fs'), { readFileSync } = fs, files = [];
    fs.readFileSync = (file, ...rest) => (files.push(file), readFileSync(file, ...rest));
    process.on('exit', () => console.error(JSON.stringify(files)));`,
  );
  const loadsZod = async (command: string) => {
    const { stderr } = await cli([command, '--help'], { NODE_OPTIONS: `--require ${JSON.stringify(lister)}` });
    const files = JSON.parse(stderr).filter((file) => file.endsWith('.js'));
    return files.some((file) => readFileSync(file, 'utf8').includes('$ZodError'));
  };
  expect([await loadsZod('broker'), await loadsZod('list')]).toEqual([false, true]);
});

describe('--connection', () => {
  const inside = path.join(folder, 'project', 'src');
  function save(...connections: object[]) {
    mkdirSync(inside, { recursive: true });
    mkdirSync(path.join(inside, '../.vscode'), { recursive: true });
    writeFileSync(path.join(inside, '../.vscode/settings.json'), JSON.stringify({ 'jms.connections': connections }));
  }
  async function run(args: string[], env = {}) {
    const program = start([...args, '--connection', 'Staging'], env, inside);
    return { code: await program.exited, output: program.output };
  }

  test.each([
    ['ActiveMQ', () => [activeMq.url, external]],
    ['the embedded broker', () => [broker.url, embedded.connection]],
  ])('holds the read-only mark on %s', async (_name, side) => {
    const [url, connection] = side();
    save({ name: 'Staging', url, readOnly: true });
    await sendTexts(connection, queue('guarded'), ['a']);
    expect(await run(['browse', 'guarded'])).toEqual({ code: 0, output: expect.stringContaining('text  a') });
    for (const args of [
      ['purge', 'guarded', '--yes'],
      ['receive', 'guarded'],
    ]) {
      expect(await run(args)).toEqual({ code: 1, output: 'Staging is read-only, so nothing was changed.\n' });
    }
    expect(await bodiesIn(connection, 'guarded')).toEqual(['a']);
  });

  /** This address reaches the test's own server, but does not count as loopback. */
  const asRemote = (address: string) => address.replace('127.0.0.1', '[::ffff:7f00:1]');

  test('logs in on this machine, and elsewhere only where JMS_PASSWORD_FOR says', async () => {
    const { JMS_PASSWORD } = LOGIN;
    save({ name: 'Staging', url: broker.url, user: 'app' });
    expect(await run(['list'], { JMS_PASSWORD })).toMatchObject({ code: 0 });
    const url = asRemote(broker.url);
    save({ name: 'Staging', url, user: 'app' });
    expect(await run(['list'], { JMS_PASSWORD })).toEqual({
      code: 1,
      output: expect.stringContaining(`set JMS_PASSWORD_FOR to "${url}"`),
    });
    expect(await run(['list'], { JMS_PASSWORD, JMS_PASSWORD_FOR: url })).toMatchObject({ code: 0 });
  });

  test('sends no password to an address that only the settings name', async () => {
    let heard = '';
    const listener = createServer((socket) =>
      socket.once('data', (bytes) => {
        heard += bytes;
        socket.destroy();
      }),
    ).listen(0, '127.0.0.1');
    await once(listener, 'listening');
    onTestFinished(() => void listener.close());
    const address = asRemote(`127.0.0.1:${listener.address().port}`);
    const env = { ...LOGIN, JMS_JOLOKIA_PASSWORD: 's3cret', JMS_PASSWORD_FOR: activeMq.url };
    save({ name: 'Staging', url: `stomp://${address}`, user: 'app' });
    await run(['list'], env);
    expect(heard).toContain('login:app');
    save({ name: 'Staging', url: activeMq.url, jolokia: { url: `http://${address}/api/jolokia`, user: 'app' } });
    expect((await run(['list'], env)).output).toContain('Your password was not sent');
    expect(heard).not.toContain('s3cret');
    expect(heard).not.toContain(btoa('app:s3cret'));
  });
});
