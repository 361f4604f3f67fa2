import { describe, expect, onTestFinished, test } from 'vitest';
import { parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import type { Connection } from '../../../src/bridge/connection.ts';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { checkConnection } from '../../../src/bridge/external/check.ts';
import { Advisories } from '../../../src/bridge/management/advisories.ts';
import { createStompMessaging } from '../../../src/bridge/messaging/stomp/index.ts';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import { type Destination, queue, topic } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import type { Overview } from '../../../src/jms/overview.ts';
import { decodeProperties, encodeProperties } from '../../../src/jms/properties.ts';
import { int, long, string, type TypedMap } from '../../../src/jms/values.ts';
import { perform } from '../../../src/operations/catalogue/index.ts';
import { cliPath } from '../../support/broker.ts';
import { freePort } from '../../support/ports.ts';
import type { Jolokia } from '../../support/servers.ts';
import { cli, connected, countsOf, external, sendAll, sendTexts, textsIn } from '../connections/support.ts';
import type { World } from './world.ts';

let lastName = 0;
const fresh = (stem = 'managed') => `${stem}.${++lastName}`;
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `m${n}`);
const namesIn = ({ destinations }: Overview) => destinations?.map(({ destination }) => destination.name);
const sourceOf = (destination: Destination) => ({ kind: 'queue', destination }) as const;

/** The management half of the contract. It compares whole brokers, so no other test may run meanwhile. */
export function describeManagement(world: World) {
  const login = () => world.servers.full.logins.admin;
  const jolokiaOf = ({ url, user }: Jolokia) => ({ url, user });
  const onFull = (url: string, { jolokia = false, readOnly = false } = {}) =>
    connected(
      { url, user: login().user, readOnly, jolokia: jolokia ? jolokiaOf(world.servers.full.jolokia) : undefined },
      { password: login().password, jolokiaPassword: world.servers.full.jolokia.password },
    );
  const managed = () => onFull(world.servers.full.url, { jolokia: true });
  const onStockWith = (jolokia: Jolokia) =>
    connected({ url: world.servers.stock.url, jolokia: jolokiaOf(jolokia) }, { jolokiaPassword: jolokia.password });
  async function embedded() {
    const connection = new EmbeddedConnection({ dataFolder: world.servers.embedded.dataFolder, cliPath });
    onTestFinished(() => connection.dispose());
    await connection.attach();
    return connection;
  }

  test.for([true, false])('a wait counts on a real ActiveMQ, with Jolokia: %s', async (jolokia) => {
    const connection = await onFull(world.servers.full.url, { jolokia });
    const destination = fresh();
    const wait = (input: object, timeoutMs = 60_000) =>
      perform('wait', { destination, ...input, timeoutMs }, connection);
    await wait({ pending: 0 });
    await Promise.all([wait({ pending: 1 }), perform('send', { destination, body: 'm' }, connection)]);
    await expect(wait({ consumers: 1 }, 0)).rejects.toThrow('has 0 consumers, not 1');
    const received = perform('receive', { destination, selector: 'n = 1', timeout: '1m' }, connection);
    await wait({ consumers: 1 });
    await perform('send', { destination, properties: { n: 1 } }, connection);
    await received;
    await expect(perform('wait', { idle: true }, connection)).rejects.toThrow('Only the embedded broker');
  });

  describe.each<[string, string, () => Promise<Connection>]>([
    ['embedded broker', 'its control socket', embedded],
    ['statistics plugin', 'the embedded broker by URL', () => connected({ url: world.servers.embedded.url })],
    ['statistics plugin', 'the embedded broker over STOMP', () => connected({ url: world.servers.embedded.stompUrl })],
    ['statistics plugin', 'OpenWire', () => onFull(world.servers.full.url)],
    ['statistics plugin', 'STOMP', () => onFull(world.servers.full.stompUrl)],
    ['Jolokia', 'OpenWire', managed],
    ['Jolokia', 'STOMP', () => onFull(world.servers.full.stompUrl, { jolokia: true })],
    ['Artemis management', 'OpenWire', () => connected({ url: world.servers.artemis.url })],
  ])('counts from the %s: %s', (source, _how, open) => {
    test('are exact, live while followed, and leave out what is not the users’', async () => {
      const connection = await open();
      const { management, messaging } = connection;
      expect([management.source, management.problem]).toEqual([source, undefined]);
      const orders = queue(fresh(`a<b&"c":é=`));
      let latest: Overview | undefined;
      const following = management.follow((overview) => (latest = overview));
      await sendTexts(connection, orders, numbered(3));
      const session = await messaging.openSession({ mode: 'auto' });
      await (await session.createConsumer({ destination: orders })).receive({ waitMs: 5000 });
      await session.close();

      const counts = { destination: orders, pending: 2, enqueued: 3, dequeued: 1, consumers: 0 };
      await expect.poll(() => countsOf(connection, orders)).toMatchObject(counts);
      await expect.poll(() => latest?.destinations).toContainEqual(expect.objectContaining(counts));
      following.dispose();
      const plain = queue(fresh());
      const total = async () => (await connection.browsing.page({ source: sourceOf(plain), limit: 1 })).total;
      await sendTexts(connection, plain, numbered(2));
      expect(await total()).toBe(2);
      expect(namesIn(await management.overview())!.join()).not.toMatch(
        /ActiveMQ\.(Advisory|Statistics)|activemq\.management/,
      );
    });
  });

  describe.each<[string, () => Promise<Connection>]>([
    ['the control socket', embedded],
    ['Jolokia', managed],
  ])('changes through %s', (_name, open) => {
    test('create, remove from, purge and delete a queue', async () => {
      const connection = await open();
      const { management, browsing, messaging } = connection;
      // ActiveMQ rewrites the colon in the name of its bean.
      const orders = queue(fresh('c:d'));
      await management.createDestination(orders);
      expect(await countsOf(connection, orders)).toMatchObject({ pending: 0 });

      await sendTexts(connection, orders, numbered(3));
      const [, second] = (await browsing.page({ source: sourceOf(orders), limit: 3 })).messages;
      expect(await management.removeMessages(sourceOf(orders), [second!])).toEqual([second!.key]);
      expect(await management.removeMessages(sourceOf(orders), [second!])).toEqual([]);
      expect(await textsIn(connection, orders)).toEqual(['m0', 'm2']);
      expect(await management.purge(sourceOf(orders))).toBe(2);

      const session = await messaging.openSession({ mode: 'auto', clientId: 'reader' });
      await session.createConsumer({ destination: orders, selector: 'n > 1' });
      expect((await management.overview()).clients).toContainEqual(
        expect.objectContaining({
          clientId: 'reader',
          own: true,
          consumers: [expect.objectContaining({ destination: orders, selector: 'n > 1' })],
        }),
      );
      await expect(management.deleteDestination(orders)).rejects.toThrow(/consumer/);
      await session.close();
      await management.deleteDestination(orders);
      expect(await countsOf(connection, orders)).toBeUndefined();
    });

    test('each durable subscription shows its own backlog, and keeps it', async () => {
      const connection = await open();
      const { management, browsing } = connection;
      const prices = topic(fresh());
      const [all, high, late] = ['all', 'high', 'late'].map((name) => ({ clientId: `app:${prices.name}`, name }));
      const propertiesOf = (n: number): TypedMap =>
        new Map([
          ['n', int(n)],
          ['big', long(2n ** 63n - 1n)],
          ['text', string('12')],
        ]);
      const price = (n: number) =>
        createMessage({
          destination: prices,
          properties: encodeProperties(propertiesOf(n)),
          ...encodeBody({ type: 'text', text: `p${n}` }),
        });
      await management.createDurable({ ...all!, topic: prices, selector: null });
      await management.createDurable({ ...high!, topic: prices, selector: 'n > 5' });
      await sendAll(connection, [price(9), price(1)]);
      await management.createDurable({ ...late!, topic: prices, selector: null });
      await sendAll(connection, [price(2)]);
      await expect(management.createDurable({ ...all!, topic: prices, selector: 'n = 0' })).rejects.toThrow(/already/);

      const backlog = async (id: typeof all, selector?: string) =>
        (await browsing.page({ source: { kind: 'durable', ...id! }, selector, limit: 10 })).messages;
      const previews = async (id: typeof all, selector?: string) => (await backlog(id, selector)).map((m) => m.preview);
      expect(await previews(all)).toEqual(['p9', 'p1', 'p2']);
      expect(await previews(all, 'n < 5')).toEqual(['p1', 'p2']);
      expect(await previews(high)).toEqual(['p9']);
      expect(await previews(late)).toEqual(['p2']);
      const loaded = await browsing.load({ kind: 'durable', ...high! }, (await backlog(high))[0]!.key);
      expect(decodeProperties(loaded!)).toEqual(propertiesOf(9));
      expect(Math.abs(loaded!.timestamp - Date.now())).toBeLessThan(600_000);

      const listed = async () =>
        (await management.overview())
          .durables!.filter(({ clientId }) => clientId === all!.clientId)
          .map(({ name, online, backlog }) => `${name} ${online} ${backlog}`)
          .sort();
      expect(await listed()).toEqual(['all false 3', 'high false 1', 'late false 1']);
      await management.removeDurable(high!);
      expect(await listed()).toEqual(['all false 3', 'late false 1']);
    });
  });

  describe('Jolokia', () => {
    test('moves a message with its id and types', async () => {
      const connection = await managed();
      const [from, to] = [queue(fresh()), queue(fresh())];
      const body = { type: 'map', entries: new Map([['n', int(1)]]) } as const;
      await sendAll(connection, [createMessage({ destination: from, ...encodeBody(body) })]);
      const { messages } = await connection.browsing.page({ source: sourceOf(from), limit: 1 });
      expect(await connection.management.moveMessages(from, messages, to)).toEqual([messages[0]!.key]);
      const [moved] = (await connection.browsing.page({ source: sourceOf(to), limit: 1 })).messages;
      expect(moved!.id).toBe(messages[0]!.id);
      expect(decodeBody((await connection.browsing.load(sourceOf(to), moved!.key))!)).toEqual(body);
      expect(await textsIn(connection, from)).toEqual([]);
    });

    test('never passes a part of a body for the whole', async () => {
      const connection = await managed();
      const destination = topic(fresh());
      const source = { kind: 'durable', clientId: destination.name, name: 'parts' } as const;
      await connection.management.createDurable({ ...source, topic: destination, selector: null });
      const bodies = [
        { type: 'bytes', bytes: Uint8Array.of(0, 255) },
        { type: 'bytes', bytes: new Uint8Array(300) },
        { type: 'map', entries: new Map([['n', int(1)]]) },
        { type: 'stream', values: [int(1)] },
      ] as Parameters<typeof encodeBody>[0][];
      const sent = bodies.map((body) => createMessage({ destination, ...encodeBody(body) }));
      await sendAll(connection, sent);
      const [small, ...partial] = (await connection.browsing.page({ source, limit: 10 })).messages;
      expect([...(await connection.browsing.load(source, small!.key))!.content!]).toEqual([0, 255]);
      expect(partial).toHaveLength(3);
      for (const { key } of partial) await expect(connection.browsing.load(source, key)).rejects.toThrow(/Jolokia/);
      await expect(connection.management.purge(source)).rejects.toThrow(/queue only/);
    });

    test('as it ships tells counts, and its refusal of a change names the remedy', async () => {
      const connection = await onStockWith(world.servers.stock.jolokia);
      const orders = queue(fresh());
      await sendTexts(connection, orders, ['kept']);
      await expect(connection.management.purge(sourceOf(orders))).rejects.toThrow(/jolokia-access\.xml/);
      expect(connection.management.whyNot('purge')).toMatch(/jolokia-access\.xml/);
      expect(await countsOf(connection, orders)).toMatchObject({ pending: 1 });
    });

    test('whose password is missing is not tried with an empty one', async () => {
      const { url, jolokia } = world.servers.stock;
      const { management } = await connected({ url, jolokia: jolokiaOf(jolokia) }, {});
      expect(management.problem).toMatch(/needs the password of/);
      expect(management.jolokiaRefused).toBe(true);
    });

    test.each<[RegExp, () => Promise<Jolokia>]>([
      [/refused the login/, async () => ({ ...world.servers.stock.jolokia, password: 'wrong' })],
      [/another broker/, async () => world.servers.full.jolokia],
      [
        /is not Jolokia/,
        async () => ({ ...world.servers.stock.jolokia, url: new URL('/x', world.servers.stock.jolokia.url).href }),
      ],
      [
        /nothing listens/,
        async () => ({ ...world.servers.stock.jolokia, url: `http://127.0.0.1:${await freePort()}/j` }),
      ],
    ])('that fails with %s gives way to the next source', async (cause, jolokia) => {
      const { management } = await onStockWith(await jolokia());
      expect(management.source).toBe('advisories');
      expect(management.problem).toMatch(cause);
      expect(management.whyNot('purge')).toMatch(cause);
    });
  });

  describe('advisories', () => {
    test('list names without counts, count on request, and leave no trace', async () => {
      const witness = await onStockWith(world.servers.stock.jolokia);
      const [orders, capped] = [queue(fresh()), queue(fresh('capped'))];
      await sendTexts(witness, orders, numbered(3));
      await sendTexts(witness, capped, numbered(401));
      const before = await witness.management.overview();

      const connection = await connected({ url: world.servers.stock.url, readOnly: true });
      const { management, browsing, messaging } = connection;
      expect(management.whyNot('counts')).toMatch(/Jolokia.*statisticsBrokerPlugin/);
      const overview = await management.overview();
      expect(namesIn(overview)!.sort()).toEqual(namesIn(before)!.sort());
      expect(overview).toMatchObject({ durables: undefined, clients: undefined });
      expect(await countsOf(connection, orders)).toMatchObject({ pending: undefined, consumers: undefined });
      expect(await management.countByBrowsing(orders)).toMatchObject({ count: 3, mayBeMore: false });
      expect(await management.countByBrowsing(capped)).toMatchObject({ count: 400, mayBeMore: true });
      expect(management.lastCount(orders)?.count).toBe(3);

      const typo = queue('no.such.queue');
      expect(await management.countByBrowsing(typo)).toMatchObject({ count: 0 });
      expect((await browsing.page({ source: sourceOf(typo), limit: 1 })).messages).toEqual([]);
      await expect(Array.fromAsync(messaging.browse(typo))).rejects.toThrow(/does not exist/);
      await expect(Array.fromAsync(messaging.listen(topic('no.such.topic'), {}))).rejects.toThrow(/does not exist/);
      await connection.disconnect();

      expect(namesIn(await witness.management.overview())!.sort()).toEqual(namesIn(before)!.sort());
      expect(await countsOf(witness, orders)).toMatchObject({ pending: 3, enqueued: 3, dequeued: 0 });
      const { messages } = await witness.browsing.page({ source: sourceOf(orders), limit: 5 });
      expect(messages.map(({ deliveryCount }) => deliveryCount)).toEqual([1, 1, 1]);
    });

    test('are listened to only while followed', async () => {
      const witness = await onStockWith(world.servers.stock.jolokia);
      const clients = async () => (await witness.management.overview()).clients!.map((c) => c.clientId);
      const connection = await connected({ url: world.servers.stock.url });
      const idle = await clients();
      const listeners = async () => (await clients()).filter((id) => !idle.includes(id));
      let latest: Overview | undefined;
      const following = connection.management.follow((overview) => (latest = overview));
      await expect.poll(() => latest).toBeDefined();
      expect(await listeners()).not.toEqual([]);
      const news = topic(fresh());
      await sendTexts(witness, news, ['first']);
      await expect.poll(() => namesIn(latest!)).toContain(news.name);
      following.dispose();
      await expect.poll(listeners).toEqual([]);
    });

    test('over STOMP keep names that look like numbers, and report a removal', async () => {
      const { management } = await managed();
      const names = ['007', '1.50', '123', 'true', 'null', '1e3', '99999999999999999999'];
      for (const name of names) await management.createDestination(queue(name));
      const credentials = { userName: login().user, password: login().password };
      const advisories = new Advisories(
        createStompMessaging({ ...parseBrokerUrl(world.servers.full.stompUrl), login: credentials }),
      );
      onTestFinished(() => advisories.pause());
      const listed = async () => namesIn(await advisories.overview({}));
      await expect.poll(listed).toEqual(expect.arrayContaining(names));
      await management.deleteDestination(queue('123'));
      await expect.poll(listed).not.toContain('123');
    });
  });

  describe('what cannot be told is unknown, with the reason', () => {
    test.each(['url', 'stompUrl'] as const)('for a user without the rights, on the %s', async (key) => {
      const { user, password } = world.servers.full.logins.restricted;
      const { management } = await connected({ url: world.servers.full[key], user }, { password });
      expect((await management.overview()).destinations).toBeUndefined();
      expect(management.whyNot('destinations')).toMatch(/may not read/);
    });

    test('for Artemis over STOMP', async () => {
      expect(await checkConnection({ name: 'Artemis', url: world.servers.artemis.stompUrl }, {})).toMatchObject({
        server: expect.stringContaining('Artemis'),
        source: 'none',
        hint: expect.stringContaining('tcp://'),
      });
    });
  });

  test.each(['url', 'stompUrl'] as const)('a read-only connection refuses every change, on the %s', async (key) => {
    const writer = await managed();
    const orders = queue(fresh());
    await sendTexts(writer, orders, ['kept']);
    const connection = await onFull(world.servers.full[key], { jolokia: true, readOnly: true });
    const { management, messaging, browsing } = connection;
    const { messages } = await browsing.page({ source: sourceOf(orders), limit: 1 });
    const durable = { clientId: 'a', name: 'b' };
    const attempts = [
      ...(['auto', 'client', 'transacted', 'dups-ok'] as const).map((mode) => () => messaging.openSession({ mode })),
      () => management.createDestination(queue(fresh())),
      () => management.deleteDestination(orders),
      () => management.createDurable({ ...durable, topic: topic(fresh()), selector: null }),
      () => management.removeDurable(durable),
      () => management.purge(sourceOf(orders)),
      () => management.removeMessages(sourceOf(orders), messages),
      () => management.moveMessages(orders, messages, queue(fresh())),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toThrow('Test is read-only');
    await expect(Array.fromAsync(messaging.listen(orders, {}))).rejects.toThrow(/would consume/);
    expect(messaging.whyNot('receive')).toMatch(/read-only/);
    expect(await countsOf(connection, orders)).toMatchObject({ pending: 1, dequeued: 0 });
  });

  test('a wrong password is tried once', async () => {
    const connection = external({ url: world.servers.full.url, user: login().user }, { password: 'wrong' });
    await expect(connection.connect({ keepTrying: true })).rejects.toMatchObject({ step: 'login' });
    expect(connection.state.status).toBe('disconnected');
  });

  describe('TLS', () => {
    const reach = (url: string, tls: object, password = world.servers.full.certificates.password) =>
      checkConnection(
        { name: 'Test', url, user: login().user, tls },
        { password: login().password, trustStorePassword: password, keyStorePassword: password },
      );
    const works = { server: expect.stringContaining('Classic'), problem: undefined };

    test.each(['pem', 'pkcs12', 'jks'] as const)(
      'takes a trust store and a client certificate as %s',
      async (format) => {
        const { certificates, clientCertificateUrl } = world.servers.full;
        const keyFile = format === 'pem' ? certificates.client.keyPem : undefined;
        const tls = { trustStore: certificates.trust[format], keyStore: certificates.client[format], keyFile };
        expect(await reach(clientCertificateUrl, tls)).toMatchObject(works);
      },
    );

    test.each(['sslUrl', 'stompSslUrl', 'wssUrl'] as const)(
      'verifies the issuer and the name on the %s',
      async (key) => {
        const { certificates, [key]: url } = world.servers.full;
        const trustStore = certificates.trust.pem;
        await expect(reach(url, {})).rejects.toThrow(/is not trusted/);
        expect(await reach(url, { trustStore, serverName: certificates.serverName })).toMatchObject(works);
        await expect(reach(url, { trustStore, serverName: 'other.test' })).rejects.toThrow(/another name/);
      },
    );

    test("trusts the broker's own certificate without its CA, as Java does, and no sibling of it", async () => {
      const { certificates, sslUrl } = world.servers.full;
      expect(await reach(sslUrl, { trustStore: certificates.server.pem })).toMatchObject(works);
      await expect(reach(sslUrl, { trustStore: certificates.client.pem })).rejects.toThrow(/is not trusted/);
    });
  });

  test('the command line logs in from the environment, and fails on a browse that was cut short', async () => {
    const capped = queue(fresh('capped'));
    await sendTexts(await managed(), capped, numbered(410));
    const { sslUrl, certificates, jolokia } = world.servers.full;
    const where = ['--url', sslUrl, '--trust-store', certificates.trust.jks, '--jolokia', jolokia.url];
    const env = {
      JMS_USER: login().user,
      JMS_PASSWORD: login().password,
      JMS_JOLOKIA_USER: jolokia.user,
      JMS_JOLOKIA_PASSWORD: jolokia.password,
    };
    const browsed = await cli(['browse', capped.name, '--json', ...where], env);
    expect(browsed).toMatchObject({ code: 1, stderr: expect.stringContaining('400 of 410') });
    expect(browsed.stdout.trim().split('\n')).toHaveLength(400);
    const listed = await cli(['list', ...where], env);
    expect(listed).toMatchObject({ code: 0, stdout: expect.stringMatching(`${capped.name} +410 `) });
  });
}
