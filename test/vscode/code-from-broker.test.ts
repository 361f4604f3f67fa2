import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { Connection } from '../../src/bridge/connection';
import type { MessageSource } from '../../src/jms/browsing';
import { encodeBody } from '../../src/jms/body';
import { type Destination, queue, topic } from '../../src/jms/destination';
import { createMessage } from '../../src/jms/message';
import { encodeProperties } from '../../src/jms/properties';
import { string } from '../../src/jms/values';
import { withSession } from '../../src/operations/with-session';
import { answering, browse, eventually, jms, run, told, useBroker } from './support/by-hand';
import { cursorAfter, picking, source, useShop, where } from './support/code';

const DEAD = queue('code.DLQ');
const embedded = () => jms().broker.connection;

function sendDeadLetter(text: string, originalDestination: Destination) {
  const properties = encodeProperties(new Map([['dlqDeliveryFailureCause', string('java.lang.Throwable: no')]]));
  const message = createMessage({
    destination: DEAD,
    originalDestination,
    properties,
    ...encodeBody({ type: 'text', text }),
  });
  return withSession(embedded(), { mode: 'auto' }, (session) => session.send(message));
}

/** Debug This Message, as a page runs it on the listed message with this text. */
async function debug(source: MessageSource, text: string, connection: Connection = embedded()) {
  const { messages } = await connection.browsing.page({ source, limit: 500 });
  const messageKey = messages.findLast(({ preview }) => preview === text).key;
  await run('jms.debugMessage', { connection, source, messageKey });
}

const breakpoints = () =>
  (vscode.debug.breakpoints as vscode.SourceBreakpoint[]).map(
    ({ location, enabled }) => where(location.uri, location.range) + (enabled ? '' : ' off'),
  );

describe('From the broker to the code', () => {
  useBroker();
  useShop();
  afterEach(async () => {
    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
    for (const destination of [DEAD, queue('shop.refunds'), queue('shop.orders')]) {
      await embedded().management.deleteDestination(destination);
    }
  });

  const goTo = (side: 'Listener' | 'Sender', target: object) => cursorAfter(() => run(`jms.goTo${side}`, target));

  it('goes to the code of a queue, a virtual topic, a consumer and a finding', async () => {
    assert.equal(await goTo('Listener', { destination: 'shop.orders' }), 'Billing.java:6');
    assert.equal(await goTo('Sender', { destination: 'shop.orders' }), 'Checkout.java:9');
    assert.equal(await goTo('Listener', { destination: 'topic://VirtualTopic.stock' }), 'Billing.java:17');
    assert.equal(await goTo('Sender', { destination: 'Consumer.other.VirtualTopic.stock' }), 'Checkout.java:13');
    const consumer = { destination: queue('nothing,shop.refunds'), selector: null, subscriptionName: null };
    assert.equal(await goTo('Listener', { consumer }), 'Billing.java:12');
    const listener = { className: 'com.acme.Billing', method: 'restock' };
    assert.equal(
      await goTo('Listener', { consumer: { ...consumer, destination: queue('named.at.run.time'), listener } }),
      'Billing.java:17',
    );
    const finding = { subjects: [{ kind: 'destination', destination: queue('shop.refund') }] };
    assert.equal(await goTo('Sender', { finding }), 'Checkout.java:10');
  });

  it('asks among several, and says when it has found none', async () => {
    let offered: string[];
    const asking = async () =>
      (offered = await picking('Billing.refund', () => run('jms.goToListener', { destination: 'shop.*' })));
    assert.equal(await cursorAfter(asking), 'Billing.java:12');
    assert.deepEqual(offered, ['Billing.charge', 'Billing.refund']);
    assert.deepEqual(await told(() => run('jms.goToSender', { destination: topic('shop.orders') })), [
      'No code was found in this workspace that sends to topic://shop.orders. The destination of 1 sender is unknown.',
    ]);
  });

  it('goes from a dead-letter queue to where its messages failed, and from a stack frame to its line', async () => {
    await sendDeadLetter('failed', queue('shop.refunds'));
    assert.equal(await goTo('Listener', { destination: DEAD }), 'Billing.java:12');
    const frame = { className: 'com.acme.Billing$1', method: 'run', file: 'Billing.java', line: 14 };
    assert.equal(await cursorAfter(() => run('jms.goToCode', { frame })), 'Billing.java:14');
    assert.deepEqual(await told(() => run('jms.goToCode', { frame: { ...frame, className: 'org.other.Billing' } })), [
      'The source of org.other.Billing is not in this workspace.',
    ]);
  });

  it('retries only the chosen dead letter, behind one breakpoint, and first says that nobody would stop', async () => {
    for (const text of ['first', 'second', 'third']) await sendDeadLetter(text, queue('shop.orders'));
    const dead = { kind: 'queue', destination: DEAD } as const;
    const [question] = await answering(false, () => debug(dead, 'second'));
    assert.match(question, /moved from queue:\/\/code.DLQ back to queue:\/\/shop.orders/);
    assert.match(question, /No Java debugger is attached.*No consumer is attached to queue:\/\/shop.orders/s);
    assert.deepEqual(await browse(DEAD.name), ['first', 'second', 'third']);
    assert.deepEqual(breakpoints(), ['Billing.java:9']);

    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
    vscode.debug.addBreakpoints([
      new vscode.SourceBreakpoint(new vscode.Location(source('Billing.java'), new vscode.Position(8, 0)), false),
    ]);
    await answering(true, () => debug(dead, 'second'));
    assert.deepEqual([await browse(DEAD.name), await browse('shop.orders')], [['first', 'third'], ['second']]);
    assert.deepEqual(breakpoints(), ['Billing.java:9']);
  });

  it('sends a consumed message again without asking, once the debugger has the breakpoint, but never one that waits', async () => {
    await run('jms.sendText', { destination: 'shop.refunds', text: 'once' });
    const recent = { kind: 'recent', destination: queue('shop.refunds') } as const;
    const [text] = await told(() => debug(recent, 'once'));
    assert.match(text, /^The breakpoint is at Billing.java:14. The message has not been consumed yet/);
    assert.deepEqual(await browse('shop.refunds'), ['once']);

    // Stands in for the session of the Java extension, which cannot be installed in a test.
    const sentWhenAsked: number[] = [];
    const sent = async () => (await embedded().browsing.page({ source: recent, limit: 10 })).total;
    const session = {
      type: 'java',
      configuration: {},
      getDebugProtocolBreakpoint: async () => ({ verified: sentWhenAsked.push(await sent()) > 1 }),
    } as unknown as vscode.DebugSession;
    jms().debugSessions.add(session);
    await withSession(embedded(), { mode: 'auto' }, async (application) => {
      const consumer = await application.createConsumer({ destination: recent.destination });
      const first = await consumer.receive({ waitMs: 60_000 });
      await eventually(() => browse('shop.refunds'), []);
      assert.deepEqual(await answering(false, () => debug(recent, 'once')), []);
      assert.deepEqual((await consumer.receive({ waitMs: 60_000 })).content, first.content);
    }).finally(() => jms().debugSessions.delete(session));
    assert.deepEqual([sentWhenAsked, await sent()], [[1, 1], 2]);
    assert.deepEqual(breakpoints(), ['Billing.java:14']);
  });

  it('does nothing on a read-only connection, and asks on any external one', async () => {
    await sendDeadLetter('kept', queue('shop.orders'));
    const dead = { kind: 'queue', destination: DEAD } as const;
    const saved = await jms().saved();
    const save = async (profiles: object[] | undefined) => {
      await vscode.workspace.getConfiguration().update('jms.connections', profiles, vscode.ConfigurationTarget.Global);
      await saved.load();
    };
    const connect = async (readOnly: boolean) => {
      await save([{ name: 'Staging', url: embedded().url, readOnly }]);
      const connection = jms()
        .connections.all()
        .find(({ name }) => name === 'Staging');
      await jms().connections.connect(connection);
      return connection;
    };
    try {
      const readOnly = await connect(true);
      assert.deepEqual(await answering(true, () => debug(dead, 'kept', readOnly)), []);
      assert.deepEqual([await browse(DEAD.name), breakpoints()], [['kept'], []]);

      const staging = await connect(false);
      const [question] = await answering(true, () => debug(dead, 'kept', staging));
      assert.match(question, /^Deliver ID:\S+ again on Staging\? It is moved .*Any consumer of that queue may get it/s);
      assert.deepEqual([await browse(DEAD.name), await browse('shop.orders')], [[], ['kept']]);
    } finally {
      await save(undefined);
    }
  });
});
