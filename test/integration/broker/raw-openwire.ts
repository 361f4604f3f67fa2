import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { encodeBody } from '../../../src/jms/body.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { decodeCommand, encodeCommand, greeting } from '../../../src/wire/openwire/codec.ts';
import { FrameSplitter } from '../../../src/wire/openwire/frames.ts';

export const GREETING = encodeCommand(greeting({ inactivityMs: 0, maxFrameBytes: 2 ** 30 }));

/** A plain socket, closed when the test ends. */
export function rawSocket(port) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  return Object.assign(socket, { ended: new Promise((resolve) => socket.once('close', resolve)) });
}

/** An OpenWire client that can say anything. */
export async function rawOpenWire(port, login = {}) {
  const socket = rawSocket(port);
  const frames = new FrameSplitter();
  const commands = [];
  socket.on('data', (chunk) => {
    frames.push(chunk);
    for (let frame; (frame = frames.next());) commands.push(decodeCommand(frame));
  });
  await once(socket, 'connect');
  socket.write(GREETING);

  const connectionId = login.connectionId ?? `ID:${randomUUID()}`;
  let commandId = 0;
  const client = {
    socket,
    connectionId,
    producerId: { connectionId, sessionId: 1, value: 1 },
    async take(matches) {
      await expect.poll(() => commands.some(matches), { interval: 2 }).toBe(true);
      return commands.splice(commands.findIndex(matches), 1)[0];
    },
    tell: (command) => socket.write(encodeCommand({ commandId: ++commandId, ...command })),
    ask(command) {
      client.tell({ ...command, responseRequired: true });
      const asked = commandId;
      return client.take((answer) => answer.correlationId === asked);
    },
    message: (destination, text, fields = {}) => ({
      command: 'Message',
      message: createMessage({
        id: { producerId: client.producerId, sequence: commandId + 1, brokerSequence: 0, text: null },
        destination,
        ...encodeBody({ type: 'text', text }),
        ...fields,
      }),
    }),
    welcome: undefined,
  };
  client.welcome = await client.ask({ command: 'ConnectionInfo', clientId: connectionId, ...login, connectionId });
  return client;
}
