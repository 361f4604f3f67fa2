// Reads, groups, patches and retries 3,000 dead letters.
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { cliPath, startBroker } from '../test/support/broker.ts';
import { startStockActiveMq } from '../test/support/servers/activemq.ts';
import { printTable } from './measure.ts';

// Node cannot run src/ as it is, because its imports have no extensions.
const outfile = path.join(import.meta.dirname, 'target/dead-letters.cjs');
const sources = [
  ...['embedded/connection', 'external/connection'].map((name) => `bridge/${name}`),
  ...['dead-letters', 'transfers', 'with-session'].map((name) => `operations/${name}`),
  ...['body', 'message', 'properties'].map((name) => `jms/${name}`),
];
const contents = sources.map((source) => `export * from '../src/${source}';`).join('');
buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, outfile, bundle: true, platform: 'node' });
const product = createRequire(import.meta.url)(outfile);

const COUNT = 3000;
/** The test configuration of ActiveMQ ends a browse of this queue at 400 messages. */
const destination = { kind: 'queue', name: 'capped.DLQ' };

function deadLetter(n: number): unknown {
  const value = `java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:{}, cause:shop.RateException: ${n}`;
  return product.createMessage({
    destination,
    originalDestination: { kind: 'queue', name: 'orders' },
    properties: product.encodeProperties(new Map([['dlqDeliveryFailureCause', { type: 'string', value }]])),
    ...product.encodeBody({ type: 'text', text: JSON.stringify({ n, currency: 'EURO', note: 'x'.repeat(1000) }) }),
  });
}

async function measure(name: string, connection: unknown): Promise<string[]> {
  await product.withSession(connection, { mode: 'auto' }, async (session: { send(message: unknown): unknown }) => {
    for (let n = 0; n < COUNT; n++) await session.send(deadLetter(n));
  });
  const row = [name];
  let start = performance.now();
  const lap = (): void => {
    row.push(`${((performance.now() - start) / 1000).toFixed(2)} s`);
    start = performance.now();
  };
  let reading = await product.readDeadLetters({ connection, destination });
  if (reading.canReadPast) reading = await product.readPastBrowseLimit({ connection, destination });
  lap();
  const [{ letters }] = product.groupDeadLetters(reading.letters, { kind: 'cause' });
  lap();
  const patch = product.compilePatches([{ kind: 'field', name: 'currency', as: 'keep', value: 'EUR' }]);
  const loaded = new Map(letters.map(({ key, message }: { key: string; message: unknown }) => [key, message]));
  const report = await product.retryMessages(
    { connection, source: { kind: 'queue', destination }, messages: letters, loaded },
    { edit: (message: unknown) => patch(message).message },
  );
  lap();
  if (report.done.length !== COUNT) throw new Error(report.text);
  return row;
}

export async function measureDeadLetters(): Promise<void> {
  const [ours, activeMq] = await Promise.all([startBroker(), startStockActiveMq()]);
  const embedded = new product.EmbeddedConnection({ dataFolder: ours.dataFolder, cliPath });
  const external = new product.ExternalConnection({ name: 'ActiveMQ', url: activeMq.url }, async () => ({}));
  try {
    await Promise.all([embedded.attach(), external.connect()]);
    const rows = [await measure('Embedded', embedded), await measure('ActiveMQ', external)];
    printTable([['Broker', 'Read', 'Group', 'Patch and retry'], ...rows]);
  } finally {
    await Promise.all([embedded.dispose(), external.dispose()]);
    await Promise.all([ours.stop(), activeMq.stop()]);
  }
}
