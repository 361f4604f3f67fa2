import { expect, test } from 'vitest';
import { History } from '../../../src/debugger/history/history.ts';
import { readMessageHistory } from '../../../src/debugger/history/message-history.ts';
import { DISPATCHED, QUEUED } from '../../../src/debugger/history/steps.ts';
import { readTimeline } from '../../../src/debugger/history/timeline.ts';
import { plainCause } from '../../../src/debugger/words.ts';
import { matchesWildcard, queue } from '../../../src/jms/destination.ts';

const noPreview = () => null;
const source = { run: 'run', covers: matchesWildcard, previewOf: noPreview };
const idOf = (sequence: number, text: string | null = null) => ({
  producerId: { connectionId: `ID:c${sequence % 2}`, sessionId: 1, value: 1 },
  sequence,
  brokerSequence: 0,
  text,
});

/** Room for 5 events, after 8 sends to two queues in turn. */
function overflowed() {
  const history = new History({ now: () => 0 } as never, 5);
  for (let n = 1; n <= 8; n++) {
    const destination = queue(n % 2 ? 'odd' : 'even');
    history.add(QUEUED, 'app', destination, idOf(n), undefined, { kind: 'queue', destination }, 1, undefined);
  }
  return history;
}

test.each([
  [{ limit: 10 }, { sequences: [4, 5, 6, 7, 8], last: 8, skipped: 0, forgotten: 3 }],
  [
    { limit: 2, after: 2 },
    { sequences: [7, 8], last: 8, skipped: 3, forgotten: 1 },
  ],
  [
    { limit: 2, before: 7 },
    { sequences: [5, 6], last: 6, skipped: 1, forgotten: 3 },
  ],
  [
    { limit: 10, after: 8 },
    { sequences: [], last: 8, skipped: 0, forgotten: 0 },
  ],
  [
    { limit: 10, after: 3, filter: { destination: queue('odd') } },
    { sequences: [5, 7], forgotten: 0 },
  ],
  [{ limit: 10, filter: { search: 'EVEN' } }, { sequences: [4, 6, 8] }],
  [{ limit: 10, filter: { messageId: 'ID:c1:1:1:7' } }, { sequences: [7] }],
  [{ limit: 10, filter: { clientId: 'other' } }, { sequences: [] }],
])('the timeline answers %j and says what it left out', (request, expected) => {
  const page = readTimeline(overflowed(), source, request);
  expect({ ...page, sequences: page.events.map(({ sequence }) => sequence) }).toMatchObject(expected);
});

test('a history whose beginning was forgotten says so', () => {
  const history = overflowed();
  const destination = queue('odd');
  history.add(DISPATCHED, 'app', destination, idOf(1), undefined, { kind: 'queue', destination }, 1, undefined);
  expect(readMessageHistory(history, noPreview, 'ID:c1:1:1:1')).toMatchObject({
    steps: [{ kind: 'dispatched' }],
    incomplete: expect.stringContaining('only the latest events'),
  });
  expect(readMessageHistory(history, noPreview, 'ID:c1:1:1:7').incomplete).toBeNull();
});

test('a message is found by an id that another protocol chose', () => {
  const history = overflowed();
  history.note('sent', 'sent', { messageId: idOf(9, 'ID:order-a') });
  expect(readMessageHistory(history, noPreview, 'ID:order-a').steps).toHaveLength(1);
});

test("a cause that is not the Java client's own is quoted, and cut short", () => {
  expect(plainCause('java.lang.Throwable: Suppressing duplicate')).toContain('Suppressing duplicate');
  expect(plainCause('x'.repeat(100_000)).length).toBeLessThan(500);
});
