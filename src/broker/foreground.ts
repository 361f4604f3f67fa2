import type { CrashReport } from '../debugger/debugger';
import type { BrokerIdentity, BrokerOptions, LogEntry } from './control/protocol';
import { onSamePorts } from './control/start';
import { Log } from './log';
import { runBroker, type RunningBroker } from './run';
import { takeOver } from './successor';

export interface ForegroundBroker {
  /** That of the first run. The URLs and the data folder stay the same across crashes. */
  identity: BrokerIdentity;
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
  let stopping = false;

  const start = (current: BrokerOptions, report?: CrashReport): Promise<RunningBroker> => {
    const log = new Log();
    log.listeners.add(onLog);
    const crash = (next: CrashReport): void => {
      crashed = next;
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
      // Even then it starts first, because only an orderly stop removes the control file.
      if (stopping) running.stop();
      await running.stopped;
    }
  };
  const stop = (): void => {
    stopping = true;
    running.stop();
  };
  return { identity, stop, stopped: restartAfterCrashes() };
}
