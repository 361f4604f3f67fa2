import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { cliPath, startBroker } from '../test/support/broker.ts';
import { Program } from '../test/support/program.ts';
import { format, printTable, usageOf } from './measure.ts';
import { deadLetter, order, sendAll, stompClient, writeServices } from './system.ts';

/** Each tool with its arguments and, if it is called twice, a note. They run in this order. */
const CALLS: [tool: string, input?: object, note?: string][] = [
  ['connections'],
  ['list', {}, 'which connects'],
  ['list', { limit: 200 }, 'of 200'],
  ['clients', { limit: 200 }],
  ['links', {}, 'the first call'],
  ['links', { limit: 200, cursor: '1' }, 'a later page of 200'],
  ['browse', { destination: 'orders', limit: 200 }, 'of 200'],
  ['browse', { destination: 'orders', selector: "JMSCorrelationID = 'none'" }, 'a selector that finds nothing'],
  ['browse', { destination: 'orders', search: '77.', limit: 200 }, 'a search that finds one in fifty'],
  ['browse', { destination: 'large' }, 'a large body'],
  ['recent', { destination: 'orders' }],
  ['tail', { destination: 'orders', timeout: 1 }],
  ['inspect'],
  ['why_waiting', { destination: 'orders' }],
  ['flow', { text: 'order-7.' }],
  ['report'],
  ['send', { destination: 'single', body: 'x' }],
  ['await_message', { destination: 'single' }],
  ['sent_to', { destination: 'single' }],
  ['wait', { destination: 'single', pending: 1 }],
  ['receive', { destination: 'orders', count: 10 }],
  ['stub_add', { destination: 'requests', body: 'x' }],
  ['stub_list'],
  ['stub_remove'],
  ['fault_add', { kind: 'fail', on: 'send' }],
  ['fault_list'],
  ['fault_remove'],
  ['breakpoint_add', { destination: 'orders' }],
  ['breakpoint_list'],
  ['breakpoint_release'],
  ['breakpoint_remove'],
  ['pause', { queue: 'orders' }],
  ['resume', { queue: 'orders' }],
  ['advance_time', { ms: '1h' }],
  ['retry', { queue: 'ActiveMQ.DLQ' }],
  ['move', { from: 'step.0', to: 'moved' }],
  ['purge', { destination: 'orders' }],
  ['cut'],
  ['reset'],
  ['crash'],
];

/** For each call: its milliseconds, and the processor time of the server and the broker together. */
async function measure(size: number): Promise<number[][]> {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-bench-'));
  const broker = await startBroker();
  try {
    writeServices(folder, size);
    await sendAll(broker.stompPort, 1, () => `destination:/queue/large\n\n${'x'.repeat(size * 10_000)}`);
    await sendAll(broker.stompPort, size, (n) => order(`step.${n}`, n));
    await sendAll(broker.stompPort, size * 5, deadLetter);
    await sendAll(broker.stompPort, size * 50, (n) => order('orders', n));
    for (let n = 0; n < size / 4; n++) {
      const client = await stompClient(broker.stompPort, `SUBSCRIBE\nid:1\ndestination:/topic/news.${n}\n\n\0`);
      client.on('error', () => {});
    }

    const args = [cliPath, 'mcp', '--allow-changes', '--data', broker.dataFolder];
    const server = new Program('The MCP server', process.execPath, args, { cwd: folder });
    const cpuMs = (): number => usageOf(server.pid).cpuMs + usageOf(broker.pid).cpuMs;
    const ask = async (method: string, params: object): Promise<number[]> => {
      const [start, cpuBefore] = [performance.now(), cpuMs()];
      const answer = await server.ask(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
      const { result } = JSON.parse(answer);
      if (!result || result.isError || result.structuredContent?.data.complete === false) throw new Error(answer);
      return [performance.now() - start, cpuMs() - cpuBefore];
    };
    const clientInfo = { name: 'bench', version: '1' };
    const figures = [await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })];
    figures.push(await ask('tools/list', {}));
    for (const [name, input] of CALLS) figures.push(await ask('tools/call', { name, arguments: input }));
    await server.finish();
    return figures;
  } finally {
    await broker.stop();
    rmSync(folder, { recursive: true });
  }
}

export async function measureMcp(queues: number): Promise<void> {
  const [small, large] = [await measure(queues / 10), await measure(queues)];
  const labels = CALLS.map(([tool, , note]) => `\`${tool}\`${note ? `, ${note}` : ''}`);
  console.log(
    'For each queue: 50 orders, 5 dead letters, 2 source files and 10 kB of one large body. For four, a client.\n',
  );
  printTable([
    ['Call (ms)', `${format(queues / 10)} queues`, 'CPU', `${format(queues)} queues`, 'CPU'],
    ...['The start', 'The list of tools', ...labels].map((label, row) => [
      label,
      ...[...small[row]!, ...large[row]!].map(format),
    ]),
  ]);
}
