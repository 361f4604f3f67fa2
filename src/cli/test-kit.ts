import type { ForegroundBroker } from '../broker/foreground';
import { messageOf } from '../jms/errors';
import { MiB } from '../jms/limits';
import { STOP_SIGNALS } from '../system/signals';
import { type BrokerOptionFlags, brokerOptionsOf } from './broker-options';
import { frameworkProperties } from './framework-properties';
import { onEachRequest } from './request-lines';
import { startBroker } from './start-broker';
import { createTemporaryFolder } from './temporary-folder';
import { escapeForTerminal } from './terminal';

/** Room for the largest message in base64. */
const MAX_REQUEST_BYTES = 150 * MiB;

/**
 * The Java test kit's end of its pipe: a temporary broker, and a line of JSON for each request and each answer. It ends
 * when standard input closes, which also happens when the JVM is killed.
 */
export async function testKit(flags: BrokerOptionFlags): Promise<void> {
  let broker: ForegroundBroker;
  try {
    const options = { ...brokerOptionsOf(flags, createTemporaryFolder().path), freePorts: true, unsynced: true };
    broker = await startBroker(options, ({ level }) => level === 'error');
    const { openWireUrl: url, stompUrl, dataFolder } = broker.identity;
    writeLine({ ready: { url, stompUrl, dataFolder, properties: frameworkProperties(broker.identity, options) } });
  } catch (error) {
    writeLine({ error: { message: messageOf(error) } });
    process.exitCode = 1;
    return;
  }

  // The catalogue loads only now, while the JVM goes on with its own start.
  const answering = import('./test-kit-requests').then(({ answerRequests }) => answerRequests(broker));
  onEachRequest(MAX_REQUEST_BYTES, {
    onLine: (line) => void answering.then((answer) => answer(line)).then(writeLine),
    onRefused: (id, message) => writeLine({ id, error: { name: 'Error', message } }),
  });
  for (const event of ['end', 'error']) process.stdin.on(event, broker.stop);
  for (const signal of STOP_SIGNALS) process.on(signal, broker.stop);
  await broker.stopped.catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
  // Standard input, or a request that still waits, would keep the process alive.
  process.exit();
}

function writeLine(value: object): void {
  process.stdout.write(`${escapeForTerminal(JSON.stringify(value))}\n`);
}
