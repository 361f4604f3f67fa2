import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { queue } from '../../../src/jms/destination.ts';
import { createMessage } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import { int, long } from '../../../src/jms/values.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import { freePort } from '../../support/ports.ts';
import { cli, sendAll, sendTexts } from './support.ts';

let broker: Broker;
const unruly = 'red\x1b[31m\x9b\u202e\nnext';

beforeAll(async () => {
  broker = await startBroker();
  const connection = new EmbeddedConnection({ dataFolder: broker.dataFolder, cliPath });
  await connection.attach();
  const many = Array.from({ length: 250 }, (_, n) => `m${n}`);
  await sendTexts(connection, queue('many'), many);
  await sendTexts(connection, queue('odd\x1b[2J'), [unruly]);
  const entries = new Map([['big', long(2n ** 63n - 1n)]]);
  const typed = (n: number) =>
    createMessage({
      destination: queue('typed'),
      properties: encodeProperties(new Map([['n', int(n)]])),
      ...encodeBody({ type: 'map', entries }),
    });
  await sendAll(connection, [typed(1), typed(2)]);
  connection.dispose();
});
afterAll(() => broker.stop());

describe.each([
  ['--data', () => broker.dataFolder],
  ['--url', () => broker.url],
])('with %s', (flag, value) => {
  const run = (...args: string[]) => cli([...args, flag, value()]);

  test('list shows counts, and nothing that a terminal obeys', async () => {
    const [table, json] = [await run('list'), await run('list', '--json')];
    expect(table).toMatchObject({ code: 0, stderr: '' });
    expect(table.stdout).toMatch(/^queue:\/\/many +250 +250 +0 +0$/m);
    expect(table.stdout).toContain('queue://odd\\u001b[2J');
    expect(JSON.parse(json.stdout).destinations).toMatchObject([
      { destination: 'queue://many', pending: 250 },
      { name: 'odd\x1b[2J' },
      { name: 'typed', pending: 2 },
    ]);
  });

  test('browse prints every page, a message a line', async () => {
    expect((await run('browse', 'many')).stdout.match(/m\d+$/gm)).toHaveLength(250);
    const [text, json] = [await run('browse', 'odd\x1b[2J'), await run('browse', 'odd\x1b[2J', '--json')];
    for (const { stdout } of [text, json]) expect(stdout).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(json.stdout).body).toBe(unruly);
  });

  test('browse selects, and keeps types exact', async () => {
    const { stdout } = await run('browse', 'queue://typed', '--selector', 'n > 1', '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      properties: { n: 2 },
      propertyTypes: { n: 'int' },
      body: { big: '9223372036854775807' },
      bodyTypes: { big: 'long' },
    });
  });

  test('browse does not create a queue that is missing', async () => {
    expect(await run('browse', 'typo')).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^queue:\/\/typo does not exist on .*\n$/),
    });
  });
});

test('each refusal is one sentence that repeats no password', async () => {
  const nobody = `tcp://127.0.0.1:${await freePort()}`;
  const home = { JMS_WORKBENCH_HOME: path.join(broker.dataFolder, 'none') };
  const cases: [string[], RegExp][] = [
    [['list'], /No broker is running on .*none/],
    [['list', '--url', nobody], /refused the connection/],
    [['list', '--url', nobody.replace('//', '//ann:s3cret@')], /set JMS_PASSWORD/],
    [['browse', 'topic://prices'], /keeps no messages/],
    [['browse', 'many', '--selector', 'n >'], /\S/],
  ];
  for (const [args, cause] of cases) {
    const { code, stdout, stderr } = await cli(args, home);
    expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
    expect(stderr).not.toMatch(/s3cret|\n./);
  }
});
