import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { certificates } from '../../support/servers/certificates.ts';
import { cli } from './support.ts';

const LOGIN = { JMS_USER: 'ann', JMS_PASSWORD: 's3cret' };

async function portOf(server: net.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as net.AddressInfo).port;
}

test('the command line sends nothing in the clear when it is asked for TLS', async () => {
  const firstBytes: number[] = [];
  const port = await portOf(
    net.createServer((socket) =>
      socket.once('data', (chunk: Buffer) => {
        firstBytes.push(chunk[0]);
        socket.destroy();
      }),
    ),
  );
  const at = `tcp://127.0.0.1:${port}`;
  const list = async (...args: string[]) => (await cli(['list', '--url', ...args], LOGIN)).stderr;

  expect(await list(at, '--trust-store', 'ca.pem')).toContain('is not encrypted');
  expect(await list(`${at}?trustStorePath=ca.pem`)).toContain('is not encrypted');
  expect(await list(`${at}?sslEnabled=true&trustStorePassword=x`)).toContain('set JMS_TRUST_STORE_PASSWORD');
  expect(await list(`(${at},${at})?sslEnabled=true`)).toContain('did not agree on TLS');
  const TLS_HANDSHAKE = 0x16;
  expect(firstBytes).toEqual([TLS_HANDSHAKE, TLS_HANDSHAKE]);
});

test('the command line uses the stores that an Artemis URL names', async () => {
  const [broker, { server, client, trust, password }] = await Promise.all([startBroker(), certificates()]);
  onTestFinished(() => broker.stop());
  const [cert, key, ca] = [server.pem, server.keyPem, trust.pem].map((file) => readFileSync(file));
  const port = await portOf(
    tls.createServer({ cert, key, ca, requestCert: true }, (socket) => {
      const plain = net.connect(broker.port, '127.0.0.1').on('error', () => socket.destroy());
      socket
        .on('error', () => plain.destroy())
        .pipe(plain)
        .pipe(socket);
    }),
  );
  const url = `(tcp://127.0.0.1:${port})?sslEnabled=true;trustStorePath=${trust.jks};keyStorePath=${client.pkcs12}`;
  const env = { JMS_TRUST_STORE_PASSWORD: password, JMS_KEY_STORE_PASSWORD: password };
  expect(await cli(['list', '--url', url], env)).toMatchObject({
    code: 0,
    stderr: 'The broker has no queues or topics.\n',
  });
});
