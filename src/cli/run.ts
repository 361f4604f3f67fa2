import { setTimeout as delay } from 'node:timers/promises';
import type { ForegroundBroker } from '../broker/foreground';
import { messageOf } from '../jms/errors';
import type { Finding } from '../jms/findings';
import { findingLines, section } from '../operations/text/inspection';
import { type BrokerOptionFlags, brokerOptionsOf } from './broker-options';
import { asVariables, frameworkProperties } from './framework-properties';
import { runCommand } from './run-command';
import { startBroker } from './start-broker';
import { createTemporaryFolder } from './temporary-folder';
import { escapeForTerminal, note, print } from './terminal';

/** How long the broker may take to read what the command's connections sent last. */
const DISCONNECT_WAIT_MS = 2000;

export interface RunFlags extends BrokerOptionFlags {
  failOnFindings?: boolean;
  json?: boolean;
}

/** Runs a command with a temporary broker, and prints what the debugger found. */
export async function run(command: string[], flags: RunFlags): Promise<void> {
  const folder = createTemporaryFolder();
  const options = { ...brokerOptionsOf(flags, folder.path), freePorts: true };
  const broker = await startBroker(options, ({ level }) => level !== 'info');
  const stopped = broker.stopped.catch((error: unknown) => note(messageOf(error)));
  try {
    const { openWireUrl: url, stompUrl } = broker.identity;
    const variables = asVariables(frameworkProperties(broker.identity, options));
    const end = await runCommand(command, {
      env: { ...process.env, ...variables, JMS_STOMP_URL: stompUrl ?? undefined },
      outputToStderr: flags.json === true,
      guard: folder.endWithThisProcess,
    });
    const findings = await findingsOf(broker).catch((error: unknown) => {
      note(`The findings are not known. ${messageOf(error)}`);
      return null;
    });
    const exitCode = end.exitCode || (flags.failOnFindings && findings?.length !== 0 ? 1 : 0);
    process.exitCode = exitCode;
    if (flags.json) await print(JSON.stringify({ exitCode, command: end, url, findings }));
    else if (findings) note(section('Findings', findings.map(findingLines)).map(escapeForTerminal).join('\n'));
  } finally {
    broker.stop();
    await stopped;
  }
}

async function findingsOf(broker: ForegroundBroker): Promise<Finding[]> {
  const connect = (await import('./own-connection')).ownConnection(broker);
  const { management, debugging } = await connect();
  // Some findings, such as a transaction that was never committed, arise only once a connection has closed.
  const deadline = Date.now() + DISCONNECT_WAIT_MS;
  while ((await management.overview()).clients?.length && Date.now() < deadline) await delay(20);
  return (await debugging.state()).findings;
}
