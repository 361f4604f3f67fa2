import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { queue } from '../../../src/jms/destination.ts';
import { OWN_CONNECTION_PREFIX } from '../../../src/jms/overview.ts';
import { attachDebugger } from './attach-debugger.ts';
import { Rig } from './rig.ts';

const Q = queue('q');

const attach = (rig) => attachDebugger(rig, (text) => expect(text).toContain('still holds messages back')).debug;

function debugged(parts?) {
  const rig = new Rig(parts);
  const debug = attach(rig);
  onTestFinished(() => rig.dispose());
  const app = rig.connect('app');
  /** As one burst, with no turn in between. */
  const sendMany = (count: number, fields = {}) => {
    for (let n = 0; n < count; n++) {
      app.send(rig.message(Q, 'x', { brokerInTime: rig.now, ...fields }), undefined, () => {});
    }
    app.whenDone(() => {});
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
  app.send(rig.message(Q, 'x'), undefined, answered);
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
  const reads = vi.spyOn(rig.broker.inspect, 'waiting');
  sendMany(10);
  expect(reads).toHaveBeenCalledTimes(0);
  rig.settle();
  expect(debug.state().held).toMatchObject([{ waiting: 10 }]);
});

test('a selector is not blamed for leaving messages to a consumer that is busy', () => {
  const { rig, app, sendMany, kindsAfter } = debugged();
  rig.consume(app, Q, { selector: "JMSType = 'rare'" });
  const slow = rig.consume(app, Q, { selector: "JMSType = 'slow'", prefetch: 1 });
  sendMany(1, { type: 'slow' });
  rig.settle();
  slow.acknowledge();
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

test('a consumer at the limit on unacknowledged messages has a finding until it acknowledges', () => {
  const { rig, debug, app, sendMany, kindsAfter } = debugged({ limits: { unacknowledged: 5 } });
  const reader = rig.consume(app, Q);
  sendMany(5);
  expect(kindsAfter(1000)).toEqual([]);
  sendMany(1);
  expect(kindsAfter(1000)).toEqual(['unacknowledged-limit']);
  expect(debug.state().findings[0].happened).toContain(
    "5 unacknowledged messages from queue://q, which is the broker's limit",
  );
  reader.acknowledge();
  expect([kindsAfter(1000), reader.received.length]).toEqual([[], 6]);
});

describe("a held message's time to live", () => {
  async function holding() {
    const scene = debugged();
    scene.debug.breakpoints.add({ destination: Q, selector: null });
    scene.debug.save();
    scene.sendMany(1, { expiration: scene.rig.now + 5000 });
    // The debugger saves in a microtask.
    await Promise.resolve();
    scene.rig.advance(60_000);
    return scene;
  }
  const leftAfterRelease = (rig, debug) => {
    debug.breakpoints.resolve(debug.state().held[0].id, 'release');
    return rig.messages({ kind: 'queue', destination: Q })[0].expiration - rig.now;
  };

  test('stands still across restarts', async () => {
    const { rig } = await holding();
    let debug;
    for (let restarts = 0; restarts < 2; restarts++) {
      rig.restart();
      rig.now += 60_000;
      debug = attach(rig);
      await Promise.resolve();
      rig.advance(60_000);
    }
    expect(leftAfterRelease(rig, debug)).toBe(5000);
  });

  test.each([
    ['is not stretched if an edit sets a new one', (rig) => ({ expiration: rig.now + 2000 }), 2000],
    ['stays as it was if an edit leaves it alone', () => ({ type: 'edited' }), 5000],
  ])('%s', async (_, changes, left) => {
    const { rig, debug } = await holding();
    const [message] = rig.messages({ kind: 'queue', destination: Q });
    debug.breakpoints.edit(debug.state().held[0].id, { ...message, ...changes(rig) });
    rig.advance(10_000);
    expect(leftAfterRelease(rig, debug)).toBe(left);
  });
});

test('a message with huge properties is not decoded to judge a selector, and the others still are', () => {
  const { rig, debug, app, sendMany, kindsAfter } = debugged();
  sendMany(1, { properties: { huge: { type: 'string', value: 'x'.repeat(1_000_000) } } });
  rig.consume(app, Q, { selector: 'region = 1' });
  expect(kindsAfter(60_000)).toEqual([]);
  sendMany(1, { properties: { smaller: { type: 'string', value: 'x'.repeat(70_000) } } });
  expect(kindsAfter(60_000)).toEqual(['selector-matches-nothing']);
  expect(debug.state().findings[0].happened).toContain('they have smaller.');
});
