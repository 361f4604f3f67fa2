import { expect, onTestFinished, test, vi } from 'vitest';
import { branchId } from '../../../src/broker/core/index.ts';
import { queue } from '../../../src/jms/destination.ts';
import { rigged } from './rig.ts';

const Q = queue('q');

/** Housekeeping has timers of its own, which the rig's clock does not move. */
function riggedWithFakeTimers() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  return rigged();
}

const rowsIn = (rig, table) => rig.store.db.number(`SELECT count(*) FROM ${table}`);

test('consumed messages are deleted while XA transactions follow one another without a pause', () => {
  const [rig, client] = riggedWithFakeTimers();
  const { consumer, received } = rig.consume(client, Q);
  const steps = vi.spyOn(rig.store.db, 'atomically');
  for (let n = 0; n < 50; n++) {
    const xid = { formatId: 1, globalId: n.toString(16).padStart(2, '0'), branchQualifier: '' };
    rig.send(client, rig.message(Q, 'a'), client.begin(branchId(xid), xid));
    rig.broker.xa.prepare(xid, (vote) => expect(vote).toBe('ok'));
    rig.broker.xa.commit(xid, false, (error) => expect(error).toBeUndefined());
    rig.settle();
    consumer.acknowledge([received[n].key], undefined, () => {});
    rig.settle();
    steps.mockClear();
    vi.advanceTimersByTime(10);
    // All the branches that have ended share one sync.
    expect(steps.mock.calls.length).toBeLessThanOrEqual(1);
    expect(Math.max(rowsIn(rig, 'message'), rowsIn(rig, 'garbage'))).toBeLessThan(10);
  }
  vi.advanceTimersByTime(1000);
  expect(['message', 'entry', 'garbage'].map((table) => rowsIn(rig, table))).toEqual([0, 0, 0]);
});

test('purged messages are deleted once the disk works again, though nothing more is removed', () => {
  const [rig, client] = riggedWithFakeTimers();
  rig.send(client, rig.message(Q, 'a'));
  rig.broker.admin.purge({ kind: 'queue', destination: Q });
  rig.store.db.exec('PRAGMA query_only = ON');
  vi.advanceTimersByTime(1000);
  expect(rowsIn(rig, 'message')).toBe(1);
  rig.store.db.exec('PRAGMA query_only = OFF');
  vi.advanceTimersByTime(10_000);
  expect(rowsIn(rig, 'message')).toBe(0);
});
