import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import { describe, expect, test } from 'vitest';
import { parseBrokerUrl } from '../../../src/bridge/broker-url.ts';
import type { Endpoint } from '../../../src/bridge/endpoint.ts';
import { probe } from '../../../src/bridge/messaging/probe.ts';
import { send } from '../../../src/operations/sessions/index.ts';
import { freePort } from '../../support/ports.ts';
import { eventually, newClientId, newQueue, text } from './steps.ts';
import type { World } from './world.ts';

export function describeConnecting(world: World) {
  const full = () => world.servers.full;
  const as = (scheme: string, url: string) => `${scheme}://${new URL(url).host}`;

  async function reach(url: string, changes: Partial<Endpoint> = {}, signal?: AbortSignal) {
    const { protocol, addresses } = parseBrokerUrl(url);
    const { user: userName, password } = full().logins.admin;
    const tls = { ca: readFileSync(full().certificates.trust.pem) };
    const opened = await probe({ protocol, addresses, login: { userName, password }, tls, ...changes }, { signal });
    await opened.close();
    return opened;
  }

  const failure = (step: string, message: RegExp) => ({ step, message: expect.stringMatching(message) });

  describe('connecting', () => {
    test.each(['url', 'sslUrl', 'stompUrl', 'stompSslUrl', 'wsUrl', 'wssUrl'] as const)(
      'ActiveMQ at its %s',
      async (url) => {
        expect((await reach(full()[url])).server).toEqual({
          product: 'ActiveMQ Classic',
          version: expect.stringMatching(/^6\./),
        });
        const login = { userName: 'admin', password: 'wrong' };
        // If ActiveMQ refuses a login while it is still starting that connection, it closes it without a word.
        await eventually(() =>
          expect(reach(full()[url], { login })).rejects.toMatchObject(
            failure('login', /Check the user name and password/),
          ),
        );
      },
    );

    test('tells Artemis and the embedded broker from Classic', async () => {
      const { artemis, embedded } = world.servers;
      for (const url of [artemis.url, artemis.stompUrl]) {
        expect((await reach(url, { login: undefined })).server.product).toBe('ActiveMQ Artemis');
      }
      expect((await reach(embedded.url)).server.product).toBe('JMS Workbench');
    });

    test('takes the first address of a failover list that works', async () => {
      const closed = `tcp://127.0.0.1:${await freePort()}`;
      expect((await reach(`failover:(${closed},${full().url})`)).address.port).toBe(full().port);
      await expect(reach(closed)).rejects.toMatchObject(failure('refused', /broker is running/));
    });

    test.each([
      ['stomp', 'url', /but OpenWire\. Use tcp:/],
      ['tcp', 'stompUrl', /does not speak OpenWire/],
      ['ssl', 'url', /did not agree on TLS/],
      ['tcp', 'sslUrl', /TLS/],
      ['stomp', 'stompSslUrl', /TLS/],
      ['ws', 'url', /but OpenWire/],
    ] as const)('%s:// at the port of %s is the wrong protocol', async (scheme, url, message) => {
      await expect(reach(as(scheme, full()[url]))).rejects.toMatchObject(failure('protocol', message));
    });

    test.each(['sslUrl', 'stompSslUrl', 'wssUrl'] as const)('verifies the certificate at %s', async (url) => {
      await expect(reach(full()[url], { tls: { rejectUnauthorized: false } })).rejects.toMatchObject(
        failure('certificate', /not trusted/),
      );
      const tls = { ca: readFileSync(full().certificates.trust.pem), servername: 'other.test' };
      await expect(reach(full()[url], { tls })).rejects.toMatchObject(failure('certificate', /another name/));
    });

    test.each(['clientCertificateUrl', 'stompClientCertificateUrl'] as const)(
      '%s needs a client certificate',
      async (url) => {
        await expect(reach(full()[url])).rejects.toThrow(/client certificate/);
        const { trust, client } = full().certificates;
        const tls = { ca: readFileSync(trust.pem), cert: readFileSync(client.pem), key: readFileSync(client.keyPem) };
        expect((await reach(full()[url], { tls })).server.product).toBe('ActiveMQ Classic');
      },
    );

    test('a cancelled connect drops its socket', async () => {
      const silent = net.createServer().listen(0, '127.0.0.1');
      await once(silent, 'listening');
      const cancel = new AbortController();
      const reaching = reach(`tcp://127.0.0.1:${(silent.address() as net.AddressInfo).port}`, {}, cancel.signal);
      const [socket] = await once(silent, 'connection');
      const closed = new Promise((resolve) =>
        socket
          .on('error', () => {})
          .resume()
          .on('close', resolve),
      );
      cancel.abort(new Error('cancelled'));
      await expect(reaching).rejects.toThrow('cancelled');
      await closed;
      silent.close();
    });

    test.each(['url', 'stompUrl'] as const)('a missing right or a taken client id is named at %s', async (url) => {
      const { user, password } = full().logins.restricted;
      const connection = await world.connect({ url: full()[url], user }, { password });
      await expect(send(connection, text(newQueue(), 'no'))).rejects.toThrow(/^Not authorised: .*restricted/);
      expect((await send(connection, text(newQueue('public'), 'yes'))).count).toBe(1);
      const options = { mode: 'auto', clientId: newClientId() } as const;
      const first = await connection.messaging.openSession(options);
      await expect(connection.messaging.openSession(options)).rejects.toMatchObject({
        type: 'InvalidClientIDException',
      });
      await first.close();
    });
  });
}
