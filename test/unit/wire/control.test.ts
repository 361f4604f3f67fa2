import { expect, test } from 'vitest';
import { controlEncoding } from '../../../src/wire/control.ts';

const { encode, decode } = controlEncoding;

test('without attached messages it is plain JSON, so that any window can stop any broker', async () => {
  const hello = { jsonrpc: '2.0', id: 1, method: 'hello', params: { token: 'é\0' } };
  expect(JSON.parse((await encode(hello)).toString())).toEqual(hello);
  expect(await decode(Buffer.from(JSON.stringify(hello)))).toEqual(hello);
});

test.each(['params', 'result'])('messages that are attached to the %s arrive byte for byte', async (field) => {
  for (const attached of [[], [null], [Buffer.of(0, 255, 0), null, Buffer.of(7)]]) {
    const rpc = { jsonrpc: '2.0', id: 1, [field]: { name: '行\0', attached } };
    expect(await decode(await encode(rpc))).toEqual(rpc);
  }
});
