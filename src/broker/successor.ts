import { spawn } from 'node:child_process';
import type { CrashReport } from '../debugger/debugger';
import type { BrokerIdentity, BrokerOptions } from './control/protocol';

// The debugger's crash is a real kill, so the broker starts its own successor first. That needs no window.

const VARIABLE = 'JMS_WORKBENCH_SUCCESSION';

export interface Succession {
  options: BrokerOptions;
  crashed: CrashReport;
}

/** All in one tick, so that the broker does nothing after the moment it was to crash at. */
export function crashInto({ options, crashed }: Succession, { openWireUrl, stompUrl }: BrokerIdentity): void {
  const portOf = (url: string): number => Number(url.slice(url.lastIndexOf(':') + 1));
  const ports = { openWirePort: portOf(openWireUrl), stompPort: stompUrl === null ? null : portOf(stompUrl) };
  const succession: Succession = { options: { ...options, ...ports }, crashed };
  spawn(process.execPath, process.argv.slice(1), {
    detached: true,
    env: { ...process.env, [VARIABLE]: JSON.stringify(succession) },
    stdio: ['ignore', 'ignore', 'inherit'],
    windowsHide: true,
  });
  process.kill(process.pid, 'SIGKILL');
}

/** What the broker before this one handed over, if it started this one. */
export function takeSuccession(): Succession | undefined {
  const text = process.env[VARIABLE];
  return text ? (JSON.parse(text) as Succession) : undefined;
}
