import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import * as vscode from 'vscode';
import { commandIds } from '../../src/commands/manifest';
import {
  answering,
  brokerRow,
  browse,
  descriptionOf,
  eventually,
  jms,
  listed,
  nodeAt,
  restart,
  run,
  shows,
  useBroker,
} from './support/by-hand';

const EMPTY = '0 pending · 0 consumers / 0 enqueued · 0 dequeued';

async function withSettings(settings: Record<string, unknown>, work: () => Promise<void>) {
  const set = async (valueOf: (value: unknown) => unknown) => {
    for (const [key, value] of Object.entries(settings)) {
      await vscode.workspace.getConfiguration().update(key, valueOf(value), vscode.ConfigurationTarget.Workspace);
    }
  };
  await set((value) => value);
  try {
    await work();
  } finally {
    await set(() => undefined);
    await restart();
  }
}

describe('The explorer', () => {
  useBroker();

  it('registers every command of the manifest', async () => {
    const registered = new Set(await vscode.commands.getCommands());
    assert.deepEqual(
      commandIds.filter((id) => !registered.has(id)),
      [],
    );
  });

  it('creates queues, topics and durable subscriptions', async () => {
    await run('jms.createQueue', { destination: 'made' });
    await run('jms.createTopic', { destination: 'topic://made' });
    await run('jms.createDurable', {
      destination: 'topic://made',
      durable: { clientId: 'app', name: 'eu' },
      selector: "region = 'EU'",
    });
    await shows(['Queues', 'made'], EMPTY);
    await shows(['Topics', 'made'], '1 consumer / 0 enqueued · 0 dequeued');
    await shows(['Durable Subscriptions', 'eu'], "offline · 0 pending · client app · topic://made · region = 'EU'");
  });

  it('redraws only the row whose counts changed', async () => {
    await run('jms.createQueue', { destination: 'still' });
    await run('jms.createQueue', { destination: 'busy' });
    await eventually(
      () => ['still', 'busy'].map((name) => descriptionOf(nodeAt('Embedded Broker', 'Queues', name)?.row)),
      [EMPTY, EMPTY],
    );

    const redrawn = [];
    const listening = jms().explorer.tree.provider.onDidChangeTreeData((nodes) => redrawn.push(...nodes));
    await run('jms.sendText', { destination: 'busy', text: 'x' });
    await eventually(() => redrawn.some(({ row }) => row.label === 'busy'), true).finally(() => listening.dispose());
    const labels = redrawn.map(({ row }) => row.label);
    assert.deepEqual(
      labels.filter((label) => ['Embedded Broker', 'Queues', 'still', 'busy'].includes(label)),
      ['busy'],
    );
  });

  it('follows the broker only while it is visible', async () => {
    const { explorer, broker } = jms();
    await run('jms.createQueue', { destination: 'hidden' });
    await shows(['Queues', 'hidden'], EMPTY);
    await vscode.commands.executeCommand('workbench.view.explorer');
    await eventually(() => explorer.tree.view.visible, false);

    let pending;
    const following = broker.connection.management.follow(({ destinations }) => {
      pending = destinations.find(({ destination }) => destination.name === 'hidden').pending;
    });
    await run('jms.sendText', { destination: 'hidden', text: 'x' });
    await eventually(() => pending, 1).finally(() => following.dispose());
    assert.equal(descriptionOf(brokerRow('Queues', 'hidden')), EMPTY);

    await vscode.commands.executeCommand('jms.explorer.focus');
    await shows(['Queues', 'hidden'], '1 pending · 0 consumers / 1 enqueued · 0 dequeued');
  });

  it('counts scheduled messages', async () => {
    const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'later.jms.yaml');
    const text = 'to: later\ntext: x\nproperties:\n  AMQ_SCHEDULED_DELAY: 3600000\n';
    await vscode.workspace.fs.writeFile(uri, Buffer.from(text));
    await run('jms.sendFile', { uri });
    await shows(['Scheduled Messages'], '1 message waiting');
    await jms().broker.connection.management.purge({ kind: 'scheduled' });
    await shows(['Scheduled Messages'], '0');
  });

  it('offers the URL until an application has connected', async () => {
    const url = `tcp://127.0.0.1:${vscode.workspace.getConfiguration().get('jms.broker.openWirePort')}`;
    await restart();
    assert.equal(brokerRow().description, url);
    await eventually(() => brokerRow('No application has connected yet', 'Copy URL')?.description, url);
  });
});

describe('Sessions by hand', () => {
  useBroker();

  for (const mode of ['transacted', 'client', 'auto', 'dups-ok']) {
    it(`a receive in a ${mode} session takes exactly one message`, async () => {
      const destination = `exactly-${mode}`;
      for (const text of ['first', 'second']) await run('jms.sendText', { destination, text });
      await run('jms.openSession', { mode });
      await run('jms.receive', { destination });
      const { destinations } = await jms().broker.connection.management.overview();
      const { pending, held } = destinations.find((each) => each.destination.name === destination);
      assert.deepEqual(
        { pending, held },
        ['auto', 'dups-ok'].includes(mode) ? { pending: 1, held: 0 } : { pending: 2, held: 1 },
      );
    });
  }

  it('Recover gives messages back, and the delivery count shows', async () => {
    await run('jms.sendText', { destination: 'recovered', text: 'again' });
    const session = await run<string>('jms.openSession', { mode: 'client' });
    await run('jms.receive', { destination: 'recovered' });
    await run('jms.recover');
    assert.deepEqual(listed(session, 'Unacknowledged receives'), []);
    await run('jms.receive', { destination: 'recovered' });
    assert.deepEqual(listed(session, 'Unacknowledged receives'), ['again (delivery 2)']);
  });

  it('receives by selector', async () => {
    await run('jms.sendText', { destination: 'selected', text: 'kept' });
    await run('jms.sendText', { destination: 'selected', text: 'taken', persistent: false });
    await run('jms.receiveWithSelector', { destination: 'selected', selector: "JMSDeliveryMode = 'NON_PERSISTENT'" });
    assert.deepEqual(await browse('selected'), ['kept']);
  });

  it('reports a transaction as rolled back when the broker is killed', async () => {
    const { sessions, broker } = jms();
    await run('jms.beginTransaction');
    await run('jms.sendText', { destination: 'lost', text: 'never' });
    const outcomes = [];
    const listening = sessions.onDidLose(({ outcome }) => outcomes.push(outcome));
    process.kill(broker.connection.identity.pid, 'SIGKILL');
    await eventually(() => outcomes, ['rolled-back']).finally(() => listening.dispose());
    await eventually(
      () => brokerRow()?.children()[0]?.label.startsWith('The embedded broker ended unexpectedly'),
      true,
    );
    assert.deepEqual(
      jms()
        .sessionsView.rows()
        .map(({ label }) => label),
      ['Rolled back'],
    );
    await answering(true, () => run('jms.discardSends'));
    assert.deepEqual(jms().sessionsView.rows(), []);

    assert.equal(await run('jms.startBroker'), true);
    assert.deepEqual(await browse('lost'), []);
  });
});

describe('The task "jms: start broker"', function () {
  this.timeout(120_000);

  /** By its label, as a preLaunchTask is found. */
  async function exitCode() {
    const { promise, resolve } = Promise.withResolvers();
    const listening = vscode.tasks.onDidEndTaskProcess((event) => resolve(event.exitCode));
    await vscode.commands.executeCommand('workbench.action.tasks.runTask', 'jms: start broker');
    return promise.finally(() => listening.dispose());
  }

  after(() => vscode.commands.executeCommand('workbench.action.closePanel'));

  it('fails while the port is taken, and otherwise ends once the broker listens', async () => {
    await answering(true, () => run('jms.stopBroker'));
    const squatter = createServer().listen(
      vscode.workspace.getConfiguration().get('jms.broker.openWirePort'),
      '127.0.0.1',
    );
    await once(squatter, 'listening');
    assert.equal(await exitCode().finally(() => once(squatter.close(), 'close')), 1);
    await eventually(() => vscode.tasks.taskExecutions.length, 0);
    assert.equal(await exitCode(), 0);
    assert.equal(jms().broker.connection.phase, 'running');
  });
});

describe('Broker settings', () => {
  useBroker();

  it('give each queue its own dead-letter queue, and turn STOMP off', () =>
    withSettings({ 'jms.broker.deadLetterPrefix': 'DLQ.', 'jms.broker.stompEnabled': false }, async () => {
      await restart();
      assert.equal(jms().broker.connection.identity.stompUrl, null);
      await run('jms.sendText', { destination: 'own', text: 'poison' });
      await run('jms.beginTransaction');
      for (let delivery = 1; delivery <= 7; delivery++) {
        await run('jms.receive', { destination: 'own' });
        await run('jms.rollBack');
      }
      await eventually(() => browse('DLQ.own'), ['poison']);
    }));

  it("give a stopped broker's row its next port, and a dead-letter queue of any name its icon", () =>
    withSettings({ 'jms.broker.deadLetterSuffix': '.failed' }, async () => {
      await restart();
      await run('jms.sendText', { destination: 'own.failed', text: 'poison' });
      await eventually(() => brokerRow('Queues', 'own.failed')?.icon, 'warning');

      await run('jms.stopBroker');
      await withSettings({ 'jms.broker.openWirePort': 12_345 }, async () =>
        assert.equal(jms().broker.connection.url, 'tcp://127.0.0.1:12345'),
      );
    }));

  it('limit the disk', () =>
    withSettings({ 'jms.broker.diskLimitMiB': 1 }, async () => {
      assert.equal(await jms().broker.reset(), true);
      await run('jms.sendText', { destination: 'large', text: 'x'.repeat(300_000), copies: 20 });
      const { length } = await browse('large');
      assert.ok(length > 0 && length < 20, `${length} were stored`);
      await jms().broker.reset();
    }));

  it('leave a running broker alone if one of them is invalid', () =>
    withSettings({ 'jms.broker.openWirePort': 70_000 }, async () => {
      const { pid } = jms().broker.connection.identity;
      await assert.rejects(
        jms().broker.restart(),
        /jms\.broker\.openWirePort is 70000, but it must be a whole number from 1 to 65535/,
      );
      assert.equal(jms().broker.connection.identity.pid, pid);
    }));
});
