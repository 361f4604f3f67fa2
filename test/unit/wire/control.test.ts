import { expect, test } from 'vitest';
import { controlEncoding } from '../../../src/wire/control.ts';

const { encode, decode } = controlEncoding;

test('without attached messages it is plain JSON, so that any window can stop any broker', async () => {
  const hello = { jsonrpc: '2.0', id: 1, method: 'hello', params: { token: 'é\0' } };
  expect(JSON.parse((await encode(hello)).toString())).toEqual(hello);
  expect(await decode(Buffer.from(JSON.stringify(hello)))).toEqual(hello);
});

test.each(['params', 'result'])('messages that are attached to the %s arrive byte for byte', async (field) => {
  for (const attached of [[], [null], [Uint8Array.of(0, 255, 0), null, Uint8Array.of(), Uint8Array.of(7)]]) {
    const rpc = { jsonrpc: '2.0', id: 1, [field]: { name: '行\0', attached } };
    expect(await decode(await encode(rpc))).toEqual(rpc);
  }
});

test('a small message does not keep the frame that it shares with a large one, and the large one is not copied', async () => {
  const frame = await encode({ jsonrpc: '2.0', result: { attached: [Buffer.of(7), Buffer.alloc(1_000_000)] } });
  const [small, large] = (await decode(frame)).result.attached;
  expect(small.buffer.byteLength).toBe(1);
  expect(large.buffer).toBe(frame.buffer);
});
