import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { brokerRow, eventually, jms, nodeAt, useBroker } from './support/by-hand';

const QUEUES = 5000;
const CLIENTS = 500;
const ROUNDS = 10;

describe('The explorer with 5,000 queues and 500 clients', () => {
  useBroker();
  const sockets: Socket[] = [];

  after(async () => {
    for (const socket of sockets) socket.destroy();
    await jms().broker.reset();
  });

  it('stays live while every count changes', async function () {
    this.timeout(240_000);
    const { broker, explorer } = jms();
    await broker.reset();
    const { port } = new URL(broker.connection.identity.stompUrl);
    for (let client = 0; client < CLIENTS; client++) {
      const socket = connect(Number(port), '127.0.0.1').resume();
      sockets.push(socket);
      socket.write(`CONNECT\naccept-version:1.2\nhost:x\n\n\0SUBSCRIBE\nid:1\ndestination:/queue/q${client}\n\n\0`);
      await once(socket, 'data');
    }
    const frames = Buffer.from(
      Array.from({ length: QUEUES }, (_, n) => `SEND\ndestination:/queue/q${n}\n\nx\0`).join(''),
    );
    sockets[0].write(frames);
    await eventually(() => [brokerRow('Queues')?.description, brokerRow('Applications')?.description], ['5,000', '1']);

    const { view } = explorer.tree;
    const path = ['Embedded Broker', 'Queues', 'q4500 – q4999'];
    const applications = ['Embedded Broker', 'Applications'];
    const application = async () => {
      await view.reveal(nodeAt(...applications), { expand: true, select: false });
      const [only] = nodeAt(...applications).children;
      await view.reveal(only, { expand: true, select: false });
      return only.row.label;
    };
    await eventually(async () => typeof (await application()), 'string');
    for (const labels of [path, [...applications, await application(), 'Connections']]) {
      await eventually(async () => {
        await view.reveal(nodeAt(...labels), { expand: true, select: false });
        return nodeAt(...labels).children.length;
      }, 500);
    }

    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    for (let round = 2; round <= ROUNDS; round++) {
      sockets[0].write(frames);
      await eventually(() => nodeAt(...path, 'q4999')?.drawn.includes(`${round} pending`), true);
    }
    delay.disable();
    assert.equal(nodeAt('Embedded Broker', 'Queues', 'q0 – q499').children, undefined);
    console.log(`      The extension host's longest pause: ${Math.round(delay.max / 1e6)} ms`);
  });
});
