// A made-up system of any size, as code in a folder and as messages on a broker, for the screens and tools to show.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import path from 'node:path';

const BATCH = 1000;
const CAUSE = 'java.lang.Throwable\\c Delivery[7] exceeds redelivery policy limit\\c{}, cause\\cshop.RateException\\c';

/** Sends `count` persistent messages over STOMP, and returns once the broker has them all. */
export async function sendAll(port: number, count: number, frameOf: (n: number) => string): Promise<void> {
  const socket = await stompClient(port);
  for (let first = 0; first < count; first += BATCH) {
    const frames = Array.from({ length: Math.min(BATCH, count - first) }, (_, n) => frameOf(first + n));
    await confirmed(socket, frames.map((frame) => `SEND\npersistent:true\n${frame}\0`).join(''));
  }
  socket.end('DISCONNECT\n\n\0');
}

/** A client that throws away what it receives. `frames` follow its login. */
export async function stompClient(port: number, frames = ''): Promise<Socket> {
  const socket = connect(port, '127.0.0.1').resume();
  socket.write(`CONNECT\naccept-version:1.2\nhost:localhost\n\n\0${frames}`);
  await once(socket, 'data');
  return socket;
}

/** Writes frames on a connection that receives nothing else, and waits until the broker has taken them. */
async function confirmed(socket: Socket, frames: string): Promise<void> {
  socket.write(frames);
  socket.write('BEGIN\ntransaction:t\n\n\0COMMIT\ntransaction:t\nreceipt:all\n\n\0');
  const [answer] = await once(socket, 'data');
  if (!String(answer).includes('RECEIPT')) throw new Error(`The broker answered: ${answer}`);
}

/** A message of about 1 KiB, as headers and body. */
export function order(queue: string, n: number, headers = ''): string {
  const body = JSON.stringify({ id: `order-${n}.`, currency: 'EURO', note: 'x'.repeat(1000) });
  return `destination:/queue/${queue}\nn:${n}\n${headers}\n${body}`;
}

export const deadLetter = (n: number): string =>
  order('ActiveMQ.DLQ', n, `dlqFailedDestination:queue\\c//step.${n % 7}\ndlqDeliveryFailureCause:${CAUSE} ${n}\n`);

/** Writes a service for every 20 queues, and a class for each queue. Most queues go to one of the next services. */
export function writeServices(folder: string, queues: number): void {
  const services = Math.ceil(queues / 20);
  const write = (service: number, name: string, member: string): void => {
    const module = path.join(folder, `service${service % services}`);
    mkdirSync(path.join(module, 'src/main/java'), { recursive: true });
    writeFileSync(path.join(module, 'pom.xml'), '<project/>');
    const imports = 'import org.springframework.jms.annotation.*;\nimport org.springframework.jms.core.*;';
    writeFileSync(path.join(module, `src/main/java/${name}.java`), `${imports}\nclass ${name} {\n${member}\n}`);
  };
  for (let n = 0; n < queues; n++) {
    const from = Math.floor(n / 20);
    const to = from + (n % 11 === 0 ? 7 : 1 + (n % 2));
    write(from, `Sender${n}`, `JmsTemplate jms;\nvoid send() { jms.convertAndSend("step.${n}", ""); }`);
    write(to, `Listener${n}`, `@JmsListener(destination = "step.${n}") void on(String text) {}`);
  }
}
