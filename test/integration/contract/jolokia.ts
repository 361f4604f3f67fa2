import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connected } from '../connections/support.ts';
import type { World } from './world.ts';

/** Real Jolokia, behind the proxies and consoles that stand before it. */
export function describeJolokiaAccess(world: World) {
  const forward: http.RequestListener = (request, response) => {
    const options = { method: request.method, headers: request.headers };
    request.pipe(
      http.request(world.servers.full.jolokia.url, options, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      ),
    );
  };

  async function managementThrough(server: http.Server, path = '/api/jolokia') {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const { url, logins, jolokia, certificates } = world.servers.full;
    const scheme = server instanceof https.Server ? 'https' : 'http';
    const proxied = {
      url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
      user: jolokia.user,
    };
    const { management } = await connected(
      { url, user: logins.admin.user, tls: { trustStore: certificates.trust.pem }, jolokia: proxied },
      { password: logins.admin.password, jolokiaPassword: jolokia.password },
    );
    return management;
  }

  describe('reaching Jolokia', () => {
    test('behind a proxy that ends TLS', async () => {
      const { pem, keyPem } = world.servers.full.certificates.server;
      const { source, problem } = await managementThrough(
        https.createServer({ cert: readFileSync(pem), key: readFileSync(keyPem) }, forward),
      );
      expect([source, problem]).toEqual(['Jolokia', undefined]);
    });

    test.each([301, 404])('at a path that gives %i without its trailing slash', async (status) => {
      const server = http.createServer((request, response) =>
        request.url === '/mq/'
          ? forward(request, response)
          : response.writeHead(status, status === 301 ? { location: '/mq/' } : {}).end(),
      );
      const { source, problem } = await managementThrough(server, '/mq/');
      expect([source, problem]).toEqual(['Jolokia', undefined]);
    });

    test.each([
      [403, {}, /does not admit this machine.*loopback/],
      [302, { location: 'https://sso.test/login' }, /redirects to https:\/\/sso\.test\/login/],
    ])('names the cause of HTTP %i, which is not the password', async (status, headers, cause) => {
      const { problem } = await managementThrough(
        http.createServer((_request, response) => response.writeHead(status, headers).end('<html>No</html>')),
      );
      expect(problem).toMatch(cause);
      expect(problem).not.toMatch(/password/);
    });

    // The real race is too rare to wait for, so the proxy puts the reply that Jolokia gives then in the real one's place.
    test.each([
      [400, 'java.lang.IllegalArgumentException : No matching attributes [ClientId] found on MBeans [a:b=c]', Infinity],
      [404, 'No attribute found for any MBean matching a:b=* pattern', Infinity],
      [500, 'java.lang.NullPointerException', 1],
    ])('stays in use when consumers vanish during a read, which fails with %i', async (status, error, times) => {
      let failed = 0;
      const server = http.createServer(async (request, response) => {
        const requests = (await json(request)) as { mbean: string }[];
        const { authorization = '', origin = '' } = request.headers;
        const real = await fetch(world.servers.full.jolokia.url, {
          method: 'POST',
          headers: { authorization, origin },
          body: JSON.stringify(requests),
        });
        const replies = (await real.json()) as object[];
        const index = requests.findIndex(({ mbean }) => mbean.includes('endpoint=Consumer'));
        if (index >= 0 && failed++ < times) replies[index] = { status, error };
        response.end(JSON.stringify(replies));
      });
      const management = await managementThrough(server);
      expect((await management.overview()).clients).toContainEqual(expect.objectContaining({ own: true }));
      expect([failed > 0, management.source, management.problem]).toEqual([true, 'Jolokia', undefined]);
    });
  });
}
