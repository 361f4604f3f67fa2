import { once } from 'node:events';
import net from 'node:net';
import type { Destination } from '../../../src/jms/destination.ts';

/** A STOMP client that is not one of JMS Workbench's own, subscribed to a queue. Destroy the socket to end it. */
export async function connectApplication(
  { stompPort }: { stompPort: number },
  { user, password }: { user: string; password: string },
  clientId: string,
  { name }: Destination,
  headers = '',
) {
  const socket = net.connect(stompPort, '127.0.0.1');
  socket.write(
    `CONNECT\naccept-version:1.2\nhost:test\nlogin:${user}\npasscode:${password}\nclient-id:${clientId}\n\n\0`,
  );
  await once(socket, 'data');
  socket.write(`SUBSCRIBE\nid:1\ndestination:/queue/${name}\nack:client\nreceipt:1\n${headers}\n\0`);
  await once(socket, 'data');
  return socket.resume();
}
