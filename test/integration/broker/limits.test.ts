import { expect, onTestFinished, test } from 'vitest';
import { startBroker } from '../../support/broker.ts';
import { rawStomp } from './raw-stomp.ts';

const destination = '/queue/q';

test('the send past the limit of a transaction is refused by name, and nothing of it arrives', async () => {
  const broker = await startBroker();
  onTestFinished(() => broker.stop());
  const stomp = await rawStomp(broker.stompPort);
  const transaction = 't';
  stomp.write('BEGIN', { transaction });
  for (let n = 1; n < 100_000; n++) stomp.write('SEND', { destination, transaction });
  await stomp.do('SEND', { destination, transaction });
  const limit = 'A transaction can send 100,000 messages at most';
  expect((await stomp.ask('SEND', { destination, transaction })).headers.message).toContain(limit);
  expect((await stomp.ask('COMMIT', { transaction })).headers.message).toContain(limit);
  expect(await stomp.browse(destination)).toEqual([]);
});
