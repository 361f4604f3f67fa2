import { expect, onTestFinished, test, vi } from 'vitest';
import { findDestination } from '../../../src/broker/core/destinations.ts';
import { send } from '../../../src/broker/core/producers.ts';
import { Debugger } from '../../../src/broker/debug/debugger.ts';
import { Log } from '../../../src/broker/log.ts';
import { Recent } from '../../../src/broker/services/recent.ts';
import { queue } from '../../../src/jms/destination.ts';
import { OWN_CONNECTION_PREFIX } from '../../../src/jms/overview.ts';
import { Rig } from './rig.ts';

const Q = queue('q');

function debugged() {
  const rig = new Rig();
  const { broker, folder } = rig;
  const debug = new Debugger({ broker, recent: new Recent(broker), log: new Log(), dataFolder: folder });
  onTestFinished(() => {
    debug.close();
    rig.dispose();
  });
  const app = rig.connect('app');
  /** As one burst, with no turn in between. */
  const sendMany = (count: number, fields = {}) => {
    for (let n = 0; n < count; n++) {
      send(broker, app, rig.message(Q, 'x', { brokerInTime: rig.now, ...fields }), undefined, () => {});
    }
    broker.journal.flush();
  };
  const kindsAfter = (ms: number) => {
    rig.advance(ms);
    return debug.state().findings.map(({ kind }) => kind);
  };
  return { rig, debug, app, sendMany, kindsAfter };
}

test.each([
  ['removed', false, true],
  ['cleared with all others', false, false],
  ['cleared after its one strike', true, false],
])('a delayed reply is sent at once, and only once, when its fault is %s', (_how, once, byId) => {
  const { rig, debug, app } = debugged();
  const scope = { destination: null, clientId: null };
  const { id } = debug.faults.add({ kind: 'delay', on: 'send', delayMs: 600_000, once, ...scope });
  const answered = vi.fn();
  send(rig.broker, app, rig.message(Q, 'x'), undefined, answered);
  rig.settle();
  debug.faults.remove('another');
  expect(answered).toHaveBeenCalledTimes(0);
  debug.faults.remove(byId ? id : undefined);
  expect(answered).toHaveBeenCalledTimes(1);
  rig.advance(600_000);
  expect(answered).toHaveBeenCalledTimes(1);
});

test("a burst of sends does not hurry a breakpoint's search through a deep queue", () => {
  const { rig, debug, sendMany } = debugged();
  sendMany(3000);
  sendMany(1, { type: 'wanted' });
  debug.breakpoints.add({ destination: Q, selector: "JMSType = 'wanted'" });
  const reads = vi.spyOn(findDestination(rig.broker, Q)!.backlog!, 'loadHead');
  sendMany(10);
  expect(reads).toHaveBeenCalledTimes(0);
  rig.settle();
  expect(debug.state().held).toMatchObject([{ waiting: 10 }]);
});

test('a selector is not blamed for leaving messages to a consumer that is busy', () => {
  const { rig, app, sendMany, kindsAfter } = debugged();
  rig.consume(app, Q, { selector: "JMSType = 'rare'" });
  const { consumer } = rig.consume(app, Q, { selector: "JMSType = 'slow'", prefetch: 1 });
  consumer.acknowledged = 1;
  sendMany(3, { type: 'slow' });
  expect(kindsAfter(60_000)).toEqual([]);
  sendMany(1, { type: 'misspelt' });
  expect(kindsAfter(60_000)).toContain('selector-matches-nothing');
});

test.each([
  ['was left by an earlier request', 'earlier', true, []],
  ['came with another correlation id', 'wrong', false, ['selector-matches-nothing']],
  ['has no correlation id', null, true, ['selector-matches-nothing']],
])('a requester passes over a reply that %s', (_what, correlationId, before, kinds) => {
  const { rig, app, sendMany, kindsAfter } = debugged();
  if (before) sendMany(1, { correlationId });
  rig.advance(1000);
  rig.consume(app, Q, { selector: "JMSCorrelationID = 'mine'" });
  if (!before) sendMany(1, { correlationId });
  expect(kindsAfter(60_000)).toEqual(kinds);
});

test.each([
  ['ID:application', ['deep-selector']],
  [`${OWN_CONNECTION_PREFIX}mover`, []],
])('a deep match by %s gives %j', (connectionId, kinds) => {
  const { rig, sendMany, kindsAfter } = debugged();
  sendMany(250);
  sendMany(1, { type: 'wanted' });
  const { received } = rig.consume(rig.connect('taker', { connectionId }), Q, { selector: "JMSType = 'wanted'" });
  expect([kindsAfter(1000), received.length]).toEqual([kinds, 1]);
});
