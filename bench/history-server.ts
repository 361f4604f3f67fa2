// Serves OpenWire on a free port and prints its URL. When its input ends, it prints the microseconds of CPU that each
// message took.
import { text } from 'node:stream/consumers';
import { startListener } from '../src/broker/servers/listeners.ts';
import { openBenchBroker } from './history-broker.ts';

const WARM_UP = 15_000;

const [dataFolder, debug] = process.argv.slice(2) as [string, string];
const { broker, serving } = openBenchBroker(dataFolder, debug);
let count = 0;
let start = process.cpuUsage();
broker.listeners.add(['enqueued'], () => {
  if (++count === WARM_UP) start = process.cpuUsage();
});
const { address } = await startListener(serving, { host: '127.0.0.1', dataFolder });
console.log(`tcp://${address}`);

await text(process.stdin);
const { user, system } = process.cpuUsage(start);
if (count <= WARM_UP) throw new Error(`Only ${count} messages arrived, which is no more than the warm-up.`);
console.log((user + system) / (count - WARM_UP));
process.exit();
