import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import * as vscode from 'vscode';
import type { Connection } from '../../src/bridge/connection';
import type { Profile } from '../../src/bridge/external/profile';
import { findSuggestions } from '../../src/commands/connections/suggestions';
import { queue, topic } from '../../src/jms/destination';
import { createMessage } from '../../src/jms/message';
import { encodeBody } from '../../src/jms/body';
import { withSession } from '../../src/operations/with-session';
import { freePort } from '../support/ports';
import { type FullActiveMq, startFullActiveMq } from '../support/servers';
import { browse, eventually, jms, run, useBroker } from './support/by-hand';

const setConnections = async (profiles: Profile[] | undefined) => {
  await vscode.workspace.getConfiguration().update('jms.connections', profiles, vscode.ConfigurationTarget.Global);
  await (await jms().saved()).load();
};

const named = (name: string) =>
  jms()
    .connections.all()
    .find((connection) => connection.name === name);

const sendText = (connection: Connection, destination: ReturnType<typeof queue>, text: string) =>
  withSession(connection, { mode: 'auto' }, (session) =>
    session.send(createMessage({ destination, ...encodeBody({ type: 'text', text }) })),
  );

/** Passes bytes on to a server of this test, and lists the sockets that clients opened. */
async function startProxy(url: string, secure?: tls.TlsOptions) {
  const sockets: net.Socket[] = [];
  const pass = (client: net.Socket) => {
    sockets.push(client);
    const server = net.connect(Number(new URL(url).port), '127.0.0.1');
    client.on('error', () => server.destroy()).on('close', () => server.destroy());
    server.on('error', () => client.destroy());
    client.pipe(server).pipe(client);
  };
  const proxy = secure ? tls.createServer(secure, pass) : net.createServer(pass);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: (proxy.address() as net.AddressInfo).port, sockets, stop };
}

describe('External connections', function () {
  this.timeout(160_000);
  let full: FullActiveMq;
  const stops: (() => unknown)[] = [];

  useBroker();
  before(async () => (full = await startFullActiveMq()));
  after(() => full?.stop());
  afterEach(async () => {
    await Promise.all([jms().forwarding.removeAll(), jms().sessions.closeAll()]);
    await setConnections(undefined);
    for (const stop of stops.splice(0)) stop();
  });

  /** Saves and connects, as Add Connection does. */
  async function add(profile: Profile) {
    const { user, password } = full.logins.admin;
    const passwords = { password, jolokiaPassword: full.jolokia.password };
    const { connection } = await (await jms().saved()).save({ user, ...profile }, passwords);
    await connection.connect();
    await run('jms.connect', { connection });
    return connection;
  }

  async function carriesMessages(connection: Connection) {
    const destination = queue(`transport.${connection.name}`);
    await sendText(connection, destination, 'hello');
    const { messages } = await connection.browsing.page({ source: { kind: 'queue', destination }, limit: 10 });
    assert.deepEqual(
      messages.map(({ preview }) => preview),
      ['hello'],
    );
  }

  // VS Code replaces parts of Node's http, https, net and tls in the extension host.
  for (const name of ['url', 'stompUrl', 'wsUrl', 'sslUrl', 'stompSslUrl', 'wssUrl'] as const) {
    it(`sends and browses over ${name}`, async () => {
      const secure = /ssl|wss/i.test(name) ? { trustStore: full.certificates.trust.pem } : undefined;
      await carriesMessages(await add({ name, url: full[name], tls: secure }));
    });
  }

  it('takes the second address of a failover URL, with a client certificate', async () => {
    const { trust, client } = full.certificates;
    const url = `failover:(ssl://127.0.0.1:${await freePort()},${full.clientCertificateUrl})`;
    const stores = { trustStore: trust.pem, keyStore: client.pem, keyFile: client.keyPem };
    await carriesMessages(await add({ name: 'failover', url, tls: stores }));
  });

  it("refuses a certificate that the system's CAs did not sign", async () => {
    for (const url of [full.sslUrl, full.wssUrl]) await assert.rejects(add({ name: url, url }), /is not trusted/);
  });

  it('speaks WebSocket on the socket whose silence it watches', async () => {
    const proxy = await startProxy(full.wsUrl);
    stops.push(proxy.stop);
    await add({ name: 'watched', url: `ws://127.0.0.1:${proxy.port}` });
    await eventually(() => proxy.sockets.filter(({ bytesRead }) => bytesRead === 0).length, 0);
  });

  it('counts through Jolokia over http', async () => {
    const jolokia = { url: full.jolokia.url, user: full.jolokia.user };
    const { management } = await add({ name: 'http', url: full.url, jolokia });
    assert.deepEqual([management.source, management.problem], ['Jolokia', undefined]);
  });

  it('counts through Jolokia over https, with a trust store and a client certificate', async () => {
    const { trust, client, server } = full.certificates;
    const [cert, key, ca] = [server.pem, server.keyPem, trust.pem].map((file) => readFileSync(file));
    const proxy = await startProxy(full.jolokia.url, { cert, key, ca, requestCert: true });
    stops.push(proxy.stop);
    const jolokia = { url: `https://127.0.0.1:${proxy.port}/api/jolokia`, user: full.jolokia.user };
    const stores = { trustStore: trust.pem, keyStore: client.pem, keyFile: client.keyPem };
    const { management } = await add({ name: 'https', url: full.url, jolokia, tls: stores });
    assert.deepEqual([management.source, management.problem], ['Jolokia', undefined]);

    const misnamed = await add({
      name: 'misnamed',
      url: full.url,
      jolokia,
      tls: { ...stores, serverName: 'other.test' },
    });
    assert.match(misnamed.management.problem ?? '', /other\.test/);
  });

  it('forgets a refused password', async () => {
    const saved = await jms().saved();
    const profile = { name: 'Refused', url: full.url, user: full.logins.admin.user };
    const { connection } = await saved.save(profile, { password: 'outdated' });
    await assert.rejects(connection.connect(), /refused the login/);
    assert.deepEqual(await saved.passwordsOf(profile), {});
  });

  describe('whose settings change', () => {
    const ruleStates = () =>
      jms()
        .forwarding.all()
        .map(({ status, rule }) => `${status} ${rule.from.connection.name} → ${rule.to.connection.name}`);

    /** A mirror from the connection, and a move to it. */
    async function addWithRules(name: string) {
      const connection = await add({ name, url: full.url });
      const [embedded, prices] = [jms().broker.connection, topic(`prices.${name}`)];
      await sendText(connection, prices, 'creates the topic');
      const { forwarding } = jms();
      await forwarding.start({
        from: { connection, destination: prices },
        to: { connection: embedded, destination: queue(name) },
      });
      const move = await forwarding.start({
        from: { connection: embedded, destination: queue(`out.${name}`) },
        to: { connection, destination: queue(name) },
      });
      return { connection, prices, move, profile: connection.profile };
    }

    it('keep their id, rules and sessions through a new name and Jolokia', async () => {
      const { connection, prices, profile } = await addWithRules('Old');
      const session = await jms().sessions.open(connection, { mode: 'transacted' });
      const jolokia = { url: full.jolokia.url.replace('//', '//admin:admin@') };
      const renamed = { ...profile, name: 'New', jolokia };
      await setConnections([renamed]);
      assert.equal(named('New'), connection);
      assert.deepEqual(ruleStates(), ['running New → Embedded Broker', 'running Embedded Broker → New']);
      assert.equal(session.isOpen, true);
      await eventually(() => connection.management.source, 'Jolokia');
      await sendText(connection, prices, 'still mirrored');
      await eventually(() => browse('Old'), ['still mirrored']);

      // Another connection may take the old name, and must not get the tabs and files that went with it.
      await setConnections([renamed, { name: 'Old', url: full.stompUrl }]);
      assert.notEqual(named('Old').id, connection.id);
      await jms().sessions.closeAll();
      await jms().forwarding.removeAll();
      await setConnections(undefined);
      await setConnections([
        { name: 'Old', url: full.stompUrl },
        { ...profile, name: 'New' },
      ]);
      assert.equal(named('New').id, connection.id);
    });

    it('stop only the rules that write, when they become read-only', async () => {
      const { connection, move, profile } = await addWithRules('Access');
      await setConnections([{ ...profile, readOnly: true }]);
      assert.deepEqual(ruleStates(), ['running Access → Embedded Broker', 'stopped Embedded Broker → Access']);
      await assert.rejects(jms().forwarding.resume(move.id), /read-only/);
      await assert.rejects(sendText(connection, queue('Access'), 'refused'), /read-only/);
      await setConnections([profile]);
      await jms().forwarding.resume(move.id);
      assert.equal(move.status, 'running');
    });

    it('get a new address only when their transaction has ended, and keep their rules stopped', async () => {
      const { connection, move, profile } = await addWithRules('Moved');
      const session = await jms().sessions.open(connection, { mode: 'transacted' });
      const url = full.url.replace('127.0.0.1', 'localhost');
      await setConnections([{ ...profile, url }]);
      assert.deepEqual([named('Moved').url, session.isOpen], [full.url, true]);
      await session.close();
      await eventually(() => named('Moved').url, url);
      assert.deepEqual(ruleStates(), ['stopped Moved → Embedded Broker', 'stopped Embedded Broker → Moved']);
      assert.equal(move.rule.to.connection, named('Moved'));
    });

    it('outlast a mistake in the settings while they have rules', async () => {
      const { connection, profile } = await addWithRules('Typo');
      await setConnections([{ ...profile, url: 'tpc://127.0.0.1' }]);
      await setConnections([profile]);
      assert.equal(named('Typo'), connection);
      assert.deepEqual(ruleStates(), ['running Typo → Embedded Broker', 'running Embedded Broker → Typo']);
    });
  });

  it('are suggested from every settings and compose file, with the TLS that it asks for', async () => {
    const folder = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'spring');
    const files = {
      'a/application.properties': 'spring.activemq.broker-url=tcp://a:1',
      'b/application.yml': 'spring:\r  activemq:\r    broker-url: tcp://b:1',
      'c/bootstrap.yaml': 'spring.artemis.broker-url: (tcp://c:1,tcp://c:2)?sslEnabled=true',
      'd/application-dev.yml': 'spring.artemis.broker-url: tcp://${HOST}:1?password=secret&sslEnabled=true',
      'e/applications.yml': 'spring.activemq.broker-url: tcp://e:1',
      'f/jndi.properties': 'connection.a.brokerURL=tcp://f:1',
      'g/compose.dev.yaml': 'services: {mq: {image: apache/activemq-classic, ports: ["g:${PORT}:61616"]}}',
      'g/.env': 'PORT=1',
      'h/docker-compose.yml': 'services: {mq: {image: rmohr/activemq, ports: ["h:1:61616"]}}',
      'i/compose.yml': 'services: {mq: {image: rmohr/activemq, ports: ["i:1:61616"]}}',
    };
    for (const [name, text] of Object.entries(files)) {
      await vscode.workspace.fs.writeFile(vscode.Uri.joinPath(folder, name), Buffer.from(text));
    }
    const suggestions = await findSuggestions(jms(), new AbortController().signal);
    await vscode.workspace.fs.delete(folder, { recursive: true });
    assert.deepEqual(
      suggestions.map(({ url }) => url),
      [
        'tcp://a:1',
        'tcp://b:1',
        'failover:(ssl://c:1,ssl://c:2)',
        'tcp://${HOST}:1?sslEnabled=true',
        ...[...'fghi'].map((host) => `tcp://${host}:1`),
      ],
    );
  });
});
