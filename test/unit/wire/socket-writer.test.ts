import { expect, test } from 'vitest';
import { ByteWriter } from '../../../src/jms/bytes.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { MessageIds } from '../../../src/wire/artemis/message-ids.ts';
import { toCoreMessage } from '../../../src/wire/artemis/messages.ts';
import { writePacket } from '../../../src/wire/artemis/packets.ts';
import { Dispatches } from '../../../src/wire/openwire/dispatches.ts';
import { SocketWriter } from '../../../src/wire/socket-writer.ts';
import { writeFrame } from '../../../src/wire/stomp/frames.ts';

const consumerId = { connectionId: 'c', sessionId: 1, value: 1 };
const messages = [600_000, 10, 700_000].map((size) =>
  createMessage({ destination: queue('q'), bodyType: 'bytes', content: Buffer.alloc(size, size % 251) }),
);
const dispatch = (writer, message) => new Dispatches(consumerId).write(writer, message, 1, 0, false, 0);

test.each([
  ['OpenWire', dispatch],
  [
    'Core',
    (writer, message) =>
      writePacket(writer, 10, 'Deliver', {
        message: toCoreMessage(message, 1, new MessageIds(new Map())),
        consumerId: 1,
        deliveryCount: 1,
      }),
  ],
  [
    'STOMP',
    (writer, { content }) => writeFrame(writer, { command: 'MESSAGE', headers: new Map(), body: content }, '1.2'),
  ],
])('%s frames are the same bytes when their large bodies are not copied', (_, write) => {
  const [copying, referring] = [new ByteWriter(), new SocketWriter()];
  for (const message of messages) expect(write(referring, message)).toBe(write(copying, message));
  expect(Buffer.concat(referring.pieces()).equals(copying.finish())).toBe(true);
  expect(referring.pieces().filter((piece) => messages.some(({ content }) => content === piece))).toHaveLength(2);
});

test('a frame that fails after its body leaves nothing behind', () => {
  const writer = new SocketWriter();
  dispatch(writer, messages[0]);
  const before = Buffer.concat(writer.pieces());
  expect(() => dispatch(writer, { ...messages[2], userId: 'x'.repeat(70_000) })).toThrow('70000 bytes');
  expect(Buffer.concat(writer.pieces()).equals(before)).toBe(true);
});
