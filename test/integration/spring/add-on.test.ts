import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { describeListener } from '../../../src/jms/listeners.ts';
import { testReport } from '../../../src/operations/test-report.ts';
import { cliPath } from '../../support/broker.ts';
import { Program } from '../../support/program.ts';
import { startStockActiveMq } from '../../support/servers.ts';
import * as xml from '../../support/servers/activemq-xml.ts';
import { saveConfig } from '../../support/servers/read-config.ts';
import { type Boot, type Shop, startShop } from '../../support/spring-add-on.ts';
import { brokerHere } from '../debugger/support.ts';

type Broker = Awaited<ReturnType<typeof brokerHere>>;

const timeout = 600_000;
const patiently = { timeout: 60_000 };
const QUICK_REDELIVERY = ['maximumRedeliveries=1', 'initialRedeliveryDelay=0', 'redeliveryDelay=0']
  .map((setting) => `jms.redeliveryPolicy.${setting}`)
  .join('&');
const THROWN = 'java.lang.IllegalStateException: no card for <b>Zoë</b>, caused by java.io.IOException: bank is down';
const LISTENERS = [
  'public.billing Shop$Listeners.charge',
  'public.ledger Shop$Listeners.book',
  'public.mail Shop$Listeners.mail',
  'public.prices Shop$Listeners.reprice',
  'public.prices Shop$Listeners.watch',
  'public.print Shop$Printer.onMessage',
];

function useShop(boot: Boot) {
  let shop: Shop;
  beforeAll(async () => void (shop = await startShop(boot)), timeout);
  afterAll(() => shop?.kill());
  return async (...args: Parameters<Shop['start']>) => {
    await shop.start(...args);
    onTestFinished(async () => void (await shop.ask('stop')));
    return shop;
  };
}

async function listenersOf({ connection }: Broker): Promise<string[]> {
  const { clients } = await connection.management.overview();
  const lines = clients!
    .flatMap(({ consumers }) => consumers)
    .map(({ destination, listener }) => `${destination.name} ${listener && describeListener(listener)}`);
  // A caching factory keeps the consumers that a container has closed.
  return [...new Set(lines)].sort();
}

const namesOf = async ({ connection }: Broker) =>
  (await connection.management.overview()).applications!.map(({ name }) => name);
const flowOf = async ({ debugging }: Broker, text: string) => (await debugging.flow({ text })).flow!;

/** The least that must hold with each version of Spring and kind of connection factory. */
async function expectReports(broker: Broker, shop: Shop) {
  await expect.poll(() => listenersOf(broker), patiently).toEqual(LISTENERS);
  expect(await namesOf(broker)).toEqual(['web-shop']);

  const lost = await shop.ask('send public.mail bad');
  await expect.poll(() => broker.kinds(), patiently).toContain('lost-after-exception');
  const finding = await broker.finding('lost-after-exception');
  expect(finding).toMatchObject({ messageId: lost, listener: { className: 'shop.Shop$Listeners', method: 'mail' } });
  expect(finding.happened).toContain(
    `Shop$Listeners.mail in web-shop threw ${THROWN}. Its session is not transacted, so ${lost} from queue://public.mail`,
  );
  const line = expect.any(Number) as number;
  expect(finding.exception![0].frames).toEqual([
    { className: 'shop.Shop', method: 'work', file: 'Shop.java', line },
    { className: 'shop.Shop$Listeners', method: 'mail', file: 'Shop.java', line },
  ]);

  const dead = await shop.ask('send public.billing bad');
  await expect.poll(() => broker.kinds(), patiently).toContain('dead-letter');
  expect(await broker.finding('dead-letter')).toMatchObject({
    happened: expect.stringContaining('(java.io.IOException: bank is down)') as string,
    change: expect.stringContaining('Shop$Listeners.charge') as string,
    messageId: dead,
  });
  return { lost, dead };
}

async function expectReportsOverCore(start: ReturnType<typeof useShop>) {
  const broker = await brokerHere();
  await expectReports(broker, await start('artemis', broker.connection.url, { 'spring.artemis.mode': 'native' }));
}

/** Passes bytes on to a port, and keeps what each client wrote. */
async function recordingProxy(port: number) {
  const sockets: { port: number; written: string }[] = [];
  const open: Socket[] = [];
  const server = createServer((client) => {
    const [record, broker] = [{ port, written: '' }, connect(port, '127.0.0.1')];
    sockets.push(record);
    open.push(client, broker);
    client.on('data', (chunk: Buffer) => (record.written += chunk.toString('latin1')));
    for (const socket of [client, broker]) socket.on('error', () => [client, broker].forEach((each) => each.destroy()));
    client.pipe(broker).pipe(client);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const switchTo = (other: number) => {
    port = other;
    for (const socket of open.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    switchTo(0);
    server.close();
  });
  return { url: `tcp://127.0.0.1:${(server.address() as AddressInfo).port}`, sockets, switchTo };
}

const portOf = ({ connection }: Broker) => Number(new URL(connection.url).port);

describe('Spring Boot 4', { timeout }, () => {
  const start = useShop('boot-4');

  test('shows the name, the listeners and their exceptions, and nothing of its own', async () => {
    const broker = await brokerHere();
    const shop = await start('activemq', `${broker.connection.url}?${QUICK_REDELIVERY}`);
    const { lost, dead } = await expectReports(broker, shop);

    expect(await broker.now(lost)).toBe(
      `It is gone. Shop$Listeners.mail threw ${THROWN}; its session is not transacted, so the message is lost.`,
    );
    expect(await flowOf(broker, lost)).toMatchObject({
      outcome: 'lost in public.mail',
      chain: [
        { state: 'lost', tone: 'failed', listener: { method: 'mail' }, exception: [{}, { message: 'bank is down' }] },
      ],
    });
    const thrown = (await broker.debugging.history(dead)).steps.filter(({ kind }) => kind === 'threw');
    expect(thrown).toMatchObject(Array(2).fill({ text: `Shop$Listeners.charge threw ${THROWN}`, exception: [{}, {}] }));
    const report = await testReport(broker.connection);
    expect(report).toMatch(/Listener threw and lost a message.*at shop\.Shop\$Listeners\.mail\(Shop\.java:\d+\)/s);
    expect(report).toContain('queue://public.billing: rejected by web-shop (Shop$Listeners.charge)');

    const clients = new Program('clients', process.execPath, [cliPath, 'clients', '--url', broker.connection.url]);
    expect((await clients.finish()).join('\n')).toMatch(/queue:\/\/public\.mail .* Shop\$Listeners\.mail/);

    // Only the subscriber that threw has lost its copy.
    const price = await shop.ask('publish public.prices bad');
    const copies = async () => (await flowOf(broker, price)).chain.map((hop) => `${hop.listener?.method} ${hop.state}`);
    await expect
      .poll(async () => (await copies()).slice(1).sort(), patiently)
      .toEqual(['reprice lost', 'watch consumed']);

    // These two fail once and then succeed, so neither is lost.
    const again = [await shop.ask('send public.print once'), await shop.ask('send public.ledger once')];
    for (const id of again) {
      await expect.poll(async () => (await flowOf(broker, id)).outcome, patiently).toBe('finished');
      expect((await flowOf(broker, id)).chain[0]!.remarks[0]).toMatch(/^At an earlier delivery, Shop\S+ threw/);
    }
    expect(await broker.kinds()).toEqual(['dead-letter', 'lost-after-exception', 'lost-after-exception']);

    const { destinations } = await broker.connection.management.overview();
    const counts = destinations!.map(({ destination, enqueued }) => `${destination.name} ${enqueued}`);
    const names = ['ActiveMQ.DLQ', ...['billing', 'ledger', 'mail', 'prices', 'print'].map((name) => `public.${name}`)];
    expect(counts.sort()).toEqual(names.map((name) => `${name} 1`));
  });

  test('leaves the application as it is, and bounds a huge exception', async () => {
    const seen: string[][] = [];
    const broker = await brokerHere();
    for (const enabled of [false, true]) {
      const url = `${broker.connection.url}?${QUICK_REDELIVERY}`;
      const shop = await start('activemq', url, { 'jms-workbench.enabled': enabled });
      // A listener that is registered while its messages wait gets the first at once.
      for (const text of ['checked', 'huge']) await shop.ask(`send public.late ${text}`);
      await shop.ask('register public.late');
      for (const queue of ['mail', 'billing', 'ledger', 'print']) await shop.ask(`send public.${queue} bad`);
      await expect.poll(async () => (await broker.counts('ActiveMQ.DLQ'))?.pending, patiently).toBe(enabled ? 6 : 3);
      await expect
        .poll(async () => (await shop.seen()).filter((line) => /^handled/.test(line)), patiently)
        .toHaveLength(5);
      expect(await shop.ask('cast')).toBe('true');
      await shop.ask('stop');
      seen.push(await shop.seen());
      if (!enabled) expect(await broker.timeline({ kinds: ['threw'] })).toEqual([]);
    }
    expect(seen[1]).toEqual(seen[0]);
    expect(seen[1]).toContain('handled IOException');

    const late = (await broker.findings()).find(({ listener }) => listener?.className === 'shop.Main')!;
    expect(late).toMatchObject({ title: 'Listener threw and lost 2 messages', listener: { method: null } });
    expect(late.exception).toHaveLength(8);
    expect(late.exception!.at(-1)!.message).toBe('innermost');
  });

  test('works with a pool and a login that has few rights, and after the broker restarts', async () => {
    const config = saveConfig(
      xml.activeMqXml({ elements: xml.plugins(xml.security) }),
      {},
      { 'openwire.port': '0', 'stomp.port': '0', 'activemq.data': 'data' },
    );
    const broker = await brokerHere({ config });
    const proxy = await recordingProxy(portOf(broker));
    const shop = await start('activemq', `failover:(${proxy.url})?maxReconnectDelay=100&${QUICK_REDELIVERY}`, {
      'spring.activemq.user': xml.logins.restricted.user,
      'spring.activemq.password': xml.logins.restricted.password,
      'spring.activemq.pool.enabled': true,
    });
    await expect.poll(() => listenersOf(broker), patiently).toEqual(LISTENERS);
    await broker.restart();
    proxy.switchTo(portOf(broker));
    await expectReports(broker, shop);
  });

  test("reports over Artemis's client", async () => {
    await expectReportsOverCore(start);
  });

  test('sends ActiveMQ nothing, also after a failover from this broker', async () => {
    const [activeMq, broker] = await Promise.all([startStockActiveMq(), brokerHere()]);
    onTestFinished(() => activeMq.stop());
    const proxy = await recordingProxy(activeMq.port);
    const url = `failover:(${proxy.url})?maxReconnectDelay=100`;
    const fail = async (shop: Shop) => {
      const handled = async () => (await shop.seen()).filter((line) => /^handled/.test(line)).length;
      const before = await handled();
      await shop.ask('send public.mail bad');
      await expect.poll(handled, patiently).toBeGreaterThan(before);
    };
    const without = await start('activemq', url, { 'jms-workbench.enabled': false });
    await fail(without);
    await without.ask('stop');
    const usual = proxy.sockets.length;

    const shop = await start('activemq', url);
    await fail(shop);
    expect(proxy.sockets.length - usual).toBe(usual);
    for (const port of [portOf(broker), activeMq.port]) {
      proxy.switchTo(port);
      await fail(shop);
    }
    const hasReports = (port: number) =>
      proxy.sockets.some(
        (socket) => socket.port === port && /"type"|web-shop|Shop\$|jms-workbench/.test(socket.written),
      );
    expect([hasReports(portOf(broker)), hasReports(activeMq.port)]).toEqual([true, false]);

    const { url: jolokia, user, password } = activeMq.jolokia;
    const headers = { Origin: new URL(jolokia).origin, Authorization: `Basic ${btoa(`${user}:${password}`)}` };
    const body = JSON.stringify({ type: 'search', mbean: 'org.apache.activemq:destinationName=*,*' });
    const answer = await fetch(jolokia, { method: 'POST', headers, body });
    const beans = ((await answer.json()) as { value: string[] }).value;
    const names = new Set(beans.map((bean) => /destinationName=([^,]*)/.exec(bean)![1]!));
    expect([...names].filter((name) => !name.startsWith('ActiveMQ.Advisory.')).sort()).toEqual(
      ['billing', 'ledger', 'mail', 'prices', 'print'].map((name) => `public.${name}`),
    );
  });
});

describe('Spring Boot 2.7', { timeout }, () => {
  const start = useShop('boot-2');

  test('reports through javax.jms, and with no cached connection', async () => {
    const broker = await brokerHere();
    const url = `${broker.connection.url}?${QUICK_REDELIVERY}`;
    await expectReports(broker, await start('activemq', url, { 'spring.jms.cache.enabled': false }));
  });

  test("reports over Artemis's client", async () => {
    await expectReportsOverCore(start);
  });
});
