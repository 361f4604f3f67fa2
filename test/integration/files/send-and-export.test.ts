import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ExternalConnection } from '../../../src/bridge/external/connection';
import { fileInput, parseMessageFile, textInput } from '../../../src/files';
import { queue, topic } from '../../../src/jms/destination';
import { createMessage } from '../../../src/jms/message';
import { openConnection } from '../../../src/operations/connections/open';
import { exportMessages } from '../../../src/operations/export';
import { importMessages, planImport } from '../../../src/operations/import';
import { send } from '../../../src/operations/sessions';
import { cliPath, startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';
import { Program } from '../../support/program.ts';
import { startFullActiveMq } from '../../support/servers.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'jms-files-'));
const at = (name) => path.join(folder, name);
const textsIn = (name) => parseMessageFile(readFileSync(at(name), 'utf8')).map(({ fields }) => fields.body.text);
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}`);

let broker, activeMq;
beforeAll(() =>
  Promise.all([startBroker().then((it) => (broker = it)), startFullActiveMq().then((it) => (activeMq = it))]),
);
afterAll(async () => {
  await Promise.all([broker?.stop(), activeMq?.stop()]);
  rmSync(folder, { recursive: true });
});

async function run(args, env = {}) {
  const program = new Program('The command', process.execPath, [cliPath, ...args], {
    cwd: folder,
    env: { ...process.env, ...env },
  });
  return { code: await program.exited, output: program.output.trim() };
}
const onEmbedded = (...args) => run([...args, '--data', broker.dataFolder]);
const asAdmin = () => ({ JMS_USER: activeMq.logins.admin.user, JMS_PASSWORD: activeMq.logins.admin.password });
const onActiveMq = (...args) => run([...args, '--url', activeMq.url], asAdmin());

test('Java finds no difference after export and import of every body and property type', async () => {
  const java = await startJava('files.EveryKind', [broker.url]);
  try {
    const count = Number(await java.ask('send original'));
    const exported = { code: 0, output: expect.stringContaining(`Exported ${count} messages`) };
    expect(await onEmbedded('export', 'original', 'first.jms.yaml')).toEqual(exported);
    expect(await onEmbedded('send', 'first.jms.yaml', '--to', 'direct')).toMatchObject({ code: 0 });
    // By way of real ActiveMQ, and of a git checkout on Windows.
    expect(await onActiveMq('send', 'first.jms.yaml')).toMatchObject({ code: 0 });
    expect(await onActiveMq('export', 'queue://original', 'second.jms.yaml')).toEqual(exported);
    writeFileSync(
      at('second.jms.yaml'),
      `\ufeff${readFileSync(at('second.jms.yaml'), 'utf8').replaceAll('\n', '\r\n')}`,
    );
    expect(await run(['send', 'second.jms.yaml', '--to', 'copy', '--url', broker.url])).toMatchObject({ code: 0 });

    const original = (await java.ask('take original')).split('\t');
    expect(original).toHaveLength(32);
    expect((await java.ask('take direct')).split('\t')).toEqual(original);
    // ActiveMQ keeps persistent and non-persistent messages apart, so their order may change there.
    expect((await java.ask('take copy')).split('\t').sort()).toEqual(original.sort());
  } finally {
    await java.kill();
  }
});

describe('the command', () => {
  test('sends nothing of a file whose last copy is wrong', async () => {
    const text = "to: untouched\ntext: fine\n---\nto: untouched\ncopies: 200\nproperties:\n  n: { byte: '${counter}' }";
    writeFileSync(at('bad.jms.yaml'), text);
    expect(await onEmbedded('send', 'bad.jms.yaml')).toEqual({
      code: 2,
      output: 'bad.jms.yaml:7:6: A byte is a whole number from -128 to 127, not "128".\nNothing was sent.',
    });
    expect(await onEmbedded('export', 'untouched', 'none.jms.yaml')).toEqual({
      code: 1,
      output: expect.stringMatching(/does not exist/),
    });
  });

  test('checks a file without a broker', async () => {
    writeFileSync(at('nowhere.jms.yaml'), 'text: x');
    expect(await run(['send', '--check', 'nowhere.jms.yaml'])).toEqual({
      code: 2,
      output: expect.stringMatching(/:1:1: .*no destination/),
    });
    expect(await run(['send', '--check', 'nowhere.jms.yaml', '--to', 'topic://t'])).toEqual({
      code: 0,
      output: 'nowhere.jms.yaml would send 1 message to topic://t.',
    });
  });

  test('names a capped export, and replaces a file only when told to', async () => {
    writeFileSync(
      at('many.jms.yaml'),
      'to: capped.many\ncopies: 450\nproperties: { n: "${counter}" }\ntext: ${counter}',
    );
    expect(await onActiveMq('send', 'many.jms.yaml')).toMatchObject({ code: 0 });
    expect(await onActiveMq('export', 'capped.many', 'many.jms.yaml')).toEqual({
      code: 1,
      output: expect.stringMatching(/--force/),
    });
    expect(textsIn('many.jms.yaml')).toEqual(['${counter}']);

    const result = await onActiveMq('export', 'capped.many', 'many.jms.yaml', '--force');
    expect(result).toEqual({ code: 3, output: expect.stringMatching(/400 of 450/) });
    expect(textsIn('many.jms.yaml')).toEqual(numbers(400));
    expect(readFileSync(at('many.jms.yaml'), 'utf8')).toContain('# This export is incomplete.');
  });

  test('over STOMP refuses to export, and to send what would lose its types', async () => {
    writeFileSync(at('typed.jms.yaml'), 'to: typed\ntext: x\n---\nto: typed\nstream: [1]');
    const overStomp = (...args) => run([...args, '--url', broker.stompUrl]);
    expect(await overStomp('send', 'typed.jms.yaml')).toEqual({
      code: 2,
      output: expect.stringMatching(/:4:5: .*STOMP/),
    });
    expect(await overStomp('export', 'typed', 'stomp.jms.yaml')).toEqual({
      code: 1,
      output: expect.stringMatching(/STOMP/),
    });
  });
});

describe('the operations', () => {
  const embedded = async (work) => {
    const { connection, close } = await openConnection({ data: broker.dataFolder });
    return work(connection).finally(close);
  };
  const planOf = (text) => planImport(textInput(text, { name: 'text', folder }));
  const sourceOf = (name) => ({ kind: 'queue', destination: queue(name) });

  test('a cancelled import says exactly what it sent, and a cancelled export leaves the old file', () =>
    embedded(async (connection) => {
      const importing = new AbortController();
      const plan = await planOf('to: cancelled\ncopies: 1000\ntext: ${counter}');
      const report = await importMessages(connection, plan, {
        signal: importing.signal,
        onProgress: () => importing.abort(),
      });
      expect(report.text).toMatch(/^Sent the first 200 of 1,000 messages .* Cancelled\.$/);

      const request = { connection, source: sourceOf('cancelled') };
      await exportMessages(request, at('cancelled.jms.yaml'));
      const exporting = new AbortController();
      const options = {
        replace: true,
        signal: exporting.signal,
        onProgress: (count) => count === 50 && exporting.abort(),
      };
      await expect(exportMessages(request, at('cancelled.jms.yaml'), options)).rejects.toThrow(/abort/);
      expect(textsIn('cancelled.jms.yaml')).toEqual(numbers(200));
      expect(readdirSync(folder).filter((name) => name.endsWith('.partial'))).toEqual([]);
    }));

  const onActiveMqAs = async ({ user, password }, work) => {
    const connection = new ExternalConnection({ name: 'ActiveMQ', url: activeMq.url, user }, async () => ({
      password,
    }));
    await connection.connect();
    await work(connection).finally(() => connection.dispose());
  };

  test('a send that the broker refuses takes its batch with it, even if it asked for no answer', () =>
    onActiveMqAs(activeMq.logins.restricted, async (connection) => {
      const plan = await planOf('to: public.batch\ncopies: 203\n---\nto: secret\n---\nto: public.batch');
      expect(await importMessages(connection, plan)).toMatchObject({
        sent: 200,
        inDoubt: false,
        stopped: expect.stringMatching(/^text:4:5: Not authorised/),
      });

      const session = await connection.messaging.openSession({ mode: 'transacted' });
      const sendTo = (name) => session.send(createMessage({ destination: queue(name) }), { confirmAtCommit: true });
      await Promise.all([sendTo('public.batch'), sendTo('secret')]);
      await expect(session.commit()).rejects.toThrow(/not authorized|rolled back/);
      await session.close();
      expect(await Array.fromAsync(connection.messaging.browse(queue('public.batch')))).toHaveLength(200);
    }));

  test('where the broker tells nothing, looking creates no queue and an export says that it is unchecked', async () => {
    await onActiveMqAs(activeMq.logins.restricted, async (connection) => {
      await importMessages(connection, await planOf('to: public.there\ncopies: 2\ntext: ${counter}'));
      expect(await exportMessages({ connection, source: sourceOf('public.there') }, at('there.jms.yaml'))).toEqual({
        count: 2,
        missing: [],
        unconfirmed: expect.stringMatching(/no count to check/),
      });
    });
    const { user, password } = activeMq.logins.restricted;
    for (const url of [activeMq.url, activeMq.stompUrl]) {
      const browse = (name) => run(['browse', name, '--url', url], { JMS_USER: user, JMS_PASSWORD: password });
      expect((await browse('public.there')).output.match(/^ID:/gm)).toHaveLength(2);
      expect((await browse('public.mistyped')).output).not.toMatch(/ID:/);
    }
    const { output } = await onActiveMq('list');
    expect(output).toContain('public.there');
    expect(output).not.toContain('mistyped');
  });

  test('a clock that runs ahead does not expire a live message', () =>
    onActiveMqAs(activeMq.logins.admin, async (connection) => {
      await importMessages(connection, await planOf('to: lively\ntimeToLive: 1h\ncorrelationId: alive'));
      const session = await connection.messaging.openSession({ mode: 'auto' });
      const consumer = await session.createConsumer({ destination: queue('lively') });
      vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * 3_600_000 });
      onTestFinished(() => void vi.useRealTimers());
      expect(await consumer.receive({ waitMs: 20_000 })).toMatchObject({ correlationId: 'alive' });
    }));

  test('a file that changed after its check is not sent', () =>
    embedded(async (connection) => {
      writeFileSync(at('changing.jms.yaml'), 'to: checked');
      const plan = await planImport(fileInput(at('changing.jms.yaml')));
      writeFileSync(at('changing.jms.yaml'), 'to: never.checked');
      expect(await importMessages(connection, plan)).toMatchObject({
        sent: 0,
        stopped: expect.stringMatching(/has changed/),
      });
    }));

  test('a selection names the messages that have gone or are damaged', () =>
    embedded(async (connection) => {
      const source = sourceOf('selected');
      await importMessages(connection, await planOf('to: selected\ncopies: 3\ntext: ${counter}'));
      await send(connection, createMessage({ ...source, bodyType: 'map', content: Uint8Array.of(0, 0, 0, 1) }));
      const [, kept, gone, damaged] = (await connection.browsing.page({ source, limit: 10 })).messages;
      await connection.management.removeMessages(source, [gone]);
      expect(
        await exportMessages({ connection, source, messages: [kept, gone, damaged] }, at('selected.jms.yaml')),
      ).toEqual({
        count: 1,
        missing: [
          `${gone.id}: It was removed from the broker before it could be read.`,
          expect.stringContaining(`${damaged.id}: The data ends early`),
        ],
      });
      expect(textsIn('selected.jms.yaml')).toEqual(['2']);
    }));

  test('an export ends though a producer keeps ahead of it', () =>
    embedded(async (connection) => {
      const more = () => planOf('to: growing\ncopies: 250\ntext: x').then((plan) => importMessages(connection, plan));
      await more();
      const page = (...args) => connection.browsing.page(...args).finally(more);
      const busy = Object.create(connection, {
        browsing: { value: Object.create(connection.browsing, { page: { value: page } }) },
      });
      const report = await exportMessages({ connection: busy, source: sourceOf('growing') }, at('growing.jms.yaml'));
      // It ends with the page that completes the first 250. A busy machine makes shorter pages.
      expect(report).toEqual({ count: expect.toSatisfy((count) => count >= 250 && count < 450), missing: [] });
    }));

  test('a durable backlog is exported and stays', () =>
    embedded(async (connection) => {
      const durable = { clientId: 'shop', name: 'prices' };
      await connection.management.createDurable({ ...durable, topic: topic('prices'), selector: null });
      await importMessages(connection, await planOf('to: topic://prices\ncopies: 2\ntext: ${counter}'));
      await exportMessages({ connection, source: { kind: 'durable', ...durable } }, at('backlog.jms.yaml'));
      expect(textsIn('backlog.jms.yaml')).toEqual(numbers(2));
      expect((await connection.management.overview()).durables).toMatchObject([{ backlog: 2 }]);
    }));
});
