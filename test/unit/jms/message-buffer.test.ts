import { expect, test } from 'vitest';
import { queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { MessageBuffer } from '../../../src/jms/message-buffer';

test('a waiting message does not keep the chunk that it arrived in', () => {
  const chunk = new Uint8Array(65_536).fill(7);
  const [properties, content] = [chunk.subarray(0, 4), chunk.subarray(4, 10)];
  const message = createMessage({ destination: queue('q'), properties, content });
  const buffer = new MessageBuffer();
  buffer.add(message);
  const [kept] = buffer.take().messages;
  expect(kept).toEqual(message);
  expect([kept.properties.buffer.byteLength, kept.content.buffer.byteLength]).toEqual([4, 6]);
});
