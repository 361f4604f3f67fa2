import { setTimeout } from 'node:timers/promises';

/** Sends a signal, and tells whether there was a process to take it. macOS answers EPERM for one that is ending. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ESRCH' || code === 'EPERM') return false;
    throw error;
  }
}

export const kill = (pid: number): boolean => signal(pid, 'SIGKILL');

export const isRunning = (pid: number): boolean => signal(pid, 0);

export async function waitUntilGone(pid: number): Promise<void> {
  const deadline = Date.now() + 5000;
  // In a container without an init process, a killed orphan stays listed for ever, so running out of time is no fault.
  while (isRunning(pid) && Date.now() < deadline) await setTimeout(10);
}

/** Node skips 'exit' listeners when a signal ends it, and they are what stops child processes. */
export function exitOnSignals(): void {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => process.exit(130));
}
