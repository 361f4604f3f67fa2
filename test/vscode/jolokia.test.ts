import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net, { type AddressInfo } from 'node:net';
import * as vscode from 'vscode';
import { JolokiaClient } from '../../src/bridge/management/jolokia/client.ts';
import { tlsOptions, type TlsSettings } from '../../src/bridge/tls/options.ts';
import { certificates } from '../support/servers/certificates.ts';

// VS Code's proxy support replaces the agent of every request that an extension makes.
describe("Jolokia's client in the extension host", () => {
  const beans = { 'test:type=Broker': { BrokerName: 'b' } };
  const servers: http.Server[] = [];
  const answer: http.RequestListener = (request, response) => {
    response.statusCode = request.headers.authorization === `Basic ${btoa('admin:secret')}` ? 200 : 401;
    request
      .resume()
      .on('end', () =>
        response.end(response.statusCode === 200 ? JSON.stringify([{ status: 200, value: beans }]) : ''),
      );
  };
  async function portOf(server: http.Server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }
  async function read(url: string, settings?: TlsSettings) {
    const tls = settings && (await tlsOptions(settings, {}));
    const client = new JolokiaClient({ url, tls, login: { userName: 'admin', password: 'secret' } });
    return (await client.read([['test:*', ['BrokerName']]]))[0];
  }
  async function secureServer() {
    const { server, client, trust, serverName } = await certificates();
    const [cert, key, ca] = [server.pem, server.keyPem, trust.pem].map((file) => readFileSync(file));
    const port = await portOf(https.createServer({ cert, key, ca, requestCert: true }, answer));
    return {
      port,
      serverName,
      server,
      settings: { trustStore: trust.pem, keyStore: client.pem, keyFile: client.keyPem },
    };
  }
  after(() => servers.forEach((server) => server.close().closeAllConnections()));

  it('reads over HTTP', async () => {
    assert.deepEqual(await read(`http://127.0.0.1:${await portOf(http.createServer(answer))}/api/jolokia`), beans);
  });

  it('keeps its trust store, client certificate and expected name over HTTPS', async () => {
    const { port, settings, server, serverName } = await secureServer();
    const url = `https://127.0.0.1:${port}/api/jolokia`;
    assert.deepEqual(await read(url, settings), beans);
    assert.deepEqual(await read(url, { ...settings, trustStore: server.pem, serverName }), beans);
    await assert.rejects(read(url, { ...settings, trustStore: undefined }), /certificate/);
    await assert.rejects(read(url, { ...settings, serverName: 'other.test' }), /other\.test/);
  });

  it("keeps them through the user's proxy", async () => {
    const { port, settings, serverName } = await secureServer();
    let tunnels = 0;
    const proxy = http.createServer().on('connect', (_request, socket) => {
      tunnels++;
      const upstream = net.connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const each of [socket, upstream]) each.on('error', () => {});
      socket.pipe(upstream).pipe(socket);
    });
    const configure = (url: string | undefined) => vscode.workspace.getConfiguration('http').update('proxy', url, true);
    await configure(`http://127.0.0.1:${await portOf(proxy)}`);
    try {
      // VS Code bypasses the proxy for 127.0.0.1, but not for this spelling of it.
      const url = `https://[::ffff:127.0.0.1]:${port}/api/jolokia`;
      assert.deepEqual(await read(url, { ...settings, serverName }), beans);
      await assert.rejects(read(url, { ...settings, serverName, trustStore: undefined }), /certificate/);
      assert.equal(tunnels, 2);
    } finally {
      await configure(undefined);
    }
  });
});
