import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { browse, eventually, jms, listed, restart, run, shows, times, useBroker } from './support/by-hand';

const send = (destination: string, text: string, more = {}) => run('jms.sendText', { destination, text, ...more });
const sendNumbered = (destination: string, count: number, more = {}) =>
  times(count, (n) => send(destination, `m${n}`, more));
const receive = (destination: string, session: string, count = 1) =>
  times(count, () => run('jms.receive', { destination, session }));
const open = (mode: string) => run<string>('jms.openSession', { mode });
const begin = () => run<string>('jms.beginTransaction');
const subscribe = (destination: string) => run<string>('jms.subscribe', { destination });
const subscribeDurably = (destination: string, name: string) =>
  run<string>('jms.subscribeDurably', { destination, name });

async function sendMaps(queue: string, deliveryMode: string) {
  const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, `${queue}.jms.yaml`);
  const messages = Array.from(
    { length: 21 },
    (_, n) => `to: ${queue}\ndeliveryMode: ${deliveryMode}\nmap:\n  number: ${n}\n`,
  );
  await vscode.workspace.fs.writeFile(uri, Buffer.from(messages.join('---\n')));
  await run('jms.sendFile', { uri });
  assert.equal((await browse(queue)).length, 21);
}

/** Receives until the queue is empty, and returns the bodies. */
async function drain(queue: string) {
  const session = await open('auto');
  await receive(queue, session, (await browse(queue)).length);
  assert.deepEqual(await browse(queue), []);
  return listed(session, 'Consumed');
}

describe('The reliability experiments, by hand', () => {
  useBroker();

  it('1: a message waits in a queue until a consumer comes', async () => {
    await send('one', 'hello');
    await shows(['Queues', 'one'], '1 pending · 0 consumers / 1 enqueued · 0 dequeued');
    await run('jms.receive', { destination: 'one' });
    await shows(['Queues', 'one'], '0 pending · 0 consumers / 1 enqueued · 1 dequeued');
    assert.deepEqual(listed(jms().sessions.all()[0].id, 'Consumed'), ['hello']);
  });

  it('2: each of five subscribers gets a message, and a later one does not', async () => {
    const five = await Promise.all(Array.from({ length: 5 }, () => subscribe('topic://two')));
    await send('topic://two', 'news');
    await eventually(() => five.map((id) => listed(id)), Array(5).fill(['news']));
    await shows(['Topics', 'two'], '5 consumers / 1 enqueued · 5 dequeued');

    const late = await subscribe('topic://two');
    await send('topic://two', 'later');
    await eventually(() => listed(late), ['later']);
  });

  it('3: sends show only once they are committed', async () => {
    const session = await begin();
    await sendNumbered('three', 4);
    assert.deepEqual(listed(session, 'Uncommitted sends'), ['m1', 'm2', 'm3', 'm4']);
    assert.deepEqual(await browse('three'), []);
    await shows(['Queues', 'three'], '0 pending · 4 uncommitted · 0 consumers / 0 enqueued · 0 dequeued');

    await run('jms.commit');
    await sendNumbered('three', 2);
    assert.deepEqual(listed(session, 'Uncommitted sends'), ['m1', 'm2']);
    await run('jms.rollBack');
    assert.deepEqual(listed(session, 'Uncommitted sends'), []);
    await shows(['Queues', 'three'], '4 pending · 0 consumers / 4 enqueued · 0 dequeued');
    assert.deepEqual(await browse('three'), ['m1', 'm2', 'm3', 'm4']);
  });

  it('4: closing gives back what was received after the commit, marked redelivered', async () => {
    await sendNumbered('four', 4);
    const session = await begin();
    await receive('four', session, 3);
    await run('jms.commit');
    await receive('four', session);
    assert.deepEqual(listed(session, 'Uncommitted receives'), ['m4']);
    await run('jms.closeSession');
    await shows(['Queues', 'four'], '1 pending · 0 consumers / 4 enqueued · 3 dequeued');
    assert.deepEqual(await drain('four'), ['m4 (delivery 2)']);
  });

  it('5: without a commit nothing is dequeued, and the next consumer gets it all', async () => {
    await sendNumbered('five', 4);
    await receive('five', await begin(), 4);
    await shows(['Queues', 'five'], '4 pending · 1 consumer / 4 enqueued · 0 dequeued');
    await run('jms.closeSession');
    assert.deepEqual(
      await drain('five'),
      [1, 2, 3, 4].map((n) => `m${n} (delivery 2)`),
    );
  });

  it('6: an acknowledgement covers the message that was skipped', async () => {
    await sendNumbered('six', 6);
    const session = await open('client');
    await times(6, async (n) => {
      await receive('six', session);
      if (n === 4) assert.deepEqual(listed(session, 'Unacknowledged receives'), ['m3', 'm4']);
      if (n !== 3) await run('jms.acknowledge');
    });
    await run('jms.closeSession');
    await shows(['Queues', 'six'], '0 pending · 0 consumers / 6 enqueued · 6 dequeued');
  });

  it('7: the seventh roll back makes a dead letter', async () => {
    await send('seven', 'poison');
    const session = await begin();
    await times(7, async (n) => {
      await receive('seven', session);
      assert.deepEqual(listed(session, 'Uncommitted receives'), [n === 1 ? 'poison' : `poison (delivery ${n})`]);
      await run('jms.rollBack');
    });
    await eventually(() => browse('ActiveMQ.DLQ'), ['poison']);
    assert.deepEqual(await browse('seven'), []);
  });

  it('8: NON_PERSISTENT messages wait for a later consumer', async () => {
    await sendMaps('eight', 'non-persistent');
    assert.equal((await drain('eight')).length, 21);
  });

  it('9: but not across a restart', async () => {
    await sendMaps('nine', 'non-persistent');
    await restart();
    assert.deepEqual(await drain('nine'), []);
  });

  it('10: PERSISTENT ones do survive it', async () => {
    await sendMaps('ten', 'persistent');
    await restart();
    assert.equal((await drain('ten')).length, 21);
  });

  it('11: only a durable subscriber gets what was published while it was offline', async () => {
    const both = [await subscribeDurably('topic://eleven', 'audit'), await subscribe('topic://eleven')];
    await shows(['Durable Subscriptions', 'audit'], 'online · 0 pending · client jms-workbench-audit · topic://eleven');
    for (const subscriber of both) await run('jms.goOffline', { subscriber });
    await send('topic://eleven', 'missed');
    await shows(
      ['Durable Subscriptions', 'audit'],
      'offline · 1 pending · client jms-workbench-audit · topic://eleven',
    );

    for (const subscriber of both) await run('jms.goOnline', { subscriber });
    await send('topic://eleven', 'heard');
    await eventually(() => both.map((id) => listed(id)), [['missed', 'heard'], ['heard']]);
  });

  it('12: only PERSISTENT to a queue or a durable subscriber survives a restart', async () => {
    const both = [await subscribeDurably('topic://twelve', 'safe'), await subscribe('topic://twelve')];
    for (const subscriber of both) await run('jms.goOffline', { subscriber });
    for (const destination of ['queue://twelve', 'topic://twelve']) {
      await send(destination, 'persistent', { persistent: true });
      await send(destination, 'non-persistent', { persistent: false });
    }
    await restart();

    for (const subscriber of both) await run('jms.goOnline', { subscriber });
    await send('topic://twelve', 'after');
    await eventually(() => both.map((id) => listed(id)), [['persistent', 'after'], ['after']]);
    assert.deepEqual(await drain('twelve'), ['persistent']);
  });
});
