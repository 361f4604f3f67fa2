// 500 STOMP clients that each consume ten queues, and 1 KiB messages to all of those as fast as the broker takes them.
import { once } from 'node:events';
import { connect } from 'node:net';

// The load must not outlive the extension host that started it.
process.on('disconnect', () => process.exit());

async function client(frames) {
  const socket = connect(Number(process.argv[2]), '127.0.0.1').resume();
  socket.write(`CONNECT\naccept-version:1.2\nhost:localhost\n\n\0${frames}`);
  await once(socket, 'data');
  return socket;
}

const queues = Array.from({ length: 5000 }, (_, n) => `destination:/queue/q${n}`);
for (let first = 0; first < queues.length; first += 10) {
  await client(
    queues
      .slice(first, first + 10)
      .map((queue, id) => `SUBSCRIBE\nid:${id}\n${queue}\n\n\0`)
      .join(''),
  );
}

const producer = await client('');
const sends = queues.map((queue) => `SEND\n${queue}\n\n${'x'.repeat(1024)}\0`).join('');
const round = Buffer.from(`${sends}SEND\n${queues[0]}\nreceipt:round\n\n\0`);
for (;;) {
  producer.write(round);
  await once(producer, 'data');
}
