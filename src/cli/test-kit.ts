import type { ForegroundBroker } from '../broker/foreground';
import { messageOf } from '../jms/errors';
import { STOP_SIGNALS } from '../system/signals';
import { type BrokerOptionFlags, brokerOptionsOf } from './broker-options';
import { frameworkProperties } from './framework-properties';
import { startBroker } from './start-broker';
import { createTemporaryFolder } from './temporary-folder';
import { escapeForTerminal } from './terminal';

/**
 * The Java test kit's end of its pipe: a temporary broker, and a line of JSON for each request and each answer. It ends
 * when standard input closes, which also happens when the JVM is killed.
 */
export async function testKit(flags: BrokerOptionFlags): Promise<void> {
  let broker: ForegroundBroker;
  try {
    const options = { ...brokerOptionsOf(flags, createTemporaryFolder().path), freePorts: true };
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
  onEachLine((line) => void answering.then((answer) => answer(line)).then(writeLine));
  for (const event of ['end', 'error']) process.stdin.on(event, broker.stop);
  for (const signal of STOP_SIGNALS) process.on(signal, broker.stop);
  await broker.stopped.catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
  // Standard input, or a request that still waits, would keep the process alive.
  process.exit();
}

/** Node's readline would also end a line at U+2028, which JSON allows inside a text. */
function onEachLine(listener: (line: string) => void): void {
  let unfinished = '';
  process.stdin.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) if (line.trim()) listener(line);
  });
}

function writeLine(value: object): void {
  process.stdout.write(`${escapeForTerminal(JSON.stringify(value))}\n`);
}
