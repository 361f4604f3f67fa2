import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { answering, brokerRow, browse, eventually, jms, listed, run, shows, told, useBroker } from './support/by-hand';

const send = (destination: string, text: string, more = {}) => run('jms.sendText', { destination, text, ...more });
const durableRow = (name: string) => brokerRow('Durable Subscriptions', name);

describe('Questions and reports', () => {
  useBroker();
  beforeEach(() => jms().broker.reset());

  it('Stop and Restart ask only when there is something to lose, and Cancel loses nothing', async () => {
    await send('kept', 'persistent');
    assert.deepEqual(await answering(false, () => run('jms.restartBroker')), []);

    await send('kept', 'volatile', { persistent: false, copies: 2 });
    const { pid } = jms().broker.connection.identity;
    for (const [id, verb] of [
      ['jms.stopBroker', 'Stop'],
      ['jms.restartBroker', 'Restart'],
    ] as const) {
      assert.deepEqual(await answering(false, () => run(id)), [
        `${verb} Embedded Broker? This discards 2 non-persistent messages.`,
      ]);
    }
    assert.equal(jms().broker.connection.identity.pid, pid);
    await answering(true, () => run('jms.restartBroker'));
    assert.deepEqual(await browse('kept'), ['persistent']);
  });

  it('Replace deletes the backlog it named, and subscribes anew', async () => {
    const subscriber = await run('jms.subscribeDurably', { destination: 'topic://old', name: 'moved' });
    await run('jms.goOffline', { subscriber });
    await send('topic://old', 'a');
    const replace = (destination: string) => () => run('jms.subscribeDurably', { destination, name: 'moved' });
    await answering(false, replace('topic://new'));
    await shows(['Durable Subscriptions', 'moved'], 'offline · 1 pending · client jms-workbench-moved · topic://old');

    const [question, ...more] = await answering(true, replace('topic://new'));
    assert.match(question, /subscribes to old\. Replace it\? This deletes 1 message\./);
    assert.deepEqual(more, []);
    await shows(['Durable Subscriptions', 'moved'], 'online · 0 pending · client jms-workbench-moved · topic://new');

    // Our own subscriber is online now, and is closed to make way.
    await answering(true, replace('topic://third'));
    assert.deepEqual(
      jms()
        .sessions.subscribers()
        .map(({ subscription }) => subscription.topic.name),
      ['third'],
    );
  });

  it("a durable subscription's row brings ours online, and never an application's", async () => {
    await run('jms.subscribeDurably', { destination: 'topic://news', name: 'ours', selector: 'JMSPriority = 4' });
    await run('jms.createDurable', { destination: 'topic://news', durable: { clientId: 'app', name: 'theirs' } });
    assert.match((await told(() => run('jms.closeSubscriber'))).join(), /goes on collecting/);
    await send('topic://news', 'missed');
    await eventually(
      () => ['ours', 'theirs'].map((name) => durableRow(name)?.tags.includes('resumable')),
      [true, false],
    );
    const subscriber = await run<string>('jms.goOnline', durableRow('ours').target);
    await eventually(() => listed(subscriber), ['missed']);
  });

  it('closing a durable subscriber after a reset does not say that it goes on collecting', async () => {
    await run('jms.subscribeDurably', { destination: 'topic://news', name: 'gone' });
    await jms().broker.reset();
    assert.deepEqual(await told(() => run('jms.closeSubscriber')), ['Closed gone']);
  });

  it('a roll back after a purge does not say that it gave anything back', async () => {
    await send('purged', 'a');
    await run('jms.beginTransaction');
    await run('jms.receive', { destination: 'purged' });
    await answering(true, () => run('jms.purge', { destination: 'purged' }));
    assert.deepEqual(await told(() => run('jms.rollBack')), [
      'Rolled back Transaction 1 on Embedded Broker. 1 message had been purged or had expired, and will not come again.'.replace(
        'Transaction 1',
        jms().sessions.all()[0].label,
      ),
    ]);
  });

  it('a queue can be deleted after Receive Message', async () => {
    await send('once', 'a');
    await run('jms.receive', { destination: 'once' });
    await answering(true, () => run('jms.deleteDestination', { destination: 'once' }));
    assert.deepEqual((await jms().broker.connection.management.overview()).destinations, []);
  });

  it('a command whose row VS Code has lost does not guess', async () => {
    await run('jms.beginTransaction');
    await send('guessed', 'a');
    const [said] = await told(async () => vscode.commands.executeCommand('jms.commit', undefined, undefined));
    assert.match(said, /Commit did nothing/);
    assert.deepEqual(await browse('guessed'), []);
  });
});
