import { expect, test } from 'vitest';
import { queue, topic } from '../../../src/jms/destination.ts';
import { long, string } from '../../../src/jms/values.ts';
import { ArtemisRig, configured, subscription } from './artemis-rig.ts';
import { textOf } from './rig.ts';

const [Q, A, B, T] = [queue('q'), queue('a'), queue('b'), topic('t')];
const SHARED = subscription(T, 's');
const redeliveryDelay = { firstMs: 100, multiplier: 1, maxMs: 100, spread: 0, source: 'broker.xml:1' };

test.each([1, 2, 3])('a sender that repeats after a kill gets each message there exactly once: seed %i', (seed) => {
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const failing = { redeliveryDelay, maxDeliveries: 3 };
  const rig = new ArtemisRig(configured({ a: failing, b: failing, t: failing }));
  let client, consumers;
  const connect = () => {
    client = rig.connectCore();
    for (const each of [A, B]) client.createDestination(each, { address: 'q' });
    consumers = [rig.consumeCore(client, A), rig.join(client, SHARED), rig.join(client, SHARED)];
  };
  const sent = [];
  const unanswered = new Map();
  const send = (text, destination) => {
    const properties = { _AMQ_DUPL_ID: string(text), _AMQ_SCHED_DELIVERY: long(rig.now + 100 * random(3)) };
    const expiration = random(4) === 0 ? rig.now + 150 : 0;
    unanswered.set(text, destination);
    // An answer can be lost too.
    const answered = (error) => !error && random(4) > 0 && unanswered.delete(text);
    client.send(rig.coreMessage(destination, text, { properties, expiration }), undefined, answered);
  };

  connect();
  for (let step = 0; step < 200; step++) {
    const choice = random(10);
    if (choice < 4) send(`m${sent.push(`m${sent.length + 1}`)}`, random(2) ? Q : T);
    else if (choice < 7) consumers[random(3)].consumer.recover('unknown');
    else if (choice < 9) rig.advance(random(150));
    else {
      rig.restart();
      connect();
      for (const [text, destination] of [...unanswered]) send(text, destination);
    }
  }
  rig.advance(1000);
  rig.restart();

  const inQueues = [A, B, queue('DLQ'), queue('ExpiryQueue')].map((each) => rig.texts(each));
  const inSubscription = rig.messages({ kind: 'durable', clientId: '', name: 's' }).map(textOf);
  expect([...inQueues.flat(), ...inSubscription].sort()).toEqual(sent.sort());
  expect(inQueues.slice(2).map((texts) => texts.length > 0)).toEqual([true, true]);
});
