import type { CrashReport } from '../debugger/debugger';
import type { BrokerIdentity, BrokerOptions, LogEntry } from './control/protocol';
import { onSamePorts } from './control/start';
import { Log } from './log';
import { runBroker, type RunningBroker } from './run';
import { takeOver } from './successor';

export interface ForegroundBroker {
  /** That of the first run. The URLs and the data folder stay the same across crashes. */
  identity: BrokerIdentity;
  /** The `startedAt` of the run that is serving now, or undefined between a crash and the next run. */
  startedAt(): number | undefined;
  stop(): void;
  /** Settles once the broker has stopped for good. Rejects with a StartError if it did not come back from a crash. */
  stopped: Promise<void>;
}

/**
 * Runs a broker in a command's own process, which must keep its terminal, its pipes and its children. So a crash by
 * the debugger leaves the process alive: the broker drops its sockets and all that it has not stored, and a new one
 * opens the store on the same ports. Throws a StartError.
 */
export async function runInForeground(
  options: BrokerOptions,
  onLog: (entry: LogEntry) => void,
): Promise<ForegroundBroker> {
  let crashed: CrashReport | undefined;
  let restarting = false;
  let stopping = false;

  const start = (current: BrokerOptions, report?: CrashReport): Promise<RunningBroker> => {
    const log = new Log();
    log.listeners.add(onLog);
    const crash = (next: CrashReport): void => {
      crashed = next;
      restarting = true;
      // What was under way now fails on the closed store, which is not worth reporting.
      log.listeners.clear();
    };
    return runBroker(current, log, false, { crashed: report, crash });
  };

  let running = await start(options);
  const { identity } = running;

  const restartAfterCrashes = async (): Promise<void> => {
    await running.stopped;
    while (crashed) {
      const report = crashed;
      crashed = undefined;
      // This turn of the event loop still belongs to the broker that crashed.
      await new Promise(setImmediate);
      running = await takeOver(() => start(onSamePorts(options, identity), report));
      restarting = crashed !== undefined;
      // A stop during a crash waits for the new run, because only an orderly stop removes the control file.
      if (stopping) running.stop();
      await running.stopped;
    }
  };
  const stop = (): void => {
    stopping = true;
    running.stop();
  };
  const startedAt = (): number | undefined => (restarting ? undefined : running.identity.startedAt);
  return { identity, startedAt, stop, stopped: restartAfterCrashes() };
}
