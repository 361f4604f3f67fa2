import { spawn } from 'node:child_process';
import type { CrashReport } from '../debugger/debugger';
import type { BrokerIdentity, BrokerOptions } from './control/protocol';

// The debugger's crash really kills the process, so the broker starts its own replacement first, without a window.

const VARIABLE = 'JMS_WORKBENCH_SUCCESSION';

export interface RestartState {
  options: BrokerOptions;
  crashed: CrashReport;
}

/** Starts the replacement and kills this process in one tick, so that the broker does nothing after the crash point. */
export function crashAndRestart({ options, crashed }: RestartState, { openWireUrl, stompUrl }: BrokerIdentity): void {
  const portOf = (url: string): number => Number(url.slice(url.lastIndexOf(':') + 1));
  const ports = { openWirePort: portOf(openWireUrl), stompPort: stompUrl === null ? null : portOf(stompUrl) };
  const succession: RestartState = { options: { ...options, ...ports }, crashed };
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
