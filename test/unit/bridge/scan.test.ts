import { expect, test } from 'vitest';
import { scanQueue } from '../../../src/bridge/browsing/over-messaging/scan';
import { queue } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';

const destination = queue('orders');

/** Scans a broker that shows so many messages, and tells these counts one after the other. */
async function scan(shown, counts, timestamp = 1) {
  const messaging = {
    protocol: 'OpenWire',
    async *browse() {
      for (let n = 0; n < shown; n++) yield createMessage({ destination, timestamp });
    },
  };
  const messages = scanQueue(messaging, { queue: destination, mayNotExist: false, count: async () => counts.shift() });
  for (let count = 0; ; count++) {
    const { done, value } = await messages.next();
    if (done) return { count, ...value };
  }
}

test.each([
  ['all that was counted', 30, [30], {}],
  ['more than was counted', 30, [20], {}],
  ['what consumers left', 30, [50, 30], {}],
  ['less than is there', 30, [50, 50], { incomplete: expect.stringContaining('30 of 50') }],
  ['the cap, while consumers work', 400, [1250, 300], { incomplete: expect.stringContaining('400 of 1,250') }],
  ['the cap, without a count', 400, [], { incomplete: expect.stringContaining('may be more') }],
  ['some, without a count', 30, [], { unconfirmed: expect.stringContaining('no count to check') }],
])('a browse that shows %s', async (_, shown, counts, coverage) => {
  expect(await scan(shown, counts)).toEqual({ count: shown, ...coverage });
});

test('a scan does not follow a busy producer', async () => {
  expect(await scan(Infinity, [30], Date.now() + 60_000)).toEqual({ count: 30 });
});
