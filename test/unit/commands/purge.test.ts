import { expect, test, vi } from 'vitest';
import { purge } from '../../../src/commands/purge';
import { queue } from '../../../src/jms/destination';

test('a purge counts each selected queue once, and no queue for a selected message or transaction', async () => {
  const [orders, other] = [queue('orders'), queue('other')];
  const countMessages = async (sources) =>
    sources.map(({ destination }) => ({ count: destination.name === 'orders' ? 4 : 9 }));
  const connection = { id: 'staging', name: 'Staging', management: { whyNot: () => undefined, countMessages } };
  const confirm = vi.fn().mockRejectedValue(new Error('declined'));
  const selection = [
    { connection, source: { kind: 'queue', destination: other }, messageKey: '1' },
    { connection, destination: orders },
    { connection, destination: queue('orders') },
    { connection, source: { kind: 'transaction', id: 'TX:1' } },
  ];
  await expect(purge({ report: { confirm } } as never, selection as never)).rejects.toThrow('declined');
  expect(confirm.mock.calls).toEqual([
    ['Purge orders on Staging?', 'Purge', 'This deletes 4 messages. It cannot be undone.'],
  ]);
});
