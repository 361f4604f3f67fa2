// How long the costliest selectors hold up the broker's other clients: `npm run build`, then `node bench/selectors.ts`.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';
import type { Consumer } from '../src/bridge/messaging/messaging.ts';
import { startBroker } from '../test/support/broker.ts';
import { describeMachine, printTable } from './measure.ts';

// Node cannot run src/ as it is, because its imports have no extensions.
const outfile = path.join(import.meta.dirname, 'target/selectors.cjs');
const sources = ['src/bridge/messaging/openwire', 'src/jms/message', 'src/jms/properties', 'test/unit/selector/costly'];
const contents = sources.map((source) => `export * from '../${source}';`).join('');
buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, outfile, bundle: true, platform: 'node' });
const { COSTLY, createMessage, createOpenWireMessaging, encodeProperties } = createRequire(import.meta.url)(outfile);

const destination = { kind: 'queue', name: 'costly' };
const rows: string[][] = [];
for (const { name, selector, properties } of COSTLY) {
  // A new broker for each, because the first evaluation is the slowest.
  const broker = await startBroker();
  const addresses = [{ host: '127.0.0.1', port: broker.port, secure: false }];
  const messaging = createOpenWireMessaging({ protocol: 'openwire', addresses });
  try {
    const [session, other] = [
      await messaging.openSession({ mode: 'auto' }),
      await messaging.openSession({ mode: 'auto' }),
    ];
    await session.send(
      createMessage({ destination, persistent: false, properties: encodeProperties(new Map(properties())) }),
    );
    const ping = createMessage({ destination: { kind: 'topic', name: 'ping' }, persistent: false });
    // On a busy machine the wait also counts other processes, and the main thread's CPU time does not.
    const cpuMs = (): number => Number(readFileSync(`/proc/${broker.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
    /** The longest wait of another client while a consumer with this selector looks at the message. */
    const longestWait = async (text: string): Promise<string> => {
      let [longest, mostCpu, done] = [0, 0, false];
      // AND FALSE keeps the message from being delivered, whose cost is not the selector's.
      const looking = session
        .createConsumer({
          destination,
          selector: text.replace(/^(convert_string_expressions:)?(.*)$/s, '$1($2) AND FALSE'),
        })
        .then((consumer: Consumer) => consumer.receive({ waitMs: 200 }))
        .finally(() => (done = true));
      while (!done) {
        const [began, cpuBefore] = [performance.now(), cpuMs()];
        await other.send(ping);
        longest = Math.max(longest, performance.now() - began);
        mostCpu = Math.max(mostCpu, cpuMs() - cpuBefore);
      }
      await looking;
      return `${longest.toFixed(0)} (${mostCpu.toFixed(0)})`;
    };
    rows.push([name, await longestWait('FALSE'), await longestWait(selector)]);
  } finally {
    await messaging.close();
    await broker.stop();
  }
}
console.log(`${describeMachine()}\n`);
printTable([['Case', 'Longest wait (and CPU) in ms, selector FALSE', 'With the selector'], ...rows]);
