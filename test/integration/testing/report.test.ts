import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { testBroker } from './support.ts';

test('the report says why a client was turned away, until the next reset', async () => {
  const broker = await testBroker();
  const socket = connect(Number(new URL(broker.connection.identity!.stompUrl!).port), '127.0.0.1').resume();
  socket.write('ARTEMIS');
  await once(socket, 'close');
  expect((await broker.run('report')).text).toMatch(/latest warnings:\n {2}.*sent Core, and this port speaks STOMP/);
  await broker.run('reset');
  expect((await broker.run('report')).text).not.toContain('warnings');
});
