import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { connect } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { overTls } from '../../../src/broker/servers/tls.ts';
import { selfSignedForLoopback } from '../../../src/wire/key-stores/self-signed.ts';

test("a client's own certificate in the trust store admits it, and not another of the same name", async () => {
  const [broker, known, impostor] = [0, 1, 2].map(() => selfSignedForLoopback(Date.now()));
  const results: (string | undefined)[] = [];
  const accept = overTls(
    { clients: { required: true, trusted: [new X509Certificate(known.cert)] } },
    broker,
    (channel) => results.push(channel.destroy().certificateSubject),
    (channel, cause) => channel.destroy() && results.push(cause),
  );
  const server = createServer(accept).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  for (const identity of [known, impostor]) {
    const { port } = server.address() as AddressInfo;
    const socket = connect({ host: '127.0.0.1', port, ca: broker.cert, ...identity }).on('error', () => {});
    await new Promise((resolve) => socket.resume().once('close', resolve));
  }
  expect(results).toEqual(['CN=localhost, O=JMS Workbench development', expect.stringContaining('is not trusted')]);
});
