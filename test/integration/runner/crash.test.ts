import { expect, onTestFinished, test, vi } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { dataFolderOfUrl } from '../../../src/bridge/embedded/find-by-url.ts';
import { cliPath, startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';
import { rawStomp } from '../broker/raw-stomp.ts';
import { portOf, sandbox } from './support.ts';

const FREE_PORTS = ['--openwire-port', '0', '--stomp-port', '0'];

function sandboxOfThisUser() {
  const made = sandbox();
  vi.stubEnv('JMS_WORKBENCH_HOME', made.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return made;
}

test('a temporary broker comes back from each crash with what it had stored, and still ends on a signal', async () => {
  const { start, leftovers } = sandboxOfThisUser();
  const broker = start(['broker', '--temporary', ...FREE_PORTS]);
  const [, url, stompUrl] = (await broker.ready(/^ready/)).split(' ');
  const connection = new EmbeddedConnection({ dataFolder: await dataFolderOfUrl(url), cliPath });
  onTestFinished(() => connection.dispose());
  await connection.attach();
  const alarms: string[] = [];
  connection.onDidCrash((problem) => alarms.push(problem));
  const queue = '/queue/q';

  /** Arms a crash, lets a client run into it, and waits for the next broker. */
  async function crashAt(on: 'send' | 'commit' | 'delivery', act: (stomp) => Promise<unknown>) {
    const { startedAt } = connection.identity;
    const stomp = await rawStomp(portOf(stompUrl));
    await connection.debugging.addFault({ kind: 'crash', on, destination: null, clientId: null, once: true });
    await act(stomp);
    await stomp.closed;
    await expect.poll(() => connection.identity?.startedAt ?? 0).toBeGreaterThan(startedAt);
    expect(connection.identity).toMatchObject({ openWireUrl: url, stompUrl });
    expect(await (await rawStomp(portOf(stompUrl))).browse(queue)).toEqual(['stored']);
  }

  const first = await rawStomp(portOf(stompUrl));
  await first.send(queue, ['stored']);
  await first.send(queue, ['only in memory'], { persistent: false });
  await crashAt('send', async (stomp) => {
    stomp.socket.cork();
    for (const text of ['struck', 'behind it']) stomp.write('SEND', { destination: queue, persistent: true }, text);
    stomp.socket.uncork();
  });
  await crashAt('commit', async (stomp) => {
    await stomp.do('BEGIN', { transaction: 't' });
    await stomp.send(queue, ['uncommitted'], { transaction: 't' });
    stomp.write('COMMIT', { transaction: 't' });
  });
  await crashAt('delivery', async (stomp) => stomp.write('SUBSCRIBE', { id: 's', destination: queue, ack: 'client' }));
  expect(alarms).toEqual([]);
  expect(await dataFolderOfUrl(stompUrl)).toBe(connection.dataFolder);

  await broker.kill('SIGTERM');
  expect(await broker.exited).toBe(0);
  expect(broker.lines).toHaveLength(1);
  expect(broker.output).not.toContain('failed');
  expect(leftovers()).toEqual([]);
});

test('a URL leads to the broker that has its port now, never to one that was killed', async () => {
  const { start, root } = sandboxOfThisUser();
  const killed = start(['broker', '--data', `${root}/a`, ...FREE_PORTS]);
  const [, url, stompUrl] = (await killed.ready(/^ready/)).split(' ');
  const port = portOf(url);
  for (const same of [stompUrl, `tcp://LocalHost:${port}`, `failover:(tcp://localhost:1,${url})?randomize=false`]) {
    expect(await dataFolderOfUrl(same), same).toBe(`${root}/a`);
  }
  for (const other of [`tcp://127.0.0.2:${port}`, `tcp://example.invalid:${port}`, 'tcp://localhost:1', '']) {
    expect(await dataFolderOfUrl(other), other).toBeUndefined();
  }
  await killed.kill();
  expect(await dataFolderOfUrl(url)).toBeUndefined();

  // A broker with another per-user folder takes over the first one's data folder, but not its port.
  const elsewhere = { JMS_WORKBENCH_HOME: `${root}/other` };
  await start(['broker', '--data', `${root}/a`, ...FREE_PORTS], elsewhere).ready(/^ready/);
  expect(await dataFolderOfUrl(url)).toBeUndefined();
  await start(['broker', '--data', `${root}/b`, '--openwire-port', `${port}`, '--no-stomp']).ready(/^ready/);
  expect(await dataFolderOfUrl(url)).toBe(`${root}/b`);
});

test('nothing confirmed to clients is lost, doubled or half done by crashes in place under load', async () => {
  const broker = await startBroker();
  onTestFinished(() => broker.stop());
  const connection = new EmbeddedConnection({ dataFolder: broker.dataFolder, cliPath });
  onTestFinished(() => connection.dispose());
  await connection.attach();
  const ledger = await startJava('crash.CrashLedger', [broker.url, broker.stompUrl], {
    profile: 'core-jakarta',
    properties: { 'org.slf4j.simpleLogger.defaultLogLevel': 'off' },
  });
  onTestFinished(() => ledger.kill());

  const moments = ['send', 'commit', 'delivery'] as const;
  for (let round = 0; round < Number(process.env.KILLS ?? 3); round++) {
    expect(await ledger.ask('progress 0')).toBe('progress');
    const { startedAt } = connection.identity;
    const fault = { kind: 'crash', on: moments[round % 3], destination: null, clientId: null, once: true } as const;
    // Under load the fault can strike before its own answer has left.
    await connection.debugging.addFault(fault).catch((error) => expect(error.step).toBe('lost'));
    await expect.poll(() => connection.identity?.startedAt ?? 0).toBeGreaterThan(startedAt);
  }
  expect(await ledger.ask('progress 0')).toBe('progress');
  expect(await ledger.ask('audit')).toMatch(/^audited [1-9]\d*$/);
});
