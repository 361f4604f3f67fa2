import { expect, test } from 'vitest';
import { nearMiss } from '../../../src/debugger/findings/near-miss.ts';

const bothWays = (pair: string) => {
  const [a, b] = pair.split('|');
  return [nearMiss(a, b), nearMiss(b, a)];
};

test.each([
  ['shiping|shipping', 'one letter'],
  ['order|orders', 'one letter'],
  ['shop.recieved.v1|shop.received.v1', 'one letter'],
  ['paymants|payments', 'one letter'],
  ['newInvoise|newInvoice', 'one letter'],
  ['warehause|warehouse', 'one letter'],
  ['ordets|orders', 'one letter'],
  ['invoces|invoices', 'one letter'],
  ['paymen|payment', 'one letter'],
  ['Orders|orders', 'letter case'],
  ['order-events|order.events', 'punctuation'],
  ['orderEvents|order_events', 'punctuation'],
  ['orders |orders', 'punctuation'],
  ['/queue/orders|orders', 'a prefix'],
])('%s differ only in %s', (pair, difference) => {
  expect(bothWays(pair)).toEqual([difference, difference]);
});

test.each([
  'orders|orders',
  'orders.1|orders.2',
  'orders|orders2',
  'a.1.11|a.11.1',
  'eu|us',
  'orders.de|orders.dk',
  'queueA|queueB',
  'sharda|shardb',
  'picking|packing',
  'billing|filling',
  'jobs.sync|jobs.async',
  'order.create|order.created',
  'import|export',
  'order.shipped|order.skipped',
  'shipping|shopping',
  'job.started|job.starred',
  'claim.filed|claim.failed',
  'quotes.GOOGL|quotes.GOOG',
  'quotes.googl|quotes.goog',
  'quotes.AMZN|quotes.AMNZ',
  '订单|发票',
  '📦|🚚',
])('%s are no near miss', (pair) => {
  expect(bothWays(pair)).toEqual([undefined, undefined]);
});
