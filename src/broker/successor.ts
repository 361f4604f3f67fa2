import { spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import type { CrashReport } from '../debugger/debugger';
import type { BrokerIdentity, BrokerOptions } from './control/protocol';
import { onSamePorts } from './control/start';
import { StartError } from './start-error';

// The debugger's crash kills an editor's broker, so that broker starts its own replacement first, without a window.

const VARIABLE = 'JMS_WORKBENCH_SUCCESSION';
/** How long a successor waits for the broker that crashed to let go of the store and the ports. */
const HANDOVER_MS = 5000;

export interface RestartState {
  options: BrokerOptions;
  crashed: CrashReport;
}

/** Starts the replacement and kills this process in one tick, so that the broker does nothing after the crash point. */
export function crashAndRestart({ options, crashed }: RestartState, identity: BrokerIdentity): void {
  const succession: RestartState = { options: onSamePorts(options, identity), crashed };
  spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    env: { ...process.env, [VARIABLE]: JSON.stringify(succession) },
    stdio: ['ignore', 'ignore', 'inherit'],
    windowsHide: true,
  });
  process.kill(process.pid, 'SIGKILL');
}

/** What the broker before this one handed over, if it started this one. */
export function takeRestartState(): RestartState | undefined {
  const text = process.env[VARIABLE];
  return text ? (JSON.parse(text) as RestartState) : undefined;
}

/** Starts a successor, and tries again for as long as the store or a port may still be held. */
export async function takeOver<T>(start: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + HANDOVER_MS;
  for (;;) {
    try {
      return await start();
    } catch (error) {
      const inUse = error instanceof StartError && ['store-in-use', 'port-taken'].includes(error.problem.kind);
      if (!inUse || Date.now() > deadline) throw error;
      await delay(50);
    }
  }
}
