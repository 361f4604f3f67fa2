import { once } from 'node:events';
import net from 'node:net';

/** Stands between a client and a test's own server, to lose a connection at a chosen moment. */
export async function startRelay(serverPort: number) {
  const sockets = new Set<net.Socket>();
  let trigger: ((chunk: Buffer) => boolean) | undefined;
  let down = false;

  const server = net.createServer((client) => {
    if (down) return client.destroy();
    const broker = net.connect(serverPort, '127.0.0.1');
    let doomed = false;
    for (const socket of [client, broker]) {
      sockets.add(socket.setNoDelay());
      socket
        .on('error', () => {})
        .on('close', () => {
          sockets.delete(socket);
          client.end();
          broker.end();
        });
    }
    client.on('data', (chunk: Buffer) => {
      if (trigger?.(chunk)) [doomed, trigger] = [true, undefined];
      broker.write(chunk);
    });
    broker.on('data', (chunk) => (doomed ? client.destroy() : client.write(chunk)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  const cut = () => sockets.forEach((socket) => socket.destroy());

  return {
    url: `tcp://127.0.0.1:${port}`,
    /** The next request that matches reaches the broker, and its answer takes the connection with it. */
    loseAnswerTo: (matches: (chunk: Buffer) => boolean) => void (trigger = matches),
    goDown() {
      down = true;
      cut();
    },
    comeBack: () => void (down = false),
    stop() {
      cut();
      server.close();
    },
  };
}

/** By the type byte of an OpenWire frame, and the operation that ends a TransactionInfo. */
export const isCommit = (chunk: Buffer) =>
  chunk[4] === 7 && chunk.readInt32BE() + 4 === chunk.length && chunk.at(-1) === 2;
export const isAcknowledgement = (chunk: Buffer) => chunk[4] === 22;
