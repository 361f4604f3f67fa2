import type { BrokerOptions, LogEntry } from '../broker/control/protocol';
import { type ForegroundBroker, runInForeground } from '../broker/foreground';
import { formatLogEntry } from '../broker/log';
import { StartError } from '../broker/start-error';

/** Starts a broker in this process, with its log on standard error. A refusal names the flag that would help. */
export async function startBroker(
  options: BrokerOptions,
  isLogged: (entry: LogEntry) => boolean = () => true,
): Promise<ForegroundBroker> {
  // A script may stop reading once it has seen that the broker is ready.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    return await runInForeground(options, (entry) => isLogged(entry) && process.stderr.write(formatLogEntry(entry)));
  } catch (error) {
    throw error instanceof StartError ? new Error(`${error.message}${remedyFor(error)}`, { cause: error }) : error;
  }
}

function remedyFor({ problem: { kind, freePort, portFlag } }: StartError): string {
  if (freePort) return ` Port ${freePort} is free${portFlag ? `: add ${portFlag} ${freePort}` : ''}.`;
  if (kind === 'store-in-use') return ' Stop it, or choose another with --data or --temporary.';
  if (kind === 'store-refused') return ' To start afresh, move it aside or choose another folder with --data.';
  return kind === 'login-needed' ? ' Set JMS_USER and JMS_PASSWORD.' : '';
}
